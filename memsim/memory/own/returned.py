"""Work out what a function did to the history, from the messages that it returned.

A function returns plain dicts, often copies. Recall can be scored only if we know which of the
chat's messages each one is, and upkeep only if we know which of them have new text.
"""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from memsim.chat.message import Message
from memsim.memory.agents.rounds import continues_round

Placed = tuple[int | None, Message]  # a message, and its position in the chat if it has one
_CUT_MARKS = re.compile(r"\[[^\[\]]*\]|\.\.\.|…")  # such as "[cleared]" or "... [300 more lines]"


def said(message: Message) -> tuple[Any, ...]:
    """All that a model is sent of a message."""
    return message.role, message.content, message.name, message.tool_calls, message.tool_call_id


def locate(returned: list[Placed], given: list[Placed], chat: Sequence[Message]) -> list[Placed]:
    """Find where copies came from: by all that they say, by tool calls' ids, or by their text."""
    if all(place is not None for place, _ in returned):
        return returned
    known: dict[Any, list[int]] = {}
    for place, message in given:
        if place is not None:
            for key in _keys(message):
                known.setdefault(key, []).append(place)
    found = [place for place, _ in returned]
    options = [next((known[k] for k in _keys(m) if k in known), []) for _, m in returned]
    # Of several equal messages, take the latest that keeps the order...
    later = len(chat)
    for n in reversed(range(len(found))):
        if found[n] is None:
            in_order = [place for place in options[n] if place < later]
            found[n] = max(in_order or options[n], default=None)
        if (place := found[n]) is not None:
            later = place
    # ...unless the very next message of the chat is one of them, or is a tool result with no id.
    for n, (given_at, message) in enumerate(returned[1:], 1):
        if given_at is None and (last := found[n - 1]) is not None:
            is_result = message.role == "tool" and not options[n] and not message.tool_call_id
            if last + 1 in options[n] or (is_result and continues_round(chat, last + 1)):
                found[n] = last + 1
    return [(at, message) for at, (_, message) in zip(found, returned, strict=True)]


def _keys(message: Message) -> list[Any]:
    """The ways to recognise a message, the surest first."""
    keys: list[Any] = [said(message)]
    if ids := message.tool_call_id or tuple(call.id for call in message.tool_calls):
        keys.append((message.role, "ids", ids))
    if message.content:
        keys.append((message.role, message.content))
    return keys


def newly_written(returned: list[Placed], given: list[Placed]) -> list[Placed]:
    """Those that may have taken a model to write. A cut or a [placeholder] takes none."""
    texts = {message.content for _, message in given}
    originals = dict(given)
    written = []
    for place, message in returned:
        if place is None:
            alike = (m for n, m in given if n is not None and m.role == message.role)
            pieces = [piece for piece in _CUT_MARKS.split(message.content) if piece.strip()]
            is_old = message.content in texts or (bool(pieces) and _is_cut(pieces, alike))
        else:
            is_same = message.content == originals[place].content
            is_old = is_same or _is_cut(_CUT_MARKS.split(message.content), [originals[place]])
        if message.content.strip() and not is_old:
            written.append((place, message))
    return written


def _is_cut(pieces: list[str], sources: Iterable[Message]) -> bool:
    return any(all(piece.strip() in source.content for piece in pieces) for source in sources)
