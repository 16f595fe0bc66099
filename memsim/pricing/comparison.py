"""`memsim.compare`: a comparison of memories, with each run's bill if a price is given."""

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from memsim.analysis.comparison import DEFAULT_BUDGETS, DEFAULT_MEMORIES, NO_RECALL, tabulate
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer
from memsim.pricing.billing import at_least, bill, refuse_words
from memsim.pricing.own_terms import OWN, own_terms, with_hidden_prompt
from memsim.pricing.price import COARSE_STEP, Price, PriceLike, get_price
from memsim.pricing.unknown import AT_LEAST, with_unknowns
from memsim.support.notices import Notice

COARSE = "dollars_if_coarse"  # the column for the bill at `Price.coarse`
FULL_IS_UNKNOWN = "The bill for full is unknown, so none can be called the cheapest."
WORTH_IT = 0.01  # the least saving that counts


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
    table = priced_table(chats, memories, budgets, reserve, tokenizer, price, rounds, extra)
    if not table["probes"].all():
        warnings.warn(NO_RECALL, Notice, stacklevel=2)
    return table


def priced_table(
    chats: Conversation | str | Iterable[Conversation | str],
    memories: Any,
    budgets: int | Iterable[int | None] | None,
    reserve: int,
    tokenizer: str | Tokenizer | None,
    price: "PriceLike | None",
    rounds: bool,
    extra: int | None,
) -> pd.DataFrame:
    """The table of `compare`, for a caller that explains a missing recall in its own way."""
    if price is None:
        return tabulate(
            chats, memories, budgets, reserve, tokenizer, rounds=rounds, extra=extra or 0
        )
    terms = None if price == OWN else get_price(price)
    refuse_words(tokenizer)
    own: dict[int, Price | None] = {}  # by the id of a chat

    def dollars(run: Run) -> dict[str, float]:
        if terms:
            return costs_of(run, terms)
        if id(chat := run.chat) not in own:
            own[id(chat)] = own_terms(chat.log) if chat.log else None
            if (found := own[id(chat)]) and extra is None:
                own[id(chat)] = with_hidden_prompt(found, simulate(chat, tokenizer=tokenizer))
        if not (found := own[id(chat)]):
            return {"dollars": math.nan, AT_LEAST: 0.0, COARSE: math.nan, "hidden": 0}
        return {**costs_of(run, found), "hidden": found.hidden_prompt}

    table = tabulate(chats, memories, budgets, reserve, tokenizer, dollars, rounds, extra or 0)
    table.attrs["price"] = terms.name if terms else None
    same = [column for column in (AT_LEAST, COARSE) if table[column].equals(table["dollars"])]
    return with_unknowns(table.drop(columns=same))


def costs_of(run: Run, price: Price) -> dict[str, float]:
    """A run's whole bill, the part of it that is known, and the bill with a coarse cache."""
    billed = bill(run, price)
    coarse = bill(run, price.coarse()) if price.is_best_case else billed
    return {
        "dollars": float(billed["dollars"].sum()),
        AT_LEAST: at_least(billed),
        COARSE: float(coarse["dollars"].sum()),
    }


def cheapest_row(
    costs: Mapping[str, Mapping[str, float]], full: Mapping[str, float]
) -> tuple[str, str]:
    """Which of these bills to choose, if any, and that as a sentence.

    Each is as `costs_of` gives it, and none had a call refused.
    """
    known = {name: cost for name, cost in costs.items() if not math.isnan(cost["dollars"])}
    if math.isnan(full["dollars"]):
        return "", FULL_IS_UNKNOWN
    best = _worth_choosing(known, full, "dollars")
    if best != _worth_choosing(known, full, COARSE):
        return "", (
            "Which is the cheapest is unknown: it depends on the interval of this model's cache, "
            f"which is not published. The choice changes if that is {COARSE_STEP:,} tokens."
        )
    unknown = [name for name in costs if name not in known]
    apart = f" That leaves out {', '.join(unknown)}, whose bill is unknown." if unknown else ""
    if not best:
        return "", (
            "Doing nothing wins, for as long as the history fits the model: nothing here saves "
            f"even {WORTH_IT:.0%} against full without having calls refused.{apart}"
        )
    saving = 1 - known[best]["dollars"] / full["dollars"]
    return best, f"The cheapest is {best}, which costs {saving:.0%} less than full.{apart}"


def _worth_choosing(
    costs: Mapping[str, Mapping[str, float]], full: Mapping[str, float], column: str
) -> str:
    best = min(costs, key=lambda name: costs[name][column], default="")
    return best if best and costs[best][column] < full[column] * (1 - WORTH_IT) else ""
