"""The check for the lesson on diagnosis."""

from collections.abc import Callable
from itertools import cycle, islice, product
from random import Random
from typing import NoReturn

from memsim.chat.tokens import get_tokenizer
from memsim.diagnosis import Mystery
from memsim.diagnosis.mystery import small_talk
from memsim.exercises import NotYet, exercise, expect

NAMES = ("window", "facts", "search")
MOST_TURNS = 190  # the task promises a budget that holds fewer than 200
LONG_WAIT = "A window loses everything in the end, but a large one needs a wait of 200 turns."
# By what the assistant has, and what it was taken for.
HINTS = {
    ("window", "facts"): LONG_WAIT,
    ("window", "search"): LONG_WAIT,
    ("facts", "window"): "Facts keeps a plain statement about you, however long you wait.",
    ("facts", "search"): "Both keep a plain statement about you. Facts misses a passing remark.",
    ("search", "window"): "Search finds an old message, but only if your question uses its words.",
    ("search", "facts"): "Search finds even a passing remark, if your question uses its words.",
}


class _Sealed(Mystery):
    """An assistant that cannot be asked what it is."""

    def guess(self, name: str) -> NoReturn:
        raise NotYet("Use only tell, wait and ask, and return your guess.")

    def reveal(self) -> NoReturn:
        raise NotYet("Use only tell, wait and ask. A real assistant cannot be opened up.")


@exercise
def check_identify(identify: Callable[[Mystery], str]) -> str:
    largest = get_tokenizer().request_size(islice(cycle(small_talk()), 2 * MOST_TURNS))
    cases = list(product(NAMES, (150, 700, largest)))
    Random(0).shuffle(cases)
    for name, budget in cases:
        returned = identify(_Sealed(name, budget))
        said = returned.strip().lower() if isinstance(returned, str) else ""
        expect(said in NAMES, f'Return "window", "facts" or "search", and not {returned!r:.60}.')
        if said != name:
            mistake = f"You took {name} on a budget of {budget:,} for {said}."
            raise NotYet(f"{mistake} {HINTS[name, said]}")
    return f"It named all {len(cases)} assistants."
