"""Finding the chats in JSON values, and passing each record to the reader for its shape."""

import html
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, zip_longest
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.readers import (
    agents,
    chatgpt,
    claude,
    json_rows,
    limits,
    locomo,
    openai,
    records,
    table,
)
from memsim.readers.choices import Choices
from memsim.readers.fields import (
    as_dict,
    as_list,
    as_text,
    fields_of,
    flat,
    plain_keys,
    plain_label,
    report_unread,
)
from memsim.readers.notices import Notices, UnusableChat, quoted

Reader = Callable[[Mapping[str, Any], Notices], Conversation]

UNKNOWN = "Skipped # record(s) in a format that memsim does not read"
LINKS = (
    "it is a list of download links, not the chats: download the zip whose name begins with "
    "'conversations', and load that"
)


def from_records(
    found: Iterable[records.Record], seen: set[str], choices: Choices, notices: Notices
) -> Iterator[Conversation]:
    """The chats in JSON values, each of which comes with its place."""
    # Every line of an agent's log has a type, and the first few may be only bookkeeping.
    rest = iter(found)
    opening = []
    for place, value in rest:
        opening.append((place, value))
        if log_reader := agents.reader_for(as_dict(value)):
            if choices:
                raise choices.refusal("an agent's log")
            log = (as_dict(line) for _, line in chain(opening, rest))
            yield from log_reader([{**x, "type": plain_label(x.get("type"))} for x in log], notices)
            return
        if len(opening) > (1000 if "type" in as_dict(value) else 1):
            break
    found = chain(opening, rest)
    if choices:
        found = json_rows.as_chosen(list(_unless_export(found, choices)), choices, notices)
    unknown = 0
    rows = table.Table(notices)
    for place, value in chain(found, [("", records.END)]):
        notices.place = place
        for record in _unwrapped(value, notices):
            reader = _reader(record)
            known = reader or record is records.END or _is_row(record)
            unknown = 0 if known else unknown + 1
            if unknown > limits.BAD_RECORDS:
                yield from rows.chats()
            limits.check_bad_records(unknown)
            notices.place = "" if known and not reader else place
            try:
                if record is records.END:
                    yield from rows.chats()
                    rows = table.Table(notices)
                elif not known:
                    _report_unknown(record, notices)
                elif not reader:
                    rows.add(fields_of(record))
                elif _is_repeat(record, seen):
                    notices.add("Skipped # repeated chat(s)")
                elif (chat := reader(record, notices)).messages or not openai.messages_of(record):
                    yield chat
            except UnusableChat as error:
                notices.refuse(error)
            except RecursionError:
                notices.add("Skipped # record(s) nested deeper than the limit")
        notices.place = ""


def _unless_export(found: Iterable[records.Record], choices: Choices) -> Iterator[records.Record]:
    for place, value in found:
        if not set(map(_reader, _unwrapped(value, Notices()))) <= {None, openai.read}:
            raise choices.refusal("an export or a data set in a format of its own")
        yield place, value


def _is_row(value: Any) -> bool:
    if openai.is_message(value):
        return True
    fields = fields_of(value)
    prompt = fields.get("prompt")
    response = fields.get("response", [])
    return bool(as_text(prompt)) and not isinstance(response, list | dict)


def _unwrapped(value: Any, notices: Notices, depth: int = 0) -> Iterator[Any]:
    """The record itself, or the records in it if it is only a wrapper. `END` closes a table."""
    record = _converted(plain_keys(value)) if isinstance(value, dict) else value
    if isinstance(record, list) and record and depth < 5:
        for item in record:
            yield from _unwrapped(item, notices, depth + 1)
        if any(map(_is_row, record)):
            yield records.END
    elif depth > 4 or not isinstance(record, dict) or _reader(record) or _is_row(record):
        yield record
    elif inside := [x for x in record.values() if _reader(plain_keys(x)) or _lists_chats(x)]:
        report_unread(fields_of(record) | {"raw": record}, "", notices, *inside)
        if sum(any(map(_is_row, as_list(x))) for x in inside) > 1:
            notices.add("Took each list of messages as a chat of its own, in # record(s)")
        yield from _unwrapped(inside, notices, depth)
    elif "chat_metadata" not in record:  # the line that opens a SillyTavern chat
        yield record


