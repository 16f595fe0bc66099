"""The packer fills one request: it is offered passages, and takes each one that still fits.

It never takes a message twice, so memories can offer the same ones without knowing of each other.
"""

from bisect import bisect_right, insort
from collections.abc import Iterable
from operator import itemgetter

from memsim.core.passage import Passage, heading_size, is_note
from memsim.core.settings import Settings


class Packer:
    """Takes passages from the history, which is the messages from `settings.first` to `stop`."""

    def __init__(self, settings: Settings, stop: int) -> None:
        self.settings = settings
        self.stop = stop
        self.passages: list[Passage] = []  # what has been taken so far
        self.used = 0  # its size
        self.spans: list[tuple[int, int]] = []  # the (start, stop) of the messages taken, in order
        self.notes: dict[tuple[str, str], set[str | None]] = {}  # by memory and heading

    def take(self, offered: Iterable[Passage], room: int) -> int:
        """Go down an offer, taking each passage that fits in `room`. Returns the size taken."""
        taken = 0
        for passage in offered:
            if is_note(passage):
                taken += self.take_note(passage, room - taken)
            else:
                taken += self.take_messages(passage, room - taken)
        self.used += taken
        return taken

    def take_note(self, note: Passage, room: int) -> int:
        """Take a note if it is new and fits. The first under a heading pays for the heading."""
        block = note.mechanism, note.heading
        size = self.settings.size_of(note)
        if block not in self.notes:
            size += heading_size(self.settings.tokenizer, note.heading)
        if size > room or note.text in self.notes.get(block, ()):
            return 0
        self.notes.setdefault(block, set()).add(note.text)
        self.passages.append(note)
        return size

    def take_messages(self, passage: Passage, room: int) -> int:
        """Take those of a passage's messages that are new, if they all fit."""
        new = self._not_taken(passage) if passage.start < passage.stop else [passage]
        size = sum(map(self.settings.size_of, new))
        if size > room:
            return 0
        for piece in new:
            if piece.start < piece.stop:
                insort(self.spans, (piece.start, piece.stop))
        self.passages += new
        return size

    def _not_taken(self, passage: Passage) -> list[Passage]:
        """The pieces of a passage that lie between the spans that are taken already."""
        pieces = []
        first = bisect_right(self.spans, passage.start, key=itemgetter(1))
        for start, stop in self.spans[first:]:
            if start >= passage.stop:
                break
            pieces += [passage._replace(stop=start)] if passage.start < start else []
            passage = passage._replace(start=stop)
        return [*pieces, passage] if passage.start < passage.stop else pieces
