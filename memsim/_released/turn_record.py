"""A run's record by turn, from before a turn could make several calls."""

from functools import cached_property
from typing import Any

from memsim.core.session import Packed


class TurnRecord:
    @cached_property
    def record(self: Any) -> list[Packed]:
        """Each turn's first request. That of a turn which made no call is empty."""
        first = {call.turn: packed for call, packed in reversed(self.call_record)}
        return [first.get(turn.number, Packed((), 0, False)) for turn in self.chat.turns]
