"""Bills as pictures: what is charged for, and which memory costs more when."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from memsim.charts.cost import mark_refusals
from memsim.charts.style import (
    Ax,
    Picture,
    budget_note,
    describe,
    finish,
    in_fractions,
    label,
    looks,
    name_the_unit,
    panels,
    spoken,
    with_writer,
)
from memsim.charts.theme import theme_of
from memsim.pricing.billing import UPKEEP, at_least
from memsim.pricing.logged import money_or_bound
from memsim.support.errors import MemsimError

CHARGES = {  # a column of a bill: its name, colour and hatch
    "input_dollars": ("input", "#6699CC", ""),
    "cache_read_dollars": ("cached read", "#44AA99", ".."),
    "cache_write_dollars": ("cache write", "#999933", "xx"),
    "output_dollars": ("output", "#882255", "//"),
    "upkeep_dollars": ("upkeep", "#AAAAAA", "\\\\"),
}
_BEST_CASE = ", at best"  # for a cache whose step is not published


def bills_chart(
    bills: Mapping[str, pd.DataFrame], figure: Picture | None = None, *, ax: Ax | None = None
) -> Picture | Ax:
    """Several bills for one chat, turn by turn. A label's first word picks its mechanism's look.

    `ax` is two axes, or one for the total alone.
    """
    terms, unit = _common_terms(bills)
    span = max(map(len, bills.values())) // 1000 * 50 or 1  # turns averaged, or it is a scribble
    columns = 3 if all(bill["dollars"].notna().all() for bill in bills.values()) else 2
    entries = len(bills) + any(bill["overflow"].any() for bill in bills.values())
    bottom = 0.7 + 0.45 * math.ceil(entries / columns)
    figure, (each, total) = panels(
        figure, 2, ax=ax, main=1, height=2.3 + bottom, left=1.0, gap=1.0, bottom=bottom
    )
    theme = theme_of(total)
    styles = looks([name.partition(" ")[0] for name in bills])
    for order, ((name, bill), style) in enumerate(zip(bills.items(), styles, strict=True)):
        cost = label(_cost(bill))
        dollars = bill["dollars"]
        if span > 1:
            dollars = dollars.rolling(span, 1).mean().where(dollars.notna())
        for axes, line, width in (each, dollars, 1.2), (total, bill["total"], 2.2):
            axes.plot(
                line,
                color=theme.visible(style.colour),
                linestyle=style.dash,
                linewidth=width * theme.weight,
                markersize=6 * theme.scale,
                marker=style.marker,
                markevery=(order * len(bill) // 24, max(len(bill) // 6, 1)),
                label=f"{_name(name, bill, 32)}: {cost}\n{_sent(bill)}",
                zorder=2 + 1 / (order + 1),
            )
        mark_refusals(each if each.figure is total.figure else total, bill)
    one = "Cost of each turn" if span == 1 else "Average cost of a turn"
    name_the_unit(total, unit)
    for axes, column, title in (
        (each, "dollars", one),
        (total, "total", f"Total, {terms}".removesuffix(_BEST_CASE)),
    ):
        describe(axes, title, "turn", "dollars" + (_BEST_CASE if _BEST_CASE in terms else ""))
        axes.set_xlim(0, max(1, *map(len, bills.values())) * 1.02)
        most = max(max(bill[column].dropna(), default=0) for bill in bills.values())
        _dollar_axis(axes, "y", most * 1.15)
    return finish(figure, ax, budgets_of(bills), columns=columns)


def totals_chart(
    bills: Mapping[str, pd.DataFrame],
    title: str,
    figure: Picture | None = None,
    sizes: bool = False,
    *,
    ax: Ax | None = None,
) -> Picture | Ax:
    """One bar for each bill, divided by charge, with any refusals. `sizes` adds what was sent."""
    terms, unit = _common_terms(bills)
    figure, (axes,) = panels(
        figure, ax=ax, height=1.5 + (0.45 if sizes else 0.33) * len(bills), left=2.3, right=0.4
    )
    theme = theme_of(axes)
    totals = [0.0] * len(bills)
    for column, (name, colour, hatch) in CHARGES.items():
        widths = [_width(bill, column) for bill in bills.values()]
        if any(widths):
            axes.barh(
                range(len(bills)),
                widths,
                left=totals,
                color=theme.visible(colour),
                hatch=hatch,
                edgecolor=theme.paper,
                label=name,
            )
            totals = [total + width for total, width in zip(totals, widths, strict=True)]
    refused = [bill.attrs.get("refused", int(bill["overflow"].sum())) for bill in bills.values()]
    names = [
        _name(name, bill, 26) + (f"\n{_sent(bill)}" if sizes else "")
        for name, bill in bills.items()
    ]
    _name_bars(axes, names, totals, list(map(_cost, bills.values())), refused)
    describe(axes, label(title), f"dollars, {terms}", "")
    name_the_unit(axes, unit)
    return finish(figure, ax, budgets_of(bills))


def budgets_of(bills: Mapping[str, pd.DataFrame]) -> str:
    """The small print that gives these bills' budgets."""
    known = {name: bill for name, bill in bills.items() if "budget" in bill.attrs}
    budgets = {_name(name, bill, 32): bill.attrs["budget"] for name, bill in known.items()}
    return budget_note(budgets, next(iter(bills.values())).attrs["unit"])


