"""No memory at all, just stateless re-sending: every request carries the whole transcript.

Nothing is forgotten, the total cost grows with the square of the length, and once the transcript
outgrows the budget the request is refused. Real products trim before that point.
"""

from collections.abc import Sequence

from memsim.chat.conversation import Turn
from memsim.core.memory import Memory
from memsim.core.passage import Passage


class Full(Memory):
    """Re-send everything."""

    sends_recent = never_trims = True
    stop = 0  # the position at which the history ends

    def remember(self, turn: Turn) -> None:
        self.stop = turn.stop

    def recall(self, question: str, room: int) -> list[Passage]:
        return [Passage(0, self.stop)]

    def take_over(self, turns: Sequence[Turn]) -> None:
        self.remember(turns[-1])
