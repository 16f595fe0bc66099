"""What a memory is: `remember` and `recall`, and optionally `start` and `why`."""

import copy
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self, TypeVar

from memsim.chat.conversation import Conversation, Probe, Turn
from memsim.chat.tokens import Tokenizer
from memsim.core.call import Call
from memsim.core.passage import Cleared, Passage, Rewritten, line
from memsim.support.errors import MemsimError

if TYPE_CHECKING:
    from memsim.core.hybrid import Hybrid

AnyMemory = TypeVar("AnyMemory", bound="Memory")
UNLIMITED = 10**15  # the room when there is no budget


@dataclass(frozen=True)
class Settings:
    """What a memory is told as a run starts.

    `share` is its part of the budget before the question is taken off. `fixed` is what every
    request carries anyway, such as the system prompt. `totals[n]` is the size of the first n
    messages, and `cleared_totals[n]` the same with tool results cleared.
    """

    tokenizer: Tokenizer
    budget: int | None
    share: int
    totals: Sequence[int] = field(repr=False)
    cleared_totals: Sequence[int] = field(repr=False)
    fixed: int
    chat: Conversation = field(repr=False)  # without its probes
    own_part: float = 1  # its fraction of `share`, when it is one part of a `Chain`
    _line_sizes: dict[str, int] = field(default_factory=dict, repr=False, compare=False)

    def count(self, text: str) -> int:
        """The size of a text, in the run's unit."""
        return self.tokenizer.count(text)

    def size(self, start: int, stop: int) -> int:
        """The size of messages `start` to `stop`, overhead included."""
        return self.totals[stop] - self.totals[start]

    def pinned_size(self, call: Call) -> int:
        """The size of a call's question and its newest round."""
        return self.size(call.question, call.question + 1) + self.size(call.newest, call.stop)

    def size_of(self, passage: Passage) -> int:
        """What a passage adds to a request, not counting its heading."""
        if passage.text is None:
            totals = self.cleared_totals if isinstance(passage, Cleared) else self.totals
            return totals[passage.stop] - totals[passage.start]
        if isinstance(passage, Rewritten):
            return self.tokenizer.message_size(passage.message)
        if passage.text not in self._line_sizes:
            self._line_sizes[passage.text] = self.count(line(passage.text))
        return self._line_sizes[passage.text]

    def __deepcopy__(self, memo: object) -> Self:
        return self


@dataclass(frozen=True)
class Cause:
    """Why one mechanism did or did not send an answer: a `code` for programs, `text` for people."""

    code: str
    text: str = ""
    mechanism: str = ""
    turn: int | None = None
    generation: int | None = None
    rank: int | None = None
    fitted: int | None = None


class Memory:
    """Software that chooses what goes in the next request. Write `remember` and `recall`."""

    name = "memory"
    sends_recent = False  # it sends the latest turns, so in a hybrid it is packed first
    takes_spare = False  # in a hybrid, it also gets the room that the others leave
    never_trims = False  # all that it offers is sent, or else the request overflows
    sent_whole = False  # likewise, but it is told its room, and is packed in its turn
    sees_rounds = False  # it may leave out this turn's earlier tool rounds; else all are sent
    fits_itself = False  # it offers one whole span that fits, so alone it needs no packing
    asked_again = False  # with the room that is left, since it offers only its best that fit
    # What a summariser or an extractor has read and written so far. Add to these to be billed.
    upkeep_read = 0
    upkeep_written = 0
    first_seen = 0  # the position of the first message that it was given
    not_copied: tuple[str, ...] = ()  # the attributes, such as models, that `start` must not copy
    settings: Settings

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()

    def remember(self, turn: Turn) -> None:
        """Take in a finished turn."""
        raise NotImplementedError

    def recall(self, question: str, room: int) -> list[Passage]:
        """Offer passages for a request, best first, and change nothing. Those that fit are sent."""
        raise NotImplementedError

    def start(self, settings: Settings) -> Self:
        """A fresh memory for one run. The object that the user passed is never changed."""
        fresh: Self = own_copy(self, self.not_copied)
        fresh.settings = settings
        fresh.upkeep_read = fresh.upkeep_written = 0
        return fresh

    def why(self, probe: Probe) -> Cause:
        """Why this memory did not send the probe's answer. Only `explain` calls this."""
        return Cause("not sent", "did not send it")

    def before_call(self, call: Call) -> None:
        """Get ready for a call. Only a memory that `sees_rounds` is told of them."""

    def take_over(self, turns: Sequence[Turn]) -> None:
        """Join a chat after `turns`, as in an app update. By default, with nothing from them."""
        self.first_seen = turns[-1].stop

    @property
    def by_rules(self) -> bool:
        """Whether memsim's rules write its text, in place of the model that a product would use."""
        return False

    @property
    def members(self) -> tuple["Memory", ...]:
        """The mechanisms at work in this memory: usually just itself."""
        return (self,)

    @members.setter
    def members(self, value: Any) -> None:
        raise MemsimError(clash_message(self, "members"))

    def __add__(self, other: Any) -> "Hybrid":
        from memsim.core.hybrid import Hybrid

        return Hybrid(self, other)

    def __radd__(self, other: Any) -> "Hybrid":
        from memsim.core.hybrid import Hybrid

        return Hybrid(other, self)

    def __repr__(self) -> str:
        return f"<Memory: {self.name}>"


def twin(memory: AnyMemory, settings: Settings) -> AnyMemory:
    """A shallow copy with these settings, for a `start` that resets its own state."""
    fresh = copy.copy(memory)
    fresh.settings = settings
    return fresh


def clash_message(memory: object, name: str) -> str:
    """The refusal for a class that has taken a name that memsim needs."""
    return (
        f"{type(memory).__name__} has its own `{name}`, which clashes with the `{name}` that "
        f"memsim needs on a memory. Give yours another name, such as `my_{name}`."
    )


def own_copy(thing: Any, shared: Sequence[str] = ()) -> Any:
    """A deep copy. It shares the named attributes, and any that cannot be copied, like a client."""
    kept = {id(value): value for value in (getattr(thing, name, None) for name in shared)}
    with suppress(TypeError, copy.Error):
        return copy.deepcopy(thing, dict(kept))
    fresh = copy.copy(thing)
    for name, value in vars(thing).items():
        with suppress(TypeError, copy.Error):
            vars(fresh)[name] = copy.deepcopy(value, {**kept, id(thing): fresh})
    return fresh
