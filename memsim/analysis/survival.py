"""How long details last in a summary, generation by generation."""

from collections.abc import Sequence

import pandas as pd

from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.probe import Probe
from memsim.memory.summary import Generation
from memsim.text.answers import says


def survival(probes: Sequence[Probe], generations: Sequence[Generation]) -> pd.DataFrame:
    """For each probe and each generation since its answer was first folded in: is it there?

    `age` is 1 in the generation that first took the answer in. Only the summary's own text is read,
    so a mention that is still among the recent turns does not count.
    """
    rows = []
    for number, probe in enumerate(probes):
        age = 0
        for generation in generations:
            if age or any(place in generation.folded for place in probe.evidence):
                age += 1
                kept = says(generation.text, probe.answers)
                rows.append((number, probe.kind, generation.number, age, kept))
    return pd.DataFrame(rows, columns=["probe", "kind", "generation", "age", "kept"])


def from_original(chat: Conversation, generations: Sequence[Generation]) -> pd.DataFrame:
    """`survival` for a chat's probes, with an `age` of 0 for the messages that gave each answer.

    `oldest` is the greatest age that the detail reaches. Details that are said late reach only a
    small one, so a fair line leaves them out: otherwise it rises as they drop from the count.
    """
    asked = scorable(chat.probes, chat)
    table = survival(asked, generations)
    first = table[table["age"] == 1]
    probes = [asked[number] for number in first["probe"]]
    said = [any(says(chat.messages[n].content, p.answers) for n in p.evidence) for p in probes]
    original = first.assign(age=0, generation=first["generation"] - 1, kept=said)
    table = pd.concat([original, table], ignore_index=True)
    return table.assign(oldest=table.groupby("probe")["age"].transform("max"))
