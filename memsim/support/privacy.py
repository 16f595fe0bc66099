"""Private work: what is sent to a model during it, and what comes back, is kept in no cache.

An account does all its work in private, so that a chat which it deletes is gone from everywhere.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_PRIVATE = ContextVar("private", default=False)


@contextmanager
def private() -> Iterator[None]:
    """Within this block, on this thread, a `Model` keeps no reply, on disk or in memory."""
    before = _PRIVATE.set(True)
    try:
        yield
    finally:
        _PRIVATE.reset(before)


def is_private() -> bool:
    return _PRIVATE.get()