def _name_bars(
    axes: Axes, names: list[str], lengths: list[float], costs: list[str], refused: list[int]
) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.grid(False, axis="y")
    theme = theme_of(axes)
    for place, (length, cost, count) in enumerate(zip(lengths, costs, refused, strict=True)):
        words = " " + label(cost + (f" ({count:,} refused)" if count else ""))
        colour = theme.warning if count else theme.ink
        axes.text(length, place, words, va="center", size=theme.text, color=colour)
    needs_room = any(refused) or any("unknown" in cost for cost in costs)
    _dollar_axis(axes, "x", max(lengths, default=0) * (1.6 if needs_room else 1.15))


def _dollar_axis(axes: Axes, which: str, most: float) -> None:
    in_fractions(axes.xaxis if which == "x" else axes.yaxis)
    (axes.set_xlim if which == "x" else axes.set_ylim)(0, most or 1)


def _width(bill: pd.DataFrame, column: str) -> float:
    """An unknown bill gets no bar, since a bar for its known part would make it look cheap."""
    return float(bill[column].sum()) if bill["dollars"].notna().all() else 0.0


def _name(name: str, bill: pd.DataFrame, longest: int) -> str:
    by_rules = bill.attrs.get("by_rules") or name.endswith(" (rules)")
    return with_writer(label(spoken(name.removesuffix(" (rules)")), longest), by_rules)


def _cost(bill: pd.DataFrame) -> str:
    return money_or_bound(bill["dollars"].sum(skipna=False), at_least(bill))


def _sent(bill: pd.DataFrame) -> str:
    unit = bill.attrs["unit"].split()[-1]
    upkeep = bill[list(UPKEEP)].to_numpy().sum()
    if math.isnan(upkeep):
        return f"over {bill['request'].sum():,} {unit}"
    return f"{bill['request'].sum() + upkeep:,.0f} {unit} {'with upkeep' if upkeep else 'sent'}"


def _terms(table: pd.DataFrame) -> str:
    best_case = _BEST_CASE if table.attrs.get("best_case") else ""
    return f"at {label(table.attrs['price'], 24)} prices{best_case}"


def _common_terms(bills: Mapping[str, pd.DataFrame]) -> tuple[str, str]:
    if len({bill.attrs["unit"] for bill in bills.values()}) != 1:
        raise MemsimError("A chart of bills needs at least one, and all of them in the same unit.")
    terms = {_terms(bill) for bill in bills.values()}
    unit = next(iter(bills.values())).attrs["unit"]
    return terms.pop() if len(terms) == 1 else "at several prices", unit
