"""Bills as a picture of which memory costs more, and when."""

from collections.abc import Mapping

import pandas as pd

from memsim.charts.cost import mark_refusals
from memsim.charts.naming import margin_for, name_the_ends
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
from memsim.pricing.totals import in_all
from memsim.support.errors import MemsimError

_BEST_CASE = ", at best"  # for a cache whose step is not published


def bills_chart(
    bills: Mapping[str, pd.DataFrame], figure: Picture | None = None, *, ax: Ax | None = None
) -> Picture | Ax:
    """The running totals of several bills for one chat. A label's first word picks its look."""
    terms, unit = _common_terms(bills)
    names = [f"{_name(name, bill, 32)}\n{label(in_all(bill))}" for name, bill in bills.items()]
    figure, (axes,) = panels(figure, ax=ax, height=3.3, right=margin_for(names), bottom=0.55)
    theme = theme_of(axes)
    styles = looks([name.partition(" ")[0] for name in bills])
    lines = []
    for name, bill, style in zip(names, bills.values(), styles, strict=True):
        colour, width = theme.visible(style.colour), 2.2 * theme.weight
        marker = style.marker if len(bill) == 1 else ""
        lines += axes.plot(
            bill["total"], color=colour, ls=style.dash, lw=width, marker=marker, label=name
        )
        mark_refusals(axes, bill)
    describe(axes, f"The bill so far, {terms}", "turn", "dollars")
    name_the_unit(axes, unit)
    most = max(max(bill["total"].dropna(), default=0) for bill in bills.values())
    axes.set(xlim=(0, max(1, *map(len, bills.values())) * 1.01), ylim=(0, most * 1.08 or 1))
    in_fractions(axes.yaxis)
    name_the_ends(axes, lines)
    return finish(figure, ax, budgets_of(bills), columns=3)


def budgets_of(bills: Mapping[str, pd.DataFrame]) -> str:
    """The small print that gives these bills' budgets."""
    known = {name: bill for name, bill in bills.items() if "budget" in bill.attrs}
    budgets = {_name(name, bill, 32): bill.attrs["budget"] for name, bill in known.items()}
    return budget_note(budgets, next(iter(bills.values())).attrs["unit"])


def _name(name: str, bill: pd.DataFrame, longest: int) -> str:
    by_rules = bill.attrs.get("by_rules") or name.endswith(" (rules)")
    return with_writer(label(spoken(name.removesuffix(" (rules)")), longest), by_rules)


def _terms(table: pd.DataFrame) -> str:
    best_case = _BEST_CASE if table.attrs.get("best_case") else ""
    return f"at {label(table.attrs['price'], 24)} prices{best_case}"


def _common_terms(bills: Mapping[str, pd.DataFrame]) -> tuple[str, str]:
    if len({bill.attrs["unit"] for bill in bills.values()}) != 1:
        raise MemsimError("A chart of bills needs at least one, and all of them in the same unit.")
    terms = {_terms(bill) for bill in bills.values()}
    unit = next(iter(bills.values())).attrs["unit"]
    return terms.pop() if len(terms) == 1 else "at several prices", unit
