"""Names that `memsim.memory.summary` once defined, and still answers to."""

from memsim.core.folding import HEADING, Generation

__all__ = ["HEADING", "Generation"]
