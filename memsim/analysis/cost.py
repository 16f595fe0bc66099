"""The cost of re-sending a conversation whose messages all have the same length."""

from itertools import accumulate
from typing import TYPE_CHECKING

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.support.errors import MemsimError, whole_number

if TYPE_CHECKING:
    import pandas as pd

LARGEST = 1_000_000  # for turns and for each size


def cost_table(
    turns: int = 20, system: int = 10, question: int = 10, answer: int = 10
) -> "pd.DataFrame":
    """By turn, in words: what is `sent`, its running `total`, and the `naive` running total.

    The naive figure is what would be sent if each request held only the question. Answers are
    output, so one is counted only when a later request sends it back.
    """
    import pandas as pd

    table = pd.DataFrame(cost_rows(turns, system, question, answer)).set_index("turn")
    table.attrs["unit"] = "words"
    return table


def cost_rows(turns: int, system: int, question: int, answer: int) -> list[dict[str, int]]:
    """The rows of `cost_table`, for the command line, which starts faster without pandas."""
    _check(turns, system, question, answer)
    sizes = [system + question + (question + answer) * earlier for earlier in range(turns)]
    return [
        {"turn": turn, "sent": sent, "total": total, "naive": question * turn}
        for turn, (sent, total) in enumerate(zip(sizes, accumulate(sizes), strict=True), 1)
    ]


def uniform_chat(
    turns: int = 20, system: int = 10, question: int = 10, answer: int = 10
) -> Conversation:
    """A placeholder conversation with exactly those lengths in words, to simulate."""
    _check(turns, system, question, answer)

    def message(role: str, length: int) -> Message:
        return Message(role, " ".join([role] * length))

    opening = [message("system", system)] if system else []
    exchange = [message("user", question), message("assistant", answer)]
    return Conversation(opening + exchange * turns, f"{turns} equal turns")


def _check(turns: int, system: int, question: int, answer: int) -> None:
    given = [
        ("turns", turns, 1),
        ("system", system, 0),
        ("question", question, 1),
        ("answer", answer, 0),
    ]
    for name, value, least in given:
        if whole_number(name, value, least) > LARGEST:
            raise MemsimError(f"{name} can be at most {LARGEST:,}, not {value:,}.")
