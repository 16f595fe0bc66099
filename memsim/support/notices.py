"""Notices: what memsim says when it has guessed or left something out, and nothing has failed."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


class Notice(UserWarning):
    """Something that memsim guessed or left out. Nothing has failed."""


def notebook_shell() -> Any:
    """The notebook's interpreter, or None anywhere else."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def notify(notice: object) -> None:
    """Print a notice. A notebook would show standard error in red, as if something had failed."""
    print(f"memsim: {notice}", file=sys.stdout if notebook_shell() else sys.stderr)


@contextmanager
def gathered_notices() -> Iterator[list[str]]:
    """Gather memsim's own warnings, for a view or a command to show in its own way."""
    said: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("always", Notice)
        divert(lambda notice: said.append(notice) if notice not in said else None)
        yield said


def divert(to: Callable[[str], object]) -> None:
    """From now on, pass memsim's own warnings to a function. Others are shown as usual."""
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, Notice):
            to(str(message))
        else:
            usual(message, category, *where, **more)

    warnings.showwarning = show
