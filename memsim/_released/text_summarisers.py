"""Names that `memsim.text.summarisers` once passed on, and still answers to."""

from memsim._released.text_condenser import Condenser, Note, Scorer, Word, gist, specifics

__all__ = ["Condenser", "Note", "Scorer", "Word", "gist", "specifics"]
