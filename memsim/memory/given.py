"""Turn what a user gives into memories, and refuse what cannot be one before the run starts."""

import inspect
from typing import Any

from memsim.core.memory import Memory
from memsim.core.settings import Settings
from memsim.memory.names import named
from memsim.memory.own.adapters import Adapted, start_of
from memsim.memory.own.function import FunctionMemory
from memsim.support.errors import MemsimError, name_clash, takes


def memories_in(given: Any) -> list[Memory]:
    """The memories in a name like "window+facts", or the one that a function or an object is."""
    if isinstance(given, str):
        return [named(name) for name in given.lower().split("+")]
    if isinstance(given, type):
        raise MemsimError(f"Give a memory, not its class: {given.__name__}(), with brackets.")
    if callable(given) and not hasattr(given, "recall"):
        return [FunctionMemory(given)]
    _check(given)
    return [_adapted(given)]


def started(memory: Memory, settings: Settings) -> Memory:
    """A fresh memory for one run. A class's own `start` need not keep the settings."""
    fresh = _adapted(start_of(memory, settings))
    fresh.settings = getattr(fresh, "settings", settings)
    return fresh


def _adapted(memory: Any) -> Memory:
    return memory if isinstance(memory, Memory) else Adapted(memory)


def _check(memory: Any) -> None:
    kind = type(memory)
    for method in ("remember", "recall"):
        if getattr(kind, method, None) in (None, getattr(Memory, method)):
            raise MemsimError(f"{kind.__name__} is not a memory: it has no {method} method.")
    if names := _clashes(memory):
        raise name_clash(memory, names[0])


def _clashes(memory: Any) -> list[str]:
    """The names that memsim needs, and that a class has taken, as with `self.start = 0`."""
    ours = [kind for kind in type(memory).__mro__ if kind.__module__.startswith("memsim.")]
    methods = [name for kind in ours for name, one in vars(kind).items() if inspect.isfunction(one)]
    methods += ["remember", "recall", "why", "take_over"]
    names = [name for name in methods if not callable(getattr(memory, name, print))]
    if callable(start := getattr(memory, "start", None)) and not takes(1, start):
        names.append("start")
    if isinstance(memory, Memory):
        as_needed = {
            "name": isinstance(memory.name, str),
            "members": isinstance(inspect.getattr_static(memory, "members"), property),
            "settings": isinstance(getattr(memory, "settings", None), Settings | None),
        }
        names += [name for name, is_so in as_needed.items() if not is_so]
    return names
