"""The share of details still in a summary, by generations since they were folded in."""

from typing import TYPE_CHECKING

from matplotlib.ticker import PercentFormatter

from memsim.charts.style import Picture, describe, label, legend, looks, panels

if TYPE_CHECKING:
    import pandas as pd

OLDEST = 8  # generations shown; few details are older, so the line would be noise


def survival_chart(
    table: "pd.DataFrame", by: str = "kind", figure: Picture | None = None
) -> Picture:
    """A line for each value of column `by`. `table` is from `survival`, with a `chat` column.

    The line is the mean of the conversations, and the band runs from the lowest to the highest.
    """
    figure, (axes,) = panels(figure, height=3.3)
    groups = table[table["age"] <= OLDEST].groupby(by)
    for (name, group), style in zip(groups, looks([""] * len(groups)), strict=True):
        each = group.pivot_table("kept", "age", "chat").astype(float)
        axes.fill_between(
            each.index, each.min(axis=1), each.max(axis=1), color=style.colour, alpha=0.13, lw=0
        )
        details = len(group[group["age"] == 1])
        axes.plot(
            each.mean(axis=1),
            color=style.colour,
            marker=style.marker,
            linestyle=style.dash,
            linewidth=2.2,
            label=f"{label(str(name))} ({details} details)",
        )
    describe(axes, "Details still in the summary", "generations since first folded in", "share")
    axes.set_xlim(0.8, OLDEST + 0.2)
    axes.set_ylim(-0.03, 1.03)
    axes.set_xticks(range(1, OLDEST + 1))
    axes.set_yticks([0, 0.5, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(figure, columns=4)
    return figure
