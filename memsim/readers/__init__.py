"""Read conversations from exports, data sets, CSV and pasted text. See docs/formats.md."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.readers.archives import File, clean_path, find_files
from memsim.readers.decoding import decode
from memsim.readers.detection import chats_in
from memsim.readers.fields import title_of
from memsim.readers.notices import LoadNotice, Notices
from memsim.readers.speakers import no_turns
from memsim.readers.together import counted_once
from memsim.support.errors import MemsimError

__all__ = ["LoadNotice", "Loaded", "iter_chats", "load", "read", "read_text"]

Source = str | os.PathLike[str] | bytes | bytearray | memoryview
NO_MEMORY = "there is not enough memory. Close other programs, or split it into smaller files."
SIMPLEST = 'The simplest shape to convert it to is [{"role": "user", "content": "Hi"}, ...].'


@dataclass(frozen=True)
class Loaded:
    """The chats that were read, and a line for each kind of thing that was skipped or guessed."""

    chats: list[Conversation]
    notices: list[str]


def load(path: str | os.PathLike[str]) -> list[Conversation]:
    """The conversations in a file, a zip or a folder, whatever their format.

    Anything skipped or guessed is reported as a `LoadNotice` warning.
    """
    loaded = read(path)
    for notice in loaded.notices:
        warnings.warn(notice, LoadNotice, stacklevel=2)
    return loaded.chats


def read(source: Source) -> Loaded:
    """Like `load`, with the notices returned and no warnings. Bytes are an uploaded file."""
    notices: list[str] = []
    return Loaded(list(iter_chats(source, notices)), notices)


def read_text(text: str) -> Loaded:
    """Read pasted text: a labelled transcript, JSON, JSONL or CSV."""
    if not isinstance(text, str):
        raise MemsimError(f"Give the pasted text as a string, not {type(text).__name__}.")
    notices: list[str] = []
    return Loaded(list(_stream(valid_text(text).encode(), "the text", notices)), notices)


def iter_chats(source: Source, notices: list[str]) -> Iterator[Conversation]:
    """Yield chats as they are read, and agents' logs once all are. `notices` is filled last."""
    if isinstance(source, bytes | bytearray | memoryview):
        return _stream(bytes(source), "the file", notices)
    if not isinstance(source, str | os.PathLike):
        raise MemsimError(f"Give the path of a file, or its bytes, not {type(source).__name__}.")
    path = clean_path(source)
    return _stream(path, repr(path.name or str(path)), notices)


def _stream(source: Path | bytes, label: str, lines: list[str]) -> Iterator[Conversation]:
    notices = Notices()
    count = 0
    try:
        with ExitStack() as stack:
            chats = counted_once(_chats(find_files(source, stack, notices), notices), notices)
            for chat in _unless_no_turns(chats):
                count += 1
                yield chat
    except MemoryError as error:
        error.__traceback__ = None  # its frames hold what filled the memory
        raise MemsimError(f"Cannot read {label}: {NO_MEMORY}") from None
    except MemsimError as error:
        causes = [f"{str(error).removesuffix('.')}.", *notices.lines()[:2]]
        raise MemsimError(f"Cannot read {label}: {' '.join(causes)}") from None
    finally:
        lines += notices.lines()
    if not count and notices.refusal:
        raise MemsimError(f"Cannot read {label}: {notices.refusal}.")
    if not count:
        raise MemsimError(" ".join([f"Found no conversation in {label}.", *lines[:3], SIMPLEST]))


def _unless_no_turns(chats: Iterator[Conversation]) -> Iterator[Conversation]:
    """A data set may have an example with no user. A file that has nothing else is refused."""
    held = []
    for chat in chats:
        held.append(chat)
        if chat.turns or (chat.log and chat.log.calls + chat.log.billed):
            yield from held
            yield from chats
            return
    if held:
        raise no_turns(message.role for message in held[0].messages)


def _chats(files: list[File], notices: Notices) -> Iterator[Conversation]:
    from memsim.support.progress import progress  # tqdm is slow to import

    seen: set[str] = set()
    total = sum(file.size for file in files)
    any_read = False
    with progress(None, "Reading", total=total, unit="B", unit_scale=True) as bar:

        def counted(blocks: Iterable[bytes]) -> Iterator[bytes]:
            for block in blocks:
                bar.update(len(block))
                yield block

        for file in files:
            notices.file = file.name if len(files) > 1 else ""
            try:
                text = decode(counted(file.blocks()), notices)
                title = title_of(PureWindowsPath(file.name).stem, "Pasted chat")
                for chat in chats_in(text, title, seen, notices):
                    any_read = True
                    yield _named(chat, file.name, len(files) > 1)
            except MemsimError as error:
                if len(files) == 1 and not any_read:
                    raise
                notices.place = ""
                if len(files) > 1:
                    notices.add("Could not read # file(s) to the end", str(error).removesuffix("."))
                else:
                    notices.add("Stopped early, and the rest is lost", str(error))


def _named(chat: Conversation, file: str, among_others: bool) -> Conversation:
    """A log notes its file. Among others, one with usage has the file's name in its title."""
    if not chat.log:
        return chat
    file = valid_text(file)
    title = chat.title
    if among_others and chat.log.ledger and title.split()[-1] != PurePosixPath(file).stem:
        title = f"{chat.log.source} {PurePosixPath(file).name}"
    return replace(chat, title=title, log=replace(chat.log, file=file))
