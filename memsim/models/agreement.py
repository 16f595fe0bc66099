"""Count a model's answers by their outcome, with the evidence in the request and without."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from memsim.models.recordings import OUTCOMES, Reading

PRESENT, ABSENT = "in the request", "not in the request"


def reading_table(readings: Sequence[Reading]) -> pd.DataFrame:
    """How many answers had each outcome, with the evidence in the request and without."""
    return outcome_table((one.present, one.outcome) for one in readings)


def outcome_table(answers: Iterable[tuple[bool, str]]) -> pd.DataFrame:
    """The same table, from whether each answer's evidence was present, and its outcome."""
    found = Counter((PRESENT if present else ABSENT, outcome) for present, outcome in answers)
    counts = [[found[row, outcome] for outcome in OUTCOMES] for row in (PRESENT, ABSENT)]
    return pd.DataFrame(counts, pd.Index([PRESENT, ABSENT], name="evidence"), list(OUTCOMES))
