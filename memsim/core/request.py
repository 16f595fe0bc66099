"""A request: everything that the model is given on one turn. It knows nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Passage, Rewritten, is_note, line
from memsim.core.settings import UNLIMITED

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

    @property
    def room(self) -> int:
        """The most that a request may take."""
        return (UNLIMITED if self.budget is None else self.budget) - self.reserve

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
    """The system prompt, notes, past messages in order, the question, and its tool rounds.

    With `overflow`, this is the request that would have been refused, and nothing was sent.
    """

    chat: Conversation
    turn: int
    question: Message
    passages: Sequence[Passage]
    limits: Limits
    overflow: bool = False
    call: int = 1

    @cached_property
    def entries(self) -> list[Entry]:
        """The messages, each with where it came from."""
        pinned = range(self.limits.pinned(self.chat))
        system = [Entry("system", self.chat.messages[n], n) for n in pinned]
        asked = self.chat.length_after(self.turn - 1)  # the question's position
        spans = sorted((p for p in self.passages if not is_note(p)), key=lambda p: p[:2])
        past = self._messages_of(p for p in spans if p.start <= asked)
        rounds = self._messages_of(p for p in spans if p.start > asked)
        return [*system, *self._notes(), *past, Entry("question", self.question), *rounds]

    def _notes(self) -> Iterator[Entry]:
        """A system message for each heading, with its notes in the order of their sources."""
        blocks: dict[tuple[str, str], list[Passage]] = {}
        for note in filter(is_note, self.passages):
            blocks.setdefault((note.mechanism, note.heading), []).append(note)
        for (mechanism, heading), notes in blocks.items():
            texts = [note.text or "" for note in sorted(notes, key=lambda note: note.start)]
            yield Entry(mechanism, Message("system", "".join(map(line, [heading, *texts]))))

    def _messages_of(self, passages: Iterable[Passage]) -> Iterator[Entry]:
        for passage in passages:
            if isinstance(passage, Rewritten):
                place = passage.start if passage.sources else None
                yield Entry(passage.mechanism, passage.message, place)
            else:
                for place in passage.sources:
                    yield Entry(passage.mechanism, self.chat.messages[place], place)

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
