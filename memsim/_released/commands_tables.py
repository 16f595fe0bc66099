"""Names that `memsim.commands.tables` once defined, and still answers to."""

from memsim.commands._compare import AGENT_MEMORIES, compare
from memsim.commands._cost_table import table

__all__ = ["AGENT_MEMORIES", "compare", "table"]
