"""Names that `memsim.exercises.real_models` once defined, and still answers to."""

from collections.abc import Callable
from statistics import mean

import pandas as pd

from memsim._released import models_recordings as recordings
from memsim.exercises import exercise, expect
from memsim.models import recorded
from memsim.widgets.predict import Question


def with_evidence() -> Question:
    answers = recorded.answers()
    present, absent = (answers[(answers["recall"] == 1) == has]["mark"] for has in (True, False))
    return Question(
        f"for {len(present)} of the answers, the evidence was in the request. How many of those "
        "did the model get right?",
        int(sum(present == "right")),
        "In requests this short, it used nearly all that it was sent. Without the evidence it said "
        f"that it did not know {sum(absent == 'no answer')} times in {len(absent)}, as it had been "
        "told to. Nobody tells it that in an ordinary chat: in lesson 3 it simply suggests "
        f"peanuts.\n\nYet {sum(absent == 'right')} answers were marked right with no evidence.",
        unit="answers",
    )


FURTHEST = Question(
    "for which memory is recall furthest from the share of right answers?",
    "The window",
    "Recall puts the three in the same order as the answers do, and is a little low for the "
    "summary and the facts, which reword things. The window gains far more, and mostly not by "
    "remembering. Choose the kind **preference**: a reply often respects a preference that it was "
    "never sent, by luck or by a good guess.",
    ["The window", "The summary", "The facts"],
)


@exercise
def check_overlooked(overlooked: Callable[[list[recordings.Reading]], float]) -> str:
    everything = recordings.readings()
    hint = "Count only those whose evidence was `present`, both above the line and below it."
    for readings in (everything[::2], everything[:40], everything):
        wanted = mean(not one.right for one in readings if one.present)
        _expect_share(overlooked(list(readings)), wanted, len(readings), hint)
    return f"This reader missed {wanted:.0%} of the answers that recall counts as found."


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
