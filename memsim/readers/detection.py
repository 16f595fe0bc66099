"""Telling formats apart by their content, and passing each record to its reader."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation
from memsim.readers import (
    agents,
    chatgpt,
    claude,
    limits,
    locomo,
    openai,
    pasted,
    records,
    sharegpt,
    table,
)
from memsim.readers.fields import as_dict, as_list, as_text, plain_keys
from memsim.readers.notices import Notices, quoted

Reader = Callable[[Mapping[str, Any], Notices], Conversation]

HEAD = 1 << 19  # characters that decide a file's format
LONG_LINES_HEAD = 1 << 24
JSON_START = re.compile(
    r"""[\s\ufeff]*(```\w*\s*)?(\{\s*(["'}]|$)|\[\s*([\[\]{"]|null|[\d.]+\s*[,\]]\s*[\d{]|$))"""
)
HTML_START = re.compile(r"\s*<(!doctype html|html)", re.I)
LINKS = (
    "it is a list of download links, not the chats: download the zip whose name begins with "
    "'conversations', and load that"
)


def chats_in(chunks: Iterable[str], seen: set[str], notices: Notices) -> Iterator[Conversation]:
    """The chats in a text of any format. `seen` holds the ids of those already read."""
    chunks, head = iter(chunks), ""
    for chunk in chunks:
        head += chunk
        if len(head) >= (HEAD if head.count("\n") > 3 else LONG_LINES_HEAD):
            break
    head = head.lstrip("\ufeff")
    text = chain([head], chunks)
    if JSON_START.match(head):
        found: Iterable[Conversation] = _from_json(head, text, seen, notices)
    else:
        found = _from_other_text(head, text, seen, notices)
    for chat in found:
        if any(m.shown for m in chat.messages if m.role != "system"):
            yield chat
        else:
            notices.add("Skipped # chat(s) with no text")
        notices.place = ""


def _from_other_text(
    head: str, text: Iterable[str], seen: set[str], notices: Notices
) -> Iterable[Conversation]:
    lines = pasted.split_lines(head)
    labels = pasted.find_labels(lines)
    header = table.find_header(lines)
    # A transcript may quote a table, and a table's cells may quote a transcript.
    first = labels[0].line if labels else len(lines)
    if header and (header.line < first or (header.line > first and len(labels) == 1)):
        return table.read(_whole(text), header, notices)
    if HTML_START.match(head):
        raise MemsimError("it is a web page: load the export's zip or its conversations.json")
    if labels:
        return [pasted.read(_whole(text), notices)]
    if any(line.startswith(('{"', "[{")) or line in ("[", "{") for line in lines[:20]):
        return _from_json(head, text, seen, notices)  # its first lines are damaged, or a title
    if not head.strip():
        raise MemsimError("it is empty")
    if columns := table.columns_found(lines):
        raise MemsimError(
            f"its columns are {', '.join(map(quoted, columns[:12]))}, but a table needs role and "
            f"content, or prompt and response; and {pasted.SHAPE}"
        )
    raise MemsimError(f"it is not JSON or CSV, and {pasted.SHAPE}")


def _whole(text: Iterable[str]) -> str:
    chunks, size = [], 0
    for chunk in text:
        chunks.append(chunk)
        size += len(chunk)
        limits.check_piece(size, "the text")
    return "".join(chunks)


def _from_json(
    head: str, text: Iterable[str], seen: set[str], notices: Notices
) -> Iterator[Conversation]:
    lines = records.is_json_lines(head)
    found = records.line_records(text, notices) if lines else records.Document(text, notices)
    # Every line of an agent's log has a type, and the first few may be only bookkeeping.
    rest, opening = iter(found), []
    for place, value in rest:
        opening.append((place, value))
        if log_reader := agents.reader_for(as_dict(value)):
            yield from log_reader([as_dict(line) for _, line in chain(opening, rest)], notices)
            return
        if "type" not in as_dict(value) or len(opening) > 1000:
            break
    unknown = 0
    for place, record in _chat_records(chain(opening, rest)):
        notices.place = place
        reader = _reader(record)
        unknown = 0 if reader else unknown + 1
        limits.check_bad_records(unknown)
        if reader is None:
            _report_unknown(record, notices)
        elif _is_repeat(record, seen):
            notices.add("Skipped # repeated chat(s)")
        else:
            try:
                yield reader(record, notices)
            except RecursionError:
                notices.add("Skipped # record(s) nested deeper than the limit")
        notices.place = ""


def _chat_records(found: Iterable[records.Record]) -> Iterator[records.Record]:
    """Open wrappers, and gather messages that stand alone into a chat."""
    loose: list[Any] = []
    for place, value in chain(found, [("", records.END)]):
        if value is records.END:
            if loose:
                yield "", {"conversations" if "from" in plain_keys(loose[0]) else "messages": loose}
            loose = []
        elif _is_message(value):
            loose.append(value)
        elif isinstance(value, list) and any(map(_is_message, value)):
            yield place, {"conversations" if "from" in plain_keys(value[0]) else "messages": value}
        else:
            yield from ((place, record) for record in _unwrapped(value))


def _is_message(value: Any) -> bool:
    item = plain_keys(value)
    is_chat = any(isinstance(item.get(key), dict | list) for key in records.CHAT_KEYS)
    return not is_chat and (openai.is_message(item) or item.keys() >= {"from", "value"})


def _unwrapped(value: Any, depth: int = 0) -> Iterator[Any]:
    """The record itself, or the records in it if it is only a wrapper."""
    if depth > 3 or not isinstance(value, dict | list) or not value:
        yield value
        return
    inside = value
    if isinstance(value, dict):
        record = plain_keys(value)
        if isinstance(record.get("body"), dict):  # a line of a batch file
            record = {**record, **plain_keys(record["body"])}
        lists = [] if _reader(record) else map(as_list, record.values())
        inside = [x for xs in lists if any(_reader(plain_keys(y)) for y in xs) for x in xs]
        if not inside:
            yield record
    for item in inside:
        yield from _unwrapped(item, depth + 1)


def _reader(value: Any) -> Reader | None:
    record = as_dict(value)
    if isinstance(record.get("mapping"), dict):
        return chatgpt.read
    if agents.is_run(record):
        return agents.read_run
    if "chat_messages" in record:
        return claude.read
    if any("from" in plain_keys(turn) for turn in as_list(record.get("conversations"))):
        return sharegpt.read
    if "speaker_a" in record or "speaker_a" in as_dict(record.get("conversation")):
        return locomo.read
    turns = openai.messages_of(record)
    if any(map(_is_message, turns)) or record.get("messages") == []:
        return openai.read
    return None


def _is_repeat(record: Mapping[str, Any], seen: set[str]) -> bool:
    """Only the products' own ids are unique: data sets reuse theirs."""
    if "mapping" in record:
        key = as_text(record.get("conversation_id")) or as_text(record.get("id"))
    else:
        key = as_text(record.get("uuid")) if "chat_messages" in record else ""
    repeated = key in seen
    if key:
        seen.add(key)
    return repeated


def _report_unknown(record: Any, notices: Notices) -> None:
    if re.search(r"https?://\S*(claude\.ai|anthropic)|conversations[-\w]*\.zip", _flat(record)):
        notices.add(f"Skipped # record(s): {LINKS}")
    elif isinstance(record, dict):
        keys = ", ".join(quoted(key, 20) for key in list(record)[:6]) or "nothing"
        notices.add("Skipped # record(s) with no messages or mapping", f"which has {keys}")
    else:
        notices.add("Skipped # record(s) with no messages or mapping", "which is not an object")


def _flat(value: Any, depth: int = 4) -> str:
    """The first strings in a record, however it is laid out."""
    if isinstance(value, dict | list) and depth:
        items = list(value.values() if isinstance(value, dict) else value)[:20]
        return " ".join(_flat(item, depth - 1) for item in items)
    return as_text(value)[:300]
