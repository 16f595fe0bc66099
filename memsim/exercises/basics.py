"""The check for the lesson on the cost."""

from collections.abc import Callable

from memsim.analysis.cost import uniform_chat
from memsim.analysis.simulation import simulate
from memsim.exercises import exercise, expect
from memsim.memory.window import Window


@exercise
def check_window_total(window_total: Callable[[int, int], int]) -> str:
    for turns, kept in [(1, 3), (3, 5), (20, 0), (20, 4), (50, 10)]:
        window = Window(messages=2 * kept)
        run = simulate(uniform_chat(turns), window, tokenizer="words")
        got = window_total(turns, kept)
        wanted = run.turns["total"].iloc[-1]
        expect(
            got == wanted,
            f"For {turns} turns keeping {kept}, the simulator sends {wanted} words and you say "
            f"{got}. Turn t has t - 1 earlier turns, but never carries more than `kept` of them.",
        )
    return "Once the window is full, every further turn adds the same amount."
