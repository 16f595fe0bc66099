"""An agent's run, call by call."""

import pandas as pd

from memsim.charts.bill import budgets_of
from memsim.charts.cost import mark_refusals
from memsim.charts.style import Ax, Picture, describe, finish, label, panels
from memsim.charts.theme import mixed, theme_of

PARTS = {  # a column of a bill: what to call it, and what to call the rest of the request
    "shared": ("sent before", "new"),
    "cache_read": ("read from the cache", "no discount"),
}


def calls_chart(
    bill: pd.DataFrame,
    title: str,
    part: str = "shared",
    call: int | None = None,
    figure: Picture | None = None,
    *,
    ax: Ax | None = None,
) -> Picture | Ax:
    """A bar for each row of a bill by call, with one of the PARTS apart. `call` gets a pointer."""
    figure, (axes,) = panels(figure, ax=ax, height=2.9, left=1.15)
    theme = theme_of(axes)
    edges = [n + 0.5 for n in range(len(bill) + 1)]
    lower, upper = PARTS[part]
    pale = mixed(theme.ink, theme.paper, 0.75)
    axes.stairs(bill[part], edges, fill=True, color=pale, label=lower)
    axes.stairs(
        bill["request"], edges, baseline=bill[part], fill=True, color=theme.warning, label=upper
    )
    top = max(bill["request"].max(), 1) * 1.2
    for turn, rows in bill.groupby("turn").indices.items():
        axes.axvline(rows[0] + 0.5, color=theme.grey, linewidth=0.6 * theme.weight)
        name = f"turn {turn}" if len(rows) > len(bill) / 4 else str(turn)
        axes.text(rows[0] + 0.8, 0.99 * top, name, va="top", size=0.9 * theme.text, color=theme.ink)
    if call is not None:
        size = bill["request"].iloc[call - 1]
        axes.plot(
            call, size + top / 25, "v", color=theme.ink, ms=6 * theme.scale, label="this call"
        )
    mark_refusals(axes, bill)
    describe(axes, label(title, 70), "call, counted over the whole run", bill.attrs["unit"])
    axes.set_xlim(0.5, len(bill) + 0.5)
    axes.set_ylim(0, top)
    return finish(figure, ax, budgets_of({"": bill}))
