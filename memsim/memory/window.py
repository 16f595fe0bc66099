"""A window sends the most recent whole turns that fit, word for word.

It fails at a cliff: what is inside is exact, and what is outside is gone, however much it mattered
and although it is still on the screen. Real products may also cut inside a long message, or keep
the first turn as well as the last ones.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Self

from memsim._support.errors import MemsimError, whole_number
from memsim.chat.conversation import Probe, Turn
from memsim.core.memory import UNLIMITED, Cause, Memory, Settings
from memsim.core.passage import Passage


class Window(Memory):
    """The latest turns, limited by the budget and optionally by a `size` or number of `messages`.

    Neither limit counts the new question. With `drop=0.5`, a window that is full drops half of
    itself at once, and then keeps the same start for many turns, which prompt caching rewards.
    """

    turns: list[Turn]
    starts: list[int]  # for each turn, the position of its first message
    before: list[int]  # for each turn, the size of all that came before it
    oldest: int  # the turns before this one are dropped for good

    def __init__(self, size: int | None = None, messages: int | None = None, drop: float = 0):
        self.size = UNLIMITED if size is None else whole_number("size", size)
        self.messages = UNLIMITED if messages is None else whole_number("messages", messages)
        if not isinstance(drop, int | float) or not 0 <= drop <= 1:
            raise MemsimError(f"drop is a share of the window, from 0 to 1, not {drop!r}.")
        self.drop = drop
        # A window that drops in steps takes no spare room, which would move its start again.
        self.packing = "recent" if drop else "window"

    def start(self, settings: Settings) -> Self:
        fresh = self._twin(settings)
        fresh.turns, fresh.starts, fresh.before, fresh.oldest = [], [], [], 0
        return fresh

    def remember(self, turn: Turn) -> None:
        if self.drop:  # make lasting the drop, if any, that this turn's request made
            question_size = self.settings.size(turn.start, turn.start + 1)
            self.oldest = self.oldest_kept(self.settings.share - question_size, self.drop)
        self.turns.append(turn)
        self.starts.append(turn.start)
        self.before.append(self.settings.totals[turn.start])

    def take_over(self, turns: Sequence[Turn]) -> None:
        for turn in turns:  # the transcript outlives an update
            self.remember(turn)

    def recall(self, question: str, room: int) -> list[Passage]:
        oldest = self.oldest_kept(room, self.drop)
        if oldest == len(self.turns):
            return []
        return [Passage(self.starts[oldest], self.turns[-1].stop, None, "", self.name)]

    def oldest_kept(self, room: int, drop: float) -> int:
        """The index of the oldest turn that fits. If any must go, a share `drop` goes too."""
        if not self.turns:
            return 0
        stop = self.turns[-1].stop
        size = room if room < self.size else self.size
        oldest = self._oldest_within(stop, size, self.messages)
        if drop and oldest > self.oldest:
            return self._oldest_within(stop, size * (1 - drop), self.messages * (1 - drop))
        return oldest

    def _oldest_within(self, stop: int, size: float, messages: float) -> int:
        by_size = bisect_left(self.before, self.settings.totals[stop] - size, self.oldest)
        return bisect_left(self.starts, stop - messages, by_size)

    def why(self, probe: Probe) -> Cause:
        return Cause("evicted")  # the record knows on which turn


class Restart(Window):
    """Start a fresh chat after `every` so many turns: the bluntest way to control cost."""

    def __init__(self, every: int = 10) -> None:
        super().__init__()
        self.every = whole_number("every", every, least=1)

    def remember(self, turn: Turn) -> None:
        super().remember(turn)
        if turn.number and turn.number % self.every == 0:
            self.oldest = len(self.turns)
