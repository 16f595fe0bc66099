"""Names that `memsim.models.recorded` once defined, and still answers to."""

from functools import cache

import pandas as pd

from memsim._released.analysis_survival import refold
from memsim._support.errors import MemsimError
from memsim.analysis.survival import from_original
from memsim.chat.examples import EXAMPLES, example
from memsim.core.folding import Generation
from memsim.models.model import Model
from memsim.models.recorded import RULES, check_model, generations
from memsim.text import recorded
from memsim.text.summarisers import condense

WRITERS = {f"{p}, {n} words": (p, n) for p in ("needs", "story", RULES) for n in (150, 60)}


CONTROLS = ("needs, 150 words", "story, 60 words")


def control(name: str, prompt: str = "needs", words: int = 150) -> list[Generation]:
    """The first generation, and then its rewrites with no new text. Two settings have them."""
    first = generations(name, prompt, words)[0]
    texts = recorded.replies(recorded.steps(name), f"control/{prompt}/{words}")
    if not texts:
        raise MemsimError(f"No control was recorded for {prompt!r} at {words} words.")
    return [first, *(Generation(n, first.turn, range(0), t) for n, t in enumerate(texts, 2))]


def details(model: Model | None = None) -> "pd.DataFrame":
    """`from_original` for every example and `writer`, with `control` true for the rewrites.

    Your own `model` is one more writer, at 150 words. It takes 30 calls.
    """
    import pandas as pd

    check_model(model)
    tables = [_details()]
    if model:
        for name in EXAMPLES:
            made = refold(example(name), generations(name), model.summarise, 150)
            tables.append(_rows(name, f"yours ({model.name})", made))
    return pd.concat(tables, ignore_index=True)


@cache
def _details() -> "pd.DataFrame":
    import pandas as pd

    made = [_rows(n, w, generations(n, *WRITERS[w])) for w in WRITERS for n in EXAMPLES]
    rewritten = [_rows(n, w, control(n, *WRITERS[w])) for w in CONTROLS for n in EXAMPLES]
    return pd.concat([*made, pd.concat(rewritten).assign(control=True)])


def _rows(name: str, writer: str, made: list[Generation]) -> "pd.DataFrame":
    table = from_original(example(name), made)
    return table.assign(conversation=name, writer=writer, control=False)


def _by_rules(name: str, words: int) -> list[Generation]:
    """The built-in summariser, run on the chunks that the large model had."""
    return refold(example(name), generations(name), condense, words)


TOKENIZER = "o200k_base"  # in which the recorded requests' budgets are counted


BUDGET = 1200  # of the requests from which it answered the probes
