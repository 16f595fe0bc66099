"""A passage: the unit in which a memory offers something to a request."""

from typing import NamedTuple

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
