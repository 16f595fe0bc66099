"""Copies of a whole memory: for a run to keep, and for a live chat to try something on."""

import copy
from collections.abc import Callable
from typing import Any

from memsim.core.copies import models_of, own_copy
from memsim.core.memory import Memory
from memsim.memory.hybrid import Hybrid
from memsim.memory.own.adapters import Adapted, as_given
from memsim.memory.own.function import FunctionMemory


def each_part(memory: Memory, change: Callable[[Any], Memory]) -> Memory:
    """A new memory, with that change made to it, or to each of its parts if it is a hybrid."""
    if not isinstance(memory, Hybrid):
        return change(memory)
    changed = copy.copy(memory)
    changed.parts = [(change(part), fraction) for part, fraction in memory.parts]
    return changed


def as_it_stands(part: Any) -> Any:
    """A copy for a run to replay, which later changes to the caller's object cannot reach.

    Only a class with a `start` of its own knows what is safe to copy, so that copy is shallow.
    """
    home = str(getattr(getattr(part, "start", None), "__module__", "memsim."))
    if home.startswith("memsim.") and not isinstance(part, Adapted | FunctionMemory):
        return own_copy(part, models_of(part))
    kept = copy.copy(part)
    if isinstance(kept, Adapted):
        kept.inner = as_it_stands(kept.inner)
    return kept


def deep_copy(part: Memory, unstarted: Memory) -> Memory:
    """A copy of a started memory. It shares its models, and whatever else its `start` shared."""
    shared = [
        value
        for member in unstarted.members
        for value in getattr(as_given(member), "__dict__", {}).values()
    ]
    if isinstance(part, Adapted):
        fresh = copy.copy(part)
        fresh.inner = own_copy(part.inner, [*shared, *models_of(part.inner)])
        return fresh
    copied: Memory = own_copy(part, [*shared, *models_of(part)])
    return copied
