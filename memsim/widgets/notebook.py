"""Friendlier errors and notices for a learner: their own line, and no traceback through ours."""

import sysconfig
import traceback
from pathlib import Path
from typing import Any

from memsim.support.notices import divert, notebook_shell, notify

RUN_ALL = (
    "If you have only just opened this notebook, the cells above have not run yet. "
    "Choose Run ▸ Run All Cells, and then try this one again."
)
_INSTALLED = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_NOT_THEIRS = (Path(__file__).parents[1], *map(Path, _INSTALLED))
_GENERATED = ("<string>", "<frozen")  # such as a named tuple's constructor


def be_friendly() -> None:
    """In a notebook, print memsim's own warnings plainly, and explain an undefined name."""
    if shell := notebook_shell():
        divert(notify)
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    if isinstance(getattr(result, "error_in_exec", None), NameError):
        print(RUN_ALL)


def their_line(error: BaseException) -> str:
    """Where the learner's code last was before `error`, and that line. Empty if it never ran."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        ours = any(map(Path(frame.filename).is_relative_to, _NOT_THEIRS))
        if not ours and not frame.filename.startswith(_GENERATED):
            where = f"Line {frame.lineno}, in {frame.name}"
            return f"{where}: {frame.line:.200}" if frame.line else where
    return their_line(error.__cause__) if error.__cause__ else ""
