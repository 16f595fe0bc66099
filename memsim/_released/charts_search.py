"""What was `memsim.charts.search`."""

from collections.abc import Sequence

import pandas as pd

from memsim._support.errors import MemsimError
from memsim.analysis.run import Run
from memsim.charts.style import Picture, describe, label, legend, looks, panels
from memsim.core.function import FunctionMemory
from memsim.memory.search import Search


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


def competition(runs: Sequence[Run], turns: Sequence[int]) -> "pd.DataFrame":
    """For each run and turn, the mean `rank` and `recall` of the answers said by the first turn.

    An answer that is said again later is left out, so that only the competition changes. `rank`
    counts only the answers that the search matched at all. A short chat stops at its last turn.
    A plain function does not show its ranking, so it has no `rank`.
    """
    import pandas as pd

    rows = []
    for run in runs:
        if not isinstance(run.memory, Search | FunctionMemory):
            raise MemsimError(f"Only a search has a ranking, and {run.memory.name} is not one.")
        stop = run.chat.length_after(min(turns, default=0))
        early = [p for p in run.chat.probes if p.evidence and p.evidence[-1] < stop]
        if not early:
            raise MemsimError(
                f"No probe of {run.chat.title!r} is answered by the first turn given."
            )
        for turn in sorted({min(turn, len(run.chat.turns)) for turn in turns}):
            search = run.state(run.memory.name, turn)
            rank = pd.Series([search.why(probe).rank for probe in early], dtype=float).mean()
            recall = run.scores(turn, early)["recall"].mean()
            rows.append([run.chat.title, run.memory.name, turn, len(early), rank, recall])
    return pd.DataFrame(
        rows, columns=["conversation", "memory", "turn", "probes", "rank", "recall"]
    )
