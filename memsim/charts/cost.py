"""What each turn sends, and the running total."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from math import ceil

import pandas as pd
from matplotlib.axes import Axes

from memsim.analysis.run import Run, as_run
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


def cost_chart(
    runs: Run | Iterable[Run] | Mapping[str, Run],
    figure: Picture | None = None,
    *,
    ax: Ax | None = None,
) -> Picture | Ax:
    """The cost of one run, or of several in the same unit. A dict gives them labels.

    `ax` is two axes, or one for the running total alone.
    """
    if isinstance(runs, Mapping):
        named = [(with_writer(name, as_run(run).by_rules), run) for name, run in runs.items()]
    else:
        named = [(run.label(), run) for run in map(as_run, as_list(runs))]
        if len(dict(named)) < len(named):  # such as two windows, which their options tell apart
            named = [(with_writer(label_of(run.memory), run.by_rules), run) for _, run in named]
    if len({run.unit for _, run in named}) != 1:
        raise MemsimError("A cost chart needs at least one run, and all its runs in the same unit.")
    crowded = len(named) > 3 or any(run.turns["overflow"].any() for _, run in named[1:])
    figure, (each, total) = panels(
        figure, 2, ax=ax, main=1, left=1.15, gap=1.25, bottom=1.1 if crowded else 0.9
    )
    theme = theme_of(total)
    names = [label(spoken(name), 40) for name, _ in named]
    budgets = {name: run.limits.budget for name, (_, run) in zip(names, named, strict=True)}
    if any(run.limits.budget != budgets[n] for n, (_, run) in zip(names, named, strict=True)):
        budgets = {}  # one memory has several, so the legend must tell them apart
        names = [f"{n}, {_limit(run)}" for n, (_, run) in zip(names, named, strict=True)]
    styles = looks([run.memory.name for _, run in named])
    upkeep = False
    for name, (_, run), style in zip(names, named, styles, strict=True):
        turns = run.turns
        spent = run.known_upkeep.sum(axis=1).cumsum()
        upkeep |= bool(spent.any())
        # A refused turn sends nothing. Leave a gap there, or it would look cheap.
        for axes, values in (each, turns["sent"]), (total, turns["total"] + spent):
            axes.plot(
                values.mask(turns["overflow"]),
                color=theme.visible(style.colour),
                linestyle=style.dash,
                linewidth=2.2 * theme.weight,
                marker=style.marker if len(turns) == 1 else "",
                label=name + (", upkeep not known" if run.unknown_upkeep else ""),
            )
        mark_refusals(each if each.figure is total.figure else total, turns)
    first = named[0][1]
    naive = "if only new messages were sent"
    total.plot(first.turns["naive"], ":", color=theme.grey, lw=1.5 * theme.weight, label=naive)
    describe(each, "Sent on each turn", "turn", first.unit)
    describe(total, "Running total" + (", with upkeep" if upkeep else ""), "turn", first.unit)
    for axes in each, total:
        axes.set_xlim(0, max(1, *(len(run.turns) for _, run in named)) * 1.02)
        axes.set_ylim(bottom=0)
    return finish(figure, ax, budget_note(budgets, first.unit), columns=3 if len(named) == 4 else 4)


def _limit(run: Run) -> str:
    return "no limit" if run.limits.budget is None else f"budget {run.limits.budget:,}"


def parts_chart(
    run: Run, figure: Picture | None = None, width: float = 9.0, *, ax: Ax | None = None
) -> Picture | Ax:
    """How each request's size divides among its parts."""
    parts = as_run(run).parts
    across = 5 if width > 7 else 2
    keys = len(parts.columns) + 2  # with the budget, and any refusals
    bottom = 0.7 + 0.22 * ceil(keys / across)
    figure, (axes,) = panels(figure, ax=ax, width=width, height=2.1 + bottom, bottom=bottom)
    theme = theme_of(axes)
    below = parts["question"] * 0
    for name, hatch in zip(
        in_order(parts.columns), cycle(["", "//", "..", "\\\\", "xx"]), strict=False
    ):
        above = below + parts[name]
        axes.fill_between(
            [edge for turn in parts.index for edge in (turn - 0.5, turn + 0.5)],
            below.repeat(2),
            above.repeat(2),
            facecolor=theme.visible(look(name).colour),
            hatch=hatch,
            edgecolor=theme.paper,
            linewidth=0,
            label=label(spoken(run.label(name)), 22),
        )
        below = above
    if (budget := run.limits.budget) is not None:
        name = "budget less reserve" if run.limits.reserve else "budget"
        axes.axhline(
            budget - run.limits.reserve,
            color=theme.grey,
            ls="--",
            lw=1.5 * theme.weight,
            label=name,
        )
    mark_refusals(axes, run.turns)
    describe(axes, "What fills each request", "turn", run.unit)
    axes.set_xlim(0.5, max(len(parts), 1) + 0.5)
    axes.set_ylim(0, 1.05 * max([1, *below, (budget or 0) - run.limits.reserve]))
    return finish(figure, ax, budget_note({"": budget}, run.unit), columns=across)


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
