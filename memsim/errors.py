"""The one exception that memsim raises on purpose, and the checks that several modules share."""

from numbers import Integral


class MemsimError(Exception):
    """A refusal. Its message is one line that names the cause."""


def whole_number(name: str, value: object, least: int = 0) -> int:
    """Return `value` as an int, or refuse it by `name`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MemsimError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)
