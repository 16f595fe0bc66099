"""How much of its beginning each request shares with the one before: what a cache can reuse.

A provider sees text, not where it came from, so messages are compared by what they say. Requests
are walked as spans of the chat, and the same span is skipped whole, which keeps long runs linear.
"""

from collections.abc import Iterable, Iterator
from os.path import commonprefix

from memsim.chat.conversation import Conversation, Turn
from memsim.chat.message import Message
from memsim.core.passage import Passage
from memsim.core.request import Limits, Request
from memsim.core.session import Packed, running_sizes

Piece = range | Message  # messages of the chat, or one that a memory wrote


def shared_prefixes(chat: Conversation, limits: Limits, record: Iterable[Packed]) -> Iterator[int]:
    """For each request, the size of the prefix that it shares with the one before."""
    walker = _Walker(chat, limits)
    before: list[Piece] = []
    for turn, packed in zip(chat.turns, record, strict=True):
        pieces = walker.pieces(turn, packed)
        # Tool definitions and the like open a request, and never change.
        yield limits.extra + walker.shared(before, pieces) if before else 0
        before = pieces


class _Walker:
    def __init__(self, chat: Conversation, limits: Limits) -> None:
        self.chat, self.limits, self.tokenizer = chat, limits, limits.tokenizer
        self.totals = running_sizes(chat, limits.tokenizer)
        self.texts: list[Passage] = []
        self.notes: list[Message] = []  # the messages that those texts are sent as
        self.alike: dict[int, range] = {}  # by distance, messages known to repeat that far on

    def pieces(self, turn: Turn, packed: Packed) -> list[Piece]:
        """A request in the order in which it is sent."""
        texts = [passage for passage in packed.passages if passage.text is not None]
        if texts != self.texts:
            entries = Request(self.chat, turn.number, turn.messages[0], texts, self.limits).entries
            self.texts, self.notes = texts, [e.message for e in entries[:-1] if e.place is None]
        spans = sorted((p.start, p.stop) for p in packed.passages if p.text is None)
        pieces: list[Piece] = [range(self.limits.pinned(self.chat)), *self.notes]
        pieces += [range(*span) for span in [*spans, (turn.start, turn.start + 1)]]
        return [piece for piece in pieces if piece]

    def shared(self, before: list[Piece], after: list[Piece]) -> int:
        """The size of the prefix that two requests have in common."""
        size = 0
        old, new = before[::-1], after[::-1]  # the next piece is the last, so that it pops
        while old and new:
            a, b = old[-1], new[-1]
            if isinstance(a, range) and isinstance(b, range) and (alike := self._alike(a, b)):
                size += self.totals[b.start + alike] - self.totals[b.start]
            else:
                first, second = self._first(a), self._first(b)
                if not _same(first, second):
                    return size + self._shared_opening(first, second)
                size += self._note_size(second)
                alike = 1
            for stack in (old, new):
                piece = stack.pop()
                if isinstance(piece, range) and len(piece) > alike:
                    stack.append(piece[alike:])
        return size

    def _alike(self, a: range, b: range) -> int:
        """How many messages at the start of two spans say the same."""
        most, distance = min(len(a), len(b)), b.start - a.start
        if distance == 0:
            return most
        known, messages = self.alike.get(distance, range(0)), self.chat.messages
        if not known.start <= a.start <= known.stop:
            known = range(a.start, a.start)
        place = known.stop
        while place < a.start + most and _same(messages[place], messages[place + distance]):
            place += 1
        self.alike[distance] = range(known.start, place)
        return min(place - a.start, most)

    def _first(self, piece: Piece) -> Message:
        return self.chat.messages[piece.start] if isinstance(piece, range) else piece

    def _note_size(self, note: Message) -> int:
        framing = self.tokenizer.message_size(Message(note.role, ""))
        return framing + self.tokenizer.count_cached(note.content)

    def _shared_opening(self, a: Message, b: Message) -> int:
        """The size of the whole words with which two different messages both begin."""
        if (a.role, a.name) != (b.role, b.name):
            return 0
        common = commonprefix([f"{a.content} ", f"{b.content} "])
        words = common[: max(common.rfind(" "), common.rfind("\n") + 1)]
        if not words:
            return 0
        # One token of a message's framing closes it, and so comes after the difference.
        return self.tokenizer.message_size(Message(a.role, words, a.name)) - self.tokenizer.framed


def _same(a: Message, b: Message) -> bool:
    return a.content == b.content and a.to_dict() == b.to_dict()
