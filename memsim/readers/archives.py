"""Finding the conversation files in a path, a folder or a zip. Zips are read in place."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from memsim.readers import limits
from memsim.readers.notices import Notices
from memsim.support.errors import MemsimError

BLOCK = 1 << 20
EXPORT_FILE = re.compile(r"conversations([-_ ]?\d+| ?\(\d+\))?\.jsonl?|conversations.*\.zip", re.I)
CHAT_FILE = re.compile(r".*\.(json|jsonl|ndjson|traj|csv|tsv|txt|md|zip)", re.I)
LOG_FILE = re.compile(r".*\.(jsonl|traj)", re.I)
# Files of an export that hold account details and no conversation. They are never opened.
PRIVATE_FILE = re.compile(
    r"(users?|user_settings|projects|memories|shared_conversations|message_feedback"
    r"|model_comparisons)([-_]\d+)?\.(json|zip)",
    re.I,
)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class File(NamedTuple):
    """A file that has been found and not yet opened."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]

    def blocks(self) -> Iterator[bytes]:
        """The file's bytes, a block at a time."""
        try:
            with self.open() as stream:
                yield from iter(partial(stream.read, BLOCK), b"")
        except DAMAGE as error:
            raise MemsimError(_cause(error)) from None


def clean_path(given: str | os.PathLike[str]) -> Path:
    """The path that was meant: `~` is expanded, and quotes and a terminal's escapes are removed."""
    text = os.fsdecode(given)
    bare = text.strip().strip("\"'“”‘’\u202a\u202c")
    if not bare:
        raise MemsimError("No file was named.")
    for spelling in (text, bare, re.sub(r"\\(.)", r"\1", bare)):
        try:
            if (path := Path(spelling).expanduser()).exists():
                return path
        except PermissionError:
            raise MemsimError(f"There is no permission to read {bare!r}.") from None
        except (OSError, RuntimeError, ValueError):
            continue
    if "\n" in bare or bare.startswith(("{", "[{")):
        raise MemsimError("That is text, not a path: use memsim.readers.read_text for pasted text.")
    raise MemsimError(f"There is no file or folder at '{bare[:300]}'.")


def find_files(source: Path | bytes, stack: ExitStack, notices: Notices) -> list[File]:
    """The files to read. `stack` closes the zips that they lie in."""
    try:
        if isinstance(source, bytes):
            given = [File("", len(source), partial(io.BytesIO, source))]
        else:
            given = _in_folder(source) if source.is_dir() else _with_sub_agents(source)
        search = _Search(stack, notices)
        for file in given:
            if _is_zip(file):
                search.unzip(file, depth=1, alone=len(given) == 1)
            else:
                search.keep(file)
    except OSError as error:
        raise MemsimError(_cause(error)) from None
    return search.files


def _on_disk(path: Path, name: str) -> File:
    if not path.is_file():
        raise MemsimError("it is not an ordinary file")
    return File(name, path.stat().st_size, lambda: path.open("rb"))


def _with_sub_agents(path: Path) -> list[File]:
    """A file. If it is a log of Claude Code's, its sub-agents' logs lie in a folder of its name."""
    beside = sorted(path.parent.joinpath(path.stem, "subagents").rglob("*.jsonl"))
    return [_on_disk(one, one.name) for one in [path, *beside]]


def _is_zip(file: File) -> bool:
    with file.open() as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


def _in_folder(folder: Path) -> list[File]:
    """The export nearest the top of a folder, or else its chat files and the logs below it."""
    for depth in range(limits.FOLDER_DEPTH):
        paths = (path for path in folder.glob("*/" * depth + "*") if EXPORT_FILE.match(path.name))
        names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
        if chosen := _choose(names, [EXPORT_FILE]):
            break
    else:
        chosen = _choose([path.name for path in folder.iterdir() if path.is_file()], [CHAT_FILE])
        chosen += _choose(list(_below(folder)), [LOG_FILE])
    if not chosen:
        raise MemsimError("the folder holds no conversations.json and no other chat file")
    return [_on_disk(folder / name, name) for name in chosen]


