"""Real models beside the simulation: what their summaries keep, and what a reader answers."""

from typing import TYPE_CHECKING

from matplotlib.ticker import PercentFormatter

from memsim.charts.style import FONT, INK, OTHERS, Picture, describe, label, legend, look, panels
from memsim.charts.survival import OLDEST
from memsim.models.recordings import DECLINED, RIGHT, WRONG

if TYPE_CHECKING:
    import pandas as pd

FILLS = {RIGHT: ("#44AA99", ""), DECLINED: ("#DDDDDD", ".."), WRONG: ("#CC6677", "//")}


def summarisers_chart(table: "pd.DataFrame", figure: Picture | None = None) -> Picture:
    """A line for each summariser in a `summary_survival` table, over all the conversations."""
    figure, (axes,) = panels(figure, height=3.5)
    groups = table[table["age"] <= OLDEST].groupby("summariser", sort=False)
    for (name, group), style in zip(groups, [*OTHERS, look("full")], strict=False):
        shares = group.groupby("age")["kept"].mean()
        axes.plot(
            shares,
            color=style.colour,
            marker=style.marker,
            ls=style.dash,
            lw=2.2,
            label=label(str(name), 22),
        )
    describe(
        axes,
        "Details kept by each summariser",
        "generations since first folded in",
        "share of details",
    )
    axes.set_ylim(bottom=0)
    axes.set_xticks(range(1, OLDEST + 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(figure)
    return figure


def reading_chart(table: "pd.DataFrame", reader: str, figure: Picture | None = None) -> Picture:
    """A bar for each row of a `reading_table`, divided by outcome and labelled with the counts."""
    figure, (axes,) = panels(figure, height=2.5, left=2.0, right=0.4)
    totals = table.sum(axis=1)
    shares = table.div(totals.clip(lower=1), axis=0)
    starts = shares.cumsum(axis=1) - shares
    for outcome, (colour, hatch) in FILLS.items():
        bars = axes.barh(
            range(len(table)),
            shares[outcome],
            left=starts[outcome],
            color=colour,
            hatch=hatch,
            edgecolor="white",
            label=outcome,
        )
        for bar, count in zip(bars, table[outcome], strict=True):
            if bar.get_width() > 0.02:
                box = {"facecolor": "white", "edgecolor": "none", "pad": 1.5}
                x, y = bar.get_center()
                axes.text(x, y, count, ha="center", va="center", size=FONT, color=INK, bbox=box)
    describe(axes, f"What {label(reader, 40)} answered", "share of requests", "")
    names = [f"evidence\n{row} ({total})" for row, total in totals.items()]
    axes.set_yticks(range(len(table)), names)
    axes.set_xlim(0, 1)
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False)
    legend(figure)
    return figure
