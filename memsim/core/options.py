"""The options that a memory was made with, for its `repr` and its label in a table."""

import inspect
from collections.abc import Iterable
from functools import partial
from numbers import Real
from typing import Any


def options_of(thing: Any) -> list[tuple[str, str]]:
    """Each argument that differs from its default, and how to write its value.

    A class of the user's own may have been given a key or a document. So of its arguments, only
    numbers and the names of functions are shown.
    """
    if isinstance(thing, partial):
        return _shown(thing.keywords.items(), texts=False)
    if inspect.isroutine(thing) or not inspect.isfunction(type(thing).__init__):
        return []
    _, *parameters = inspect.signature(type(thing).__init__).parameters.values()
    given = []
    for parameter in parameters:
        value = getattr(thing, parameter.name, parameter.default)
        is_default = isinstance(value, Real | str) and value == parameter.default
        if value is not parameter.default and not is_default:
            given.append((parameter.name, value))
    return _shown(given, texts=type(thing).__module__.startswith("memsim."))


def as_call(thing: Any) -> str:
    """How a memory or a function would be written in Python, as in `Window(messages=6)`."""
    options = ", ".join(f"{name}={value}" for name, value in options_of(thing))
    if isinstance(thing, partial):
        return f"partial({', '.join(filter(None, [name_of(thing), options]))})"
    return name_of(thing) if inspect.isroutine(thing) else f"{type(thing).__name__}({options})"


def name_of(function: Any) -> str:
    """The name of a function, of the one inside a partial, or of an object's class."""
    return str(getattr(getattr(function, "func", function), "__name__", type(function).__name__))


def _shown(options: Iterable[tuple[str, Any]], texts: bool) -> list[tuple[str, str]]:
    shown = []
    for name, value in options:
        if isinstance(value, Real):
            shown.append((name, str(value)))
        elif isinstance(value, str) and texts:
            shown.append((name, repr(value)))
        elif callable(value):
            shown.append((name, name_of(value)))
    return shown
