"""Bills side by side: where one overtakes another, and what a whole export comes to."""

from collections.abc import Iterable

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.pricing.billing import at_least, billed_counts, charged, refuse_words
from memsim.pricing.logged import money_or_bound
from memsim.pricing.price import PriceLike, get_price
from memsim.support.errors import MemsimError
from memsim.support.progress import progress

ROUNDING = 1e-12  # dollars
OVERVIEW_COLUMNS = ["chat", "title", "turns", "sent", "largest", "output", "dollars"]


def in_all(billed: pd.DataFrame) -> str:
    """A bill's total, or the least that it can be if a part is unknown."""
    return money_or_bound(billed["dollars"].sum(skipna=False), at_least(billed))


def crossover(one: pd.DataFrame, other: pd.DataFrame) -> tuple[int, int] | None:
    """The first and last turn on which one bill's running total is above the other's, if any."""
    if len(one) != len(other):
        raise MemsimError(f"These bills have {len(one)} and {len(other)} turns. Bill one chat.")
    if one["total"].isna().any() or other["total"].isna().any():
        raise MemsimError("One of these bills is unknown, so neither can be called the larger.")
    dearer = one.index[one["total"] - other["total"] > ROUNDING]
    return (int(dearer[0]), int(dearer[-1])) if len(dearer) else None


def overview(
    chats: Iterable[Conversation],
    price: PriceLike,
    tokenizer: str | Tokenizer | None = None,
    *,
    caching: bool = True,
) -> pd.DataFrame:
    """Each chat with everything re-sent, costliest first. The index is its position in `chats`."""
    if isinstance(chats, str) or not isinstance(chats, Iterable):
        raise MemsimError("overview needs a list of conversations, as memsim.load returns.")
    price = get_price(price)
    tokenizer = get_tokenizer(tokenizer)
    refuse_words(tokenizer)
    rows = []
    for number, chat in enumerate(progress(chats, "Pricing", unit=" chats")):
        # No table is built for each chat, which would take most of the time.
        counts = billed_counts(simulate(chat, "full", tokenizer=tokenizer), price, caching)
        dollars = sum(map(sum, charged(counts, price).values()))
        sizes = counts["request"]
        output = sum(counts["output"])
        sent = sum(sizes)
        largest = max(sizes, default=0)
        rows.append([number, chat.title, len(chat.turns), sent, largest, output, dollars])
    table = pd.DataFrame(rows, columns=OVERVIEW_COLUMNS).set_index("chat")
    table = table.sort_values("dollars", ascending=False, kind="stable")
    table.attrs.update(
        unit=tokenizer.unit, price=price.name, best_case=caching and price.is_best_case
    )
    return table
