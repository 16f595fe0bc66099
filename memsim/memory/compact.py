"""Compaction: past a trigger, all but the latest messages become one summary of a fixed size.

It is an agent's running summary. It folds rarely and a great deal at once, so the prefix stays
cached in between. What the summary leaves out is gone, and the usual loss is an instruction given
early on. Real agents ask a language model to write it, and may read key files again afterwards.
"""

from typing import Self

from memsim.core.folding import Folding
from memsim.core.memory import UNLIMITED, Settings
from memsim.core.passage import Passage
from memsim.support.errors import MemsimError, optional_number
from memsim.text.summarisers import Summariser, condense

TRIGGER, KEEP, SIZE = 150_000, 20_000, 1_000  # with no budget, as in real agents


class Compact(Folding):
    """When a request would pass `trigger`, keep the latest `keep` and fold the rest into `size`.

    By default `trigger` is three quarters of its share, and the others at most a fifth of that.
    """

    never_trims = True
    _trigger: int
    _keep: int
    _size: int

    def __init__(
        self,
        trigger: int | None = None,
        keep: int | None = None,
        size: int | None = None,
        summariser: Summariser = condense,
    ) -> None:
        self.trigger = optional_number("trigger", trigger, least=1)
        self.keep = optional_number("keep", keep)
        self.size = optional_number("size", size)
        super().__init__(summariser)

    def tidy(self) -> None:
        if (oldest := self.oldest_unfolded()) > self.transcript.oldest:
            self.compact(oldest, self._size + self.heading_size)

    def compact(self, oldest: int, room: int) -> None:
        """Fold, and note the summary's size: it counts towards the trigger and the budget."""
        self.fold(oldest, room)
        sizes = [self.settings.size_of(passage) for passage in self.last_summary(UNLIMITED)]
        self.transcript.summary_size = sum(size + self.heading_size for size in sizes)

    def oldest_unfolded(self) -> int:
        recent = self.transcript
        if recent.request_size() <= self._trigger:
            return recent.oldest
        return recent.oldest_within(self._keep - recent.pinned_size())

    def recall(self, question: str, room: int) -> list[Passage]:
        return super().recall(question, room) + self.last_summary(room)

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        by_budget = settings.fixed + settings.share * 3 // 4
        fresh._trigger = trigger = self.trigger or (by_budget if settings.budget else TRIGGER)
        fifth = max(trigger - settings.fixed, 0) // 5
        fresh._keep = min(KEEP, fifth) if self.keep is None else self.keep
        fresh._size = min(SIZE, fifth) if self.size is None else self.size
        if fresh._keep >= trigger:
            raise MemsimError(
                f"Compact cannot keep {fresh._keep:,} with a trigger of {trigger:,}: nothing would "
                "be left to fold. Lower keep, or raise the trigger or the budget."
            )
        return fresh
