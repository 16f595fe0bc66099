"""OpenAI messages, with their relatives: the Responses API, Anthropic's API and batch files."""

from collections.abc import Iterator, Mapping
from typing import Any

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.message import Message
from memsim.readers.fields import as_dict, as_list, as_text, plain_keys, role_of, time_of, title_of
from memsim.readers.notices import Notices
from memsim.readers.tool_calls import Placed, pair_calls

CALLS = ("function_call", "custom_tool_call")
RESULTS = ("function_call_output", "custom_tool_call_output")
REASONING = ("reasoning", "thinking", "redacted_thinking")
LISTS = ("messages", "input", "conversation", "conversations", "contents")
TIMES = ("time", "timestamp", "created_at", "create_time")


def is_message(item: Mapping[str, Any]) -> bool:
    """Whether this is one message. The Responses API has some without a role."""
    return "role" in item or item.get("type") in (*CALLS, *RESULTS, *REASONING)


def messages_of(record: Mapping[str, Any]) -> list[Any]:
    """The record's list of messages, under any of the names that it goes by."""
    return next((record[key] for key in LISTS if record.get(key) and type(record[key]) is list), [])


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read an object with `messages`, and perhaps `title`, `system` and `probes`."""
    placed: list[Placed] = []
    prompt = record.get("system") or record.get("instructions")
    if prompt:
        placed.append((None, Message.from_dict({"role": "system", "content": prompt})))
    for place, raw in enumerate(messages_of(record)):
        try:
            placed += [(place, message) for message in _messages(raw, place, notices)]
        except MemsimError as error:
            notices.add("Skipped # unreadable message(s)", f"message {place + 1}: {error}")
    placed = pair_calls(placed, notices)
    moved = {old: new for new, (old, _) in enumerate(placed) if old is not None}
    probes = []
    for number, raw in enumerate(as_list(record.get("probes")), 1):
        try:
            probes.append(_probe(plain_keys(raw), moved))
        except MemsimError as error:
            notices.add("Skipped # probe(s)", f"probe {number}: {str(error).rstrip('.')}")
    title = title_of(record.get("title"), record.get("custom_id"), record.get("id"))
    return Conversation([message for _, message in placed], title, probes)


def _messages(value: Any, place: int, notices: Notices) -> Iterator[Message]:
    if not isinstance(value, dict):
        raise MemsimError("it is not an object with a role and content")
    raw = plain_keys(value)
    time = next((time_of(raw[key]) for key in TIMES if raw.get(key) is not None), None)
    kind = None if "role" in raw else raw.get("type")
    if kind in REASONING:
        return
    if kind in CALLS:
        raw = {"role": "assistant", "tool_calls": [{**raw, "id": raw.get("call_id")}]}
    elif kind in RESULTS:
        raw = {"role": "tool", "content": raw.get("output"), "tool_call_id": raw.get("call_id")}
    role = role_of(raw.get("role"), notices, f"message {place + 1}")
    if role is None:
        return
    content = next((raw[key] for key in ("content", "parts", "text") if key in raw), None)
    calls, results = as_list(raw.get("tool_calls") or None), 0
    parts: list[Any] = []
    for part in as_list(content):
        kind = as_dict(part).get("type")
        if kind == "tool_result":
            results += 1
            result = {"content": part.get("content"), "tool_call_id": part.get("tool_use_id")}
            yield Message.from_dict({**result, "role": "tool", "time": time})
        elif kind == "tool_use":
            calls = [*calls, part]
        elif kind == "document" or as_dict(part).keys() & {"inline_data", "inlineData"}:
            parts.append("[file]")
        elif kind not in REASONING:
            parts.append(part if isinstance(part, dict | list) else as_text(part))
    if parts or not results:
        changes = {"role": role, "content": parts, "tool_calls": calls, "time": time}
        yield Message.from_dict({**raw, **changes})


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
