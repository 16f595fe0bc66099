"""A memory part of the way through a conversation, ready to pack the next request."""

from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation, Turn
from memsim.chat.message import Message
from memsim.core.call import Call, calls_of
from memsim.core.hybrid import Hybrid
from memsim.core.memory import UNLIMITED, Memory, Settings
from memsim.core.packer import Packer
from memsim.core.passage import Passage, coming_from
from memsim.core.request import ROUNDS, Limits, Request
from memsim.core.sizes import cleared_sizes, running_sizes
from memsim.core.stateful import Stateful


class Update(NamedTuple):
    """From `turn` on, an app update replaces the memory with another."""

    turn: int
    memory: Memory


class Packed(NamedTuple):
    """The record of one request: spans and shared texts, never copies of messages."""

    passages: tuple[Passage, ...]
    size: int  # with the extra size
    overflow: bool


class Session:
    """Starts before turn 1, and gives the memory each call and each finished turn in order."""

    def __init__(
        self, chat: Conversation, memory: Memory, limits: Limits, update: Update | None = None
    ) -> None:
        self.chat = chat
        self.limits = limits
        self.update = update
        tokenizer = limits.tokenizer
        totals = running_sizes(chat, tokenizer)
        self.first = limits.pinned(chat)
        self.fixed = totals[self.first] + tokenizer.request_overhead + limits.extra
        budget = UNLIMITED if limits.budget is None else limits.budget
        self.room = budget - limits.reserve - self.fixed  # for the question and the memories
        self.settings = Settings(
            tokenizer,
            limits.budget,
            max(self.room, 0),
            totals,
            cleared_sizes(chat, tokenizer),
            self.fixed,
            chat=Conversation(chat.messages) if chat.probes else chat,
        )
        self.calls = calls_of(chat, limits.rounds)
        self.made = 0  # how many of those calls have been made
        self.billed: list[Memory] = []  # the memories at work, and any that an update retired
        self._start(memory)
        self.finished = 0
        self.stop = chat.length_after(0)
        opening = Turn(0, self.first, self.stop, tuple(chat.messages[self.first : self.stop]))
        self.opening = [opening] if opening.messages else []
        for part in self.parts if opening.messages else []:
            part.memory.remember(opening)
        self._update_if_due()

    def _start(self, memory: Memory) -> None:
        self.parts = Hybrid(memory).start_parts(self.settings)
        self.billed += self.members
        self.following = [part.memory for part in self.parts if part.memory.sees_rounds]

    def _update_if_due(self) -> None:
        if self.update and self.update.turn == self.finished + 1:
            self._start(self.update.memory)
            if past := [*self.opening, *self.chat.turns[: self.finished]]:
                for part in self.parts:
                    part.memory.take_over(past)

    def next_call(self) -> Call | None:
        """Get the memories ready for the current turn's next call, if it has another."""
        if self.made == len(self.calls) or self.calls[self.made].turn > self.finished + 1:
            return None
        call = self.calls[self.made]
        self.made += 1
        for memory in self.following:
            memory.before_call(call)
        return call

    def finish(self, turn: Turn) -> None:
        """Let the memories remember a finished turn."""
        for part in self.parts:
            part.memory.remember(turn)
        self.finished, self.stop = turn.number, turn.stop
        if self.update:
            self._update_if_due()

    def advance(self, turn: int) -> "Session":
        """Let the turns up to `turn` finish. Only a `Stateful` needs their requests packed."""
        for finished in self.chat.turns[self.finished : turn]:
            while call := self.next_call():
                if any(isinstance(memory, Stateful) for memory in self.following):
                    self.pack_call(call)
            self.finish(finished)
        return self

    def pack(self, question: str, question_size: int, call: Call | None = None) -> Packed:
        """Choose the passages for the next request. This changes nothing."""
        packer = Packer(self.chat.messages, self.first, self.stop, self.settings)
        pinned = question_size
        if call and call.in_rounds:
            start = call.newest if self.following else call.question + 1
            packer.pin(call.question, start)
            packer.passages.append(Passage(start, call.stop, None, "", ROUNDS))
            pinned += self.settings.size(start, call.stop)
        room = self.room - pinned
        if room >= 0:
            packer.pack(self.parts, question, room)
        return Packed(tuple(packer.passages), self.fixed + pinned + packer.used, packer.used > room)

    def pack_call(self, call: Call) -> Packed:
        """Choose the passages for one of the chat's own calls."""
        place = call.question
        size = self.settings.size(place, place + 1)
        return self.pack(self.chat.messages[place].content, size, call)

    def ask(self, question: str, about: Sequence[int] | None = None) -> Request:
        """The request that `question` would be sent with now.

        With `about`, which are positions in order, it has only what may come from those messages.
        """
        message = Message("user", valid_text(question))
        packed = self.pack(message.content, self.limits.tokenizer.message_size(message))
        turn = self.finished + 1
        passages = packed.passages if about is None else tuple(coming_from(about, packed.passages))
        return Request(self.chat, turn, message, passages, self.limits, packed.overflow)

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
