"""ShareGPT: `conversations` is the messages of one chat. Markup in them is left as it is."""

import json
from collections.abc import Mapping
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.fields import (
    as_list,
    as_text,
    plain_keys,
    plain_label,
    role_of,
    time_of,
    title_of,
)
from memsim.readers.notices import Notices
from memsim.readers.tool_calls import Placed, pair_calls


def read(record: Mapping[str, Any], notices: Notices) -> Conversation:
    """Read one chat. Its tool calls have no ids, so they are given some."""
    system = as_text(record.get("system"))
    placed: list[Placed] = [(None, Message("system", system))] if system.strip() else []
    for place, turn in enumerate(map(plain_keys, as_list(record.get("conversations")))):
        speaker, value = turn.get("from"), turn.get("value", turn.get("text"))
        time = time_of(turn.get("time", turn.get("timestamp")))
        if plain_label(speaker) == "function_call":
            raw: dict[str, Any] = {"role": "assistant", "tool_calls": _calls(value)}
        elif role := role_of(speaker, notices, f"message {place + 1}"):
            raw = {
                "role": role,
                "content": value if isinstance(value, list | dict) else as_text(value),
            }
        else:
            continue
        placed.append((place, Message.from_dict({**raw, "time": time})))
    messages = [message for _, message in pair_calls(placed, notices)]
    return Conversation(messages, title_of(record.get("title"), record.get("id")))


def _calls(value: Any) -> list[dict[str, Any]]:
    """A call is usually JSON with a name and arguments, or a list of those."""
    try:
        calls = as_list(json.loads(value) if isinstance(value, str) else value)
    except ValueError:
        calls = []
    if calls and all(isinstance(call, dict) and call.get("name") for call in calls):
        return [
            {"name": call["name"], "arguments": call.get("arguments") or "{}"} for call in calls
        ]
    return [{"name": "tool", "arguments": value}]
