"""A request: everything that the model is given on one turn. It knows nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Passage, line


@dataclass(frozen=True)
class Limits:
    """The terms of a run. `extra` is a fixed size, such as tool definitions, in every request."""

    tokenizer: Tokenizer
    budget: int | None = None
    reserve: int = 0
    extra: int = 0
    pin_system: bool = True

    def pinned(self, chat: Conversation) -> int:
        """How many of the chat's first messages are in every request."""
        return chat.system_length if self.pin_system else 0


class Entry(NamedTuple):
    """One message of a request, the `part` that put it there, and its `place` in the chat."""

    part: str
    message: Message
    place: int | None = None


@dataclass(frozen=True, repr=False)
class Request:
    """The system prompt, derived texts, past messages in their order, and then the question.

    With `overflow`, this is the request that would have been refused, and nothing was sent.
    """

    chat: Conversation
    turn: int
    question: Message
    passages: Sequence[Passage]
    limits: Limits
    overflow: bool = False

    @cached_property
    def entries(self) -> list[Entry]:
        """The messages, each with where it came from."""
        chat = self.chat.messages
        entries = [Entry("system", chat[n], n) for n in range(self.limits.pinned(self.chat))]
        blocks: dict[tuple[str, str], list[Passage]] = {}
        for passage in self.passages:
            if passage.text is not None:
                blocks.setdefault((passage.mechanism, passage.heading), []).append(passage)
        for (mechanism, heading), passages in blocks.items():
            texts = [p.text or "" for p in sorted(passages, key=lambda p: p.start)]
            entries.append(
                Entry(mechanism, Message("system", "".join(map(line, [heading, *texts]))))
            )
        for passage in sorted((p for p in self.passages if p.text is None), key=lambda p: p.start):
            entries += [Entry(passage.mechanism, chat[n], n) for n in passage.sources]
        return [*entries, Entry("question", self.question)]

    @property
    def messages(self) -> list[dict[str, Any]]:
        """Ready for an OpenAI-style API."""
        return [entry.message.to_dict() for entry in self.entries]

    @cached_property
    def parts(self) -> dict[str, int]:
        """The size by part. The few tokens that open the reply are counted with the question."""
        sizes: dict[str, int] = {}
        for part, message, _ in self.entries:
            sizes[part] = sizes.get(part, 0) + self.limits.tokenizer.message_size(message)
        sizes["question"] += self.limits.tokenizer.request_overhead
        return sizes

    @property
    def size(self) -> int:
        """The size of exactly `messages`, in `unit`."""
        return sum(self.parts.values())

    @property
    def unit(self) -> str:
        return self.limits.tokenizer.unit

    def __str__(self) -> str:
        lines = [f"[{e.message.role}, from {e.part}] {e.message.shown}" for e in self.entries]
        return "\n".join([*lines, repr(self)])

    def __repr__(self) -> str:
        size = f"{len(self.entries)} messages, {self.size:,} {self.unit}"
        refused = ", refused as too large" if self.overflow else ""
        return f"<Request for turn {self.turn}: {size}{refused}>"
