"""Read conversations from exports, data sets, tables and pasted text. See docs/formats.md."""

import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TYPE_CHECKING, Any, TypeAlias

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.readers.archives import File, clean_path, find_files
from memsim.readers.choices import HOW_TO_CHOOSE, Choices
from memsim.readers.decoding import decode
from memsim.readers.detection import chats_in
from memsim.readers.fields import title_of
from memsim.readers.notices import LoadNotice, Notices
from memsim.readers.speakers import no_turns
from memsim.readers.together import counted_once
from memsim.support.errors import MemsimError

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["LoadNotice", "Loaded", "iter_chats", "load", "read", "read_text"]

Source: TypeAlias = "str | os.PathLike[str] | bytes | bytearray | memoryview | pd.DataFrame"
NO_MEMORY = "there is not enough memory. Close other programs, or split it into smaller files."
WHOLE_EXPORT = "If it is one file out of an export, open the export's zip instead."
SIMPLEST = 'The simplest shape to convert it to is [{"role": "user", "content": "Hi"}, ...].'


@dataclass(frozen=True)
class Loaded:
    """The chats that were read, and a line for each kind of thing that was skipped or guessed."""

    chats: list[Conversation]
    notices: list[str]


def load(
    path: Source, *, chat: Any = None, role: Any = None, content: Any = None, user: Any = None
) -> list[Conversation]:
    """The conversations in a file, a zip, a folder or a DataFrame, whatever their format.

    `chat`, `role` and `content` name a table's columns. `user` is the user's label, or a list of
    them, and anyone else is then the assistant. Anything skipped or guessed is reported as a
    `LoadNotice` warning.
    """
    loaded = read(path, chat=chat, role=role, content=content, user=user)
    for notice in loaded.notices:
        warnings.warn(notice, LoadNotice, stacklevel=2)
    return loaded.chats


def read(
    source: Source, *, chat: Any = None, role: Any = None, content: Any = None, user: Any = None
) -> Loaded:
    """Like `load`, with the notices returned and no warnings. Bytes are an uploaded file."""
    notices: list[str] = []
    chats = iter_chats(source, notices, chat=chat, role=role, content=content, user=user)
    return Loaded(list(chats), notices)


def read_text(
    text: str, *, chat: Any = None, role: Any = None, content: Any = None, user: Any = None
) -> Loaded:
    """Read pasted text: a labelled transcript, JSON, JSONL or CSV."""
    if not isinstance(text, str):
        raise MemsimError(f"Give the pasted text as a string, not {type(text).__name__}.")
    notices: list[str] = []
    choices = Choices(chat, role, content, user)
    return Loaded(list(_stream(valid_text(text).encode(), "the text", choices, notices)), notices)


def iter_chats(
    source: Source,
    notices: list[str],
    *,
    chat: Any = None,
    role: Any = None,
    content: Any = None,
    user: Any = None,
) -> Iterator[Conversation]:
    """Yield chats as they are read, and agents' logs once all are. `notices` is filled last."""
    choices = Choices(chat, role, content, user)
    if isinstance(source, bytes | bytearray | memoryview):
        return _stream(bytes(source), "the file", choices, notices)
    if isinstance(source, str | os.PathLike):
        path = clean_path(source)
        return _stream(path, repr(path.name or str(path)), choices, notices)
    import pandas as pd  # it is slow to import, and a file does not need it

    if not isinstance(source, pd.DataFrame):
        raise MemsimError(
            f"Give the path of a file, its bytes or a DataFrame, not {type(source).__name__}. "
            "To make one chat from a list of messages, use Conversation.from_messages."
        )
    return _stream(source, "the DataFrame", choices, notices)


def _stream(
    source: "Path | bytes | pd.DataFrame", label: str, choices: Choices, lines: list[str]
) -> Iterator[Conversation]:
    notices = Notices()
    count = 0
    try:
        with ExitStack() as stack:
            if isinstance(source, Path | bytes):
                found = _chats(find_files(source, stack, notices), choices, notices)
            else:
                from memsim.readers import frames

                found = frames.chats_in(source, choices, notices)
            for chat in _unless_no_turns(counted_once(found, notices)):
                count += 1
                yield chat
        if count:
            choices.end_load()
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
        advice = [SIMPLEST] if choices else [f"{HOW_TO_CHOOSE}.", SIMPLEST]
        opening = f"Found no conversation in {label}. {WHOLE_EXPORT}"
        raise MemsimError(" ".join([opening, *lines[:3], *advice]))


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


def _chats(files: list[File], choices: Choices, notices: Notices) -> Iterator[Conversation]:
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
                for chat in chats_in(text, title, seen, choices, notices):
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
