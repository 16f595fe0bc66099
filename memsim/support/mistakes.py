"""An error in a learner's code, told by their own line instead of by a traceback through ours."""

import sysconfig
import traceback
from pathlib import Path

_INSTALLED = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_NOT_THEIRS = (Path(__file__).parents[1], *map(Path, _INSTALLED))
_GENERATED = ("<string>", "<frozen")  # such as a named tuple's constructor


def their_line(error: BaseException) -> str:
    """Where the learner's code last was before `error`, and that line. Empty if it never ran."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        ours = any(map(Path(frame.filename).is_relative_to, _NOT_THEIRS))
        if not ours and not frame.filename.startswith(_GENERATED):
            where = f"Line {frame.lineno}, in {frame.name}"
            return f"{where}: {frame.line:.200}" if frame.line else where
    return their_line(error.__cause__) if error.__cause__ else ""
