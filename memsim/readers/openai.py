"""A list of messages: OpenAI's, ShareGPT's, or any whose fields have names in `fields.FIELDS`."""

from collections.abc import Mapping
from typing import Any

from memsim.chat.blocks import LEFT_OUT, kind_of, text_of
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message, split_message
from memsim.chat.probe import Probe
from memsim.readers.branches import branch, link_of
from memsim.readers.fields import (
    as_dict,
    as_list,
    as_text,
    fields_of,
    is_nested,
    parsed,
    plain_keys,
    report_unread,
    title_of,
)
from memsim.readers.notices import Notices, UnusableChat, quoted
from memsim.readers.speakers import known_role, roles_of, side_of
from memsim.readers.times import Dates, stamp_of, time_of
from memsim.readers.tool_calls import Placed, pair_calls
from memsim.support.errors import MemsimError

# The Responses API writes some blocks as items of their own, with no role.
ITEMS = {"call": "assistant", "result": "tool", "reasoning": "", "hosted tool": ""}
NOT_CHAT = ("probes", "tools", "functions", "description", "id")


def is_message(item: Mapping[str, Any]) -> bool:
    """Whether this is one message."""
    fields = fields_of(item)
    says = "text" in fields or "role" in fields["raw"] or kind_of(fields["raw"]) in ITEMS
    is_unnamed = "role" in fields and bool(as_text(fields.get("text")))
    return is_unnamed or (says and isinstance(fields.get("role"), str))


def speaker_of(fields: Mapping[str, Any]) -> str | None:
    """The label of whoever wrote an item, which may be empty. None if the item is not speech."""
    raw = fields["raw"]
    speaker = as_text(fields.get("role")).strip()
    is_block = speaker == raw.get("type") and kind_of(raw) in ITEMS
    if is_block or speaker == "function_call" or raw.get("is_system") is True:
        return None
    return speaker if side_of(speaker) or fields.get("text") else None


