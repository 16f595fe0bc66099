"""The packer owns the budget: memories offer passages, and it decides which are sent."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import index

from memsim.chat.message import Message
from memsim.core.call import continues_round
from memsim.core.hybrid import Part, portion
from memsim.core.memory import UNLIMITED, Settings
from memsim.core.passage import Cleared, Passage, Rewritten, heading_size
from memsim.core.request import ROUNDS
from memsim.support.errors import MemsimError


class Packer:
    """Fills one request from `messages[first:stop]`, the history that is not pinned."""

    __slots__ = ("_sent", "_texts", "first", "messages", "passages", "settings", "stop", "used")

    def __init__(self, messages: Sequence[Message], first: int, stop: int, settings: Settings):
        self.messages = messages
        self.first = first
        self.stop = stop
        self.settings = settings
        self.passages: list[Passage] = []
        self.used = 0
        self._sent: list[int] = []  # start, stop, start, stop... of the spans sent, in order
        self._texts: dict[tuple[str, str], set[str]] = {}  # by mechanism and heading

    def pin(self, question: int, stop: int) -> None:
        """For a call in the middle of a turn: extend the history, and mark the question as sent."""
        self._sent = [question, question + 1]
        self.stop = stop

    def pack(self, parts: Sequence[Part], question: str, room: int) -> None:
        """Give each part its share. What is left over goes to search, and then to the window."""
        if len(parts) == 1 and parts[0].memory.fits_itself and not self._sent:
            self.passages += parts[0].memory.recall(question, room)
            self.used = sum(map(self.settings.size_of, self.passages))
            return
        shared = room  # the room to divide
        promised = 0  # how much of it has been handed out so far
        windows = []
        for part in parts:
            memory = part.memory
            if memory.never_trims:
                self._take(part, question, UNLIMITED)
                shared = room - self.used
                promised = self.used
                if shared < 0:
                    return
                continue
            share = portion(shared, part.fraction)
            promised += share
            is_search = memory.takes_spare and not memory.sends_recent
            taken = self._take(part, question, promised - self.used if is_search else share)
            while taken and is_search and memory.asked_again:
                taken = self._take(part, question, promised - self.used)
            if memory.takes_spare and memory.sends_recent and len(parts) > 1:
                windows.append((part, taken))
        for part, taken in windows:
            self._take(part, question, room - self.used, already=taken)

    def _take(self, part: Part, question: str, room: int, already: int = 0) -> int:
        """Add what fits of a part's offer, best first, and return its size."""
        name = part.memory.name
        before = self.used
        offered = part.memory.recall(question, max(room + already, 0))
        if type(offered) is not list and (
            isinstance(offered, Passage | str) or not isinstance(offered, Iterable)
        ):
            raise MemsimError(f"{name}: recall must return a list of Passage, not {offered!r:.60}.")
        for passage in offered:
            if not isinstance(passage, Passage):
                raise MemsimError(f"{name}: recall must return Passages, not {passage!r:.60}.")
            if passage.mechanism == ROUNDS and isinstance(passage, Rewritten):
                self._restate(passage)
                continue
            if passage.mechanism not in part.names:
                passage = passage._replace(mechanism=name)
            left = UNLIMITED if part.memory.sent_whole else room + before - self.used
            if passage.text is None:
                self._add_messages(passage, *self._whole(passage), left)
            elif not isinstance(passage, Rewritten):
                self._add_text(passage, passage.text, left)
            elif passage.sources:
                self._add_messages(passage, passage.start, passage.stop, left)
            elif (size := self.settings.size_of(passage)) <= left:
                self.passages.append(passage)
                self.used += size
        return self.used - before

    def _restate(self, message: Rewritten) -> None:
        """Send one message of the pinned round in the form that a function gave it."""
        for n, pinned in enumerate(self.passages):
            if pinned.text is None and message.start in pinned.sources:
                sides = pinned._replace(stop=message.start), pinned._replace(start=message.stop)
                self.passages[n : n + 1] = [message, *(side for side in sides if side.sources)]
                self.used += self.settings.size_of(message)
                self.used -= self.settings.size(message.start, message.stop)
                return

    def _add_text(self, passage: Passage, text: str, room: int) -> None:
        if not isinstance(text, str):
            raise MemsimError(
                f"{passage.mechanism}: a passage's text is a string, not {text!r:.60}."
            )
        block = passage.mechanism, passage.heading
        texts = self._texts.get(block)
        size = self.settings.size_of(passage)
        if texts is None:
            size += heading_size(self.settings.tokenizer, passage.heading)
        if size <= room and text.strip() and not (texts and text in texts):
            self._texts.setdefault(block, set()).add(text)
            self.passages.append(passage)
            self.used += size

    def _add_messages(self, passage: Passage, start: int, stop: int, room: int) -> None:
        """Add those of the messages that are not being sent already, if they all fit."""
        # `sent` lists the edges of the spans already sent. A position is inside one of those spans
        # if an odd number of edges come at or before it.
        sent = self._sent
        low, high = bisect_right(sent, start), bisect_right(sent, stop)
        start_is_free = low % 2 == 0
        stop_is_free = high % 2 == 0
        is_all_new = start_is_free and low == high and start < stop
        if is_all_new and start == passage.start and stop == passage.stop:  # the usual, quick case
            if (size := self.settings.size_of(passage)) <= room:
                sent[low:low] = start, stop
                self.passages.append(passage)
                self.used += size
            return
        new_start = [start] if start_is_free else []
        new_stop = [stop] if stop_is_free else []
        edges = new_start + sent[low:high] + new_stop  # taken in pairs, these are the gaps to fill
        spans = zip(edges[::2], edges[1::2], strict=True)
        gaps = [passage._replace(start=a, stop=b) for a, b in spans if a < b]
        size = sum(map(self.settings.size_of, gaps))
        if gaps and size <= room:
            sent[low:high] = new_start + new_stop
            self.passages += gaps
            self.used += size

    def _whole(self, passage: Passage) -> tuple[int, int]:
        """A passage's span, widened so that a tool call is never parted from its results."""
        start, stop = passage.start, passage.stop
        try:
            valid = 0 <= index(start) <= index(stop) <= self.stop
        except TypeError:
            valid = False
        if not valid:
            raise MemsimError(
                f"{passage.mechanism}: Passage({start!r:.40}, {stop!r:.40}) is not a range within "
                f"the {self.stop} messages so far. For a text of your own, use Passage(text=...)."
            )
        if start < self.first:  # the system prompt is in the request already
            start = self.first
        if start >= stop:
            return start, start
        while start > self.first and continues_round(self.messages, start):
            start -= 1
        # A cleared span may end inside a round, as the next passage has that round's other results.
        is_cleared = isinstance(passage, Cleared)
        while not is_cleared and stop < self.stop and continues_round(self.messages, stop):
            stop += 1
        return start, stop
