"""`memsim.compare`: a comparison of memories, with each run's bill if a price is given."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES, tabulate
from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer
from memsim.pricing.billing import bill
from memsim.pricing.price import PriceLike, get_price

if TYPE_CHECKING:
    import pandas as pd


def compare(
    chats: Conversation | str | Iterable[Conversation | str],
    memories: Any = DEFAULT_MEMORIES,
    budgets: int | Iterable[int | None] | None = DEFAULT_BUDGETS,
    reserve: int = 0,
    tokenizer: str | Tokenizer | None = None,
    price: "PriceLike | None" = None,
    *,
    rounds: bool = True,
) -> "pd.DataFrame":
    """One row for each conversation, memory and budget. The columns are in docs/reference.md.

    `memories` is a list, or a dict that labels them. `full` is run once with no budget, because a
    refused request would make it look cheap. A `price` adds `dollars`, the whole run's bill.
    `rounds=False` counts one request a turn, as in `simulate`.
    """
    terms = None if price is None else get_price(price)

    def dollars(run: Run) -> dict[str, float]:
        return {} if terms is None else {"dollars": bill(run, terms)["dollars"].sum()}

    return tabulate(chats, memories, budgets, reserve, tokenizer, dollars, rounds)
