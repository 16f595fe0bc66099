"""How an agent's messages are measured.

A window and a summary know nothing of tools. They measure through their settings, so to give them
these settings is enough to make them see cleared results, and a question that takes no room.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memsim.chat.message import Message
from memsim.core.call import Call
from memsim.core.memory import Memory
from memsim.core.passage import Passage
from memsim.core.settings import Settings
from memsim.memory.agents.cleared import Cleared, cleared


@dataclass(frozen=True)
class AgentSettings(Settings):
    """A snapshot, which is replaced and never changed."""

    cleared_totals: Sequence[int] = field(default=(), repr=False)  # with every result cleared
    cleared_to: int = 0  # the tool results before this position are cleared
    call: Call | None = None  # the latest call that came after a tool round

    def messages(self, start: int, stop: int) -> Sequence[Message]:
        given = enumerate(super().messages(start, stop), start)
        return [cleared(message) if n < self.cleared_to else message for n, message in given]

    def size(self, start: int, stop: int) -> int:
        middle = min(max(start, self.cleared_to), stop)
        size = super().size(middle, stop)
        return size + self.size_of(Cleared(start, middle)) if middle > start else size

    def extent(self, start: int, stop: int) -> tuple[int, int]:
        """While its turn is under way, a question is pinned, so it takes none of the limits."""
        size = self.size(start, stop)
        if self.call and start <= self.call.question < stop <= self.call.newest:
            return size - self.size(self.call.question, self.call.question + 1), stop - start - 1
        return size, stop - start

    def size_of(self, passage: Passage) -> int:
        if isinstance(passage, Cleared):
            return self.cleared_totals[passage.stop] - self.cleared_totals[passage.start]
        return super().size_of(passage)


def change_settings(memories: Sequence[Memory], **changes: Any) -> None:
    """Give each of these memories a new snapshot."""
    for memory in memories:
        memory.settings = replace(memory.settings, **changes)
