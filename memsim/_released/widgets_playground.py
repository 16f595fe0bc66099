"""Names that `memsim.widgets.playground` once defined, and still answers to."""

SMALL_BUDGET = "A pasted chat starts at a budget that is too small for it, to show what is lost."
