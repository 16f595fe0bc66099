"""A list of messages: OpenAI's, and any other whose fields have names in `fields.FIELDS`."""

from collections.abc import Iterator, Mapping
from typing import Any

from memsim._support.errors import MemsimError
from memsim.chat.blocks import LEFT_OUT, kind_of, text_of
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.message import Message, split_message
from memsim.readers.branches import branch, link_of
from memsim.readers.fields import (
    as_dict,
    as_list,
    as_text,
    fields_of,
    keys_by_field,
    known_role,
    opened,
    plain_keys,
    role_of,
    time_of,
    title_of,
)
from memsim.readers.notices import Notices
from memsim.readers.tool_calls import Placed, pair_calls

# The Responses API writes some blocks as items of their own, with no role.
ITEMS = {"call": "assistant", "result": "tool", "reasoning": "", "hosted tool": ""}


def is_message(item: Mapping[str, Any]) -> bool:
    """Whether this is one message."""
    raw = opened(item)
    fields = fields_of(raw)
    spoken = "text" in fields and _speaker(raw, fields)
    return bool(
        isinstance(raw.get("role"), str) or spoken or ("type" in raw and kind_of(raw) in ITEMS)
    )


def messages_of(record: Mapping[str, Any]) -> list[Any]:
    """The record's list of messages, under any of the names that it goes by."""
    lists = (record[key] for key in keys_by_field(tuple(record)).get("messages", ()))
    return next((x for x in lists if isinstance(x, list) and any(map(is_message, x))), [])


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read an object with `messages`, and perhaps `title`, `system` and `probes`."""
    chat, raws = fields_of(record), messages_of(record)
    prompt = chat.get("system") or as_text(record.get("prompt"))
    prompt = text_of(
        as_dict(prompt).get("parts", as_dict(prompt).get("content", prompt)), notices.tally
    )
    placed: list[Placed] = []
    links = [link_of(fields_of(opened(raw))) for raw in raws]
    for place in branch(links, as_text(chat.get("leaf")), notices):
        placed += [(place, m) for m in messages_in(raws[place], f"message {place + 1}", notices)]
    if prompt.strip() and prompt not in [message.content for _, message in placed[:2]]:
        placed.insert(0, (None, Message("system", prompt)))
    placed = pair_calls(placed, notices)
    moved = {old: new for new, (old, _) in enumerate(placed) if old is not None}
    probes = []
    for number, raw in enumerate(as_list(record.get("probes")), 1):
        try:
            probes.append(_probe(plain_keys(raw), moved))
        except MemsimError as error:
            notices.add("Skipped # probe(s)", f"probe {number}: {str(error).rstrip('.')}")
    title = title_of(chat.get("title"), *map(record.get, ("name", "custom_id", "id")))
    return Conversation([message for _, message in placed], title, probes)


def messages_in(value: Any, place: str, notices: Notices) -> list[Message]:
    """One item as messages: none if it is unreadable, and several if it holds tool results."""
    try:
        if not isinstance(value, dict):
            raise MemsimError("it is not an object with a role and content")
        return list(_messages(opened(value), place, notices))
    except MemsimError as error:
        notices.add("Skipped # unreadable message(s)", f"{place}: {error}")
        return []


def _messages(raw: Mapping[str, Any], place: str, notices: Notices) -> Iterator[Message]:
    fields = fields_of(raw)
    if "role" not in fields and "type" in raw and (kind := kind_of(raw)) in ITEMS:
        if not ITEMS[kind]:
            text_of(raw, notices.tally)  # which counts what is left out
            return
        fields = {"role": ITEMS[kind], "text": [raw], "time": fields.get("time")}
    if raw.get("is_system") is True:  # SillyTavern's mark for what is kept from the model
        notices.tally(LEFT_OUT, "hidden messages")
    elif role := role_of(_speaker(raw, fields), notices, place):
        content = fields.get("text")
        message = {
            "role": role,
            "content": as_text(content) if isinstance(content, float) else content,
            "refusal": raw.get("refusal"),
            "name": None if "by_user" in fields else fields.get("name"),
            "tool_calls": fields.get("tool_calls"),
            "tool_call_id": fields.get("tool_call_id"),
            "time": time_of(fields.get("time", fields.get("date"))),
        }
        yield from split_message(message, notices.tally)


def _speaker(raw: Mapping[str, Any], fields: Mapping[str, Any]) -> Any:
    if isinstance(fields.get("by_user"), bool):
        return "user" if fields["by_user"] else "assistant"
    if speaker := fields.get("role"):
        return as_dict(speaker).get("role", speaker)
    # LangChain gives the role as a type, or as the last part of a class's path.
    names = [raw.get("type"), *(raw["id"][-1:] if isinstance(raw.get("id"), list) else [])]
    return next(filter(None, (known_role(as_text(name)[:100]) for name in names)), None)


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
