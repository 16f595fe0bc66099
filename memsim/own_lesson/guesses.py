"""The guesses of a lesson on the user's own chat. Each takes its answer from the study."""

from collections.abc import Sequence

from memsim.analysis.recall import BOTH, IN_REQUEST, MISSING, OUTDATED
from memsim.own_lesson.study import Study
from memsim.widgets.markup import unit
from memsim.widgets.predict import Prediction, Question

SENDS = {
    IN_REQUEST: "The answer",
    MISSING: "No answer",
    OUTDATED: "Only the old answer",
    BOTH: "The old answer and the new one",
}


def total_sent(study: Study, *results: object) -> Prediction:
    return Prediction(Question(study.cost("full"), unit=unit(study.full)), results)


def turn_lost(study: Study, question: int, *results: object) -> Prediction:
    """The turn from which the window leaves out an answer."""
    return Prediction(Question(study.turn_lost("window", question) or 0), results)


def how_many(study: Study, memory: str, *results: object) -> Prediction:
    return Prediction(_count(study, study.answers_sent(memory)), results)


def which_is_lost(
    study: Study, memory: str, questions: Sequence[int], *results: object
) -> Prediction:
    """Exactly one of `questions` must be lost."""
    labels = {number: study.numbered(number) for number in questions}
    (lost,) = (number for number in questions if study.results[memory][number].recall != 1)
    return Prediction(Question(labels[lost], list(labels.values())), results)


def what_is_sent(study: Study, memory: str, question: int, *results: object) -> Prediction:
    result = study.results[memory][question]
    choices = list(SENDS.values())[: 4 if result.probe.outdated_evidence else 2]
    return Prediction(Question(SENDS[result.verdict], choices), results)


def by_any(study: Study, *results: object) -> Prediction:
    return Prediction(_count(study, len(study.sent_by_any())), results)


def _count(study: Study, sent: int) -> Question:
    """With only one test question, "how many" is a matter of yes or no."""
    if len(study.probes) == 1:
        return Question("Yes" if sent else "No", ["Yes", "No"])
    return Question(sent)
