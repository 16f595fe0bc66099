"""What each memory remembers, sends and costs, for a table from `memsim.compare`."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from memsim.charts.style import FONT, Picture, describe, label, look, panels, spoken
from memsim.pricing.logged import money


def three_measures(table: pd.DataFrame) -> Picture:
    """A bar for each memory of a priced comparison: what it remembers, sends and costs."""
    runs = table.assign(found=table["recall"] * table["probes"]).groupby("memory", sort=False)
    found = runs["found"].sum()
    unit = table["unit"].iloc[0]
    measures: list[tuple[str, str, Any, Callable[[float], str]]] = [
        ("It remembers", f"answers sent, of {runs['probes'].sum().max()}", found, "{:.0f}".format),
        ("It sends", f"{unit} in a chat", runs["total"].mean(), "{:,.0f}".format),
        ("It costs", "dollars for a chat", runs["dollars"].mean(), money),
    ]
    figure, each = panels(None, 3, height=1.1 + 0.36 * len(found), left=2.5, gap=0.2, bottom=0.5)
    colours = [look(name).colour for name in found.index]
    for axes, (title, across, values, spelt) in zip(each, measures, strict=True):
        bars = axes.barh(range(len(found)), values, color=colours)
        axes.bar_label(bars, [label(spelt(value)) for value in values], padding=3, size=FONT - 1)
        describe(axes, title, across, "")
        axes.set(xticks=[], yticks=[], xlim=(0, values.max() * 1.5), ylim=(len(found) - 0.4, -0.6))
    each[0].set_yticks(range(len(found)), [label(spoken(name), 30) for name in found.index])
    each[0].grid(False)
    return figure
