"""One chat message, and its translation to and from the dicts of an OpenAI-style API."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memsim._support.errors import MemsimError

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
        """Read an API message. Pictures, sound and files become placeholders such as `[image]`."""
        if not isinstance(raw, Mapping):
            raise MemsimError(f"a message is a dict with a role and content, not {raw!r:.40}")
        role = ROLES.get(str(raw.get("role")).strip().lower())
        if role is None:
            raise MemsimError(f"the role {raw.get('role')!r:.40} is not one of {', '.join(ROLES)}")
        if "content" not in raw:
            for key in raw:
                if str(key).lower() in ("content", "text", "message", "value"):
                    raise MemsimError(f"its text must be under 'content', not {key!r}")
        calls = raw.get("tool_calls") or raw.get("function_call")
        time = raw.get("time")
        return cls(
            role,
            _text(raw.get("content")) or _text(raw.get("refusal")),
            _text(raw.get("name")) or None,
            tuple(map(_call, calls if isinstance(calls, list | tuple) else [calls]))
            if calls
            else (),
            _text(raw.get("tool_call_id")) or None,
            float(time) if isinstance(time, int | float) else None,
        )


def valid_text(text: str) -> str:
    """Replace half surrogate pairs, which JSON can spell but UTF-8 cannot hold."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _text(content: Any) -> str:
    if isinstance(content, str):
        return valid_text(content)
    if content is None:
        return ""
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, Mapping):
        kind = str(content.get("type", ""))
        for medium in ("image", "audio", "file"):
            if medium in kind:
                return f"[{medium}]"
        for key in ("text", "value", "refusal"):
            if key in content:
                return _text(content[key])
    return _json(content)


def _json(value: Any) -> str:
    return valid_text(json.dumps(value, ensure_ascii=False, default=str))


def _call(raw: Any) -> ToolCall:
    body = isinstance(raw, Mapping) and (raw.get("function") or raw.get("custom") or raw)
    if not isinstance(body, Mapping):
        raise MemsimError(f"a tool call is a dict with a function, not {raw!r:.40}")
    arguments = body.get("arguments", body.get("input")) or ""
    text = valid_text(arguments) if isinstance(arguments, str) else _json(arguments)
    return ToolCall(_text(raw.get("id")), _text(body.get("name")), text)
