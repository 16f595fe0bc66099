"""The check for the lesson on diagnosis."""

from collections.abc import Callable
from itertools import product
from random import Random

from memsim.diagnosis import Mystery
from memsim.exercises import exercise, expect

HINTS = {
    "window": "A window loses everything in the end, but a large one needs a long wait.",
    "facts": "Facts keeps a plain statement about you, and misses a passing remark.",
    "search": "Search finds even a passing remark, if your question uses its words.",
}


@exercise
def check_identify(identify: Callable[[Mystery], str]) -> str:
    cases = list(product(HINTS, (150, 700, 4000)))
    Random(0).shuffle(cases)
    for name, budget in cases:
        said = identify(Mystery(name, budget))
        expect(isinstance(said, str) and said in HINTS, 'Return "window", "facts" or "search".')
        expect(said == name, f"You took {name} on a budget of {budget:,} for {said}. {HINTS[name]}")
    return f"It named all {len(cases)} assistants."
