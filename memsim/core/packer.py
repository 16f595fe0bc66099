"""The packer owns the budget: memories offer passages, and it decides which are sent."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import index

from memsim._support.errors import MemsimError
from memsim.chat.message import Message
from memsim.core.hybrid import Part, portion
from memsim.core.memory import UNLIMITED, Settings
from memsim.core.passage import Passage, heading_size, text_size


class Packer:
    """Fills one request from `messages[first:stop]`, the history that is not pinned."""

    __slots__ = ("_sent", "_texts", "first", "messages", "passages", "settings", "stop", "used")

    def __init__(self, messages: Sequence[Message], first: int, stop: int, settings: Settings):
        self.messages, self.first, self.stop, self.settings = messages, first, stop, settings
        self.passages: list[Passage] = []
        self.used = 0
        self._sent: list[int] = []  # start, stop, start, stop... of the spans sent, in order
        self._texts: dict[tuple[str, str], set[str]] = {}  # by mechanism and heading

    def pack(self, parts: Sequence[Part], question: str, room: int) -> None:
        """Give each part its share. What is left over goes to search, and then to the window."""
        if len(parts) == 1:
            whole = parts[0].memory.packing == "all or nothing"
            self._take(parts[0], question, UNLIMITED if whole else room)
            return
        shared, promised = room, 0
        windows = []
        for part in parts:
            packing = part.memory.packing
            if packing == "all or nothing":
                self._take(part, question, UNLIMITED)
                shared, promised = room - self.used, self.used
                if shared < 0:
                    return
                continue
            share = portion(shared, part.fraction)
            promised += share
            taken = self._take(
                part, question, promised - self.used if packing == "search" else share
            )
            if packing == "window":
                windows.append((part, taken))
        for part, taken in windows:
            self._take(part, question, room - self.used, already=taken)

    def _take(self, part: Part, question: str, room: int, already: int = 0) -> int:
        """Add what fits of a part's offer, best first, and return its size."""
        name, before = part.memory.name, self.used
        offered = part.memory.recall(question, room + already)
        if type(offered) is not list and (
            isinstance(offered, Passage | str) or not isinstance(offered, Iterable)
        ):
            raise MemsimError(f"{name}: recall must return a list of Passage, not {offered!r:.60}.")
        for passage in offered:
            if not isinstance(passage, Passage):
                raise MemsimError(f"{name}: recall must return Passages, not {passage!r:.60}.")
            if passage.mechanism not in part.names:
                passage = passage._replace(mechanism=name)
            if passage.text is None:
                self._add_messages(passage, room + before - self.used)
            else:
                self._add_text(passage, passage.text, room + before - self.used)
        return self.used - before

    def _add_text(self, passage: Passage, text: str, room: int) -> None:
        if not isinstance(text, str):
            raise MemsimError(
                f"{passage.mechanism}: a passage's text is a string, not {text!r:.60}."
            )
        block = passage.mechanism, passage.heading
        texts = self._texts.get(block)
        size = text_size(self.settings.tokenizer, text)
        if texts is None:
            size += heading_size(self.settings.tokenizer, passage.heading)
        if size <= room and text.strip() and not (texts and text in texts):
            self._texts.setdefault(block, set()).add(text)
            self.passages.append(passage)
            self.used += size

    def _add_messages(self, passage: Passage, room: int) -> None:
        start, stop = self._whole(passage)
        totals, sent = self.settings.totals, self._sent
        low, high = bisect_right(sent, start), bisect_right(sent, stop)
        if low == high and low % 2 == 0 and start < stop:  # the usual case: it is all new
            if totals[stop] - totals[start] <= room:
                sent[low:low] = start, stop
                self._send(passage, start, stop)
            return
        # No message is sent twice, so only the gaps between the spans already sent are new.
        edges = sent[low:high]
        if low % 2 == 0:
            edges.insert(0, start)
        if high % 2 == 0:
            edges.append(stop)
        gaps = [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]
        if gaps and sum(totals[b] - totals[a] for a, b in gaps) <= room:
            sent[low:high] = [start] * (low % 2 == 0) + [stop] * (high % 2 == 0)
            for gap in gaps:
                self._send(passage, *gap)

    def _send(self, passage: Passage, start: int, stop: int) -> None:
        if start != passage.start or stop != passage.stop:
            passage = passage._replace(start=start, stop=stop)
        self.passages.append(passage)
        self.used += self.settings.totals[stop] - self.settings.totals[start]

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
        while start > self.first and self.messages[start].role == "tool":
            start -= 1
        while stop < self.stop and self.messages[stop].role == "tool":
            stop += 1
        return start, stop
