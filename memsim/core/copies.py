"""Each run works on its own copy of a memory, and shares the models that the memory uses."""

import copy
from collections.abc import Iterable
from contextlib import suppress
from typing import Any


def own_copy(thing: Any, shared: Iterable[Any] = ()) -> Any:
    """A deep copy, which shares those objects, and whatever cannot be copied, like a client."""
    kept = {id(value): value for value in shared}
    with suppress(TypeError, copy.Error):
        return copy.deepcopy(thing, dict(kept))
    fresh = copy.copy(thing)
    vars(fresh).update(_copied(vars(thing), {**kept, id(thing): fresh}))
    return fresh


def _copied(value: Any, kept: dict[int, Any]) -> Any:
    """Copy as much as can be: a lock in a list is shared, but the list is not."""
    with suppress(TypeError, copy.Error):
        return copy.deepcopy(value, dict(kept))
    if type(value) is dict:
        return {key: _copied(item, kept) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_copied(item, kept) for item in value)
    return value


def models_of(memory: Any) -> list[Any]:
    """What a memory names in `not_copied`, and what any memory inside it does."""
    members = getattr(memory, "members", None)
    return [
        getattr(member, name, None)
        for member in (members if isinstance(members, tuple) else [memory])
        for name in getattr(member, "not_copied", ())
    ]
