"""Any object with a memory's methods can be one, without being a subclass of Memory."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from memsim.chat.conversation import Turn
from memsim.chat.probe import Probe
from memsim.core.copies import models_of, own_copy
from memsim.core.memory import Cause, Memory
from memsim.core.options import as_call
from memsim.core.passage import Passage
from memsim.core.settings import Settings
from memsim.memory.own.function import FunctionMemory
from memsim.support.errors import MemsimError


class Adapted(Memory):
    """Passes everything on to the object, and supplies what that leaves out."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner
        self.name = str(getattr(inner, "name", type(inner).__name__.lower()))

    def start(self, settings: Settings) -> Self:
        fresh = copy.copy(self)
        fresh.settings = settings
        if callable(getattr(self.inner, "start", None)):
            fresh.inner = start_of(self.inner, settings)
        else:
            fresh.inner = own_copy(self.inner, models_of(self.inner))
        with suppress(AttributeError):  # it may have slots, or be frozen
            fresh.inner.settings = getattr(fresh.inner, "settings", settings)
        return fresh

    def remember(self, turn: Turn) -> None:
        self.inner.remember(turn)
        self.upkeep_read = getattr(self.inner, "upkeep_read", 0)
        self.upkeep_written = getattr(self.inner, "upkeep_written", 0)

    def recall(self, question: str, room: int) -> list[Passage]:
        passages: list[Passage] = self.inner.recall(question, room)
        return passages

    def take_over(self, turns: Sequence[Turn]) -> None:
        getattr(self.inner, "take_over", super().take_over)(turns)

    def why(self, probe: Probe) -> Cause:
        cause: Cause = getattr(self.inner, "why", super().why)(probe)
        return cause

    def __repr__(self) -> str:
        return as_call(self.inner)


def start_of(memory: Any, settings: Settings) -> Any:
    """What a memory's `start` returns."""
    fresh = memory.start(settings)
    if fresh is None:
        name = getattr(memory, "name", type(memory).__name__.lower())
        raise MemsimError(f"The start method of {name} must return a fresh memory.")
    return fresh


def as_given(memory: Memory) -> Any:
    """The object or the function that a memory was made from, or else the memory itself."""
    if isinstance(memory, FunctionMemory):
        return memory.function
    return memory.inner if isinstance(memory, Adapted) else memory


def is_built_in(memory: Memory) -> bool:
    """Whether it is one of memsim's own classes, and not a function, an object or a subclass."""
    return as_given(memory) is memory and type(memory).__module__.startswith("memsim.")
