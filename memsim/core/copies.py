"""Each run works on its own copy of a memory, and shares the models that the memory uses."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


def own_copy(thing: Any, shared: Iterable[Any] = ()) -> Any:
    """A deep copy. It shares those objects, and any attribute that cannot be copied."""
    kept = {id(value): value for value in shared}
    with suppress(TypeError, copy.Error):
        return copy.deepcopy(thing, dict(kept))
    fresh = copy.copy(thing)
    for name, value in vars(thing).items():
        with suppress(TypeError, copy.Error):
            vars(fresh)[name] = copy.deepcopy(value, {**kept, id(thing): fresh})
    return fresh


def models_of(memory: Any) -> list[Any]:
    """What a memory names in `not_copied`, and what any memory inside it does."""
    return [
        getattr(member, name, None)
        for member in getattr(memory, "members", [memory])
        for name in getattr(member, "not_copied", ())
    ]
