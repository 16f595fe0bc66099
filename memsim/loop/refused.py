"""What a refused request would have held. Bills count it so, as if it had been accepted."""

from memsim.core.memory import Memory
from memsim.core.packer import Packer
from memsim.core.settings import UNLIMITED
from memsim.memory.agents.clear import ClearTools
from memsim.memory.agents.compact import Compact
from memsim.memory.hybrid import parts_of
from memsim.memory.own.function import FunctionMemory
from memsim.memory.summary import Summary


def pack_as_if_accepted(memory: Memory, packer: Packer, question: str) -> None:
    """Pack with no limit, if any part of the memory never trims."""
    parts = [part for part, _ in parts_of(memory)]
    whole = [part for part in parts if part.never_trims]
    # Clearing and compaction are sized to the budget, so a search beside them gets no more room.
    beside_full = not all(isinstance(part, ClearTools | Compact) for part in whole)
    for part in parts:
        # A summary has nothing to add to the whole history, and a function is not called twice.
        if part.never_trims or (beside_full and not isinstance(part, Summary | FunctionMemory)):
            part.pack_into(packer, question, UNLIMITED)
