"""Bills as pictures: what is charged for, and which memory costs more when."""

import math
from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from memsim.charts.cost import mark_refusals
from memsim.charts.style import (
    FONT,
    INK,
    WARNING,
    Picture,
    describe,
    label,
    legend,
    looks,
    name_the_unit,
    panels,
    spoken,
)
from memsim.pricing.logged import money
from memsim.support.errors import MemsimError

CHARGES = {  # a column of a bill: its name, colour and hatch
    "input_dollars": ("input", "#6699CC", ""),
    "cache_read_dollars": ("cached read", "#44AA99", ".."),
    "cache_write_dollars": ("cache write", "#999933", "xx"),
    "output_dollars": ("output", "#882255", "//"),
    "upkeep_dollars": ("upkeep", "#AAAAAA", "\\\\"),
}


def bills_chart(bills: Mapping[str, pd.DataFrame], figure: Picture | None = None) -> Picture:
    """Several bills for one chat, turn by turn. A label's first word picks its mechanism's look."""
    terms, unit = _common_terms(bills)
    span = max(map(len, bills.values())) // 1000 * 50 or 1  # turns averaged, or it is a scribble
    bottom = 0.7 + 0.45 * math.ceil(len(bills) / 3)
    figure, (each, total) = panels(figure, 2, height=2.3 + bottom, left=1.0, gap=1.0, bottom=bottom)
    styles = looks([name.partition(" ")[0] for name in bills])
    for order, ((name, bill), style) in enumerate(zip(bills.items(), styles, strict=True)):
        cost = label(money(bill["dollars"].sum())) + _unknown(bill)
        for axes, column, width in (each, "dollars", 1.2), (total, "total", 2.2):
            axes.plot(
                bill[column].rolling(span, 1).mean() if span > 1 and axes is each else bill[column],
                color=style.colour,
                linestyle=style.dash,
                linewidth=width,
                marker=style.marker,
                markevery=(order * len(bill) // 24, max(len(bill) // 6, 1)),
                label=f"{label(spoken(name), 32)}: {cost}\n{_sent(bill)}",
                zorder=2 + 1 / (order + 1),
            )
        mark_refusals(each, bill)
    one = "Cost of each turn" if span == 1 else "Average cost of a turn"
    name_the_unit(total, unit)
    for axes, column, title in (each, "dollars", one), (total, "total", f"Total, {terms}"):
        describe(axes, title, "turn", "dollars")
        axes.set_xlim(0, max(1, *map(len, bills.values())) * 1.02)
        most = max(max(bill[column], default=0) for bill in bills.values())
        _dollar_axis(axes, "y", most * 1.15)
    legend(figure, columns=3)
    return figure


def totals_chart(
    bills: Mapping[str, pd.DataFrame],
    title: str,
    figure: Picture | None = None,
    sizes: bool = False,
) -> Picture:
    """One bar for each bill, divided by charge, with any refusals. `sizes` adds what was sent."""
    terms, unit = _common_terms(bills)
    figure, (axes,) = panels(
        figure, height=1.5 + (0.45 if sizes else 0.33) * len(bills), left=2.3, right=0.4
    )
    totals = [0.0] * len(bills)
    for column, (name, colour, hatch) in CHARGES.items():
        widths = [bill[column].sum() for bill in bills.values()]
        if any(widths):
            axes.barh(
                range(len(bills)),
                widths,
                left=totals,
                color=colour,
                hatch=hatch,
                edgecolor="white",
                label=name,
            )
            totals = [total + width for total, width in zip(totals, widths, strict=True)]
    refused = [bill.attrs.get("refused", int(bill["overflow"].sum())) for bill in bills.values()]
    names = [
        label(spoken(name), 26) + (f"\n{_sent(bill)}" if sizes else "")
        for name, bill in bills.items()
    ]
    _name_bars(axes, names, totals, refused)
    terms += max(map(_unknown, bills.values()))
    describe(axes, label(title), f"dollars, {terms}", "")
    name_the_unit(axes, unit)
    legend(figure)
    return figure


def costliest_chart(
    overview: pd.DataFrame, count: int = 5, figure: Picture | None = None
) -> Picture:
    """The first `count` rows of `memsim.pricing.overview`."""
    top = overview.head(count)
    figure, (axes,) = panels(figure, height=1.1 + 0.28 * len(top), left=3.4, right=0.4, bottom=0.6)
    axes.barh(range(len(top)), top["dollars"], color=looks(["full"])[0].colour)
    names = [label(title, 32) for title in top["title"]]
    _name_bars(axes, names, list(top["dollars"]), [0] * len(top))
    title = top.attrs.get("title", "The costliest chats, re-sending everything")
    describe(axes, title, f"dollars, {_terms(top)}", "")
    name_the_unit(axes, top.attrs["unit"])
    return figure


def _name_bars(axes: Axes, names: list[str], totals: list[float], refused: list[int]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.grid(False, axis="y")
    for place, (total, count) in enumerate(zip(totals, refused, strict=True)):
        words = " " + label(money(total) + (f" ({count:,} refused)" if count else ""))
        axes.text(total, place, words, va="center", size=FONT - 1, color=WARNING if count else INK)
    _dollar_axis(axes, "x", max(totals, default=0) * (1.45 if any(refused) else 1.15))


def _dollar_axis(axes: Axes, which: str, most: float) -> None:
    axis = axes.xaxis if which == "x" else axes.yaxis
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda value, _: f"{value:,.10f}".rstrip("0").rstrip("."))
    (axes.set_xlim if which == "x" else axes.set_ylim)(0, most or 1)


def _sent(bill: pd.DataFrame) -> str:
    return f"{bill['request'].sum():,} {bill.attrs['unit'].split()[-1]} sent"


def _unknown(bill: pd.DataFrame) -> str:
    return " + unknown upkeep" if bill["upkeep_dollars"].isna().any() else ""


def _terms(table: pd.DataFrame) -> str:
    return f"at {label(table.attrs['price'], 24)} prices"


def _common_terms(bills: Mapping[str, pd.DataFrame]) -> tuple[str, str]:
    if len({bill.attrs["unit"] for bill in bills.values()}) != 1:
        raise MemsimError("A chart of bills needs at least one, and all of them in the same unit.")
    terms = {_terms(bill) for bill in bills.values()}
    unit = next(iter(bills.values())).attrs["unit"]
    return terms.pop() if len(terms) == 1 else "at several prices", unit
