"""A window sends the most recent whole turns that fit, word for word.

It fails at a cliff: what is inside is exact, and what is outside is gone, however much it mattered
and although it is still on the screen. Real products may also cut inside a long message, or keep
the first turn as well as the last ones.
"""

from memsim.chat.conversation import Probe, Turn
from memsim.core.memory import UNLIMITED, Cause
from memsim.core.passage import Passage
from memsim.core.transcript import Recent, Transcript
from memsim.support.errors import MemsimError, whole_number


class Window(Recent):
    """The latest turns, limited by the budget and optionally by a `size` or number of `messages`.

    Neither limit counts the new question. With `drop=0.5`, a window that is full drops half of
    itself at once, and then keeps the same start for many turns, which prompt caching rewards.
    An agent's turn is dropped round by round while it lasts, and with `split_turns` afterwards too.
    """

    stage = 3
    takes_spare = True
    size = UNLIMITED
    messages = UNLIMITED
    drop = 0.0
    split_turns = False

    def __init__(
        self,
        size: int | None = None,
        messages: int | None = None,
        drop: float = 0,
        split_turns: bool = False,
    ):
        self.size = UNLIMITED if size is None else whole_number("size", size)
        self.messages = UNLIMITED if messages is None else whole_number("messages", messages)
        if not isinstance(drop, int | float) or not 0 <= drop <= 1:
            raise MemsimError(f"drop is a share of the window, from 0 to 1, not {drop!r}.")
        self.drop = drop
        self.split_turns = split_turns
        if drop:
            self.takes_spare = False  # spare room would move its start on every turn again

    def remember(self, turn: Turn) -> None:
        if self.drop:
            self._drop_for_good(self.settings.size(turn.start, turn.start + 1))
        self.transcript.add(turn)

    def recall(self, question: str, room: int) -> list[Passage]:
        oldest = self.oldest_kept(room - self.transcript.summary_size, self.drop)
        return self.transcript.passages(oldest, self.name)

    def oldest_kept(self, room: int, drop: float) -> int:
        """The index of the oldest turn to send. On overflow, evict an extra `drop` fraction."""
        return self.transcript.oldest_kept(room, 0 if self.transcript.folds else drop)

    def tidy(self) -> None:
        if self.drop and self.transcript.in_rounds:
            self._drop_for_good(self.transcript.pinned_size())

    def _drop_for_good(self, pinned: int) -> None:
        """Turns that were dropped in a step stay out, even when there is room for them again."""
        if not self.transcript.folds:
            room = self.settings.share - pinned - self.transcript.summary_size
            self.transcript.oldest = self.oldest_kept(room, self.drop)

    def why(self, probe: Probe) -> Cause:
        place = probe.evidence[-1]
        recent = self.transcript
        if self.is_cleared(place) and place >= recent.start_of(recent.oldest):
            return Cause("cleared", "could send only its placeholder")
        return Cause("evicted")  # the record knows on which turn

    def use(self, transcript: Transcript) -> None:
        super().use(transcript)
        transcript.limits = self
        transcript.whole_turns = not self.split_turns
        self.fits_itself = type(self) is Window and not self.settings.chat.has_tools


class Restart(Window):
    """Start a fresh chat after `every` so many turns: the bluntest way to control cost."""

    def __init__(self, every: int = 10) -> None:
        super().__init__()
        self.every = whole_number("every", every, least=1)

    def remember(self, turn: Turn) -> None:
        super().remember(turn)
        if turn.number and turn.number % self.every == 0:
            self.transcript.oldest = len(self.transcript.turns)
