"""`memsim.compare`: a comparison of memories, with each run's bill if a price is given."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES, tabulate
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer
from memsim.pricing.billing import bill
from memsim.pricing.own_terms import OWN, own_terms, with_hidden_prompt
from memsim.pricing.price import Price, PriceLike, get_price

_WORTH_IT = 0.01  # the least saving that counts


def compare(
    chats: Conversation | str | Iterable[Conversation | str],
    memories: Any = DEFAULT_MEMORIES,
    budgets: int | Iterable[int | None] | None = DEFAULT_BUDGETS,
    reserve: int = 0,
    tokenizer: str | Tokenizer | None = None,
    price: "PriceLike | None" = None,
    *,
    rounds: bool = True,
    extra: int | None = None,
) -> pd.DataFrame:
    """One row for each conversation, memory and budget. The columns are in docs/reference.md.

    `memories` is a list, or a dict that labels them. `full` is run once with no budget, because a
    refused request would make it look cheap. A `price` adds `dollars`, the whole run's bill.
    `price="log"` prices an agent's log on its own terms. `rounds` and `extra` are as in `simulate`.
    """
    terms = None if price is None or price == OWN else get_price(price)
    own: dict[int, Price | None] = {}  # by the id of a chat

    def dollars(run: Run) -> dict[str, float]:
        if price != OWN:
            return {} if terms is None else {"dollars": bill(run, terms)["dollars"].sum()}
        if id(chat := run.chat) not in own:
            own[id(chat)] = own_terms(chat.log) if chat.log else None
            if (found := own[id(chat)]) and extra is None:
                own[id(chat)] = with_hidden_prompt(found, simulate(chat, tokenizer=tokenizer))
        if not (found := own[id(chat)]):
            return {"dollars": float("nan"), "hidden": 0}
        return {"dollars": bill(run, found)["dollars"].sum(), "hidden": found.hidden_prompt}

    return tabulate(chats, memories, budgets, reserve, tokenizer, dollars, rounds, extra or 0)


def cheapest_row(costs: dict[str, float], full: float) -> tuple[str, str]:
    """Which of these bills to choose, if any, and that as a sentence. None had a call refused."""
    best = min(costs, key=costs.__getitem__, default=None)
    if best is None or costs[best] >= full * (1 - _WORTH_IT):
        return "", (
            "Doing nothing wins, for as long as the history fits the model: nothing here saves "
            f"even {_WORTH_IT:.0%} against full without having calls refused."
        )
    return best, f"The cheapest is {best}, which costs {1 - costs[best] / full:.0%} less than full."
