"""A window sends the most recent whole turns that fit, word for word.

It fails at a cliff: what is inside is exact, and what is outside is gone, however much it mattered
and although it is still on the screen. Real products may also cut inside a long message, or keep
the first turn as well as the last ones.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Self

from memsim.chat.conversation import Turn
from memsim.chat.probe import Probe
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Passage
from memsim.core.settings import UNLIMITED, Settings
from memsim.support.errors import MemsimError, optional_number, whole_number


class Window(Memory):
    """The latest turns, limited by the budget and optionally by a `size` or number of `messages`.

    Neither limit counts the new question. With `drop=0.5`, a window that is full drops half of
    itself at once, and then keeps the same start for many turns, which prompt caching rewards.
    With `split_turns`, an agent's finished turn can be evicted a tool round at a time, which
    loop/agent_session.py sees to.
    """

    sends_recent = takes_spare = True
    size: int | None = None
    messages: int | None = None
    drop = 0.0
    split_turns = False
    # The position in the chat at which each of its turns starts, oldest first, and then the
    # position at which the newest ends. [1, 3, 5] is two turns: messages 1 and 2, then 3 and 4.
    edges: list[int]

    def __init__(
        self,
        size: int | None = None,
        messages: int | None = None,
        drop: float = 0,
        split_turns: bool = False,
    ):
        self.size = optional_number("size", size)
        self.messages = optional_number("messages", messages)
        if not isinstance(drop, int | float) or not 0 <= drop <= 1:
            raise MemsimError(f"drop is a share of the window, from 0 to 1, not {drop!r}.")
        self.drop = drop
        self.split_turns = split_turns
        if drop:
            self.takes_spare = False  # spare room would move its start on every turn again

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.edges = [settings.first]
        return fresh

    def remember(self, turn: Turn) -> None:
        if self.drop:
            # This turn's request was made from the earlier turns. Drop for good what it dropped.
            question = self.settings.size(turn.start, turn.start + 1)
            self.evict_before(self.first_kept(self.settings.share - question, self.drop))
        self.extend_to(turn.stop)

    def recall(self, question: str, room: int) -> list[Passage]:
        """One passage, from the oldest turn that fits to the newest. Older turns are evicted."""
        return [Passage(self.first_kept(room, self.drop), self.edges[-1], mechanism=self.name)]

    def first_kept(self, room: int, drop: float) -> int:
        """Where the window starts. If any turn must go, a `drop` fraction is left empty too."""
        size = room if self.size is None else min(room, self.size)
        messages = UNLIMITED if self.messages is None else self.messages
        first = self.first_within(size, messages)
        if drop and first > self.edges[0]:
            return self.first_within(size * (1 - drop), messages * (1 - drop))
        return first

    def first_within(self, size: float, messages: float = UNLIMITED) -> int:
        """The earliest edge from which all the rest is within both limits."""
        end = self.edges[-1]

        def rest_fits(edge: int) -> bool:
            its_size, its_messages = self.settings.extent(edge, end)
            return its_size <= size and its_messages <= messages

        # The later the edge, the less is left, so a binary search finds the first that fits.
        # If no turn fits, it gives the last edge, and the window is empty.
        return self.edges[bisect_left(self.edges, True, hi=len(self.edges) - 1, key=rest_fits)]

    def extend_to(self, stop: int) -> None:
        """Take in the messages up to that position, unless it has them already."""
        if stop > self.edges[-1]:
            self.edges.append(stop)

    def evict_before(self, edge: int) -> None:
        """Evict the older turns for good, so that a shorter question cannot bring them back."""
        del self.edges[: bisect_left(self.edges, edge)]

    def why(self, probe: Probe) -> Cause:
        return Cause("evicted")  # `explain` finds the turn, from the record of the requests

    def take_over(self, turns: Sequence[Turn]) -> None:
        for turn in turns:  # the messages themselves outlive an app update
            self.remember(turn)


class Restart(Window):
    """Start a fresh chat after `every` so many turns: the bluntest way to control cost."""

    def __init__(self, every: int = 10) -> None:
        super().__init__()
        self.every = whole_number("every", every, least=1)

    def remember(self, turn: Turn) -> None:
        super().remember(turn)
        if turn.number and turn.number % self.every == 0:
            self.evict_before(self.edges[-1])
