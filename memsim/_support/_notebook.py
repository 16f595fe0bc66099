"""How notices and mistakes read in a notebook, where anything on standard error is shown in red."""

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_RUN_ALL = (
    "If you have only just opened this notebook, the cells above have not run yet. "
    "Choose Run ▸ Run All Cells, and then try this one again."
)


class _Notice(UserWarning):
    """Something that memsim guessed or left out. Nothing has failed."""


def _shell() -> Any:
    """The notebook's interpreter, or None anywhere else."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _notify(notice: object) -> None:
    print(f"memsim: {notice}", file=sys.stdout if _shell() else sys.stderr)


@contextmanager
def _notices() -> Iterator[list[str]]:
    """Gather memsim's own warnings, for a view or a command to show in its own way."""
    said: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("always", _Notice)
        _divert(lambda notice: said.append(notice) if notice not in said else None)
        yield said


def _divert(to: Callable[[str], object]) -> None:
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, _Notice):
            to(str(message))
        else:
            usual(message, category, *where, **more)

    warnings.showwarning = show


def _after_cell(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), NameError):
        print(_RUN_ALL)


def _install() -> None:
    """In a notebook, print memsim's own warnings plainly, and explain an undefined name."""
    if shell := _shell():
        _divert(_notify)
        shell.events.register("post_run_cell", _after_cell)
