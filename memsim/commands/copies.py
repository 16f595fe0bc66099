"""A learner's own folder of lessons and docs: keep it up to date, and never lose an edit."""

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import nbformat

from memsim.commands.lessons import as_copied, lesson_files
from memsim.commands.output import note
from memsim.support.paths import bundled, write_whole

RECORD = ".memsim-copies.json"


class Made(NamedTuple):
    """What is recorded of a copy when it is made: a hash of its bytes, and its `fingerprint`."""

    version: str
    fingerprint: str


def copy_lessons(folder: Path) -> None:
    """Add what `folder` lacks, replace what is out of date and unedited, and name the rest."""
    record = _read_record(folder)
    before = dict(record)
    updated = []
    edited = []
    for name, content in _current_files():
        copy = folder / name
        current = Made(_digest(content), fingerprint(name, content))
        if not os.path.lexists(copy):
            write_whole(copy, content)
        elif not (found := _fingerprint_of(copy)):
            edited.append(name)
            continue
        elif _is_out_of_date(found, record.get(name), current) and not copy.is_symlink():
            write_whole(copy, content)
            updated.append(name)
        elif found != current.fingerprint:
            edited.append(name)
            continue
        record[name] = current
    if record != before:
        write_whole(folder / RECORD, json.dumps(record, indent=1).encode())

    note(f"the lessons are in {folder}.")
    if updated:
        note(f"brought up to date, as you had not edited them: {', '.join(updated)}.")
    if edited:
        note(
            f"kept as they are, since they differ from memsim's: {', '.join(edited)}. To get the "
            "current version of one, rename your copy and run this command again."
        )


def fingerprint(name: str, content: bytes) -> str:
    """It changes when a file is edited, but not when a lesson is only run and saved."""
    if name.endswith(".ipynb"):
        cells = nbformat.reads(content.decode(), as_version=4).cells
        # Running the last cell adds an empty one after it.
        written = [_as_written(cell) for cell in cells if cell.source.strip()]
        return _digest(json.dumps(written, sort_keys=True).encode())
    return _digest(content.replace(b"\r\n", b"\n"))


def _as_written(cell: Any) -> list[Any]:
    """The parts of a cell that a person chooses: not its outputs, nor whether it is folded."""
    tags = cell.metadata.get("tags", [])
    slide = cell.metadata.get("slideshow", {}).get("slide_type", "")
    return [cell.cell_type, cell.source, cell.get("attachments", {}), tags, slide]


def _current_files() -> Iterator[tuple[str, bytes]]:
    """Each file's name in the folder, and its content, with links that work from there."""
    for lesson in lesson_files():
        yield lesson.name, as_copied(lesson)
    for doc in sorted(bundled("docs").glob("*.*")):
        yield f"docs/{doc.name}", doc.read_bytes().replace(b"](../notebooks/", b"](../")


def _is_out_of_date(found: str, made: Made | None, current: Made) -> bool:
    """Whether a copy with the fingerprint `found` is as it was made, from an older version."""
    if made:
        return found == made.fingerprint and made.version != current.version
    # Version 0.1 kept no record in the folder, so we carry the fingerprints of its copies.
    unrecorded = (bundled("data") / "copies_0.1.txt").read_text(encoding="utf-8").split()
    return found in unrecorded and found != current.fingerprint


def _fingerprint_of(copy: Path) -> str | None:
    """None for whatever cannot be read as a lesson or a doc, which may be someone's work."""
    try:
        return fingerprint(copy.name, copy.read_bytes())
    except (OSError, ValueError, AttributeError, TypeError, nbformat.ValidationError):
        return None


def _read_record(folder: Path) -> dict[str, Made]:
    """With no usable record, a copy that differs is taken to be edited."""
    try:
        stored = json.loads((folder / RECORD).read_bytes())
        return {name: Made(*made) for name, made in stored.items()}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
