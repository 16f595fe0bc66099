"""What was `memsim.diagnosis.trials`, and the other names that its package still answers to."""

import sys
from collections.abc import Iterable, Sequence
from random import Random
from types import ModuleType
from typing import TYPE_CHECKING, Any

from memsim._released import diagnosis_experiments as experiments
from memsim._released import diagnosis_verdict as verdict
from memsim._released.diagnosis_assistant import Assistant
from memsim._released.diagnosis_verdict import CANT_TELL, Diagnosis, diagnose
from memsim._support.errors import whole_number
from memsim._support.progress import progress
from memsim.diagnosis.mystery import Mystery
from memsim.diagnosis.setups import PAIRS, SINGLES, available, random_setup

if TYPE_CHECKING:
    import pandas as pd

__all__ = [
    "CANT_TELL",
    "COLUMNS",
    "Assistant",
    "Diagnosis",
    "confusion",
    "diagnose",
    "experiments",
    "trials",
    "verdict",
]
COLUMNS = ["seed", "hidden", "options", "budget", "reserve", "tokenizer", "diagnosed", "right"]


def trials(
    seeds: Iterable[int], *, pairs: bool = False, tokenizers: Sequence[str] = ()
) -> "pd.DataFrame":
    """For each seed, diagnose one random set-up of every mechanism, or of every pair.

    `right` means exactly the hidden mechanisms, so "can't tell" and half a pair are not right.
    """
    import pandas as pd

    kinds = available(PAIRS if pairs else SINGLES)
    cases = [(whole_number("seed", seed), kind) for seed in seeds for kind in kinds]
    rows = []
    for seed, kind in progress(cases, "Diagnosing", unit=" assistants"):
        rng = Random(f"{kind} {seed}")
        memory, options, budget, reserve, tokenizer = random_setup(rng, kind)
        tokenizer = rng.choice(tokenizers) if tokenizers else tokenizer
        name = diagnose(Mystery(memory, budget, reserve=reserve, tokenizer=tokenizer)).name
        counted = tokenizer or "default"
        rows.append([seed, kind, options, budget, reserve, counted, name, name == kind])
    return pd.DataFrame(rows, columns=COLUMNS)


def confusion(results: "pd.DataFrame") -> "pd.DataFrame":
    """Count the rows of `trials` by what was hidden (down) and what was diagnosed (across)."""
    import pandas as pd

    hidden = list(dict.fromkeys(results["hidden"]))
    others = sorted(set(results["diagnosed"]) - {*hidden, CANT_TELL})
    counts = pd.crosstab(results["hidden"], results["diagnosed"])
    return counts.reindex(index=hidden, columns=[*hidden, *others, CANT_TELL], fill_value=0)


class _Callable(ModuleType):
    """Importing this module by its old path puts it in the place of the function of that name."""

    def __call__(self, *args: Any, **kwargs: Any) -> "pd.DataFrame":
        return trials(*args, **kwargs)


sys.modules[__name__].__class__ = _Callable
