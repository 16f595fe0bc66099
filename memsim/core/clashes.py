"""Say so when a learner's class has taken a name that memsim needs, as in `self.start = 0`.

Many such classes work, so none is refused beforehand. We look for a clash once a run has failed.
"""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from memsim.core.memory import Memory, Settings, clash_message
from memsim.support.errors import MemsimError


@contextmanager
def naming_clashes(memories: Iterable[Memory]) -> Iterator[None]:
    """Turn an error that one of these memories caused by such a clash into a plain refusal."""
    try:
        yield
    except (TypeError, AttributeError) as error:
        for memory in (getattr(one, "inner", one) for one in memories):
            if name := next(_names_to_blame(memory, str(error)), None):
                raise MemsimError(clash_message(memory, name)) from error
        raise


def _names_to_blame(memory: Any, error: str) -> Iterator[str]:
    ours = [kind for kind in type(memory).__mro__ if kind.__module__.startswith("memsim.")]
    for kind in ours or [Memory]:
        for name, method in vars(kind).items():
            theirs = inspect.getattr_static(memory, name, method)
            if inspect.isfunction(method) and theirs is not method:
                not_a_method = error == f"'{type(theirs).__name__}' object is not callable"
                other_arguments = f"{getattr(theirs, '__qualname__', '')}() takes" in error
                if not_a_method or (name == "start" and other_arguments):
                    yield name
    own_settings = getattr(memory, "settings", None)
    if "'Settings' object" in error and not isinstance(own_settings, Settings | None):
        yield "settings"
    if isinstance(inspect.getattr_static(memory, "members", None), list) and "'name'" in error:
        yield "members"
