"""The check for the lesson that tests recall against a real model's answers."""

from collections.abc import Callable

import pandas as pd

from memsim.exercises import exercise, expect
from memsim.models import recorded


@exercise
def check_unsupported(unsupported: Callable[[pd.DataFrame], float]) -> str:
    everything = recorded.answers()
    hint = 'Keep the rows whose `mark` is "right", and then take the share with a `recall` of 0.'
    for answers in (everything, everything[everything["memory"] == "window"]):
        wanted = (answers[answers["mark"] == "right"]["recall"] < 1).mean()
        _expect_share(unsupported(answers.copy()), wanted, len(answers), hint)
    return f"Under the window, {wanted:.0%} of the right answers came with no evidence."


def _expect_share(got: float, wanted: float, count: int, hint: str) -> None:
    expect(isinstance(got, int | float), "Return a number from 0 to 1.")
    found = f"For {count} answers you give {got:.2f}, and it is {wanted:.2f}."
    expect(abs(got - wanted) < 0.005, f"{found} {hint}")
