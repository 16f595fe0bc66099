"""Telling JSON, tables and transcripts apart by their content, and passing each to its reader."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from memsim.chat.conversation import Conversation
from memsim.readers import (
    csv_rows,
    json_chats,
    limits,
    messenger,
    pasted,
    questions,
    records,
    table,
)
from memsim.readers.choices import HOW_TO_CHOOSE, Choices
from memsim.readers.labels import Label
from memsim.readers.names import A_NAME
from memsim.readers.notices import Notices, quoted
from memsim.readers.reasoning import without_reasoning
from memsim.readers.speakers import known_role
from memsim.support.errors import MemsimError

HEAD = 1 << 19  # characters that decide a file's format
LONG_LINES_HEAD = 1 << 24
JSON_START = re.compile(
    r"""[\s\ufeff]*(```\w*\s*)?(\{\s*(["'}]|$)|\[\s*([\[\]{"]|null|[\d.]+\s*[,\]]\s*[\d{]|$))"""
)
HTML_START = re.compile(r"\s*<(!doctype html|html)", re.I)
A_DETAIL = re.compile(r"(\S+ ){0,4}\S*(?<![.!?:])")  # as in "Region: North West"
IN_A_CELL = (
    "it is a table with a whole transcript in a cell. Paste one transcript without its quotation "
    "marks, or give each message a row, with the columns conversation, role and content"
)


def chats_in(
    chunks: Iterable[str], title: str, seen: set[str], choices: Choices, notices: Notices
) -> Iterator[Conversation]:
    """The chats in a text of any format.

    `title` is for a transcript, which has none. `seen` holds the ids of the chats already read.
    """
    chunks = iter(chunks)
    head = ""
    for chunk in chunks:
        head += chunk
        if len(head) >= (HEAD if head.count("\n") > 3 else LONG_LINES_HEAD):
            break
    head = head.lstrip("\ufeff")
    text = chain([head], chunks)
    if JSON_START.match(head) and not messenger.starts_an_entry(head):
        found: Iterable[Conversation] = _from_json(head, text, seen, choices, notices)
    else:
        found = _from_other_text(head, text, title, seen, choices, notices)
    return with_text(found, notices)


def with_text(found: Iterable[Conversation], notices: Notices) -> Iterator[Conversation]:
    """The chats in which something is said, without any reasoning."""
    for chat in found:
        billed = chat.log and chat.log.billed  # all of its turns may have been undone
        if billed or any(m.shown for m in chat.messages if m.role != "system"):
            yield without_reasoning(chat, notices)
        else:
            notices.add("Skipped # chat(s) with no text")
        notices.place = ""


def _from_other_text(
    head: str, text: Iterable[str], title: str, seen: set[str], choices: Choices, notices: Notices
) -> Iterable[Conversation]:
    lines = pasted.split_lines(questions.split(head, Notices())[0])
    labels = pasted.find_labels(lines)
    header = csv_rows.find_header(lines, choices) or csv_rows.find_header(lines, Choices())
    is_messenger = messenger.is_export(lines[: header.line] if header else lines)
    if header and not is_messenger and _is_table(header.line, labels):
        rows = csv_rows.rows_of(_limited(text), header, notices)
        return table.read(header.cells, rows, choices, notices)
    if HTML_START.match(head):
        raise MemsimError("it is a web page: load the export's zip or its conversations.json")
    if labels and csv_rows.is_inside_a_cell(lines, labels[0].line):
        raise MemsimError(IN_A_CELL)
    if is_messenger or labels:
        if choices.columns:
            raise choices.refusal("a transcript")
        said, asked = questions.split("".join(_limited(text)), notices)
        reader = messenger if is_messenger else pasted
        chat = reader.read(pasted.split_lines(said), choices, notices)
        chat = without_reasoning(replace(chat, title=title), notices)
        return [chat.with_probes(questions.probes_of(asked))]
    if any(line.startswith(('{"', "[{")) or line in ("[", "{") for line in lines[:20]):
        # Its first lines are damaged, or are a title.
        return _from_json(head, text, seen, choices, notices)
    if not head.strip():
        raise MemsimError("it is empty")
    if columns := csv_rows.columns_found(lines):
        if choices:
            choices.checked(columns)
        raise MemsimError(
            f"its columns are {', '.join(map(quoted, columns[:12]))}, but a table needs role and "
            f"content, or prompt and response; and {pasted.SHAPE}. {HOW_TO_CHOOSE}"
        )
    raise MemsimError(f"memsim does not read this format, and {pasted.SHAPE}")


def _is_table(header: int, labels: Sequence[Label]) -> bool:
    """A transcript may quote a table. A table may quote a transcript, and have details above it."""
    above = [label for label in labels if label.line <= header]
    below = {label.name for label in labels if label.line > header}
    return all(
        label.line < header
        and label.name not in below
        and (A_NAME if known_role(label.name) else A_DETAIL).fullmatch(label.rest.strip(" ,;\t"))
        for label in above
    )


def _limited(text: Iterable[str]) -> Iterator[str]:
    size = 0
    for chunk in text:
        size += len(chunk)
        limits.check_piece(size, "the text")
        yield chunk


def _from_json(
    head: str, text: Iterable[str], seen: set[str], choices: Choices, notices: Notices
) -> Iterator[Conversation]:
    lines = records.is_json_lines(head)
    found = records.line_records(text, notices) if lines else records.Document(text, notices)
    failures: list[MemsimError] = []

    def readable() -> Iterator[records.Record]:
        try:
            yield from found
        except MemsimError as error:  # what came before it is still read
            failures.append(error)

    yield from json_chats.from_records(readable(), seen, choices, notices)
    if failures:
        raise failures[0]
