"""One chat message, and its translation to and from the dicts of an OpenAI-style API."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from memsim.chat.blocks import Note, as_json, first, kind_of, output_of, text_of, valid_text
from memsim.support.errors import MemsimError
from memsim.support.notices import Notice

ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


@dataclass(frozen=True, slots=True)
class ToolCall:
    """An assistant's request to run a tool. `arguments` is text, usually JSON."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True, slots=True)
class Message:
    """`role` is system, user, assistant or tool. `time` is in Unix seconds and is never sent."""

    role: str
    content: str
    name: str | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    time: float | None = None

    def __post_init__(self) -> None:
        if self.content is None:  # as an API writes a reply that only calls tools
            object.__setattr__(self, "content", "")
        if not (isinstance(self.content, str) and isinstance(self.role, str)):
            raise MemsimError(
                "A Message's role and content are text. Message.from_dict reads more."
            )

    @property
    def shown(self) -> str:
        """The content and any tool calls, for people to read."""
        calls = [f"(calls {call.name} with {call.arguments})" for call in self.tool_calls]
        return "\n".join(filter(None, [self.content.strip(), *calls]))

    def to_dict(self) -> dict[str, Any]:
        """The message as an API takes it."""
        sent: dict[str, Any] = {"role": self.role, "content": self.content}
        if self.name:
            sent["name"] = self.name
        if self.tool_calls:
            sent["tool_calls"] = [
                {
                    "id": c.id,
                    "type": "function",
                    "function": {"name": c.name, "arguments": c.arguments},
                }
                for c in self.tool_calls
            ]
        if self.tool_call_id:
            sent["tool_call_id"] = self.tool_call_id
        return sent

    @classmethod
    def from_dict(cls, raw: Mapping[str, Any]) -> "Message":
        """Read an API message. Pictures, sound and files become placeholders such as `[image]`.

        Tool results among its blocks are joined to its text: `split_message` keeps them apart.
        """
        parts = split_message(raw)
        main = next((part for part in parts if part.role != "tool"), parts[0])
        if len(parts) == 1:
            return main
        content = "\n".join(part.content for part in parts if part.content)
        return replace(main, content=content, tool_calls=sum((p.tool_calls for p in parts), ()))


def _warn(heading: str, kind: str) -> None:
    warnings.warn(f"{heading}: {kind}.", Notice, stacklevel=2)


def split_message(raw: Mapping[str, Any], note: Note = _warn) -> list[Message]:
    """Read an API message as one message or more: each tool result in it is one of its own."""
    if not isinstance(raw, Mapping):
        raise MemsimError(f"a message is a dict with a role and content, not {raw!r:.40}")
    role = ROLES.get(str(raw.get("role")).strip().lower())
    if role is None:
        raise MemsimError(f"the role {raw.get('role')!r:.40} is not one of {', '.join(ROLES)}")
    if "content" not in raw:
        for key in raw:
            if str(key).lower() in ("content", "text", "message", "value", "parts"):
                raise MemsimError(f"its text must be under 'content', not {key!r}")
    content = raw.get("content") or raw.get("refusal") or raw.get("content")
    stamp = raw.get("time")
    time = float(stamp) if isinstance(stamp, int | float) else None
    name, answers = (text_of(raw.get(key), note) or None for key in ("name", "tool_call_id"))
    listed = [
        _call(c, note) for c in _many(raw.get("tool_calls") or raw.get("function_call") or [])
    ]
    if role == "tool" and "result" not in map(kind_of, _many(content)):
        return [Message(role, output_of(content, note), name, tuple(listed), answers, time)]
    messages = []
    for said, calls, results in _rounds(_many(content), role, time, note):
        # LangChain writes a call twice: as a block, and in the list.
        ids = {call.id for call in calls}
        calls += [call for call in listed if call.id not in ids]
        listed = []
        own = [Message(role, said, name, tuple(calls), answers, time)]
        own = own if said or calls or not results else []
        messages += own + results if role == "assistant" else results + own
    return messages


def _many(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _rounds(
    blocks: list[Any], role: str, time: float | None, note: Note
) -> Iterator[tuple[str, list[ToolCall], list[Message]]]:
    """The text, calls and results of each reply. Text after a result starts another reply."""
    said: list[Any] = []
    calls: list[ToolCall] = []
    results: list[Message] = []
    for block in blocks:
        kind = kind_of(block)
        stepped = kind == "mark" and block.get("type") == "step-start"
        if role == "assistant" and results and (kind == "text" or stepped):
            yield text_of(said, note), calls, results
            said = []
            calls = []
            results = []
        if kind not in ("call", "result"):
            said.append(block)
            continue
        body = _body(block)
        call = _call(block, note)
        output = first(body, "output", "result", "response", "errorText", "content")
        if kind == "call":
            calls.append(call)
        if kind == "result" or output is not None:
            results.append(
                Message("tool", output_of(output, note), None, (), call.id or None, time)
            )
    yield text_of(said, note), calls, results


def _body(block: Mapping[str, Any]) -> Mapping[str, Any]:
    """A call or a result, with the fields that some APIs put one level down."""
    for key, inner in block.items():
        named = key in ("function", "custom") or kind_of({key: 0}) in ("call", "result")
        if named and isinstance(inner, Mapping):
            return {**block, **inner}
    return block


def _call(raw: Any, note: Note) -> ToolCall:
    if not isinstance(raw, Mapping) or isinstance(raw.get("function"), str):
        raise MemsimError(f"a tool call is a dict with a function, not {raw!r:.40}")
    body = _body(raw)
    key = first(body, "call_id", "tool_use_id", "tool_call_id", "toolCallId", "toolUseId", "id")
    name = first(body, "name", "toolName") or str(raw.get("type", "")).removeprefix("tool-")
    arguments = first(body, "arguments", "input", "args", "action") or ""
    text = valid_text(arguments) if isinstance(arguments, str) else as_json(arguments)
    return ToolCall(text_of(key, note), text_of(name, note), text)
