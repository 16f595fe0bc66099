"""Competition in search: the same early questions, asked of a longer and longer history."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memsim._released import _forwarding
from memsim._support.errors import MemsimError
from memsim.analysis.run import Run
from memsim.core.function import FunctionMemory
from memsim.memory.search import Search

if TYPE_CHECKING:
    import pandas as pd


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


__getattr__ = _forwarding(__name__)