def _below(folder: Path) -> Iterator[str]:
    """The files in the folders inside a folder, other than hidden ones."""
    for seen, (inner, folders, names) in enumerate(os.walk(folder)):
        if seen > limits.FOLDERS:
            raise MemsimError(f"it holds more than the limit of {limits.FOLDERS:,} folders")
        way = Path(inner).relative_to(folder)
        folders[:] = [name for name in folders if name[0] != "."]
        yield from ((way / name).as_posix() for name in names if way.parts)


def _choose(names: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> list[str]:
    """The names that match the first pattern that any matches, with numbers in their order."""
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in names}
    allowed = {
        name: path.name
        for name, path in paths.items()
        if not path.name.startswith(".") and {"__MACOSX", "tool-results"}.isdisjoint(path.parts)
    }
    # One such name, as in user_1.json, may be anyone's. Several kinds of them are an export's.
    private = {name: PRIVATE_FILE.fullmatch(last) for name, last in allowed.items()}
    if len({found[1].lower() for found in private.values() if found}) > 1:
        allowed = {name: last for name, last in allowed.items() if not private[name]}
    for pattern in patterns:
        if chosen := [name for name, last in allowed.items() if pattern.fullmatch(last)]:
            return sorted(chosen, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name))
    return []


class _Search:
    """Collects files from zips, and checks the limits before anything is unpacked."""

    def __init__(self, stack: ExitStack, notices: Notices) -> None:
        self.stack = stack
        self.notices = notices
        self.files: list[File] = []
        self.count = 0
        self.size = 0
        self.zip_size = 0

    def keep(self, file: File) -> None:
        self._count()
        self.size += file.size
        limits.check_bytes(self.size, limits.TOTAL_BYTES, "its conversations are too large")
        self.files.append(file)

    def _count(self) -> None:
        self.count += 1
        if self.count > limits.FILES:
            raise MemsimError(f"it holds more than the limit of {limits.FILES:,} chat files")

    def unzip(self, file: File, depth: int, alone: bool) -> None:
        self._count()
        if depth > limits.ZIP_DEPTH:
            raise MemsimError(f"its zips are nested deeper than the limit of {limits.ZIP_DEPTH}")
        try:
            archive = self.stack.enter_context(
                zipfile.ZipFile(self.stack.enter_context(file.open()))
            )
            names = _chat_names(archive)
        except (*DAMAGE, MemsimError) as error:
            if alone:
                raise MemsimError(_cause(error)) from None
            self.notices.add("Skipped # zip(s)", f"{file.name}: {_cause(error)}")
            return
        for name in names:
            member = _member(archive, archive.getinfo(name))
            if name.lower().endswith(".zip"):
                self.zip_size += member.size
                limits.check_bytes(self.zip_size, limits.INNER_ZIP_BYTES, "its zips are too large")
                self.unzip(member, depth + 1, alone and len(names) == 1)
            else:
                self.keep(member)


def _chat_names(archive: zipfile.ZipFile) -> list[str]:
    names = [name for name in archive.namelist() if not name.endswith("/")]
    if "[Content_Types].xml" in names or "content.xml" in names:
        raise MemsimError("it is an Office document: save it as CSV or plain text")
    if chosen := _choose(names, [EXPORT_FILE, CHAT_FILE]):
        return chosen
    held = ", ".join(repr(name[-60:]) for name in names[:5]) + (" and more" if names[5:] else "")
    raise MemsimError(f"the zip has no conversations.json; it holds {held or 'nothing'}")


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    """zipfile never unpacks more than the stated size, so the limits hold for a false one too."""
    if info.flag_bits & 1:
        raise MemsimError("the zip is encrypted: unzip it with its password, and load the folder")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MemsimError("the zip is packed by an unusual method: unzip it, and load the folder")
    if info.file_size > max(limits.PACKING_FROM, limits.PACKING * info.compress_size):
        raise MemsimError(
            f"{info.filename!r} would unpack to {info.file_size / limits.MB:,.0f} MB, "
            f"over the limit of {limits.PACKING} times its packed size"
        )
    return File(info.filename, info.file_size, partial(archive.open, info))


def _cause(error: Exception) -> str:
    if isinstance(error, MemsimError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"it cannot be opened ({error.strerror})"
    return "the zip is damaged or incomplete: download it again"
