"""What each memory remembers, sends and costs, for a table from `memsim.compare`."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes

from memsim.charts.fitting import are_level
from memsim.charts.pooling import pooled
from memsim.charts.style import (
    Ax,
    Picture,
    describe,
    finish,
    in_percent,
    label,
    listed,
    look,
    name_the_unit,
    panels,
    spoken,
    with_writer,
)
from memsim.charts.sweep import draw_memories, not_drawn, set_cost_axis, spelt_budget
from memsim.charts.theme import theme_of
from memsim.pricing.comparison import COARSE
from memsim.pricing.logged import money
from memsim.support.errors import MemsimError


def three_measures(table: pd.DataFrame, *, ax: Ax | None = None) -> Picture | Ax:
    """A bar for each memory and budget of a priced comparison: what it remembers, sends and costs.

    Answers are added up over the table's conversations, and sizes and dollars are averaged.
    `ax` is three axes, or one for what it remembers alone.
    """
    runs = pooled(table)
    if "dollars" not in table:
        raise MemsimError("three_measures needs a table from memsim.compare(..., price=...).")
    unit = runs.attrs["unit"]
    several_budgets = runs["budget"].nunique() > 1 or not runs["memory"].is_unique
    names = [_row_name(run, several_budgets) for _, run in runs.iterrows()]
    longest = max(len(line) for name in names for line in name.splitlines())
    left = max(2.5, 0.085 * longest)
    figure, (remembers, sends, costs) = panels(
        None, 3, ax=ax, height=1.1 + 0.42 * len(runs), left=left, gap=0.2, bottom=0.5
    )
    colours = [look(name.partition(" (")[0]).colour for name in runs["memory"]]
    _bars(remembers, runs["found"], colours, "{:.0f}".format)
    describe(remembers, "It remembers", f"answers sent, of {runs['probes'].max()}", "")
    _bars(sends, runs["size"], colours, "{:,.0f}".format)
    describe(sends, "It sends", f"{unit}, with upkeep", "")
    _bars(costs, runs["dollars"], colours, money)
    describe(costs, "It costs", _dollars(table), "")
    for axes in remembers, sends, costs:
        if axes is remembers or not are_level(axes, remembers):
            axes.set_yticks(range(len(runs)), names)
        axes.grid(False)
    return finish(figure, ax, _terms(runs))


def recall_and_cost(
    table: pd.DataFrame,
    cost: str | None = None,
    figure: Picture | None = None,
    *,
    ax: Ax | None = None,
) -> Picture | Ax:
    """Recall against `cost`, with a line through each memory's budgets.

    `cost` is "tokens" or "dollars". By default it is dollars, if the table has any. A run that had
    calls refused, or whose cost is unknown, has no honest place. It is named in a warning instead.
    """
    runs = pooled(table)
    unit = runs.attrs["unit"]
    in_dollars = _in_dollars(cost, runs, "dollars" in table)
    runs["cost"] = runs["dollars" if in_dollars else "size"].mask(runs["refused"] > 0)
    runs["recall"] = (runs["found"] / runs["probes"]).mask(runs["cost"].isna())
    figure, (axes,) = panels(figure, ax=ax, height=4.4, bottom=0.6, right=0.3)
    named = draw_memories(axes, runs)
    across = f"{unit} for a chat, with upkeep"
    if in_dollars:
        price = table.attrs.get("price")
        across = _dollars(table, f", at {label(price, 24)} prices" if price else "")
    if set_cost_axis(axes, runs["cost"].dropna()):
        across += " (log scale)"
    asked, chats = runs["probes"].max(), runs.attrs["chats"]
    title = "Recall and cost" + (f", over {chats:,} chats" if chats > 1 else "")
    describe(axes, title, across, f"recall, of {asked:,} test question{'s' * int(asked > 1)}")
    if in_dollars:
        name_the_unit(axes, unit)
    axes.set_ylim(-0.06, 1.12)
    in_percent(axes.yaxis)
    return finish(figure, ax, _terms(runs), columns=0 if named else 4, warning=not_drawn(runs))


def _in_dollars(cost: str | None, runs: pd.DataFrame, priced: bool) -> bool:
    if cost not in (None, "dollars", "tokens", runs.attrs["unit"]):
        raise MemsimError(f'cost is "tokens" or "dollars", not {cost!r:.40}.')
    if cost == "dollars" and not priced:
        raise MemsimError("This table has no dollars. Make it with memsim.compare(..., price=...).")
    return cost == "dollars" if cost else bool(runs["dollars"].notna().any())


def _terms(runs: pd.DataFrame) -> str:
    """The small print: the budgets, and any chats that do not count."""
    unit, left_out = runs.attrs["unit"], runs.attrs["left_out"]
    budgets = list(map(spelt_budget, sorted(set(runs["budget"].dropna()))))
    unlimited = [label(spoken(name), 40) for name in runs["memory"][runs["budget"].isna()]]
    said = "Budget: no limit"
    if budgets:
        said = f"Budget{'s' * (len(budgets) > 1)}: {listed(budgets)} {unit.split()[-1]}"
        said += f"; no limit for {listed(unlimited)}" if unlimited else ""
    if left_out:
        said += f". Left out: {left_out:,} chat{'s' * (left_out > 1)} with no test questions"
    return said


def _dollars(table: pd.DataFrame, prices: str = "") -> str:
    return f"dollars for a chat{prices}" + (", at best" if COARSE in table else "")


def _row_name(run: pd.Series, with_budget: bool) -> str:
    name, _, options = run["memory"].partition(" (")
    if "=" not in options or spoken(run["memory"]) != run["memory"]:
        name, options = run["memory"], ""
    name = with_writer(label(spoken(name), 30), run["by_rules"])
    terms = [label(options.removesuffix(")"), 40)] if options else []
    if with_budget and pd.notna(run["budget"]):
        terms.append(f"budget {run['budget']:,}")
    if run["refused"]:
        terms.append(f"{run['refused']:,} calls refused")
    return f"{name}\n{', '.join(terms)}" if terms else name


def _bars(axes: Axes, values: pd.Series, colours: list[str], spelt: Callable[[float], str]) -> None:
    theme = theme_of(axes)
    lengths = values.fillna(0)
    bars = axes.barh(range(len(values)), lengths, color=list(map(theme.visible, colours)))
    texts = ["unknown" if pd.isna(value) else label(spelt(value)) for value in values]
    axes.bar_label(bars, texts, padding=3, size=theme.text, color=theme.ink)
    axes.set(xticks=[], yticks=[])
    axes.set_xlim(0, lengths.max() * 1.6 or 1)
    axes.set_ylim(len(values) - 0.4, -0.6)