def _lists_chats(value: Any) -> bool:
    items = value if isinstance(value, list) else []
    return any(_reader(plain_keys(item)) or any(map(_is_row, as_list(item))) for item in items)


def _converted(record: dict[str, Any]) -> Any:
    """Shapes that aliases cannot cover: Gemini's Takeout, LongMemEval, and tables in a record."""
    asked = re.sub(r"^\s*Prompted\s", "", as_text(record.get("title")))
    if "safehtmlitem" in record or ("header" in record and asked != record.get("title", "")):
        page = "".join(as_text(as_dict(x).get("html")) for x in as_list(record.get("safehtmlitem")))
        reply = re.sub(r"<[^<>]*>", "", re.sub(r"</(p|li|h\d|tr|td|pre)>\n*|<br ?/?>", "\n", page))
        row = {"prompt": asked, "reply": html.unescape(reply).strip(), "time": record.get("time")}
        return {**row, table.PRODUCT: "Gemini"}
    if sessions := as_list(record.get("haystack_sessions")):  # LongMemEval
        dated = zip_longest(sessions, as_list(record.get("haystack_dates")))
        said = [{**as_dict(m), "time": date} for session, date in dated for m in as_list(session)]
        evidence = [place for place, message in enumerate(said) if message.get("has_answer")]
        # Some of its questions have no answer in the chat, on purpose.
        probes = [{**record, "evidence": evidence, "needs_all": True}] if evidence else []
        return {"id": record.get("question_id"), "messages": said, "probes": probes}
    rows = [] if "title" in record else openai.messages_of(record)
    if len({as_text(fields_of(row).get("chat")) for row in rows} - {""}) > 1:
        return rows
    if not rows and any(map(_is_row, by_columns := json_rows.from_columns(record))):
        return by_columns
    return record


def _reader(value: Any) -> Reader | None:
    record = as_dict(value)
    if isinstance(record.get("mapping"), dict):
        nodes = [as_dict(node) for node in record["mapping"].values()]
        known = any(as_dict(node.get("message")).keys() & {"author", "fragments"} for node in nodes)
        blank = not any(node.get("message") or fields_of(node).get("text") for node in nodes)
        return chatgpt.read if known or blank else None
    if agents.is_run(record):
        return agents.read_run
    if "chat_messages" in record:
        return claude.read
    if "speaker_a" in record or "speaker_a" in as_dict(record.get("conversation")):
        return locomo.read
    if not openai.messages_of(record):
        return openai.read if record.get("messages") == [] else None
    fields = fields_of(record)
    is_last_exchange = fields.get("history") is fields["messages"] and _is_row(record)
    return None if is_last_exchange else openai.read


def _is_repeat(record: Mapping[str, Any], seen: set[str]) -> bool:
    """Only the products' own ids are unique: data sets reuse theirs."""
    if "mapping" in record:
        key = as_text(record.get("conversation_id")) or as_text(record.get("id"))
    else:
        key = as_text(record.get("uuid")) if "chat_messages" in record else ""
    repeated = bool(key) and key in seen
    seen.add(key)
    return repeated


def _report_unknown(record: Any, notices: Notices) -> None:
    if re.search(r"https?://\S*(claude\.ai|anthropic)|conversations[-\w]*\.zip", flat(record)):
        notices.add(f"Skipped # record(s): {LINKS}")
    else:
        keys = ", ".join(quoted(key, 20) for key in list(as_dict(record))[:6])
        notices.add(UNKNOWN, f"which has {keys or 'no fields'}")
