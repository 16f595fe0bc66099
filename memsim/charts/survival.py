"""The share of details still in a summary, by generations since they were folded in."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from memsim._released import _forwarding
from memsim.charts.style import GREY, INK, Look, Picture, describe, label, legend, looks, panels

if TYPE_CHECKING:
    import pandas as pd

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


def _spread_lines(axes: Axes, table: "pd.DataFrame", styles: Mapping[str, Look]) -> None:
    """The share kept on each `line` at each `step`, in a band that spans its recordings."""
    for name, (colour, marker, dash) in styles.items():
        rows = table[table["line"] == name]
        each = rows.pivot_table("kept", "step", "recording").astype(float)
        axes.fill_between(each.index, each.min(axis=1), each.max(axis=1), fc=colour, alpha=0.2)
        pooled = rows.groupby("step")["kept"].mean()
        axes.plot(pooled, color=colour, marker=marker, ls=dash, lw=2, label=name)
    _share_axis(axes)


def _share_axis(axes: Axes) -> None:
    axes.set_ylim(-0.03, 1.05)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def followed(table: "pd.DataFrame", steps: int) -> "pd.DataFrame":
    """The details that can be followed for so many generations, so that each point has all."""
    return table[(table["oldest"] >= steps) & (table["age"] <= steps)]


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
    _share_axis(axes)


__getattr__ = _forwarding(__name__)