def messages_of(record: Mapping[str, Any]) -> list[Any]:
    """The record's list of messages, under any of the names that it goes by."""
    found = is_nested(record) and fields_of(record).get("messages")
    return found if isinstance(found, list) and any(map(is_message, found)) else []


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read an object with `messages`, and perhaps `title`, `system` and `probes`."""
    chat = fields_of(record)
    last_reply = _reply_beside(chat)
    items = [fields_of(item) for item in [*messages_of(record), *last_reply]]
    speakers = [speaker_of(item) for item in items]
    roles = roles_of([speaker for speaker in speakers if speaker is not None], notices)
    stamps = [stamp_of(item) for item in items]
    dates = Dates(stamps)
    settled = [
        item | {"role": roles.get(speaker or "", item.get("role")), "time": dates.seconds(stamp)}
        for item, speaker, stamp in zip(items, speakers, stamps, strict=True)
    ]
    placed: list[Placed] = []
    for place in branch(list(map(link_of, settled)), as_text(chat.get("leaf")), notices):
        said = messages_in(settled[place], f"message {place + 1}", notices)
        report_unread(items[place], "text tool_calls", notices, *(m.content for m in said))
        placed += [(place, message) for message in said]
    if _is_newest_first([message for _, message in placed]):
        notices.add("The messages of # chat(s) are newest first, and were reversed")
        placed.reverse()
    # Chatbot UI calls its system prompt `prompt`, where data sets repeat the first question.
    given = chat.get("system") or as_text(record.get("prompt"))
    prompt = text_of(fields_of(given).get("text", given), notices.tally)
    if prompt.strip() not in ["", *(message.content.strip() for _, message in placed[:2])]:
        placed.insert(0, (None, Message("system", prompt)))
    used = "messages response choices" if last_reply else "messages"
    report_unread(chat, used, notices, given, *map(record.get, NOT_CHAT))
    placed = pair_calls(placed, notices)
    moved = {old: new for new, (old, _) in enumerate(placed) if old is not None}
    probes = []
    for number, raw in enumerate(as_list(record.get("probes")), 1):
        try:
            probes.append(_probe(plain_keys(raw), moved))
        except MemsimError as error:
            notices.add("Skipped # probe(s)", f"probe {number}: {str(error).rstrip('.')}")
    title = title_of(chat.get("title"), chat.get("name"), record.get("custom_id"), chat.get("id"))
    unclear = dates.unclear(stamps, notices)
    return Conversation([message for _, message in placed], title, probes, unclear_times=unclear)


def _reply_beside(chat: Mapping[str, Any]) -> list[Any]:
    """The reply to the last question, which a logged request keeps outside its list."""
    last = fields_of(next(reversed(as_list(chat.get("messages"))), None))
    if side_of(as_text(last.get("role"))) not in ("user", "tool"):
        return []
    if choices := as_list(chat.get("choices")):
        return choices[:1] if is_message(choices[0]) else []
    reply = chat.get("response")
    if isinstance(reply, str):
        return [{"role": "assistant", "content": reply}]
    return [item for item in as_list(reply) if is_message(item)]


def _is_newest_first(messages: list[Message]) -> bool:
    """Two times alone prove little, since a reply can be stamped earlier than its question."""
    times = [message.time for message in messages if message.time]
    least = 2 if messages and messages[0].role == "assistant" else 3
    return len(set(times)) >= least and times == sorted(times, reverse=True)


def messages_in(fields: Mapping[str, Any], place: str, notices: Notices) -> list[Message]:
    """One item as messages: none if it is unreadable, and several if it holds tool results."""
    raw = fields["raw"]
    speaker = fields.get("role")
    content = fields.get("text")
    calls = fields.get("tool_calls")
    if any(map(is_message, as_list(fields.get("children")))):
        raise UnusableChat("its messages lie inside one another. Export them as a flat list")
    if speaker and speaker == raw.get("type") and (kind := kind_of(raw)) in ITEMS:
        if not ITEMS[kind]:
            text_of(raw, notices.tally)  # which counts what is left out
            return []
        speaker = ITEMS[kind]
        content = [raw]
    elif speaker == "function_call":  # ShareGPT's
        speaker = "assistant"
        calls = content
        content = None
    elif raw.get("is_system") is True:  # SillyTavern's mark for what is kept from the model
        notices.tally(LEFT_OUT, "hidden messages")
        return []
    if not (role := known_role(as_text(speaker))):  # it has no text, or is a log's bookkeeping
        notices.add("Skipped # item(s) with no known role", f"{place}: {quoted(speaker or '')}")
        return []
    if isinstance(fields.get("files"), list):
        notices.tally(LEFT_OUT, "attachments")
    if isinstance(calls, str):  # as in ShareGPT and in a table's cell
        listed = as_list(parsed(calls))
        is_json = all(as_dict(call).keys() & {"name", "function"} for call in listed)
        calls = listed if is_json else [{"name": "tool", "arguments": calls}]
    time = time_of(fields.get("time"))
    named = {key: fields[key] for key in ("name", "tool_call_id") if fields.get(key)}
    if content and isinstance(content, str) and not calls and not named:  # by far the most common
        return [Message(role, as_text(content), time=time)]
    content = as_text(content) or content or raw.get("refusal")
    message = {"role": role, "content": content, "tool_calls": calls, "time": time, **named}
    try:
        if not ("text" in fields or content or calls or role == "tool"):
            raise MemsimError(f"it has no content, only {', '.join(map(quoted, list(raw)[:6]))}")
        return split_message(message, notices.tally)
    except MemsimError as error:
        notices.add("Skipped # unreadable message(s)", f"{place}: {error}")
        return []


def _probe(raw: Mapping[str, Any], moved: Mapping[int, int]) -> Probe:
    """`moved` maps positions in the file to positions in the conversation."""

    def texts(*keys: str) -> list[str]:
        return [text for key in keys for item in as_list(raw.get(key)) if (text := as_text(item))]

    def places(key: str) -> list[int]:
        found = [as_text(item).strip() for item in as_list(raw.get(key))]
        for text in found:
            if not (text.isdecimal() and len(text) < 10 and int(text) in moved):
                raise MemsimError(f"its {key} {text[:20]!r} is not a message's position, from 0")
        return [moved[int(text)] for text in found]

    probe = Probe(
        as_text(raw.get("question")),
        texts("answers", "answer"),
        places("evidence"),
        as_text(raw.get("kind")) or "other",
        texts("outdated"),
        places("outdated_evidence"),
        raw.get("needs_all") is True,
    )
    if not probe.answers and not probe.evidence:
        raise MemsimError("it has neither answers nor evidence")
    return probe
