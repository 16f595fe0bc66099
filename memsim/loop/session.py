"""The loop. For each turn, pack a request from the memory, and then let it remember the turn.

`simulate` plays the turns of a finished chat, and `LiveChat` plays each turn as it happens.
"""

from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Turn
from memsim.chat.message import Message
from memsim.core.call import Call, Packed
from memsim.core.memory import Memory
from memsim.core.packer import Packer
from memsim.core.request import Limits, Request
from memsim.core.settings import Settings
from memsim.loop.refused import pack_as_if_accepted
from memsim.memory.given import started


class Update(NamedTuple):
    """From `turn` on, an app update replaces the memory with another."""

    turn: int
    memory: Memory


class Session:
    """A memory part of the way through a chat, and the record of what has been sent so far."""

    def __init__(
        self, settings: Settings, limits: Limits, memory: Memory, update: Update | None
    ) -> None:
        self.chat = settings.chat
        self.settings = settings
        self.limits = limits
        self.room = limits.room - settings.fixed  # for the question and the memory
        self.memory = started(memory, settings)
        self.update = update
        self.retired: tuple[Memory, ...] = ()  # the memories that an app update has replaced
        self.finished = 0  # how many turns have finished
        self.stop = self.chat.length_after(0)  # the position at which the history ends
        self.record: list[tuple[Call, Packed]] = []
        self.upkeep: list[tuple[int, int]] = []  # read and written so far, after each turn
        greeting = tuple(settings.messages(settings.first, self.stop))
        self._opening = [Turn(0, settings.first, self.stop, greeting)] if greeting else []
        for turn in self._opening:  # what comes before the first question is history too
            self.memory.remember(turn)
        self._update_if_due()

    def play(self, turn: Turn) -> None:
        """Make a turn's request, and then finish the turn."""
        question = turn.messages[0]
        size = self.settings.size(turn.start, turn.start + 1)
        made = [(call, self.make(call, question, size)) for call in self.calls_in(turn)]
        self.keep(turn, made)

    def calls_in(self, turn: Turn) -> list[Call]:
        """A plain turn makes one call to the model."""
        return [Call.first(turn.number, turn.start)]

    def make(self, call: Call, question: Message, size: int) -> Packed:
        """The request for a real call, whose question has that size."""
        self.prepare(call, size)
        packed = self.pack(question, size, call)
        if packed.overflow:
            # An API would refuse it, so it sends nothing. A bill that counted it as free would
            # make overflowing look cheap, so record what it would have held if it were accepted.
            packer = self.new_packer(call)
            pack_as_if_accepted(self.memory, packer, question.content)
            if (whole := self._packed(packer, size)).size > packed.size:
                return packed._replace(if_accepted=whole)
        return packed

    def prepare(self, call: Call, size: int) -> None:
        """Tell the memory that a call is about to be made."""
        self.memory.before_call(call, size)

    def pack(self, question: Message, size: int, call: Call | None = None) -> Packed:
        """Give the memory the room that the question leaves. This changes nothing."""
        packer = self.new_packer(call)
        if (room := self.room - size - packer.used) >= 0:
            self.memory.pack_into(packer, question.content, room)
        return self._packed(packer, size)

    def new_packer(self, call: Call | None) -> Packer:
        return Packer(self.settings, self.stop)

    def _packed(self, packer: Packer, question_size: int) -> Packed:
        size = question_size + packer.used
        return Packed(tuple(packer.passages), self.settings.fixed + size, size > self.room)

    def keep(self, turn: Turn, made: Sequence[tuple[Call, Packed]]) -> None:
        """Finish a turn, and add its calls and the upkeep so far to the record."""
        self.finish(turn)
        self.record += made
        read = written = 0
        for memory in self.retired + self.memory.members:
            read += memory.upkeep_read
            written += memory.upkeep_written
        self.upkeep.append((read, written))

    def finish(self, turn: Turn) -> None:
        """Let the memory remember a finished turn."""
        self.memory.remember(turn)
        self.finished, self.stop = turn.number, turn.stop
        self._update_if_due()

    def _update_if_due(self) -> None:
        if self.update and self.update.turn == self.finished + 1:
            self.retired = self.memory.members
            self.memory = started(self.update.memory, self.settings)
            if past := [*self._opening, *self.chat.turns[: self.finished]]:
                self.memory.take_over(past)

    def ask(self, question: str) -> Request:
        """The request that a question would be sent with now. This changes nothing."""
        message = Message("user", valid_text(question))
        packed = self.pack(message, self.limits.tokenizer.message_size(message))
        return self.request(message, packed)

    def request(self, question: Message, packed: Packed) -> Request:
        """The next turn's request, with its messages written out."""
        turn = self.finished + 1
        return Request(self.chat, turn, question, packed.passages, self.limits, packed.overflow)
