"""A hybrid is several memories that share one budget, as in most real products.

Each part fails in its own way, so the whole looks inconsistent: an old detail surfaces while
yesterday is blank. Each has a share of the room. What one leaves unused goes to a search, and
what is still left goes to the window.
"""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, Self

from memsim.chat.conversation import Turn
from memsim.core.call import Call
from memsim.core.memory import Memory, offer
from memsim.core.packer import Packer
from memsim.core.settings import Settings
from memsim.memory.given import memories_in, started
from memsim.memory.joining import grouped, joined
from memsim.support.errors import MemsimError


class Hybrid(Memory):
    """`Hybrid(Window(), Facts(), shares=[3, 1])`. `Window() + Facts()` gives equal shares.

    `shares` are weights, so that window gets three quarters of the room.
    """

    parts: list[tuple[Memory, float]]  # each memory, and its fraction of the room

    def __init__(self, *memories: Any, shares: Sequence[float] | None = None) -> None:
        given = [parts_of(as_memory(memory)) for memory in memories]
        if shares is None:
            shares = [len(parts) for parts in given]
        shares = list(shares) if isinstance(shares, Iterable) else []
        valid = all(isinstance(share, Real) and 0 < float(share) < math.inf for share in shares)
        if not given or len(shares) != len(given) or not valid:
            raise MemsimError("A hybrid needs at least one memory, and a share above 0 for each.")
        self.parts = [
            (memory, fraction * share / sum(shares))
            for parts, share in zip(given, shares, strict=True)
            for memory, fraction in parts
        ]
        self.name = "+".join(memory.name for memory, _ in self.parts)

    def start(self, settings: Settings) -> Self:
        """Start each part with its share. A window and a summary become one part, with both."""
        fresh = copy.copy(self)
        fresh.parts = []
        for group in grouped(self.parts):
            fraction = sum(own for _, own in group)
            its = replace(settings, share=portion(settings.share, fraction))
            part = joined([(started(memory, its), own / fraction) for memory, own in group])
            fresh.parts.append((part, fraction))
        fresh.parts.sort(key=lambda part: _packing_order(part[0]))
        return fresh

    def pack_into(self, packer: Packer, question: str, room: int) -> int:
        """Divide the room among the parts, which are in packing order.

        With room for 900, "window+facts+search" gives each 300. If the facts need only 100, the
        search may take 500. If it finds only 150, the window then grows from 300 to 650.
        """
        left = room  # what has not been taken yet
        for memory in (memory for memory, _ in self.parts if memory.never_trims):  # such as `full`
            left -= memory.pack_into(packer, question, left)
            if left < 0:
                return room - left  # the request overflows

        to_share = left
        unused = 0  # of the shares that have been handed out so far
        windows = []
        for memory, fraction in self.parts:
            if memory.never_trims:
                continue
            share = portion(to_share, fraction)
            is_search = memory.takes_spare and not memory.sends_recent
            taken = memory.pack_into(packer, question, share + unused if is_search else share)
            unused += share - taken
            left -= taken
            if memory.takes_spare and memory.sends_recent:
                windows.append((memory, taken))

        for window, taken in windows:
            # Ask for a larger window. The packer charges only for the part of it that is new.
            larger = window.recall(question, max(taken + left, 0))
            left -= offer(window, larger, packer, left)
        return room - left

    def remember(self, turn: Turn) -> None:
        for memory, _ in self.parts:
            memory.remember(turn)

    def before_call(self, call: Call, pinned_size: int) -> None:
        for memory, _ in self.parts:
            memory.before_call(call, pinned_size)

    def take_over(self, turns: Sequence[Turn]) -> None:
        for memory, _ in self.parts:
            memory.take_over(turns)

    @property  # type: ignore[misc]
    def members(self) -> tuple[Memory, ...]:
        return tuple(member for memory, _ in self.parts for member in memory.members)

    def __repr__(self) -> str:
        given = [repr(memory) for memory, _ in self.parts]
        if shares := unequal_shares(self):
            given.append(f"shares=[{', '.join(shares)}]")
        return f"Hybrid({', '.join(given)})"


Memory.hybrid_class = Hybrid


def as_memory(given: Any) -> Memory:
    """Accept a memory, a name like "window+facts", a function, or an object with the methods."""
    memories = [given] if isinstance(given, Hybrid) else memories_in(given)
    return Hybrid(*memories) if len(memories) > 1 else memories[0]


def parts_of(memory: Memory) -> list[tuple[Memory, float]]:
    """A hybrid's parts with their fractions of the room, or else the one memory with all of it."""
    return memory.parts if isinstance(memory, Hybrid) else [(memory, 1.0)]


def portion(room: int, fraction: float) -> int:
    """A fraction of some room, rounded down. The 1e-6 stops 99.99999999 from becoming 99."""
    return room if fraction == 1 else int(room * fraction + 1e-6)


def unequal_shares(memory: Memory) -> list[str]:
    """Each part's share, as a multiple of the smallest. There are none if all are equal."""
    fractions = [fraction for _, fraction in parts_of(memory)]
    shares = [f"{fraction / min(fractions):g}" for fraction in fractions]
    return shares if len(set(shares)) > 1 else []


def _packing_order(memory: Memory) -> tuple[bool, ...]:
    """Pack what cannot be trimmed first, then recent turns, and last what uses up spare room."""
    return not memory.never_trims, not memory.sends_recent, memory.takes_spare
