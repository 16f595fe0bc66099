"""What a memory is: `remember` and `recall`, and optionally `start` and `why`."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Self

from memsim.chat.conversation import Probe, Turn
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Passage

if TYPE_CHECKING:
    from memsim.core.hybrid import Hybrid

UNLIMITED = 10**15  # the room when there is no budget


@dataclass(frozen=True)
class Settings:
    """What a memory is told as a run starts.

    `share` is its part of the budget before the question is taken off. `totals[n]` is the size of
    the first n messages.
    """

    tokenizer: Tokenizer
    budget: int | None
    share: int
    totals: Sequence[int] = field(repr=False)

    def count(self, text: str) -> int:
        """The size of a text, in the run's unit."""
        return self.tokenizer.count(text)

    def size(self, start: int, stop: int) -> int:
        """The size of messages `start` to `stop`, overhead included."""
        return self.totals[stop] - self.totals[start]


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
    # Parts of a hybrid are packed in this order. Only "search" and "window" get unused room.
    packing: Literal["all or nothing", "window", "recent", "own share", "search"] = "own share"
    # What a summariser or an extractor has read and written so far. Add to these to be billed.
    upkeep_read = 0
    upkeep_written = 0
    first_seen = 0  # the position of the first message that it was given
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
        fresh = copy.deepcopy(self)
        fresh.settings = settings
        return fresh

    def why(self, probe: Probe) -> Cause:
        """Why this memory did not send the probe's answer. Only `explain` calls this."""
        return Cause("not sent", "did not send it")

    def take_over(self, turns: Sequence[Turn]) -> None:
        """Join a chat after `turns`, as in an app update. By default, with nothing from them."""
        self.first_seen = turns[-1].stop

    @property
    def members(self) -> tuple["Memory", ...]:
        """The mechanisms at work in this memory: usually just itself."""
        return (self,)

    def _twin(self, settings: Settings) -> Self:
        """For `start`: a copy that shares its options and models, and is yet to be given state."""
        fresh = copy.copy(self)
        fresh.settings = settings
        fresh.upkeep_read = fresh.upkeep_written = 0
        return fresh

    def __add__(self, other: Any) -> "Hybrid":
        from memsim.core.hybrid import Hybrid

        return Hybrid(self, other)

    def __radd__(self, other: Any) -> "Hybrid":
        from memsim.core.hybrid import Hybrid

        return Hybrid(other, self)

    def __repr__(self) -> str:
        return f"<Memory: {self.name}>"
