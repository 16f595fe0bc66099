"""Names that `memsim.exercises.real_models` once defined, and still answers to."""

from collections.abc import Callable
from statistics import mean

from memsim.exercises import exercise
from memsim.exercises.real_models import _expect_share
from memsim.models import recorded, recordings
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
