"""The record of one call to the model: when it was made, and what its request held."""

from typing import NamedTuple

from memsim.core.passage import Passage


class Call(NamedTuple):
    """A turn makes one call, and an agent's turn makes one more after each round of tools.

    The last three fields are positions in the chat. The user's message is at `question`, and
    `messages[newest:stop]` is the newest tool round. Both are pinned: every memory must send them.
    """

    turn: int
    question: int
    newest: int
    stop: int

    @classmethod
    def first(cls, turn: int, question: int) -> "Call":
        """A turn's first call, which has no tool round before it."""
        return cls(turn, question, question + 1, question + 1)

    @property
    def in_rounds(self) -> bool:
        """Whether this call comes after a tool round."""
        return self.stop > self.question + 1


class Packed(NamedTuple):
    """What a request held. It points to the chat's messages, and never copies them."""

    passages: tuple[Passage, ...]
    size: int  # of the whole request
    overflow: bool  # it was over the budget, and so was refused
    if_accepted: "Packed | None" = None  # what it would then have held, if that is more
