"""Names that `memsim.charts.real_models` once defined, and still answers to."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.ticker import PercentFormatter

from memsim._released.charts_survival import survival_chart
from memsim.charts.real_models import FILLS
from memsim.charts.style import FONT, INK, Picture, describe, label, legend, panels

if TYPE_CHECKING:
    pass


def summarisers_chart(table: "pd.DataFrame", figure: Picture | None = None) -> Picture:
    """A line for each summariser in a `summary_survival` table, over all the conversations."""
    pooled = table.assign(chat="")
    return survival_chart(pooled, "summariser", figure, "Details kept: rules and small models")


def reading_chart(table: pd.DataFrame, reader: str, figure: Picture | None = None) -> Picture:
    """A bar for each row of a table of counts, divided by outcome and labelled with them."""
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
    describe(axes, f"What {label(reader, 40)} answered", "share of answers", "")
    names = [f"evidence\n{row} ({total})" for row, total in totals.items()]
    axes.set_yticks(range(len(table)), names)
    axes.set_xlim(0, 1)
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False)
    legend(figure)
    return figure
