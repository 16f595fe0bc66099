"""What changes between memsim and a server: messages are merged, and reasoning is taken out."""

import json
from dataclasses import replace
from itertools import groupby
from typing import Any

import regex

from memsim.chat.blocks import kind_of, text_of
from memsim.chat.message import Message

TAG = "(?:think|thinking|thought|reasoning)"
# Some templates write the opening tag themselves, so the reply has only the closing one.
UNOPENED = regex.compile(rf"\A(?:(?:(?!<{TAG}>).)*?(?<!`)</{TAG}>)+", regex.DOTALL)
OPENED = regex.compile(rf"^[ \t]*(?:<({TAG})>.*?(?:</\1>|\Z)\s*)+", regex.DOTALL | regex.MULTILINE)


def merged(messages: list[Message], two_roles: bool = False) -> list[Message]:
    """One system message, and then user and assistant by turns, as strict chat templates ask.

    With `two_roles`, for templates that know no others, the system's text and tools' results go
    as the user's. No word is added, and the framing saved by each merge pays for its line breaks.
    """
    ordered = sorted(messages, key=lambda message: message.role != "system")
    first = next((n for n, message in enumerate(ordered) if message.role == "user"), 0)
    for n, message in enumerate(ordered):
        opening = n < first and message.role != "system"  # the user must be the first to speak
        if opening or two_roles:
            ordered[n] = _as_text(message, opening)
    sent: list[Message] = []
    for role, group in groupby(ordered, lambda message: message.role):
        run = list(group)
        if role == "tool" or len(run) == 1:
            sent += run
        else:
            sent.append(_joined(run))
    return sent


def _as_text(message: Message, opening: bool) -> Message:
    calls = [f"{call.name} {call.arguments}" for call in message.tool_calls]
    text = "\n".join(filter(None, [message.content, *calls]))
    if message.role == "assistant" and opening:
        return Message("user", _labelled(message.name or "Assistant", text))
    return Message("assistant" if message.role == "assistant" else "user", text, message.name)


def _joined(run: list[Message]) -> Message:
    name = run[0].name if all(message.name == run[0].name for message in run) else None
    texts = [m.content if m.name == name else _labelled(m.name or "", m.content) for m in run]
    calls = tuple(call for message in run for call in message.tool_calls)
    return replace(run[0], content="\n\n".join(filter(None, texts)), name=name, tool_calls=calls)


def _labelled(speaker: str, text: str) -> str:
    """With a space after it, the label would be one more word than the budget allowed for."""
    return f"{'_'.join(speaker.split())}:{text.lstrip()}" if text.strip() else ""


def block_text(content: Any) -> str:
    """The text of a reply's content. Blocks of any other kind, such as reasoning, are left out."""
    blocks = content if isinstance(content, list) else [content]
    return text_of([block for block in blocks if kind_of(block) == "text"], lambda *_: None)


def without_reasoning(reply: str) -> str:
    """A reply, fresh or cached, less what the model thought before it wrote."""
    reply = "\n".join(line for line in reply.split("\n") if not _is_reasoning_block(line))
    for reasoning in (UNOPENED, OPENED, UNOPENED):  # taking out a pair may uncover a lone tag
        reply = reasoning.sub("", reply)
    return reply.strip()


def _is_reasoning_block(line: str) -> bool:
    """A stored reply may hold such a block as a line of JSON."""
    try:
        block = json.loads(line) if line.startswith("{") else {}
    except (ValueError, RecursionError):
        return False
    return "type" in block and kind_of(block) == "reasoning"
