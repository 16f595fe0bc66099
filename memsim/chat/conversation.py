"""A conversation and its turns."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from memsim.chat.evidence import refuse_unsaid_outdated, scorable
from memsim.chat.log import Log
from memsim.chat.message import Message, split_message
from memsim.chat.probe import Probe, as_probes, read_probe
from memsim.support.errors import MemsimError, as_list, whole_number


class Turn(NamedTuple):
    """A user message and all that follows it, up to the next one.

    It is `chat.messages[start:stop]`. Turn 0 is whatever comes before the first user message,
    such as a greeting: history that made no request.
    """

    number: int
    start: int
    stop: int
    messages: tuple[Message, ...]

    @property
    def question(self) -> str:
        """What the user wrote. Empty for turn 0."""
        return self.messages[0].content if self.number else ""


@dataclass(frozen=True, repr=False)
class Conversation:
    """Messages in order. `saved_memories` are notes that an export shows the product writing."""

    messages: Sequence[Message]
    title: str = "Untitled"
    probes: Sequence[Probe] = ()
    saved_memories: Sequence[str] = ()
    log: Log | None = None  # for an agent's log: which replies were billed, and for what
    product: str = ""  # for an export: the product that made it, such as "Claude"
    unclear_times: str = ""  # if its file's dates can be read in two ways: why it cannot be billed
    # What has been worked out from the messages, such as their sizes, for every run to share.
    worked_out: dict[str, Any] = field(default_factory=dict, init=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "probes", as_probes(self.probes))
        for name in ("messages", "saved_memories"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        if not all(isinstance(message, Message) for message in self.messages):
            raise MemsimError("To make a conversation of dicts, use Conversation.from_messages.")
        for probe in self.probes:
            if max((*probe.evidence, *probe.outdated_evidence), default=-1) >= len(self.messages):
                raise MemsimError(f"The evidence for {probe.question!r} is past the last message.")

    @classmethod
    def from_messages(
        cls,
        messages: Iterable[Mapping[str, Any] | Message],
        title: str = "Untitled",
        probes: Sequence[Probe] = (),
    ) -> "Conversation":
        """Make a conversation from `{"role": ..., "content": ...}` dicts."""
        if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
            raise MemsimError('Give a list of messages, like [{"role": "user", "content": "Hi"}].')
        read: list[Message] = []
        for number, raw in enumerate(messages, 1):
            try:
                read += [raw] if isinstance(raw, Message) else split_message(raw)
            except MemsimError as error:
                raise MemsimError(f"Message {number}: {error}.") from None
        return cls(read, title, probes)

    def with_probes(self, probes: Any) -> "Conversation":
        """A copy that has these test questions in place of its own.

        Each is a `Probe`, a (question, answer) pair, or a line such as "Where do I live? York".
        An answer that is not in the chat is refused, with the nearest words that are.
        """
        if isinstance(probes, str):
            probes = filter(str.strip, probes.splitlines())
        listed = as_list(probes.items() if isinstance(probes, Mapping) else probes)
        asked = replace(self, probes=[read_probe(written) for written in listed])
        scorable(asked.probes, asked)
        refuse_unsaid_outdated(asked.probes, asked)
        return asked

    @cached_property
    def system_length(self) -> int:
        """How many system messages open the conversation. Together they are the system prompt."""
        others = (place for place, m in enumerate(self.messages) if m.role != "system")
        return next(others, len(self.messages))

    @cached_property
    def has_tools(self) -> bool:
        """Whether any message is a tool's result."""
        return any(message.role == "tool" for message in self.messages)

    @cached_property
    def turns(self) -> tuple[Turn, ...]:
        """The turns, numbered from 1: `turns[0]` is turn 1."""
        messages = tuple(self.messages)
        starts = [place for place, message in enumerate(messages) if message.role == "user"]
        spans = zip(starts, [*starts[1:], len(messages)], strict=False)
        return tuple(Turn(n, a, b, messages[a:b]) for n, (a, b) in enumerate(spans, 1))

    def checked_turn(self, turn: int, least: int = 1) -> int:
        """Return the number of a turn, or refuse one that the chat does not have."""
        if whole_number("turn", turn, least) > len(self.turns):
            raise MemsimError(f"There is no turn {turn}: the chat has {len(self.turns)} turns.")
        return turn

    def length_after(self, turn: int) -> int:
        """How many messages there are once `turn` turns have finished."""
        return self.turns[turn].start if turn < len(self.turns) else len(self.messages)

    def turn_of(self, place: int) -> int:
        """The number of the turn that holds `messages[place]`."""
        return bisect_right(self.turns, place, key=lambda turn: turn.start)

    def __repr__(self) -> str:
        return f"<Conversation {self.title!r}: {len(self.turns)} turns, {len(self.probes)} probes>"
