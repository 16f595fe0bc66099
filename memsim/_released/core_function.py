"""Names that `memsim.core.function` once defined, and still answers to."""

from memsim.core._returned import Placed

Returned = Placed
