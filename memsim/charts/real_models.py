"""Real models beside the simulation: what their summaries keep, and what a reader answers."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from memsim.charts.style import (
    Ax,
    Look,
    Picture,
    budget_note,
    describe,
    finish,
    in_percent,
    label,
    panels,
    spoken,
)
from memsim.charts.theme import theme_of
from memsim.models.recorded import DECLINED, RIGHT, WRONG

BUDGET = 1200  # tokens, in the recorded requests that were answered
FILLS = {RIGHT: ("#44AA99", ""), DECLINED: ("#DDDDDD", ".."), WRONG: ("#CC6677", "//")}


def recall_chart(
    answers: pd.DataFrame, reader: str, figure: Picture | None = None, *, ax: Ax | None = None
) -> Picture | Ax:
    """For each memory in a table of `answers`, recall beside the share that was answered right."""
    figure, (axes,) = panels(figure, ax=ax, height=3.0, left=2.0, right=0.4)
    theme = theme_of(axes)
    table = answers.assign(right=answers["mark"] == RIGHT).groupby("memory", sort=False)
    for shift, column, name, (colour, hatch) in [
        (-0.2, "recall", "recall: evidence in the request", ("#6699CC", "//")),
        (0.2, "right", "answered right", FILLS[RIGHT]),
    ]:
        shares = table[column].mean()
        rows = [row + shift for row in range(len(table))]
        bars = axes.barh(rows, shares, 0.38, fc=colour, hatch=hatch, ec=theme.paper, label=name)
        texts = [f"{share:.0%}" for share in shares]
        axes.bar_label(bars, texts, padding=3, size=theme.text, color=theme.ink)
    title = f"Recall, and what {label(reader, 30)} answered"
    describe(axes, title, f"share of {len(answers) // len(table)} test questions", "")
    axes.set_yticks(range(len(table)), [spoken(name) for name in shares.index])
    axes.set_ylim(len(table) - 0.5, -0.5)
    axes.set_xlim(0, 1.08)
    in_percent(axes.xaxis)
    axes.grid(False)
    return finish(figure, ax, budget_note({"": BUDGET}, "tokens"))


def spread_lines(axes: Axes, table: pd.DataFrame, styles: Mapping[str, Look]) -> None:
    """The share kept on each `line` at each `step`, in a band that spans its recordings."""
    theme = theme_of(axes)
    for name, (colour, marker, dash) in styles.items():
        colour = theme.visible(colour)
        rows = table[table["line"] == name]
        each = rows.pivot_table("kept", "step", "recording").astype(float)
        axes.fill_between(each.index, each.min(axis=1), each.max(axis=1), fc=colour, alpha=0.2)
        pooled = rows.groupby("step")["kept"].mean()
        axes.plot(
            pooled,
            color=colour,
            marker=marker,
            ms=6 * theme.scale,
            ls=dash,
            lw=2 * theme.weight,
            label=name,
        )
    axes.set_ylim(-0.03, 1.05)
    in_percent(axes.yaxis)
