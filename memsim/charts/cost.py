"""What each turn sends, and the running total."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from memsim.analysis.run import Run, as_run
from memsim.charts.naming import margin_for, name_the_ends
from memsim.charts.style import (
    Ax,
    Picture,
    budget_note,
    describe,
    finish,
    in_order,
    label,
    look,
    looks,
    panels,
    spoken,
    with_writer,
)
from memsim.charts.theme import theme_of
from memsim.memory.labels import label_of
from memsim.support.errors import MemsimError, as_list

Runs = Run | Iterable[Run] | Mapping[str, Run]
NAIVE = "if only new messages were sent"


def cost_chart(
    runs: Runs, figure: Picture | None = None, *, ax: Ax | None = None, only_total: bool = False
) -> Picture | Ax:
    """The cost of one run, or of several in the same unit. A dict gives them labels.

    `ax` is two axes, or one for the running total alone.
    """
    named, budget = _named(runs)
    labels = [name + ", upkeep not known" * bool(run.unknown_upkeep) for name, run in named]
    count, right = 2 - only_total, margin_for([*labels, NAIVE])
    figure, drawn = panels(
        figure, count, ax=ax, main=count - 1, height=3.1, left=1.05, right=right, bottom=0.55
    )
    each, total = drawn[0], drawn[-1]
    theme = theme_of(total)
    styles = looks([run.memory.name for _, run in named])
    totals, sizes = [], []
    for name, (_, run), style in zip(labels, named, styles, strict=True):
        turns = run.turns
        line: dict[str, Any] = {
            "color": theme.visible(style.colour),
            "ls": style.dash,
            "label": name,
        }
        line |= {"lw": 2.2 * theme.weight, "marker": style.marker if len(turns) == 1 else ""}
        spent = turns["total"] + run.known_upkeep.sum(axis=1).cumsum()
        # A refused turn sends nothing. Leave a gap there, or it would look cheap.
        totals += total.plot(spent.mask(turns["overflow"]), **line)
        if not only_total:
            sizes += each.plot(turns["sent"].mask(turns["overflow"]), **line)
        mark_refusals(each if each.figure is total.figure else total, turns)
    first = named[0][1]
    totals += total.plot(
        first.turns["naive"], ":", color=theme.grey, lw=1.5 * theme.weight, label=NAIVE
    )
    upkeep = any(run.known_upkeep.to_numpy().any() for _, run in named)
    describe(each, "Sent on each turn", "turn", first.unit)
    describe(total, "Running total" + ", with upkeep" * upkeep, "turn", first.unit)
    for axes in drawn:
        axes.set_xlim(0, max(1, *(len(run.turns) for _, run in named)) * 1.02)
        axes.set_ylim(bottom=0)
    name_the_ends(total, totals, sizes)
    return finish(figure, ax, budget, columns=3 if len(named) == 4 else 4)


def sizes_chart(runs: Runs, figure: Picture | None = None) -> Picture:
    """The size of each request, with a small panel for each run and one scale for them all."""
    named, _ = _named(runs)
    figure, drawn = panels(figure, len(named), height=2.0, left=1.05, gap=0.25, bottom=0.55)
    most = max(1, *(run.turns["sent"].max() for _, run in named))
    styles = looks([run.memory.name for _, run in named])
    for axes, (name, run), style in zip(drawn, named, styles, strict=True):
        edges = [n + 0.5 for n in range(len(run.turns) + 1)]
        colour = theme_of(axes).visible(style.colour)
        axes.fill_between(edges, [0, *run.turns["sent"]], step="pre", color=colour, linewidth=0)
        describe(axes, name, "turn", f"{run.unit} in\neach request" if axes is drawn[0] else "")
        axes.set(xlim=(0, edges[-1]), ylim=(0, 1.05 * most))
        axes.tick_params(labelleft=axes is drawn[0])
    return figure


def _named(runs: Runs) -> tuple[list[tuple[str, Run]], str]:
    """Each run under a label that tells it apart, and the small print about their budgets."""
    if isinstance(runs, Mapping):
        named = [(with_writer(name, as_run(run).by_rules), run) for name, run in runs.items()]
    else:
        named = [(run.label(), run) for run in map(as_run, as_list(runs))]
        if len(dict(named)) < len(named):  # such as two windows, which their options tell apart
            named = [(with_writer(label_of(run.memory), run.by_rules), run) for _, run in named]
    if len({run.unit for _, run in named}) != 1:
        raise MemsimError("A cost chart needs at least one run, and all its runs in the same unit.")
    named = [(label(spoken(name), 40), run) for name, run in named]
    budgets = {name: run.limits.budget for name, run in named}
    if any(run.limits.budget != budgets[name] for name, run in named):  # one memory has several
        return [(f"{name}, {_limit(run)}", run) for name, run in named], ""
    return named, budget_note(budgets, named[0][1].unit)


def _limit(run: Run) -> str:
    return "no limit" if run.limits.budget is None else f"budget {run.limits.budget:,}"


def parts_chart(
    run: Run, figure: Picture | None = None, width: float = 9.0, *, ax: Ax | None = None
) -> Picture | Ax:
    """The size of each request, and under it a lane for each of its parts, all on one scale."""
    parts = as_run(run).parts
    lanes = {"whole request": parts.sum(axis=1)} | {n: parts[n] for n in in_order(parts.columns)}
    peaks = [max(sizes, default=0) for sizes in lanes.values()]
    heights = [max(peak, peaks[0] / 2.5, 1) * 1.15 for peak in peaks]  # with room for the name
    height = 1.0 + 1.1 * sum(heights) / heights[0]
    figure, (axes,) = panels(figure, ax=ax, width=width, height=height, left=1.8, bottom=0.55)
    theme = theme_of(axes)
    floors = [sum(heights) - above for above in accumulate(heights)]
    across = [edge for turn in parts.index for edge in (turn - 0.5, turn + 0.5)]
    names = []
    for (name, sizes), floor, peak in zip(lanes.items(), floors, peaks, strict=True):
        colour = theme.visible(look(name).colour) if name in parts else theme.grey
        axes.fill_between(across, floor, floor + sizes.repeat(2), fc=colour, lw=0, gid=name)
        names.append(f"{label(spoken(run.label(name)), 22)}\nup to {peak:,}")
    mark_refusals(axes, run.turns)
    describe(axes, f"What fills each request, in {run.unit}", "turn", "")
    axes.set_yticks([floor + heights[0] / 6 for floor in floors], names, linespacing=1.0)
    axes.tick_params(axis="y", length=0)
    axes.grid(False)
    axes.set(xlim=(0.5, max(len(parts), 1) + 0.5), ylim=(0, sum(heights)))
    return finish(figure, ax, budget_note({"": run.limits.budget}, run.unit))


def mark_refusals(axes: Axes, turns: pd.DataFrame) -> None:
    """Put a cross on the axis at every turn whose request was refused."""
    refused = turns.index[turns["overflow"]]
    if len(refused):
        theme = theme_of(axes)
        axes.plot(
            refused,
            [0] * len(refused),
            "x",
            color=theme.warning,
            ms=6 * theme.scale,
            clip_on=False,
            label="refused: too large",
        )
