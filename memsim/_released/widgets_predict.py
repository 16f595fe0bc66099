"""Names that `memsim.widgets.predict` once defined, and still answers to."""

from memsim.widgets.predict import Prediction, Question


def predict(question: Question, *results: object) -> Prediction:
    """Ask before showing `results`: views, charts, HTML, tables, or anything that prints."""
    return Prediction(question, results)
