"""Compaction: past a trigger, all but the latest messages become one summary of a fixed size.

It is an agent's running summary. It folds rarely and a great deal at once, so the prefix stays
cached in between. What the summary leaves out is gone, and the usual loss is an instruction given
early on. Real agents ask a language model to write it, and may read key files again afterwards.
"""

from typing import Self

from memsim.core.call import Call
from memsim.core.passage import Passage, text_size
from memsim.core.settings import Settings
from memsim.memory.agents.settings import change_settings
from memsim.memory.summarisers import Summariser, condense
from memsim.memory.summary import Summary
from memsim.memory.window import Window
from memsim.support.errors import MemsimError, optional_number

TRIGGER, KEEP, SIZE = 150_000, 20_000, 1_000  # with no budget, as in real agents


class Compact(Summary):
    """When a request would pass `trigger`, keep the latest `keep` and fold the rest into `size`.

    By default `trigger` is three quarters of its share, and the others at most a fifth of that.
    """

    never_trims = True
    when = "at"  # it can fold in the middle of a turn
    summary_size = 0  # with its heading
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

    def before_call(self, call: Call, pinned_size: int) -> None:
        self.fold_if_full(call.turn, pinned_size)

    def fold_if_full(self, turn: int, pinned_size: int = 0) -> None:
        if (stop := self.first_unfolded(pinned_size)) > self.window.edges[0]:
            self.fold(stop, self._size + self.heading_size, turn)

    def first_unfolded(self, pinned_size: int = 0) -> int:
        edges = self.window.edges
        kept, _ = self.settings.extent(edges[0], edges[-1])
        if self.settings.fixed + self.summary_size + kept + pinned_size <= self._trigger:
            return edges[0]
        return self.window.first_within(self._keep - pinned_size)

    def fold(self, stop: int, room: int, turn: int) -> None:
        """The summary is always sent, so the window gets the share that it leaves."""
        super().fold(stop, room, turn)
        text = self.generations[-1].text if self.generations else ""
        size = self.heading_size + text_size(self.settings.tokenizer, text)
        self.summary_size = size if text else 0
        change_settings([self.window], share=self.settings.share - self.summary_size)

    def recall(self, question: str, room: int) -> list[Passage]:
        return self.with_summary(self.window.recall(question, room - self.summary_size), room)

    def join(self, window: Window) -> None:
        """In "compact+window", that window trims whatever is still too large."""
        self.window = window
        self.is_joined = True
