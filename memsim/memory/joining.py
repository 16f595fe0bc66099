"""Clearing, a summary and a window all decide what becomes of the recent turns.

Side by side, they would send a message that another had summarised, or let one fall between them.
So in a hybrid they are put one inside another, and act as one part with all their shares.

Take "window+summary" with room for 1,000. The summary holds the window, and has all 1,000. Its
text gets 40% of its own 500, which is 200. The question gets 100, and the recent turns get 700.
"""

from collections.abc import Sequence
from typing import Any

from memsim.core.memory import Memory
from memsim.memory.agents.clear import ClearTools
from memsim.memory.summary import Summary
from memsim.memory.window import Window

Part = tuple[Memory, float]
OUTERMOST_FIRST = (ClearTools, Summary, Window)


def grouped(parts: Sequence[Part]) -> list[list[Part]]:
    """A group with the first memory of each of those kinds, and every other part by itself."""
    together = []
    for kind in OUTERMOST_FIRST:
        together += [n for n, (memory, _) in enumerate(parts) if isinstance(memory, kind)][:1]
    if len(together) < 2:
        return [[part] for part in parts]
    alone = [[part] for n, part in enumerate(parts) if n not in together]
    return [[parts[n] for n in together], *alone]


def joined(group: Sequence[tuple[Any, float]]) -> Memory:
    """Put each memory inside the one before it, and return the outermost.

    Each has been started with the group's whole share, and comes with its own part of that.
    """
    (outer, own_part), *rest = group
    if isinstance(outer, Summary):  # the others' shares are all for recent turns, and none for text
        outer.text_part *= own_part
    if rest:
        inner = joined(rest)
        outer.join(inner)
        if outer.never_trims:
            # Clearing and compaction, which are for agents, do not trim to a budget. With a window
            # inside, that window does the trimming, so the whole is packed as it would be.
            outer.never_trims = inner.never_trims
            outer.takes_spare = inner.takes_spare
    memory: Memory = outer
    return memory
