"""Names that `memsim.charts.bill` once defined, and still answers to."""

from typing import TYPE_CHECKING

from memsim.charts.bill import CHARGES, _dollar_axis, _terms, _unknown, money
from memsim.charts.cost import mark_refusals
from memsim.charts.style import Picture, _name_the_unit, describe, legend, panels

if TYPE_CHECKING:
    import pandas as pd


def bill_chart(bill: "pd.DataFrame", figure: Picture | None = None) -> Picture:
    """What each turn of one bill is charged for."""
    figure, (axes,) = panels(figure, height=3.2, left=1.15)
    below = bill["dollars"] * 0
    for column, (name, colour, hatch) in CHARGES.items():
        if bill[column].any():
            # Each turn is a step of the full width, so that a chat of one turn shows too.
            edges = [turn + 0.5 for turn in range(len(bill) + 1)]
            above = below + bill[column].fillna(0)
            axes.stairs(
                above,
                edges,
                baseline=below,
                fill=True,
                facecolor=colour,
                hatch=hatch,
                edgecolor="white",
                label=name,
            )
            below = above
    mark_refusals(axes, bill)
    total = f"{money(bill['dollars'].sum())[1:]} dollars in all{_unknown(bill)}"
    describe(axes, f"Each turn, {_terms(bill)}: {total}", "turn", "dollars")
    _name_the_unit(axes, bill.attrs["unit"])
    axes.set_xlim(0.5, max(len(bill), 1) + 0.5)
    _dollar_axis(axes, "y", max(bill["dollars"], default=0) * 1.05)
    legend(figure, columns=6)
    return figure
