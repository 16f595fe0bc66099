"""Names that `memsim.charts.comparison` once defined, and still answers to."""

import math
from typing import TYPE_CHECKING

from matplotlib.axes import Axes

from memsim._released.analysis_comparison import frontier
from memsim._support.errors import MemsimError
from memsim.charts.bill import _dollar_axis
from memsim.charts.style import FONT, INK, WARNING, Picture, describe, label, legend, looks, panels

if TYPE_CHECKING:
    import pandas as pd

NEEDED = {
    "conversation",
    "memory",
    "budget",
    "recall",
    "sent",
    "upkeep",
    "overflow",
    "turns",
    "unit",
}
COLUMNS = 5  # of the legend


def frontier_chart(
    table: "pd.DataFrame", figure: Picture | None = None, dollars: bool = False
) -> Picture:
    """A line for each memory through its budgets, with a ring round each run on the frontier.

    A marker is the mean over the conversations, and its bar runs from the lowest to the highest.
    Its budget is written beside it. With `dollars`, the cost is a priced table's bill for a chat.
    """
    if not set(getattr(table, "columns", ())) >= NEEDED:
        raise MemsimError("A frontier chart needs the table that memsim.compare returns.")
    if table["recall"].isna().all():
        raise MemsimError("There is no recall to chart: none of these conversations has probes.")
    if table["unit"].nunique() != 1:
        raise MemsimError("A frontier chart needs all its runs in the same unit.")
    runs = frontier(table[table["recall"].notna()], dollars).sort_values("budget", kind="stable")
    runs[["recall", "lowest", "highest"]] *= 100
    names = list(dict.fromkeys(table["memory"]))
    columns = COLUMNS if max(map(len, names)) <= 14 else COLUMNS - 2
    bottom = 0.65 + 0.24 * math.ceil((len(names) + 2) / columns)
    figure, (axes,) = panels(figure, height=3.3 + bottom, bottom=bottom)

    styles = looks([name.removesuffix(" (rules)") for name in names])
    for n, (name, style) in enumerate(zip(names, styles, strict=True)):
        own = runs[runs["memory"] == name]
        axes.vlines(own["cost"], own["lowest"], own["highest"], style.colour, alpha=0.45)
        axes.plot(
            own["cost"],
            own["recall"],
            color=style.colour,
            linestyle=style.dash,
            marker=style.marker,
            ms=8,
            mfc="white" if style in styles[:n] else style.colour,
            label=label(name, 28) + "*" * bool(own["upkeep_unknown"].any()),
        )
    _mark(axes, runs)
    chats = table.loc[table["recall"].notna(), "conversation"].nunique()
    spread = f" (mean and range of {chats} conversations)" if chats > 1 else ""
    cost = f"{table['unit'].iloc[0]} a turn, sent plus upkeep"
    if dollars:
        cost = "dollars a chat, with replies, upkeep and caching"
    cost += " (* upkeep not known, so at least this)" * bool(runs["upkeep_unknown"].any())
    describe(axes, f"Recall against cost{spread}", cost, "evidence in the request (%)")
    _dollar_axis(axes, "x", 1.12 * max(runs["cost"].dropna(), default=0))
    axes.set_ylim(-5, 110)
    axes.set_yticks(range(0, 101, 25))
    _write_budgets(axes, runs)
    legend(figure, columns)
    return figure


def _write_budgets(axes: Axes, runs: "pd.DataFrame") -> None:
    """Write each point's budget on the side of it that is furthest from everything else."""
    points = runs.dropna(subset="cost").groupby(["memory", "cost", "recall"])
    taken = [axes.transData.transform(own[["cost", "recall"]].iloc[0]) for _, own in points]
    for pixel, (_, own) in zip(list(taken), points, strict=True):
        words = " or ".join(f"{n:,}" for n in own["budget"].dropna()) or "no budget"
        wide = 13 + 3.4 * len(words)
        sides = [pixel + step for step in ((wide, 0), (-wide, 0), (0, 18), (0, -18))]
        # A label is wider than it is high, so it needs less clearance above and below.
        place = max(sides, key=lambda at: min(math.hypot(*(at - p) / (wide, 16)) for p in taken))
        taken.append(place)
        x, y = axes.transData.inverted().transform(place)
        box = {"facecolor": "white", "edgecolor": "none", "pad": 0, "alpha": 0.8}
        axes.text(x, y, words, ha="center", va="center", size=FONT - 2, color=INK, bbox=box)


def _mark(axes: Axes, runs: "pd.DataFrame") -> None:
    best, refused = runs[runs["frontier"]].sort_values("cost"), runs[runs["overflow"] > 0]
    if len(best):
        axes.plot(
            best["cost"],
            best["recall"],
            "o-",
            drawstyle="steps-post",  # nothing was measured between two runs
            color=INK,
            linewidth=0.8,
            ms=14,
            mfc="none",
            label="frontier",
        )
    if len(refused):
        axes.plot(
            refused["cost"],
            refused["recall"],
            "x",
            color=WARNING,
            ms=14,
            mew=2,
            label="had refused turns",
        )
