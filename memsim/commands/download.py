"""memsim itself as a zip, so that the site has the notebooks to give."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import nbformat

from memsim.commands.lessons import PLAYGROUND, in_checkout, lesson_files, untracked
from memsim.support.paths import bundled

NAME = "memsim.zip"
PACKAGE = Path(__file__).resolve().parents[1]
AT_THE_TOP = ("start.py", "pyproject.toml", "README.md", "CHANGELOG.md", "requirements*.txt")
KINDS = {  # of file that each folder has. Whatever else someone has left there stays out.
    "memsim": (".py", ".js", ".css", ".html", ".toml", ".jinja"),
    "data": (".json", ".toml", ".txt", ".md"),
    "docs": (".md", ".png", ".gif"),
}


def as_a_zip(comment: bytes) -> bytes:
    """All that `start.py` needs, in a folder called memsim."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        for name, data in _files():
            archive.writestr(f"memsim/{name}", data)
    return content.getvalue()


def _files() -> Iterator[tuple[str, bytes]]:
    top = PACKAGE.parent if in_checkout() else PACKAGE / "project"
    theirs = untracked(top)
    for file in (file for pattern in AT_THE_TOP for file in sorted(top.glob(pattern))):
        yield file.name, file.read_bytes()
    beside = [top, *map(bundled, ("data", "docs", "notebooks"))]  # inside the package, in a wheel
    for name, kinds in KINDS.items():
        folder = PACKAGE if name == "memsim" else bundled(name)
        others = [one for one in beside if one.parent == folder]
        for file in sorted(folder.rglob("*")):
            ours = file not in theirs and not any(map(file.is_relative_to, others))
            if ours and file.suffix in kinds and ".ipynb_checkpoints" not in file.parts:
                yield f"{name}/{file.relative_to(folder).as_posix()}", file.read_bytes()
    for file in lesson_files():
        yield f"notebooks/{file.name}", _without_private_outputs(file)


def _without_private_outputs(file: Path) -> bytes:
    """An output that the site does not show may have the exporter's own chats in it."""
    notebook = nbformat.read(file, as_version=4)
    notebook.metadata.pop("widgets", None)
    tags = [cell.metadata.get("tags", ()) for cell in notebook.cells]
    all_private = file.name == PLAYGROUND or any("needs-notebook" in some for some in tags)
    for cell, some in zip(notebook.cells, tags, strict=True):
        if cell.cell_type == "code" and (all_private or "notebook-only" in some):
            cell.outputs, cell.execution_count = [], None
    return str(nbformat.writes(notebook)).encode()
