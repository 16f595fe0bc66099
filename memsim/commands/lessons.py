"""The bundled lessons: finding and trusting them, and the Jupyter that runs them."""

import json
import os
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from memsim.support.errors import MemsimError
from memsim.support.paths import bundled, write_whole

PLAYGROUND = "playground.ipynb"


def in_checkout() -> bool:
    return bundled("notebooks").parent != Path(__file__).resolve().parents[1]


def lesson_files() -> list[Path]:
    """The numbered lessons in order, then the playground."""
    folder = bundled("notebooks")
    files = [*sorted(folder.glob("[0-9][0-9]*.ipynb")), *folder.glob(PLAYGROUND)]
    if not files:
        raise MemsimError(f"There are no lessons in {folder}.")
    return files


def as_copied(lesson: Path) -> bytes:
    """JupyterLab opens nothing outside its folder, so a copy links to the docs inside that."""
    return lesson.read_bytes().replace(b"](../docs/", b"](docs/")


def trust_lessons() -> None:
    """Sign the bundled lessons, or Jupyter would strip the styles from their saved outputs.

    A signature is of the content, so it covers an exact copy and no other notebook.
    """
    changed = _listed_by_git(bundled("notebooks"), "--modified", "--others")
    unchanged = [lesson for lesson in lesson_files() if lesson.name not in changed]
    trust({content for lesson in unchanged for content in (lesson.read_bytes(), as_copied(lesson))})


def trust(notebooks: Iterable[bytes]) -> None:
    """Sign notebooks that memsim itself has made."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with suppress(OSError, sqlite3.Error):  # unsigned lessons still run
        notary = NotebookNotary()
        for content in notebooks:
            with suppress(ValueError, nbformat.ValidationError):
                notary.sign(nbformat.reads(content.decode(), as_version=4))
        notary.store.close()


def untracked(folder: Path) -> set[Path]:
    """The files that someone has added to a checkout."""
    return {folder / name for name in _listed_by_git(folder, "--others", "memsim", "data", "docs")}


def _listed_by_git(folder: Path, *which: str) -> list[str]:
    if not in_checkout() or not (bundled("notebooks").parent / ".git").exists():
        return []
    command = ["git", "ls-files", "-z", *which]
    try:
        listed = subprocess.run(command, cwd=folder, capture_output=True).stdout
    except OSError:
        return []
    return os.fsdecode(listed).split("\0")


@contextmanager
def jupyter_settings() -> Iterator[Path]:
    """Put a temporary folder first on Jupyter's paths, so that the user's own settings stay as
    they are. It makes the kernel `python3` this Python, and turns off the prompt about news."""
    kernel = {
        "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
    }
    page = {"disabledExtensions": {"@jupyterlab/apputils-extension:announcements": True}}
    scratch = TemporaryDirectory(prefix="memsim-", ignore_cleanup_errors=True)
    with scratch as folder, patch.dict(os.environ):  # which puts the environment back afterwards
        write_whole(Path(folder, "kernels", "python3", "kernel.json"), json.dumps(kernel).encode())
        write_whole(Path(folder, "labconfig", "page_config.json"), json.dumps(page).encode())
        for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
            os.environ[name] = os.pathsep.join(filter(None, [folder, os.environ.get(name)]))
        for name in ("MEMSIM_CACHE", "TIKTOKEN_CACHE_DIR"):  # a kernel runs in another folder
            if place := os.environ.get(name):
                os.environ[name] = str(Path(place).expanduser().resolve())
        yield Path(folder)
