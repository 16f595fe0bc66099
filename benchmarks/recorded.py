"""The headline figures of the large model's recording: python benchmarks/recorded.py"""

import pandas as pd

from memsim.charts.survival import followed
from memsim.models import recorded
from memsim.models.agreement import outcome_table
from memsim.widgets.summary import FOLLOWED


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n{table.to_string(float_format='{:.0%}'.format)}\n")


def main() -> None:
    details = recorded.details()
    real = followed(details[~details["control"]], FOLLOWED)
    show("Details kept, by generations since folded in", real.pivot_table("kept", "writer", "age"))
    last = real[real["age"] == FOLLOWED]
    show(f"After {FOLLOWED} generations, by kind", last.pivot_table("kept", "writer", "kind"))
    show("Details behind each figure", pd.crosstab(last["writer"], last["kind"], margins=True)[:1])
    first = details[(details["age"] == 10) & details["writer"].isin(recorded.CONTROLS)]
    counts = first.pivot_table("kept", "writer", "control", aggfunc=["sum", "count"])
    show("The first chunk's details in generation 10", counts)

    answers = recorded.answers().assign(right=lambda table: table["mark"] == "right")
    show("Recall and right answers", answers.groupby("memory")[["recall", "right"]].mean())
    show("By kind", answers.pivot_table(["recall", "right"], "kind", "memory"))
    show("Marks", outcome_table(zip(answers["recall"] == 1, answers["mark"], strict=True)))


if __name__ == "__main__":
    main()
