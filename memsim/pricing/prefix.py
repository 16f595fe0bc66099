"""How much of its beginning each request shares with the one before: what a cache can reuse.

A provider sees text, not where it came from, so messages are compared by what they say. Requests
are walked as spans of the chat, and the same span is skipped whole, which keeps long runs linear.
"""

from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.core.call import Call, Packed
from memsim.core.passage import Passage, Rewritten, is_note
from memsim.core.request import Limits, Request
from memsim.core.sizes import running_sizes
from memsim.memory.agents.cleared import Cleared, cleared, cleared_sizes

Piece = Passage | Message  # messages of the chat, cleared or not, or one that a memory wrote


class Prefix(NamedTuple):
    """The size of the `whole` messages in common, and of the `opening` words of the next one."""

    whole: int = 0
    opening: int = 0


def prefixes(
    chat: Conversation, limits: Limits, record: Iterable[tuple[Call, Packed]]
) -> Iterator[Prefix]:
    """For each call, the prefix that its request shares with the one before."""
    walker = _Walker(chat, limits)
    before: list[Piece] = []
    for call, packed in record:
        pieces = walker.pieces(call, packed)
        yield walker.shared(before, pieces) if before else Prefix()
        before = pieces


class _Walker:
    def __init__(self, chat: Conversation, limits: Limits) -> None:
        self.chat = chat
        self.limits = limits
        self.tokenizer = limits.tokenizer
        self.totals = running_sizes(chat, limits.tokenizer)
        self.cleared_totals = cleared_sizes(chat, limits.tokenizer)
        self.texts: list[Passage] = []
        self.notes: list[Message] = []  # the messages that those texts are sent as
        self.alike: dict[object, range] = {}  # by distance, messages known to repeat that far on

    def pieces(self, call: Call, packed: Packed) -> list[Piece]:
        """A request in the order in which it is sent."""
        texts = list(filter(is_note, packed.passages))
        if texts != self.texts:
            question = self.chat.messages[call.question]
            entries = Request(self.chat, call.turn, question, texts, self.limits).entries
            self.texts = texts
            self.notes = [e.message for e in entries[:-1] if e.place is None]
        past: list[Piece] = [Passage(0, self.limits.pinned(self.chat)), *self.notes]
        rounds: list[Piece] = [Passage(call.question, call.question + 1)]
        for p in sorted((p for p in packed.passages if not is_note(p)), key=lambda p: p[:2]):
            side = rounds if p.start > call.question else past
            side.append(p.message if isinstance(p, Rewritten) else p)
        return [p for p in past + rounds if isinstance(p, Message) or p.sources]

    def shared(self, before: list[Piece], after: list[Piece]) -> Prefix:
        """The prefix that two requests have in common."""
        size = self.limits.extra  # tool definitions and the like open a request, and never change
        old = before[::-1]
        new = after[::-1]  # the next piece is the last, so that it pops
        while old and new:
            a = old[-1]
            b = new[-1]
            if isinstance(a, Passage) and isinstance(b, Passage) and (alike := self._alike(a, b)):
                totals = self.cleared_totals if isinstance(b, Cleared) else self.totals
                size += totals[b.start + alike] - totals[b.start]
            else:
                first, second = self._message(a), self._message(b)
                if not _same(first, second):
                    return Prefix(size, self._shared_opening(first, second))
                size += self._size(second)
                alike = 1
            for stack in (old, new):
                piece = stack.pop()
                if isinstance(piece, Passage) and len(piece.sources) > alike:
                    stack.append(piece._replace(start=piece.start + alike))
        return Prefix(size)

    def _alike(self, a: Passage, b: Passage) -> int:
        """How many messages at the start of two spans say the same."""
        most = min(len(a.sources), len(b.sources))
        distance = b.start - a.start
        if distance == 0 and type(a) is type(b):
            return most
        key = distance, type(a), type(b)
        known = self.alike.get(key, range(0))
        if not known.start <= a.start <= known.stop:
            known = range(a.start, a.start)
        n = known.stop - a.start
        while n < most and _same(self._message(a, n), self._message(b, n)):
            n += 1
        self.alike[key] = range(known.start, a.start + n)
        return min(n, most)

    def _message(self, piece: Piece, n: int = 0) -> Message:
        if isinstance(piece, Message):
            return piece
        message = self.chat.messages[piece.start + n]
        return cleared(message) if isinstance(piece, Cleared) else message

    def _size(self, message: Message) -> int:
        """A written message recurs on many calls, so its text is counted through the cache."""
        rest = Message(message.role, "", message.name, message.tool_calls)
        return self.tokenizer.message_size(rest) + self.tokenizer.count_cached(message.content)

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
    return a is b or (a.content == b.content and a.to_dict() == b.to_dict())
