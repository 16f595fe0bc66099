"""Clearing, a summary and a window in one hybrid share one transcript: clear, fold, then trim.

So no message is both summarised and sent, and none falls between the two.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from memsim.chat.conversation import Turn
from memsim.core.call import Call
from memsim.core.folding import Folding
from memsim.core.memory import Memory, Settings, twin
from memsim.core.passage import Passage
from memsim.core.transcript import Recent, Transcript


class Chain(Memory):
    """Joins such memories into one. Each `part` is a memory and its fraction of their room."""

    sends_recent = sees_rounds = True

    def __init__(self, parts: Sequence[tuple[Recent, float]]) -> None:
        parts = sorted(parts, key=lambda part: part[0].stage)
        self.stages = [m for m, _ in parts]
        self.fractions = [fraction for _, fraction in parts]
        self.name = self.stages[-1].name
        self.never_trims = all(memory.never_trims for memory in self.stages)
        self.takes_spare = not self.never_trims and all(
            memory.takes_spare or memory.never_trims for memory in self.stages
        )

    def start(self, settings: Settings) -> Self:
        fresh = twin(self, settings)
        fresh.stages = [
            memory.start(replace(settings, own_part=fraction))
            for memory, fraction in zip(self.stages, self.fractions, strict=True)
        ]
        transcript = Transcript(settings)
        for memory in fresh.members:
            memory.use(transcript)
            memory.sends_transcript = memory is fresh.stages[-1]
        return fresh

    @property  # type: ignore[misc]
    def members(self) -> tuple[Recent, ...]:  # type: ignore[override]
        return tuple(reversed(self.stages))

    def remember(self, turn: Turn) -> None:
        for memory in self.stages:
            memory.remember(turn)
        for memory in self.stages[:-1]:  # summarise any turns that the window has just evicted
            memory.tidy()

    def before_call(self, call: Call) -> None:
        for memory in self.stages:
            memory.before_call(call)

    def take_over(self, turns: Sequence[Turn]) -> None:
        # A summary goes last, as it must see which turns the others have kept.
        for memory in sorted(self.stages, key=lambda m: isinstance(m, Folding)):
            memory.take_over(turns)

    def recall(self, question: str, room: int) -> list[Passage]:
        passages = []
        for memory in self.members:
            offered = list(memory.recall(question, room))
            room -= memory.transcript.size_of(offered)
            passages += offered
        return passages
