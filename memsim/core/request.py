"""A request: everything that the model is given on one turn. It knows nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Cleared, Passage, Rewritten, is_note, line
from memsim.core.sizes import cleared

ROUNDS = "this turn"  # the part that holds the current turn's pinned tool rounds
TOOL_OUTPUT = "tool output"


@dataclass(frozen=True)
class Limits:
    """The terms of a run. `extra` is a fixed size, such as tool definitions, in every request.

    Without `rounds`, a turn makes one call however many tools it used.
    """

    tokenizer: Tokenizer
    budget: int | None = None
    reserve: int = 0
    extra: int = 0
    pin_system: bool = True
    rounds: bool = True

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
    """The system prompt, derived texts, past messages in order, the question, and its tool rounds.

    With `overflow`, this is the request that would have been refused, and nothing was sent.
    """

    chat: Conversation
    turn: int
    question: Message
    passages: Sequence[Passage]
    limits: Limits
    overflow: bool = False
    call: int = 1

    def __post_init__(self) -> None:
        object.__setattr__(self, "passages", tuple(_spelt_out(self.passages, self.chat)))

    @cached_property
    def entries(self) -> list[Entry]:
        """The messages, each with where it came from."""
        chat = self.chat.messages
        entries = [Entry("system", chat[n], n) for n in range(self.limits.pinned(self.chat))]
        blocks: dict[tuple[str, str], list[Passage]] = {}
        for passage in self.passages:
            if is_note(passage):
                blocks.setdefault((passage.mechanism, passage.heading), []).append(passage)
        for (mechanism, heading), passages in blocks.items():
            texts = [p.text or "" for p in sorted(passages, key=lambda p: p.start)]
            entries.append(
                Entry(mechanism, Message("system", "".join(map(line, [heading, *texts]))))
            )
        asked = self.chat.length_after(self.turn - 1)  # the question's position
        rounds: list[Entry] = []
        for p in sorted((p for p in self.passages if not is_note(p)), key=lambda p: p[:2]):
            side = rounds if p.start > asked else entries
            if isinstance(p, Rewritten):
                side.append(Entry(p.mechanism, p.message, p.start if p.sources else None))
            else:
                side += [Entry(p.mechanism, chat[n], n) for n in p.sources]
        return [*entries, Entry("question", self.question), *rounds]

    @property
    def messages(self) -> list[dict[str, Any]]:
        """Ready for an OpenAI-style API."""
        return [entry.message.to_dict() for entry in self.entries]

    @cached_property
    def parts(self) -> dict[str, int]:
        """The size of each part. The request's own overhead is counted with the question."""
        sizes: dict[str, int] = {}
        for part, message, _ in self.entries:
            part = TOOL_OUTPUT if message.role == "tool" else part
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
        call = f", call {self.call}" if self.call > 1 else ""
        return f"<Request for turn {self.turn}{call}: {size}{refused}>"


def _spelt_out(passages: Iterable[Passage], chat: Conversation) -> Iterator[Passage]:
    """The passages, with each cleared range given message by message."""
    for passage in passages:
        if not isinstance(passage, Cleared):
            yield passage
            continue
        for n in passage.sources:
            if chat.messages[n].role == "tool":
                yield Rewritten.of(cleared(chat.messages[n]), n, n + 1, passage.mechanism)
            else:
                yield Passage(n, n + 1, None, "", passage.mechanism)
