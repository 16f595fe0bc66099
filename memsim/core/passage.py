"""A passage: the unit in which a memory offers something to a request."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer


class Passage(NamedTuple):
    """`chat.messages[start:stop]`, sent word for word, or a `text` derived from those messages.

    Texts with the same `heading` are sent as the lines of one system message. The packer fills in
    `mechanism`, so `Passage(turn.start, turn.stop)` and `Passage(text="Is vegan")` are complete.
    """

    start: int = 0
    stop: int = 0
    text: str | None = None
    heading: str = "Notes from earlier:"
    mechanism: str = ""

    @property
    def sources(self) -> range:
        """The positions of the messages that this passage is, or comes from."""
        return range(self.start, self.stop)


class Cleared(Passage):
    """`chat.messages[start:stop]`, with a placeholder in place of each tool result's text."""


class Rewritten(Passage):
    """A changed copy of `chat.messages[start]`, or if `start == stop`, a new message put there."""

    message: Message

    @classmethod
    def of(cls, message: Message, start: int, stop: int, mechanism: str) -> "Rewritten":
        passage = cls(start, stop, message.shown, "", mechanism)
        passage.message = message
        return passage

    def _replace(self, **fields: Any) -> "Rewritten":
        passage = super()._replace(**fields)
        passage.message = self.message
        return passage


def is_note(passage: Passage) -> bool:
    """Whether a passage is sent as a line under its heading, and not among the messages."""
    return passage.text is not None and not isinstance(passage, Rewritten)


def coming_from(places: Sequence[int], passages: Iterable[Passage]) -> Iterator[Passage]:
    """The passages that may come from these messages. A cleared range is cut down to them."""
    for passage in passages:
        among = places[bisect_left(places, passage.start) : bisect_left(places, passage.stop)]
        if isinstance(passage, Cleared):
            yield from (passage._replace(start=place, stop=place + 1) for place in among)
        elif among or passage.start == passage.stop:
            yield passage


def enough(
    ranked: Iterable[Passage], size: Callable[[Passage], int], room: int, at_least: int = 0
) -> list[Passage]:
    """Take passages from the top of a ranking until they fill the room, and ignore the rest."""
    offered = []
    for passage in ranked:
        offered.append(passage)
        room -= size(passage)
        if room <= 0 and len(offered) >= at_least:
            break
    return offered


def line(text: str) -> str:
    """A text as it is sent. No token spans two such lines, so their sizes add up exactly."""
    text = text.strip()
    return f" {text}\n" if text.startswith("/") else f"{text}\n"  # o200k_base has ".\n/" tokens


def text_size(tokenizer: Tokenizer, text: str) -> int:
    """What a derived text adds under its heading."""
    return tokenizer.count_cached(line(text))


def heading_size(tokenizer: Tokenizer, heading: str) -> int:
    """What the first text under a heading costs on top: a system message, and the heading."""
    return tokenizer.message_size(Message("system", line(heading)))
