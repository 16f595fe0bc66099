"""A memory part of the way through a conversation, ready to pack the next request."""

from itertools import accumulate
from typing import NamedTuple

from memsim.chat.conversation import Conversation, Turn
from memsim.chat.message import Message, valid_text
from memsim.chat.tokens import Tokenizer
from memsim.core.hybrid import Hybrid
from memsim.core.memory import UNLIMITED, Memory, Settings
from memsim.core.packer import Packer
from memsim.core.passage import Passage
from memsim.core.request import Limits, Request


class Update(NamedTuple):
    """From `turn` on, an app update replaces the memory with another."""

    turn: int
    memory: Memory


class Packed(NamedTuple):
    """The record of one request: spans and shared texts, never copies of messages."""

    passages: tuple[Passage, ...]
    size: int  # with the extra size
    overflow: bool


def running_sizes(chat: Conversation, tokenizer: Tokenizer) -> list[int]:
    """Item n is the size of the first n messages. Each message is counted only once."""
    if tokenizer.name not in chat._counted:
        sizes = map(tokenizer.message_size, chat.messages)
        chat._counted[tokenizer.name] = list(accumulate(sizes, initial=0))
    return chat._counted[tokenizer.name]


class Session:
    """Starts before turn 1. `advance` feeds the memory finished turns, and only those."""

    def __init__(
        self, chat: Conversation, memory: Memory, limits: Limits, update: Update | None = None
    ) -> None:
        self.chat, self.limits, self.update = chat, limits, update
        totals = running_sizes(chat, limits.tokenizer)
        self.first = limits.pinned(chat)
        self.fixed = totals[self.first] + limits.tokenizer.request_overhead + limits.extra
        budget = UNLIMITED if limits.budget is None else limits.budget
        self.room = budget - limits.reserve - self.fixed  # for the question and the memories
        self.settings = Settings(limits.tokenizer, limits.budget, max(self.room, 0), totals)
        self.parts = Hybrid(memory).start_parts(self.settings)
        self.billed = [part.memory for part in self.parts]  # also any that an update retires
        self.finished = 0
        self.stop = chat.length_after(0)
        opening = Turn(0, self.first, self.stop, tuple(chat.messages[self.first : self.stop]))
        self.opening = [opening] if opening.messages else []
        for turn in self.opening:
            self._remember(turn)
        self._update_if_due()

    def advance(self, turn: int) -> "Session":
        """Let the turns up to `turn` finish."""
        while self.finished < turn:
            self._remember(self.chat.turns[self.finished])
            if self.update:
                self._update_if_due()
        return self

    def _remember(self, turn: Turn) -> None:
        for part in self.parts:
            part.memory.remember(turn)
        self.finished, self.stop = turn.number, turn.stop

    def _update_if_due(self) -> None:
        if self.update and self.update.turn == self.finished + 1:
            self.parts = Hybrid(self.update.memory).start_parts(self.settings)
            self.billed += [part.memory for part in self.parts]
            if past := [*self.opening, *self.chat.turns[: self.finished]]:
                for part in self.parts:
                    part.memory.take_over(past)

    def pack(self, question: str, question_size: int) -> Packed:
        """Choose the passages for the next request. This changes nothing."""
        room = self.room - question_size
        packer = Packer(self.chat.messages, self.first, self.stop, self.settings)
        if room >= 0:
            packer.pack(self.parts, question, room)
        size = self.fixed + question_size + packer.used
        return Packed(tuple(packer.passages), size, packer.used > room)

    def ask(self, question: str) -> Request:
        """The request that `question` would be sent with now."""
        message = Message("user", valid_text(question))
        packed = self.pack(message.content, self.limits.tokenizer.message_size(message))
        turn = self.finished + 1
        return Request(self.chat, turn, message, packed.passages, self.limits, packed.overflow)

    @property
    def members(self) -> list[Memory]:
        """The mechanisms now at work."""
        return [member for part in self.parts for member in part.memory.members]

    def upkeep(self) -> tuple[int, int]:
        """What summarisers and extractors have read, and written, so far."""
        read = written = 0
        for memory in self.billed:
            read += memory.upkeep_read
            written += memory.upkeep_written
        return read, written
