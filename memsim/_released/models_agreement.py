"""Names that `memsim.models.agreement` once defined, and still answers to."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import pandas as pd

from memsim._released.models_recordings import OUTCOMES, SUMMARY_FIRST, Reading, Series, summaries
from memsim.analysis.survival import survival
from memsim.chat.conversation import Conversation
from memsim.chat.examples import EXAMPLES, example
from memsim.core.folding import Generation
from memsim.models.model import Model
from memsim.models.prompts import transcript
from memsim.text.words import keywords

PRESENT, ABSENT = "in the request", "not in the request"
LABELS = frozenset(keywords("User Assistant AI asked"))  # a summariser may say who spoke


def summary_survival(order: str = SUMMARY_FIRST, model: Model | None = None) -> pd.DataFrame:
    """`survival` for each `summariser` on each `chat`."""
    return pd.concat(
        survival(chat.probes, series.generations).assign(summariser=name, chat=chat.title)
        for chat, name, series in _every_series(order, model)
    )


def summary_habits(order: str = SUMMARY_FIRST, model: Model | None = None) -> pd.DataFrame:
    """Three shares for each summariser, as the mean of the examples.

    `frozen`: of its later summaries, those with no keyword that the one before lacked.
    `added words`: of its summaries, those with a keyword that was not in its input. That may be a
    paraphrase or an invention, and only reading it tells which.
    `lost with no new text`: of the keywords in its first summary, those gone by the control's end.
    """
    rows = []
    for chat, name, series in _every_series(order, model):
        made = series.generations
        frozen = [_content(now.text) <= _content(last.text) for last, now in pairwise(made)]
        added = [bool(added_words(chat, made, one.number)) for one in made]
        first, last = _content(series.control[0].text), _content(series.control[-1].text)
        lost = len(first - last) / max(len(first), 1)
        rows.append((name, sum(frozen) / len(frozen), sum(added) / len(added), lost))
    columns = ["summariser", "frozen", "added words", "lost with no new text"]
    return pd.DataFrame(rows, columns=columns).groupby("summariser", sort=False).mean()


def added_words(chat: Conversation, generations: Sequence[Generation], number: int) -> set[str]:
    """The stems in generation `number` that were in neither the last summary nor the new turns."""
    now = generations[number - 1]
    last = generations[number - 2].text if number > 1 else ""
    new = transcript([chat.messages[place] for place in now.folded])
    return _content(now.text) - _content(last) - _content(new)


def _every_series(order: str, model: Model | None) -> Iterator[tuple[Conversation, str, Series]]:
    for chat_name in EXAMPLES:
        for name, series in summaries(chat_name, order, model).items():
            yield example(chat_name), name, series


def _content(text: str) -> set[str]:
    return set(keywords(text)) - LABELS


def reading_table(readings: Sequence[Reading]) -> pd.DataFrame:
    """How many answers had each outcome, with the evidence in the request and without."""
    return outcome_table((one.present, one.outcome) for one in readings)


def outcome_table(answers: Iterable[tuple[bool, str]]) -> pd.DataFrame:
    """The same table, from whether each answer's evidence was present, and its outcome."""
    found = Counter((PRESENT if present else ABSENT, outcome) for present, outcome in answers)
    counts = [[found[row, outcome] for outcome in OUTCOMES] for row in (PRESENT, ABSENT)]
    return pd.DataFrame(counts, pd.Index([PRESENT, ABSENT], name="evidence"), list(OUTCOMES))
