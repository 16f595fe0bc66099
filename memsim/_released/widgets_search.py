"""Names that `memsim.widgets.search` once defined, and still answers to."""

import math
from collections.abc import Sequence
from itertools import product

from memsim._support.errors import as_list
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.widgets.markup import Html, table


def weak_spots(
    chats: Sequence[Conversation], memories: Sequence[str], budgets: Sequence[int]
) -> Html:
    """Recall, preferences and outdated answers, each from the lowest chat to the highest."""
    rows = []
    for memory, budget in product(as_list(memories), as_list(budgets)):
        scores = [simulate(chat, memory, budget).scores() for chat in chats]
        overall = [each["recall"].mean() for each in scores]
        preferences = [each["recall"][each["kind"] == "preference"].mean() for each in scores]
        outdated = [each["outdated"][each["kind"] == "changed"].mean() for each in scores]
        limit = f"{budget:,} {get_tokenizer().unit}"
        rows.append([memory, limit, *map(_range, (overall, preferences, outdated))])
    header = [
        "Memory",
        "Budget",
        "Recall",
        "Recall of preferences",
        "Changed facts: old answer sent",
    ]
    return table(header, rows)


def _range(shares: Sequence[float]) -> str:
    known = sorted(share for share in shares if not math.isnan(share))
    ends = dict.fromkeys(f"{share:.0%}" for share in known[:1] + known[-1:])
    return " to ".join(ends) or "no such probe"
