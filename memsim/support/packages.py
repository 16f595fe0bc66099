"""A compiled package can be installed and still not load. This finds out, and says what to do."""

import sys
from functools import cache
from importlib import import_module
from pathlib import Path

from memsim.support.errors import MemsimError

VISUAL_CPP = "https://aka.ms/vs/17/release/vc_redist.x64.exe"


@cache
def package_problem(name: str) -> str | None:
    """Import a package. If that fails, return the cause and how to mend it."""
    try:
        import_module(name)
    except Exception as error:  # a missing DLL or a mismatched numpy can raise anything
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        return f"{name} will not load ({cause}). {mend(name, error)}"
    return None


def require(name: str) -> None:
    if problem := package_problem(name):
        raise MemsimError(problem)


def made_by_start() -> bool:
    """Whether this Python is the .venv that start.py looks after."""
    return (Path(sys.prefix) / "memsim-steps").is_dir()


def mend(packages: str, error: Exception | None = None) -> str:
    """What to do about packages that do not work."""
    again = f'`"{sys.executable}" -m pip install --force-reinstall {packages}`'
    if made_by_start():
        again = "`python start.py` after deleting the folder .venv"
    if "DLL" in str(error) or "dynamic link library" in str(error):
        return f"Install Microsoft's Visual C++ runtime, {VISUAL_CPP}. Failing that, run {again}."
    return f"Run {again}."
