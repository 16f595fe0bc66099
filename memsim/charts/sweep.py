"""The parts of `recall_and_cost`. Its runs are pooled, and each has a `cost` and a `recall`."""

from itertools import groupby
from operator import itemgetter

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from memsim.charts.fonts import width_of
from memsim.charts.given import share_of
from memsim.charts.placing import Labels
from memsim.charts.style import (
    in_fractions,
    label,
    listed,
    looks,
    spoken,
    with_writer,
)
from memsim.charts.theme import theme_of

LOG_FROM = 25  # the ratio of the greatest cost to the least at which the axis turns logarithmic
MOST_NAMES = 8  # beside their lines. More go in a legend.


def draw_memories(axes: Axes, runs: pd.DataFrame) -> bool:
    """Draw a line for each memory, and say whether there was room to name them beside it."""
    theme = theme_of(axes)
    memories = [
        rows.sort_values("budget")
        for _, rows in runs.groupby("memory", sort=False)
        if rows["cost"].notna().any()
    ]
    names = [_name(rows["memory"].iloc[0], rows["by_rules"].any()) for rows in memories]
    taken = sum(width_of(name, theme.text, theme.fonts) for name in names) * theme.text / 72
    room = share_of(axes)
    named = len(names) <= MOST_NAMES and taken < room.width * room.height / 14
    styles = looks([rows["memory"].iloc[0].partition(" (")[0] for rows in memories])
    labels = Labels(axes, theme.scale)
    for name, rows, (colour, marker, dash) in zip(names, memories, styles, strict=True):
        # With room to spare, a memory sends the full history. So that one is larger, and behind.
        is_unlimited = bool(rows["budget"].isna().all())
        axes.plot(
            rows["cost"].to_numpy(),
            rows["recall"].to_numpy(),
            color=theme.visible(colour),
            linestyle=dash if len(rows) > 1 else "",
            linewidth=2 * theme.weight,
            marker=marker,
            markersize=(14 if is_unlimited else 7) * theme.scale,
            zorder=1.9 if is_unlimited else 2,
            label=name,
        )
        drawn = rows.dropna(subset="cost")
        points = list(zip(drawn["cost"], drawn["recall"], strict=True))
        words = theme.legible(colour)
        if named:
            labels.name(name, points, size=theme.text, color=words)
        if len(rows) > 1 or (runs["budget"].nunique() > 1 and rows["budget"].notna().all()):
            for point, same in groupby(zip(points, drawn["budget"], strict=True), itemgetter(0)):
                first, *more = (spelt_budget(budget) for _, budget in same)
                budgets = f"{first} to {more[-1]}" if more else first
                labels.detail(budgets, point, size=theme.note, color=words)
    return named


def set_cost_axis(axes: Axes, costs: "pd.Series[float]") -> bool:
    """Make room for all the costs, and say whether that took a log scale."""
    least, most = min(costs, default=0), max(costs, default=0)
    is_log = most > LOG_FROM * least > 0
    axes.set_xscale("log" if is_log else "linear")
    in_fractions(axes.xaxis)
    if is_log:
        axes.set_xlim(least / 1.6, most * 1.6)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if most < 300 * least else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(0, 1.12 * most or 1)
    return is_log


def not_drawn(runs: pd.DataFrame) -> str:
    """A warning that names each run which has no point, and says why."""
    refused = runs["refused"] > 0
    said = []
    for why, these in [
        ("calls were refused", refused),
        ("the cost is unknown", runs["cost"].isna() & ~refused),
    ]:
        names: dict[str, list[str]] = {}  # by their budgets
        for memory, rows in runs[these].groupby("memory", sort=False):
            budgets = listed(list(map(spelt_budget, rows["budget"].sort_values())))
            at = f" at {budgets}" if rows["budget"].notna().any() else ""
            names.setdefault(at, []).append(_name(str(memory), rows["by_rules"].any()))
        if names:
            which = "; ".join(listed(alike) + at for at, alike in names.items())
            said.append(f"× Not drawn, because {why}: {which}.")
    return "\n".join(said)


def spelt_budget(budget: int | None) -> str:
    return "no limit" if pd.isna(budget) else f"{budget:,}"


def _name(memory: str, by_rules: object) -> str:
    return with_writer(label(spoken(memory), 40), by_rules)
