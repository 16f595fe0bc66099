"""Reading a streamed reply, which a server sends as lines such as `data: {...}`."""

import json
from collections.abc import AsyncIterator
from typing import Any

from memsim.client.wire import block_text


async def event_data(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """What follows `data:` on each line, however the bytes were split on their way."""
    unfinished = b""
    async for piece in pieces:
        *lines, unfinished = (unfinished + piece).split(b"\n")
        for line in lines:
            if line.startswith(b"data:"):
                yield line.removeprefix(b"data:").strip()
    if unfinished.startswith(b"data:"):
        yield unfinished.removeprefix(b"data:").strip()


class StreamedBody:
    """Gathers a stream's events into the `body` that the server would have sent all at once."""

    def __init__(self) -> None:
        self._message = {"content": "", "refusal": ""}
        self._choice: dict[str, Any] = {"message": self._message}
        self.body: dict[str, Any] = {"choices": [self._choice]}
        self.closed = False  # whether the server has said that no more events will come

    @property
    def text(self) -> str:
        return self._message["content"]

    @property
    def complete(self) -> bool:
        return self.closed or "finish_reason" in self._choice

    def add(self, data: bytes) -> None:
        if data == b"[DONE]":
            self.closed = True
            return
        event = json.loads(data or b"{}")
        choice = (event.get("choices") or [{}])[0]
        delta = choice.get("delta") or {}
        self._message["content"] += block_text(delta.get("content"))
        self._message["refusal"] += delta.get("refusal") or ""
        self._choice |= _given(choice, "finish_reason", "error")
        self.body |= _given(event, "usage", "timings", "error")
        self.closed = "error" in self.body or "error" in self._choice


def _given(values: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: values[name] for name in names if values.get(name)}
