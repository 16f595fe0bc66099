"""The check for the lesson on the cost."""

from collections.abc import Callable
from math import isclose
from numbers import Real

from memsim.analysis.cost import uniform_chat
from memsim.analysis.simulation import simulate
from memsim.exercises import exercise, expect
from memsim.memory.window import Window


@exercise
def check_window_total(window_total: Callable[[int, int], int]) -> str:
    for turns, kept in [(20, 4), (50, 10), (20, 0), (6, 5), (3, 5), (1, 3)]:
        got = window_total(turns, kept)
        expect(isinstance(got, Real), f"Return a number of words. Yours returned {got!r:.60}.")
        wanted = sum(_sent(turns, kept))
        expect(
            isclose(got, wanted),
            f"For {turns} turns keeping {kept}, the simulator sends {wanted} words and you say "
            f"{got}. {_hint(got, turns, kept)}",
        )
    return "Once the window is full, every further turn adds the same amount."


def _sent(turns: int, kept: int) -> list[int]:
    """The size of each turn's request."""
    run = simulate(uniform_chat(turns), Window(messages=2 * kept), tokenizer="words")
    return list(run.turns["sent"])


def _hint(got: float, turns: int, kept: int) -> str:
    sizes = _sent(turns, kept)
    if got == sizes[-1]:
        return "That is the last request alone. Add up the requests of all the turns."
    if got == turns * sizes[-1]:
        return "The first few requests are smaller, because the window is not yet full."
    if kept and got == sum(_sent(turns, kept - 1)):
        return "The new question is not one of the `kept` turns. They all come before it."
    return "Turn t has t - 1 earlier turns, but never carries more than `kept` of them."
