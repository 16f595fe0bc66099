"""What was `memsim.charts.survival`."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from memsim.charts.style import GREY, INK, Look, Picture, describe, label, legend, looks, panels


def writers_chart(table: "pd.DataFrame", steps: int, figure: Picture | None = None) -> Picture:
    """Each writer in a table of `details` for so many generations, beside the control."""
    figure, (each, control) = panels(figure, 2, height=3.6, bottom=1.15, gap=0.75)
    # The control has only the first chunk's details, so it is set against just those.
    rewritten = table["writer"].isin(table["writer"][table["control"]])
    first = table[rewritten & (table["age"] == table["generation"])]
    names = first["writer"].str.replace(" words", ", no new text")
    for axes, rows, title in [
        (each, followed(table[~table["control"]], steps), "Prompts and sizes"),
        (control, first.assign(writer=names.where(first["control"], first["writer"])), "Control"),
    ]:
        count = sum(rows["age"] == 0) // rows["writer"].nunique()
        survival_lines(axes, rows, "writer", f"{title} ({count} details a line)", counts=False)
    control.set_ylabel("")
    legend(figure, columns=4)
    return figure


OLDEST = 8  # generations shown; few details are older, so the line would be noise


# A prompt keeps its colour and marker, and the smaller size is dashed.
WRITERS = {
    "needs, 150 words": Look("#994F00", "D", "-"),
    "needs, 60 words": Look("#994F00", "d", "--"),
    "story, 150 words": Look("#006CD1", "s", "-"),
    "story, 60 words": Look("#006CD1", "o", "--"),
    "rules, 150 words": Look(GREY, "^", "-"),
    "rules, 60 words": Look(GREY, "v", "--"),
    "needs, 150, no new text": Look(INK, "+", ":"),
    "story, 60, no new text": Look(INK, "x", ":"),
}


def survival_chart(
    table: "pd.DataFrame",
    by: str = "kind",
    figure: Picture | None = None,
    title: str = "Details still in the summary",
) -> Picture:
    """A line for each value of column `by`, in a table from `survival` or `from_original`.

    With a `chat` column, the line is the mean of the conversations, and a band shows their range.
    """
    long_names = by == "summariser"
    figure, (axes,) = panels(figure, height=3.3, bottom=1.25 if long_names else 0.9)
    survival_lines(axes, table if "oldest" in table else table[table["age"] <= OLDEST], by, title)
    legend(figure, columns=2 if long_names else 4)
    return figure


def survival_lines(
    axes: Axes, table: "pd.DataFrame", by: str, title: str, counts: bool = True
) -> None:
    """Draw the lines on one panel. With `counts`, each label has its number of details."""
    groups = table.assign(chat=table.get("chat", "")).groupby(by, sort=by != "writer")
    for (name, group), spare in zip(groups, looks([""] * len(groups)), strict=True):
        colour, marker, dash = WRITERS.get(str(name), spare)
        each = group.pivot_table("kept", "age", "chat").astype(float)
        axes.fill_between(each.index, each.min(axis=1), each.max(axis=1), fc=colour, alpha=0.13)
        shown = label(str(name), 30) + f" ({sum(group['age'] == 1)} details)" * counts
        axes.plot(each.mean(axis=1), color=colour, marker=marker, ls=dash, lw=2, label=shown)
    describe(axes, title, "generations since first folded in", "share kept")
    ages = sorted(set(table["age"])) or [1]
    ticks = ages[::2] if len(ages) > OLDEST else ages
    axes.set_xticks(ticks, [str(age or "original") for age in ticks])
    axes.set_xlim(ages[0] - 0.3, ages[-1] + 0.3)
    axes.set_ylim(-0.03, 1.05)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def followed(table: "pd.DataFrame", steps: int) -> "pd.DataFrame":
    """The details that can be followed for so many generations, so that each point has all."""
    return table[(table["oldest"] >= steps) & (table["age"] <= steps)]
