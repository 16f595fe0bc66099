"""No memory at all, just stateless re-sending: every request carries the whole transcript.

Nothing is forgotten, the total cost grows with the square of the length, and once the transcript
outgrows the budget the request is refused. Real products trim before that point.
"""

from collections.abc import Sequence
from typing import Self

from memsim.chat.conversation import Turn
from memsim.core.memory import Memory, Settings
from memsim.core.passage import Passage


class Full(Memory):
    """Re-send everything."""

    packing = "all or nothing"
    stop = 0

    def start(self, settings: Settings) -> Self:
        fresh = self._twin(settings)
        fresh.stop = 0
        return fresh

    def remember(self, turn: Turn) -> None:
        self.stop = turn.stop

    def take_over(self, turns: Sequence[Turn]) -> None:
        self.remember(turns[-1])

    def recall(self, question: str, room: int) -> list[Passage]:
        return [Passage(0, self.stop, mechanism=self.name)]
