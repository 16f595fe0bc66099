"""A running summary sends a condensed text in place of the older turns, then the recent ones.

When the recent turns outgrow their room, the oldest are folded in: the summariser reads its last
summary and those turns, and writes the next generation. It never sees the originals again, so what
one generation drops, no later one can restore. Real products ask a language model to do this. It
writes better prose, and may also invent.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from memsim._support.errors import MemsimError, function_of
from memsim.chat.conversation import Probe, Turn
from memsim.chat.tokens import cut
from memsim.core.memory import UNLIMITED, Cause, Memory, Settings
from memsim.core.passage import Passage, heading_size, text_size
from memsim.memory.window import Window
from memsim.text.summarisers import Summariser, condense
from memsim.text.words import says

HEADING = "Summary of the earlier conversation:"
TEXT = 0.4  # of its share, for the summary
SLACK = 0.1  # of its share, left for the question; the rest is for recent turns
FOLD = 0.5  # of the recent turns' room is emptied at each fold


@dataclass(frozen=True)
class Generation:
    """One summary. It was written after `turn`, on taking in the messages at `folded`."""

    number: int
    turn: int
    folded: range
    text: str


class Summary(Memory):
    """A summary plus the turns not yet folded into it. Without a budget it never folds."""

    packing = "recent"
    generations: list[Generation]
    recent: Window
    _fold: float
    _heading_size: int

    def __init__(self, summariser: Summariser = condense) -> None:
        expected = "A summariser takes (summary, messages, limit, count), like Condenser(specifics)"
        self.summariser = function_of(4, summariser, expected)
        self.window: Window | None = None
        self.text_share = TEXT

    def with_window(self, window: Window, own_part: float) -> Self:
        """Let a hybrid's window hold the recent turns, so that there is no gap and no overlap."""
        joined = copy.copy(self)
        joined.window, joined.text_share = window, TEXT * own_part
        return joined

    def start(self, settings: Settings) -> Self:
        fresh = self._twin(settings)
        # With no budget nothing is folded, so a window's own limit would leave a gap.
        window = self.window if self.window and settings.budget else Window()
        fresh.recent = window.start(replace(settings, share=UNLIMITED))
        fresh.recent.name = (self.window or self).name
        fresh.recent.drop = 0  # only a fold drops turns
        has_own_limit = min(window.size, window.messages) < UNLIMITED
        fresh._fold = window.drop if window.drop or has_own_limit else FOLD
        fresh._heading_size = heading_size(settings.tokenizer, HEADING)
        fresh.generations = []
        return fresh

    def remember(self, turn: Turn) -> None:
        recent = self.recent
        recent.remember(turn)
        if (oldest := self._oldest_unfolded()) > recent.oldest:
            self._fold_in(recent.turns[recent.oldest : oldest], turn.number)
            recent.oldest = oldest

    def take_over(self, turns: Sequence[Turn]) -> None:
        self.recent.take_over(turns)
        self.recent.oldest = oldest = self._oldest_unfolded()
        self.first_seen = turns[oldest - 1].stop if oldest else 0

    def _oldest_unfolded(self) -> int:
        room = int(self.settings.share * (1 - SLACK - self.text_share))
        return self.recent.oldest_kept(room, self._fold)

    def _fold_in(self, turns: list[Turn], now: int) -> None:
        count = self.settings.count
        last = self.generations[-1].text if self.generations else ""
        messages = [message for turn in turns for message in turn.messages]
        room = int(self.settings.share * self.text_share)
        # One token is kept for the line break that ends the summary.
        written = self.summariser(last, messages, max(room - self._heading_size - 1, 0), count)
        if not isinstance(written, str):
            raise MemsimError(f"A summariser must return text, not {type(written).__name__}.")
        folded = range(turns[0].start, turns[-1].stop)
        self.upkeep_read += count(last) + self.settings.size(folded.start, folded.stop)
        self.upkeep_written += count(written)
        text = self._cut(written.strip(), room)
        self.generations.append(Generation(len(self.generations) + 1, now, folded, text))

    def _cut(self, text: str, room: int) -> str:
        tokenizer = self.settings.tokenizer
        return cut(text, room - self._heading_size, lambda part: text_size(tokenizer, part))

    def recall(self, question: str, room: int) -> list[Passage]:
        passages = self.recent.recall(question, room)
        if self.generations:
            first, last = self.generations[0], self.generations[-1]
            # A long question shortens the summary, for this request only.
            left = room - sum(self.settings.size(p.start, p.stop) for p in passages)
            if text := self._cut(last.text, left):
                span = first.folded.start, last.folded.stop
                passages.append(Passage(*span, text, HEADING, self.name))
        return passages

    @property
    def members(self) -> tuple[Memory, ...]:
        return (self.recent, self) if self.window else (self,)

    def why(self, probe: Probe) -> Cause:
        took = [g for g in self.generations if any(place in g.folded for place in probe.evidence)]
        if not took or probe.evidence[-1] not in took[-1].folded:
            if self.window:
                return Cause("not folded", "has not folded it in yet")
            return Cause("crowded out", "had no room for it beside so long a question")
        since = self.generations[took[-1].number - 1 :]
        if says(since[-1].text, probe.answers):
            return Cause("crowded out", "has it, but was cut short to fit the question")
        kept = [n for n, generation in enumerate(since, 1) if says(generation.text, probe.answers)]
        lost = since[max(kept, default=0)]
        text = f"dropped it in generation {lost.number}, after turn {lost.turn}"
        return Cause("dropped", text, turn=lost.turn, generation=lost.number)
