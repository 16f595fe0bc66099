"""Names that `memsim.charts.search` once defined, and still answers to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memsim._support.errors import MemsimError
from memsim.analysis.run import Run
from memsim.charts.search import competition
from memsim.charts.style import Picture, describe, label, legend, looks, panels
from memsim.memory.search import Search

if TYPE_CHECKING:
    pass


def competition_chart(
    runs: Sequence[Run], turns: Sequence[int], figure: Picture | None = None
) -> Picture:
    """`competition`, with one line for each run."""
    if not runs:
        raise MemsimError("A competition chart needs at least one run.")
    ranked = any(isinstance(run.memory, Search) for run in runs)
    figure, (*ranks, recall) = panels(figure, 2 if ranked else 1, left=0.8, gap=1.0)
    names = list(dict.fromkeys(run.memory.name for run in runs))
    styles = dict(zip(names, looks(names), strict=True))
    for run in runs:
        table, style = competition([run], turns), styles[run.memory.name]
        for axes in (*ranks, recall):
            axes.plot(
                table["turn"],
                100 * table["recall"] if axes is recall else table["rank"],
                color=style.colour,
                linestyle=style.dash,
                marker=style.marker,
                label=f"{label(run.memory.name, 20)}, a line for each conversation",
            )
            axes.set_xticks(sorted(turns))
    for rank in ranks:
        describe(rank, "How far down the answer is", "turns of history", "mean rank (1 is best)")
        rank.set_ylim(0, max(rank.get_ylim()[1], 5))
    describe(recall, "Recall of the evidence", "turns of history", "% in the request")
    recall.set_ylim(0, 105)
    legend(figure, columns=2)
    return figure
