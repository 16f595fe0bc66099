"""How long details last in a summary, generation by generation."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memsim.conversation import Probe
from memsim.memory.summary import Generation
from memsim.text.words import says

if TYPE_CHECKING:
    import pandas as pd


def survival(probes: Sequence[Probe], generations: Sequence[Generation]) -> "pd.DataFrame":
    """For each probe and each generation since its answer was first folded in: is it there?

    `age` is 1 in the generation that first took the answer in. Only the summary's own text is read,
    so a mention that is still among the recent turns does not count. `mentions` is how many have
    been folded in by then.
    """
    import pandas as pd

    rows = []
    for number, probe in enumerate(probes):
        age = mentions = 0
        for generation in generations:
            mentions += sum(place in generation.folded for place in probe.evidence)
            if mentions:
                age += 1
                kept = says(generation.text, probe.answers)
                rows.append((number, probe.kind, generation.number, age, mentions, kept))
    return pd.DataFrame(rows, columns=["probe", "kind", "generation", "age", "mentions", "kept"])
