"""Names that `memsim.commands.tables` once defined, and still answers to."""

from memsim.commands._compare import AGENT_MEMORIES, compare

__all__ = ["AGENT_MEMORIES", "compare"]
