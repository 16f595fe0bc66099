"""A hybrid is several memories that share one budget, as in most real products.

Each part fails in its own way, so the whole looks inconsistent: an old detail surfaces while
yesterday is blank. This file only divides the budget. The packer fills it.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Probe, Turn
from memsim.core.memory import Cause, Memory, Settings
from memsim.core.passage import Passage
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Window

MEMORIES = {kind.name: kind for kind in (Full, Window, Summary, Facts, Search, Semantic, Tuned)}
NEED_THE_MODEL = ("semantic", "tuned")
PACKING_ORDER = ("all or nothing", "recent", "window", "own share", "search")


class Part(NamedTuple):
    """A started memory, its fraction of the room, and the names that its passages may carry."""

    memory: Memory
    fraction: float
    names: tuple[str, ...]


class Hybrid(Memory):
    """`Hybrid(Window(), Facts(), shares=[3, 1])`. `Window() + Facts()` gives equal shares."""

    def __init__(self, *memories: Any, shares: Sequence[float] | None = None) -> None:
        given = [as_memory(memory) for memory in memories]
        nested = [m.parts if isinstance(m, Hybrid) else [(m, 1.0)] for m in given]
        if shares is None:
            shares = [len(parts) for parts in nested]
        shares = list(shares) if isinstance(shares, Iterable) else []
        valid = all(isinstance(share, Real) and 0 < float(share) < math.inf for share in shares)
        if not given or len(shares) != len(given) or not valid:
            raise MemsimError("A hybrid needs at least one memory, and a share above 0 for each.")
        self.parts: list[tuple[Memory, float]] = [
            (memory, fraction * share / sum(shares))
            for parts, share in zip(nested, shares, strict=True)
            for memory, fraction in parts
        ]
        self.name = "+".join(memory.name for memory, _ in self.parts)

    def start_parts(self, settings: Settings) -> list[Part]:
        """Start each part with its share, and list them in the order in which they are packed."""
        parts = self.parts
        window = next((part for part in parts if type(part[0]) is Window), None)
        summary = next((part for part in parts if isinstance(part[0], Summary)), None)
        if window and summary:
            assert isinstance(window[0], Window) and isinstance(summary[0], Summary)
            both = window[1] + summary[1]
            joined = summary[0].with_window(window[0], summary[1] / both), both
            parts = [joined, *(p for p in parts if p is not window and p is not summary)]
        started = []
        for memory, fraction in sorted(parts, key=lambda p: PACKING_ORDER.index(p[0].packing)):
            own = replace(settings, share=portion(settings.share, fraction))
            fresh = memory.start(own)
            if fresh is None:
                raise MemsimError(f"The start method of {memory.name} must return a fresh memory.")
            fresh = as_memory(fresh)
            fresh.settings = getattr(fresh, "settings", own)
            started.append(Part(fresh, fraction, tuple(m.name for m in fresh.members)))
        return started


def portion(room: int, fraction: float) -> int:
    """A fraction of some room, rounded down, but not by a mere rounding error."""
    return room if fraction == 1 else int(room * fraction + 1e-6)


def as_memory(memory: Any) -> Memory:
    """Accept a memory, a name such as "window+facts", or any object with the two methods."""
    if isinstance(memory, str):
        names = [name.strip() for name in memory.lower().split("+")]
        for name in names:
            if name not in MEMORIES:
                choices = f"Choose from {', '.join(MEMORIES)}, or join them with +."
                raise MemsimError(f"There is no memory called {name!r}. {choices}")
        return Hybrid(*names) if len(names) > 1 else MEMORIES[names[0]]()
    if isinstance(memory, type):
        raise MemsimError(f"Give a memory, not its class: {memory.__name__}(), with brackets.")
    for method in ("remember", "recall"):
        own = getattr(type(memory), method, None)
        if not isinstance(memory, Hybrid) and own in (None, getattr(Memory, method)):
            raise MemsimError(
                f"{type(memory).__name__} is not a memory: it has no {method} method."
            )
    return memory if isinstance(memory, Memory) else _Adapted(memory)


class _Adapted(Memory):
    """An object that has a memory's methods without being a subclass of Memory."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.name = str(getattr(inner, "name", type(inner).__name__.lower()))

    def start(self, settings: Settings) -> "_Adapted":
        fresh = self._twin(settings)
        own_start = getattr(self.inner, "start", None)
        fresh.inner = own_start(settings) if callable(own_start) else copy.deepcopy(self.inner)
        if fresh.inner is None:
            raise MemsimError(f"The start method of {self.name} must return a fresh memory.")
        return fresh

    def remember(self, turn: Turn) -> None:
        self.inner.remember(turn)

    def recall(self, question: str, room: int) -> list[Passage]:
        passages: list[Passage] = self.inner.recall(question, room)
        return passages

    def why(self, probe: Probe) -> Cause:
        cause: Cause = getattr(self.inner, "why", super().why)(probe)
        return cause
