"""How notices and mistakes read in a notebook, where anything on standard error is shown in red."""

import sys
import warnings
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


def _after_cell(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), NameError):
        print(_RUN_ALL)


def _install() -> None:
    """In a notebook, print memsim's own warnings plainly, and explain an undefined name."""
    if not (shell := _shell()):
        return
    usual = warnings.showwarning

    def show(message: Any, category: type[Warning], *where: Any, **more: Any) -> None:
        if issubclass(category, _Notice):
            _notify(message)
        else:
            usual(message, category, *where, **more)

    warnings.showwarning = show
    shell.events.register("post_run_cell", _after_cell)
