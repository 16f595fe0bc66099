"""The one exception that memsim raises on purpose, and the checks that several modules share."""

import inspect
from collections.abc import Iterable
from numbers import Integral
from typing import Any, TypeVar

Function = TypeVar("Function")


class MemsimError(Exception):
    """A refusal. Its message is one line that names the cause."""

    def _render_traceback_(self) -> list[str]:
        """What a notebook shows in place of a traceback."""
        return [str(self)]


def whole_number(name: str, value: object, least: int = 0) -> int:
    """Return `value` as an int, or refuse it by `name`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MemsimError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def optional_number(name: str, value: object, least: int = 0) -> int | None:
    """The same, where None is allowed too."""
    return None if value is None else whole_number(name, value, least)


def as_list(value: Any) -> list[Any]:
    """Accept one value, or several. A string is one value."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def function_of(arguments: int, value: Function, expected: str) -> Function:
    """Return `value` if it can be called with so many arguments, or say what was `expected`."""
    if not takes(arguments, value):
        raise MemsimError(f"{expected}, not {getattr(value, '__name__', value)!r:.60}.")
    return value


def takes(arguments: int, function: Any) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    except ValueError:  # a built-in function that does not tell its arguments
        pass
    return True


def name_clash(memory: object, name: str) -> MemsimError:
    """The refusal for a class that has taken a name that memsim needs."""
    return MemsimError(
        f"{type(memory).__name__} has its own `{name}`, which clashes with the `{name}` that "
        f"memsim needs on a memory. Give yours another name, such as `my_{name}`."
    )
