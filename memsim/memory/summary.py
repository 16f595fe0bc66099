"""A running summary sends a condensed text in place of the older turns, then the recent ones.

When the recent turns outgrow their room, the oldest are folded in: the summariser reads its last
summary and those turns, and writes the next generation. It never sees the originals again, so what
one generation drops, no later one can restore. Real products ask a language model to do this.
"""

from memsim.core.folding import Folding
from memsim.core.passage import Passage
from memsim.core.transcript import Transcript
from memsim.support.errors import MemsimError
from memsim.text.summarisers import Summariser, condense

TEXT = 0.4  # of its share, for the summary
SLACK = 0.1  # of its share, left for the question; the rest is for recent turns
FOLD = 0.5  # of the recent turns' room is emptied at each fold


class Summary(Folding):
    """A summary plus the turns not yet folded into it. Without a budget it never folds."""

    def __init__(self, summariser: Summariser = condense) -> None:
        super().__init__(summariser)

    def tidy(self) -> None:
        room = int(self.settings.share * (TEXT * self.settings.own_part))
        self.fold(self.oldest_unfolded(), room)

    def oldest_unfolded(self) -> int:
        recent = self.transcript
        share = self.settings.share
        room = int(share * (1 - SLACK - TEXT * self.settings.own_part))
        if recent.in_rounds:  # the newest tool round is sent too, and can be large
            room -= recent.pinned_size()
        # Beside a window that has limits of its own, it folds just what that window drops.
        drop = recent.limits.drop
        return recent.oldest_kept(room, drop if drop or recent.is_limited else FOLD)

    def recall(self, question: str, room: int) -> list[Passage]:
        oldest = self.transcript.oldest_kept(room)
        passages = self.transcript.passages(oldest, self.name) if self.sends_transcript else []
        return passages + self.last_summary(room - self.transcript.size_of(passages))

    def use(self, transcript: Transcript) -> None:
        super().use(transcript)
        transcript.folds = True
        if self.settings.budget is None and transcript.is_limited:
            raise MemsimError(
                f"{self.name} needs a budget to work beside a window that has a limit of its own, "
                "since the budget sets the size of the summary. Give one, such as budget=2000."
            )
