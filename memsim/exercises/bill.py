"""The check for the lesson on the bill."""

from collections.abc import Callable
from numbers import Real

from memsim.exercises import exercise, expect
from memsim.pricing import Price

TERMS = Price(input=1, output=8, cache_read=0.1, cache_minimum=2048, cache_step=2048)
CASES = {
    (3000, 0): "With nothing shared, every token is ordinary input.",
    (3000, 2000): "A prefix shorter than one step of 2,048 tokens is not cached at all.",
    (3000, 2048): "A prefix of exactly 2,048 tokens is cached, at a tenth of the price.",
    (5000, 4095): "The cache holds whole steps of 2,048, so round the prefix down: try //.",
    (9000, 8950): "Every whole step is cached, at 0.1 a token, and all the rest costs 1.",
}


@exercise
def check_input_cost(input_cost: Callable[[int, int], float]) -> str:
    for (size, shared), hint in CASES.items():
        read = TERMS.cacheable(shared)
        got = input_cost(size, shared)
        wanted = size - read + read * TERMS.rates["cache_read"]
        expect(isinstance(got, Real), f"Return a number, not {got!r:.40}.")
        expect(
            abs(got - wanted) < 1e-6,
            f"input_cost({size}, {shared}) should be {wanted:g}, and yours is {got:g}. {hint}",
        )
    return "That is the rule that memsim.bill applies for gpt-5.5 while the cache lasts."
