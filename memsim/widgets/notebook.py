"""Friendlier messages for someone who is reading a lesson in a notebook."""

from typing import Any

from memsim.support.notices import divert, notebook_shell, notify

RUN_ALL = (
    "If you have only just opened this notebook, the cells above have not run yet. "
    "Choose Run ▸ Run All Cells, and then try this one again."
)


def be_friendly() -> None:
    """In a notebook, print memsim's own warnings plainly, and explain an undefined name."""
    if shell := notebook_shell():
        divert(notify)
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), NameError):
        print(RUN_ALL)
