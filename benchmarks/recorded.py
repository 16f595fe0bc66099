"""The headline figures of the large model's recording: python benchmarks/recorded.py"""

import sys
from pathlib import Path

import pandas as pd

from memsim.diagnosis.self_test import verdict
from memsim.models import details, recorded

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
from self_test_steps import MECHANISMS, recorded_ticks


def show(title: str, table: pd.DataFrame) -> None:
    print(f"{title}\n{table.to_string(float_format='{:.0%}'.format)}\n")


def counted(rows: pd.DataFrame) -> pd.DataFrame:
    counts = rows.groupby(["line", "recording", "step"])["kept"]
    return counts.agg(lambda kept: f"{kept.sum()}/{len(kept)}").unstack()


def main() -> None:
    show("Details kept, by generations since they were said", counted(details.by_kind()))
    for setting in ("needs/60", "story/150", "story/60"):
        show(f"The same for {setting}", counted(details.by_kind([f"summary/{setting}"])))
    show("Retold, against the chat going on", counted(details.reworded()))
    show("With reminders, by generation", counted(details.repeated()))
    verdicts = {
        name: [" or ".join(verdict(ticked)) for ticked in recorded_ticks(name)]
        for name in MECHANISMS
    }
    show("The verdicts of the ten-message test", pd.DataFrame(verdicts))

    answers = recorded.answers().assign(right=lambda table: table["mark"] == "right")
    show("Recall and right answers", answers.groupby("memory")[["recall", "right"]].mean())
    show("By kind", answers.pivot_table(["recall", "right"], "kind", "memory"))
    show("Marks", pd.crosstab(answers["recall"], answers["mark"]))


if __name__ == "__main__":
    main()
