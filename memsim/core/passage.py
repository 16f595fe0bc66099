"""A passage is what a memory offers to a request: some of the chat's messages, or a note."""

from typing import Any, NamedTuple

from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer


class Passage(NamedTuple):
    """`chat.messages[start:stop]`, sent word for word, or a note: a `text` made from them.

    Notes with the same `heading` are sent as the lines of one system message. memsim fills in
    `mechanism`, so `Passage(turn.start, turn.stop)` and `Passage(text="Is vegan")` are complete.
    """

    start: int = 0
    stop: int = 0
    text: str | None = None
    heading: str = "Notes from earlier:"
    mechanism: str = ""  # the name of the memory that offered it

    @property
    def sources(self) -> range:
        """The positions of the messages that this passage is, or comes from."""
        return range(self.start, self.stop)


class Rewritten(Passage):
    """A changed copy of `chat.messages[start]`, or if `start == stop`, a new message put there.

    Only clearing and users' functions make these. The four main memories never do.
    """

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


def line(text: str) -> str:
    """A note as it is sent. No token spans two such lines, so their sizes add up exactly."""
    text = text.strip()
    return f" {text}\n" if text.startswith("/") else f"{text}\n"  # o200k_base has ".\n/" tokens


def text_size(tokenizer: Tokenizer, text: str) -> int:
    """What a note adds under its heading."""
    return tokenizer.count_cached(line(text))


def heading_size(tokenizer: Tokenizer, heading: str) -> int:
    """What the first note under a heading costs on top: a system message, and the heading."""
    return tokenizer.message_size(Message("system", line(heading)))
