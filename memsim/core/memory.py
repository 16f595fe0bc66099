"""What a memory is. To make one, subclass `Memory`, and write `remember` and `recall`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from memsim.chat.conversation import Turn
from memsim.chat.probe import Probe
from memsim.core.call import Call
from memsim.core.copies import models_of, own_copy
from memsim.core.offers import checked
from memsim.core.options import as_call
from memsim.core.packer import Packer
from memsim.core.passage import Passage
from memsim.core.settings import UNLIMITED, Settings
from memsim.support.errors import name_clash


@dataclass(frozen=True)
class Cause:
    """Why one memory did or did not send an answer, as in `Cause("too old", "let it expire")`.

    Any `code` will do. For "evicted", and for "ranked" with a `rank`, `explain` writes the text.
    """

    code: str  # for programs
    text: str = ""  # for people; it is printed after the memory's name, so it starts with a verb
    mechanism: str = ""  # that name, which `explain` fills in
    turn: int | None = None  # when it was lost
    generation: int | None = None  # which summary dropped it
    rank: int | None = None  # where it came in a ranking, from 1
    fitted: int | None = None  # how many of that ranking were sent


class Memory:
    """Software that chooses what goes in the next request."""

    name = "memory"  # by default, the class's name in lower case
    sends_recent = False  # it sends the latest turns, so in a hybrid it is packed first
    takes_spare = False  # in a hybrid, it also gets the room that the others leave
    never_trims = False  # all that it offers is sent, or else the request overflows
    not_copied: tuple[str, ...] = ()  # the attributes, such as models, that `start` must not copy
    upkeep_read = 0  # how much a model has read so far, to keep this memory up to date
    upkeep_written = 0  # and how much it has written
    first_seen = 0  # the position of the first message that it was given
    settings: Settings

    def remember(self, turn: Turn) -> None:
        """Take in a finished turn.

        It has a `number`, the user's `question`, and `messages`: `chat.messages[start:stop]`.
        """
        raise NotImplementedError

    def recall(self, question: str, room: int) -> list[Passage]:
        """Offer passages for a request, best first, and change nothing. Those that fit are sent."""
        raise NotImplementedError

    # Everything below is optional.

    def start(self, settings: Settings) -> Self:
        """A fresh memory for one run. The object that the user passed is never changed."""
        fresh: Self = own_copy(self, models_of(self))
        fresh.settings = settings
        fresh.upkeep_read = fresh.upkeep_written = 0
        return fresh

    def why(self, probe: Probe) -> Cause:
        """Why it did not send the answer to a test question. Only `explain` calls this.

        The probe has the `question`, its `answers`, and `evidence`: the positions, in order, of the
        unsent messages that gave the answer. The built-in memories speak of the last of them.
        """
        return Cause("not sent", "did not send it")

    def take_over(self, turns: Sequence[Turn]) -> None:
        """Join a chat after `turns`, as in an app update. By default, with nothing from them."""
        self.first_seen = turns[-1].stop

    def before_call(self, call: Call, pinned_size: int) -> None:
        """Make a lasting change just before a request. None of the four main memories does."""

    def pack_into(self, packer: Packer, question: str, room: int) -> int:
        """Offer the packer what `recall` returns, and return the size that it took."""
        room = UNLIMITED if self.never_trims else room
        return offer(self, self.recall(question, max(room, 0)), packer, room)

    @property
    def by_rules(self) -> bool:
        """Whether memsim's rules write its text, in place of the model that a product would use."""
        return False

    @property
    def members(self) -> tuple["Memory", ...]:
        """The memories at work in this one: usually just itself."""
        return (self,)

    @members.setter
    def members(self, value: Any) -> None:
        raise name_clash(self, "members")

    # `a + b` is `Hybrid(a, b)`. That class is built on this one, so hybrid.py fills this in.
    hybrid_class: ClassVar[Callable[..., Any]]

    def __add__(self, other: Any) -> Any:
        return Memory.hybrid_class(self, other)

    def __radd__(self, other: Any) -> Any:
        return Memory.hybrid_class(other, self)

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()

    def __repr__(self) -> str:
        return as_call(self)


def offer(memory: Memory, passages: Any, packer: Packer, room: int) -> int:
    """Check a memory's passages, and let the packer take those that fit. Returns their size."""
    names = [member.name for member in memory.members]
    first = packer.settings.first
    return packer.take(checked(passages, memory.name, names, first, packer.stop), room)
