"""What each memory remembers, sends and costs, for a table from `memsim.compare`."""

from collections.abc import Callable

import pandas as pd
from matplotlib.axes import Axes

from memsim.charts.style import FONT, Picture, describe, label, look, panels, spoken, with_writer
from memsim.pricing.comparison import COARSE
from memsim.pricing.logged import money
from memsim.support.errors import MemsimError


def three_measures(table: pd.DataFrame) -> Picture:
    """A bar for each memory and budget of a priced comparison: what it remembers, sends and costs.

    Answers are added up over the table's conversations, and sizes and dollars are averaged.
    """
    runs = _by_memory_and_budget(table)
    several_budgets = runs["budget"].nunique() > 1
    names = [_name(run, several_budgets) for _, run in runs.iterrows()]
    colours = [look(name.partition(" (")[0]).colour for name in runs["memory"]]
    longest = max(len(line) for name in names for line in name.splitlines())
    left = max(2.5, 0.085 * longest)
    figure, (remembers, sends, costs) = panels(
        None, 3, height=1.1 + 0.42 * len(runs), left=left, gap=0.2, bottom=0.5
    )
    _bars(remembers, runs["found"], colours, "{:.0f}".format)
    describe(remembers, "It remembers", f"answers sent, of {runs['probes'].max()}", "")
    _bars(sends, runs["size"], colours, "{:,.0f}".format)
    describe(sends, "It sends", f"{table['unit'].iloc[0]}, with upkeep", "")
    _bars(costs, runs["dollars"], colours, money)
    at_best = ", at best" if COARSE in table else ""
    describe(costs, "It costs", f"dollars for a chat{at_best}", "")
    remembers.set_yticks(range(len(runs)), names)
    remembers.grid(False)
    return figure


def _by_memory_and_budget(table: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(table, pd.DataFrame) or "dollars" not in table or table.empty:
        raise MemsimError("three_measures needs a table from memsim.compare(..., price=...).")
    if not table["probes"].any():
        raise MemsimError("These conversations have no probes, so there is no recall to draw.")
    if table["unit"].nunique() > 1:
        raise MemsimError("The rows of this table are not all in the same unit.")
    groups = table.groupby(["memory", "budget"], sort=False, dropna=False)
    if len({tuple(sorted(rows["conversation"])) for _, rows in groups}) > 1:
        raise MemsimError("Each memory and budget must have been run on the same conversations.")
    return pd.DataFrame(
        {
            "memory": rows["memory"].iloc[0],
            "budget": rows["budget"].iloc[0],
            "by_rules": (rows["written_by"] == "rules").any(),
            "refused": rows["overflow"].sum(),
            "probes": rows["probes"].sum(),
            "found": (rows["recall"] * rows["probes"]).sum(),
            "size": (rows["total"] + rows["upkeep"]).mean(skipna=False),
            "dollars": rows["dollars"].mean(skipna=False),
        }
        for _, rows in groups
    )


def _name(run: pd.Series, with_budget: bool) -> str:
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
    lengths = values.fillna(0)
    bars = axes.barh(range(len(values)), lengths, color=colours)
    texts = ["unknown" if pd.isna(value) else label(spelt(value)) for value in values]
    axes.bar_label(bars, texts, padding=3, size=FONT - 1)
    axes.set(xticks=[], yticks=[])
    axes.set_xlim(0, lengths.max() * 1.6 or 1)
    axes.set_ylim(len(values) - 0.4, -0.6)
