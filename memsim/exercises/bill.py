"""The check for the lesson on the bill."""

from collections.abc import Callable
from numbers import Real

from memsim.exercises import exercise, expect
from memsim.pricing import Price

TERMS = Price(input=1, output=8, cache_read=0.1, cache_minimum=1024, cache_step=128)
CASES = {
    (2000, 0): "With nothing shared, every token is ordinary input.",
    (2000, 1000): "A prefix shorter than 1,024 tokens is not cached at all.",
    (2000, 1024): "A prefix of exactly 1,024 tokens is cached, at a tenth of the price.",
    (2000, 1279): "The cache holds whole steps of 128, so round the prefix down: try //.",
    (9000, 8950): "What is cached costs 0.1 a token, and all the rest costs 1.",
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
    return "That is the rule that memsim.bill applies on every call while the cache lasts."
