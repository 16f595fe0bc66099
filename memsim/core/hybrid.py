"""A hybrid is several memories that share one budget, as in most real products.

Each part fails in its own way, so the whole looks inconsistent: an old detail surfaces while
yesterday is blank. This file only divides the budget. The packer fills it.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

from memsim.core.adapters import Adapted, started
from memsim.core.chain import Chain
from memsim.core.function import FunctionMemory
from memsim.core.memory import Memory, Settings, clash_message
from memsim.core.transcript import Recent
from memsim.support.errors import MemsimError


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
        parts = []
        for memory, fraction in sorted(_chained(self.parts), key=lambda part: _order(part[0])):
            own = replace(settings, share=portion(settings.share, fraction))
            fresh = as_memory(started(memory, own))
            fresh.settings = getattr(fresh, "settings", own)
            parts.append(Part(fresh, fraction, tuple(member.name for member in fresh.members)))
        return parts


def _order(memory: Memory) -> tuple[bool, ...]:
    """Pack what cannot be trimmed first, then recent turns, and last what uses up spare room."""
    return not memory.never_trims, not memory.sends_recent, memory.takes_spare


def _chained(parts: list[tuple[Memory, float]]) -> list[tuple[Memory, float]]:
    """Join any clearing, summary and window into one `Chain`, which gets all their shares."""
    stages: dict[int, tuple[Recent, float]] = {}
    others: list[tuple[Memory, float]] = []
    for memory, fraction in parts:
        if isinstance(memory, Recent) and memory.stage not in stages:
            stages[memory.stage] = memory, fraction
        else:
            others.append((memory, fraction))
    if len(stages) < 2:
        return parts
    total = sum(fraction for _, fraction in stages.values())
    return [(Chain([(m, fraction / total) for m, fraction in stages.values()]), total), *others]


def portion(room: int, fraction: float) -> int:
    """A fraction of some room, rounded down. The 1e-6 stops 99.99999999 from becoming 99."""
    return room if fraction == 1 else int(room * fraction + 1e-6)


def as_memory(memory: Any) -> Memory:
    """Accept a memory, a name like "window+facts", a function, or an object with the methods."""
    if isinstance(memory, str):
        from memsim.memory.names import named  # not at the top, as the memories are built on this

        parts = [named(name) for name in memory.lower().split("+")]
        return Hybrid(*parts) if len(parts) > 1 else parts[0]
    if isinstance(memory, type):
        raise MemsimError(f"Give a memory, not its class: {memory.__name__}(), with brackets.")
    if callable(memory) and not hasattr(memory, "recall"):
        return FunctionMemory(memory)
    for method in ("remember", "recall"):
        own = getattr(type(memory), method, None)
        if not isinstance(memory, Hybrid) and own in (None, getattr(Memory, method)):
            raise MemsimError(
                f"{type(memory).__name__} is not a memory: it has no {method} method."
            )
    if isinstance(memory, Memory) and not isinstance(memory.name, str):
        raise MemsimError(clash_message(memory, "name"))
    return memory if isinstance(memory, Memory) else Adapted(memory)
