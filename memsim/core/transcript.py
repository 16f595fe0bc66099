"""The recent messages: which of them fit, and the base of the memories that work on them."""

from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter
from types import SimpleNamespace
from typing import Any, Self

from memsim.chat.conversation import Turn
from memsim.core.call import Call
from memsim.core.memory import UNLIMITED, Memory, Settings
from memsim.core.passage import Cleared, Passage

START = attrgetter("start")
NO_LIMITS = SimpleNamespace(size=UNLIMITED, messages=UNLIMITED, drop=0)


class Transcript:
    """The chat so far, in pieces that are kept or dropped whole: turns, and an agent's rounds."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.turns: list[Turn] = []  # the pieces, oldest first
        self.oldest = 0  # the pieces before this one are dropped for good
        self.call: Call | None = None  # the call being made, while a turn is under way
        self.cleared = 0  # the tool results before this position are cleared
        self.summary_size = 0  # the size of a compaction's summary, sent before these messages
        self.whole_turns = True  # once a turn has finished, its rounds become one piece
        self.limits: Any = NO_LIMITS  # a window's own `size`, `messages` and `drop`
        self.folds = False  # True beside a summary, which then decides when to evict

    @property
    def stop(self) -> int:
        """The position at which the last piece ends."""
        return self.turns[-1].stop if self.turns else 0

    @property
    def is_limited(self) -> bool:
        """Whether a window limits its size or its number of messages, apart from the budget."""
        return bool(min(self.limits.size, self.limits.messages) < UNLIMITED)

    def add(self, turn: Turn) -> None:
        """Take in a finished turn. Memories that share a transcript may each add the same one."""
        self.call = None
        if self.stop <= turn.start:
            self.turns.append(turn)
        elif self.stop < turn.stop:  # its earlier rounds are here already
            start = self.stop
            if self.whole_turns:
                first = bisect_left(self.turns, turn.start, self.oldest, key=START)
                start = self.start_of(first)
                del self.turns[first:]
            self._append(turn.number, start, turn.stop)

    def follow(self, call: Call) -> None:
        """Take in the current turn up to its newest round, which is pinned."""
        self.call = call
        if call.newest > call.question + 1 and call.newest > self.stop:
            self._append(call.turn, max(self.stop, call.question), call.newest)

    def _append(self, turn: int, start: int, stop: int) -> None:
        self.turns.append(Turn(turn, start, stop, tuple(self.settings.chat.messages[start:stop])))

    def start_of(self, piece: int) -> int:
        """The position at which a piece starts."""
        return self.turns[piece].start if piece < len(self.turns) else self.stop

    @property
    def in_rounds(self) -> bool:
        """Whether the call being made comes after a tool round."""
        return self.call is not None and self.call.in_rounds

    def sent_size(self, start: int, stop: int) -> int:
        """The size of those messages as they would be sent."""
        totals = self.settings.totals
        cleared = self.settings.cleared_totals
        middle = min(max(start, self.cleared), stop)
        size = totals[stop] - totals[middle]
        return size + cleared[middle] - cleared[start] if middle > start else size

    def size(self, start: int, stop: int) -> int:
        """The room that those messages take. The question takes none, since it is pinned."""
        size = self.sent_size(start, stop)
        if self.call and start <= self.call.question < stop:
            size -= self.settings.size(self.call.question, self.call.question + 1)
        return size

    def saved_by_clearing(self) -> int:
        """How much larger the messages that are kept would be with their tool results."""
        start = self.start_of(self.oldest)
        return self.settings.size(start, self.stop) - self.sent_size(start, self.stop)

    def size_of(self, passages: Sequence[Passage]) -> int:
        """The room that these passages take."""
        return sum(
            self.size(p.start, p.stop) if p.text is None else self.settings.size_of(p)
            for p in passages
        )

    def pinned_size(self) -> int:
        """The size of the question and the newest round."""
        return self.settings.pinned_size(self.call) if self.call else 0

    def request_size(self) -> int:
        """The size of a request with all that has not been dropped for good."""
        kept = self.size(self.start_of(self.oldest), self.stop)
        return self.settings.fixed + self.summary_size + kept + self.pinned_size()

    def oldest_within(self, size: float, messages: float = UNLIMITED) -> int:
        """The index of the oldest piece to send, given limits on size and on messages."""
        stop = self.stop
        totals = self.settings.totals
        has_question = self.call is not None and self.call.question < stop
        if self.cleared or has_question:
            start = bisect_left(range(stop), True, key=lambda n: self.size(n, stop) <= size)
        else:  # the same search, only quicker
            start = bisect_left(totals, totals[stop] - size, 0, stop)
        by_number = stop - messages  # the pinned question does not count as one of the messages
        if self.call and has_question and by_number <= self.call.question + 1:
            by_number -= 1
        return bisect_left(self.turns, max(start, by_number), self.oldest, key=START)

    def oldest_kept(self, room: int, drop: float = 0) -> int:
        """The index of the oldest piece to send, given the room and a window's own limits.

        On overflow, evict an extra `drop` fraction, so that the prefix stays cacheable for longer.
        """
        size = min(room, self.limits.size)
        messages = self.limits.messages
        oldest = self.oldest_within(size, messages)
        if drop and oldest > self.oldest:
            return self.oldest_within(size * (1 - drop), messages * (1 - drop))
        return oldest

    def passages(self, oldest: int, mechanism: str) -> list[Passage]:
        """The passages that send every piece from index `oldest` to the newest."""
        start = self.start_of(oldest)
        stop = self.stop
        if start < self.cleared:
            rest = Passage(self.cleared, stop, None, "", mechanism)
            return [Cleared(start, self.cleared, None, "", mechanism), rest]
        return [Passage(start, stop, None, "", mechanism)] if start < stop else []


class Recent(Memory):
    """A memory that evicts, clears or summarises the recent messages.

    Those in one hybrid share a transcript, and work on it in the order of their `stage`.
    """

    stage = 0
    sends_recent = sees_rounds = True
    sends_transcript = True  # of those that share a transcript, only the last one sends it
    transcript: Transcript

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.use(Transcript(settings))
        return fresh

    def use(self, transcript: Transcript) -> None:
        """Work on this transcript."""
        self.transcript = transcript

    def remember(self, turn: Turn) -> None:
        self.transcript.add(turn)
        self.tidy()

    def before_call(self, call: Call) -> None:
        self.transcript.follow(call)
        self.tidy()

    def tidy(self) -> None:
        """Called after each turn or tool round. Evict, clear or summarise here."""

    def take_over(self, turns: Sequence[Turn]) -> None:
        for turn in turns:  # the transcript outlives an app update
            self.remember(turn)

    def recall(self, question: str, room: int) -> list[Passage]:
        if not self.sends_transcript:
            return []
        return self.transcript.passages(self.transcript.oldest, self.name)

    def is_cleared(self, place: int) -> bool:
        """Whether that message is a tool result that is now sent as a placeholder."""
        is_result = self.settings.chat.messages[place].role == "tool"
        return is_result and place < self.transcript.cleared
