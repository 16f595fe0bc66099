"""All the chats that are open, costliest first."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.log import Log
from memsim.chat.tokens import get_tokenizer
from memsim.pricing import Price, why_no_dollars
from memsim.pricing.billing import billed_counts, charged
from memsim.pricing.logged import dollars_of, known_dollars, money, money_or_bound
from memsim.pricing.spending import sources
from memsim.pricing.suited import Suited, suited_price
from memsim.widgets.bars import Bar, bars
from memsim.widgets.markup import Html, joined, lead, unit
from memsim.widgets.own_chats.parts import listing, shortened

MOST_BARS = 5
Row = tuple[int, float, float, list[str]]  # what it sent, its dollars, their known part, and notes


class Priced(NamedTuple):
    """The index of the `table` is each chat's place among those that are open."""

    table: pd.DataFrame
    by_logs: bool


def priced(
    chats: Sequence[Conversation], price: Price | None, report: Callable[[str], object]
) -> Priced:
    """Logs by their own figures, and any other chats with everything re-sent."""
    by_logs = any(chat.log and chat.log.billed for chat in chats)
    rows = []
    for number, chat in enumerate(chats, 1):
        if number % 200 == 0:
            report(f"Pricing chat {number:,} of {len(chats):,}…")
        row = _as_logged(chat.log or Log(""), price) if by_logs else _as_simulated(chat, price)
        rows.append([shortened(chat.title, 60), len(chat.turns), *row])
    table = pd.DataFrame(rows, columns=["title", "turns", "sent", "dollars", "known", "notes"])
    # An unknown cost goes first, because the last place would call it cheap.
    order = ["dollars", "known", "sent"]
    return Priced(table.sort_values(order, ascending=False, na_position="first"), by_logs)


def overview(everything: Priced) -> list[Html]:
    """What they come to, and which cost most. One chat needs none of this."""
    table, by_logs = everything
    if len(table) == 1:
        return []
    counted = "tokens" if by_logs else unit(get_tokenizer())
    total = table["dollars"].sum(skipna=False)
    has_dollars = table["known"].any()
    sizes = table["known" if has_dollars else "sent"]
    costs = table["dollars"].combine(table["known"], money_or_bound)
    figures = costs if has_dollars else sizes.map(lambda sent: f"{sent:,} {counted}")
    top = sizes.nlargest(MOST_BARS).index
    these = f"these {len(table):,} {'sessions' if by_logs else 'chats'}"
    if math.isnan(total):
        bound = money_or_bound(total, table["known"].sum())
        said = f"The cost of {these} is {bound}. They send {table['sent'].sum():,} {counted}."
    else:
        few = max(len(table) // 10, 1)
        share = sizes.head(few).sum() / (sizes.sum() or 1)
        opening = f"By their logs, {these}" if by_logs else f"With the full history, {these} would"
        costliest = "one makes" if few == 1 else f"{few:,} make"
        said = (
            f"{opening} cost {money(total)}, and the costliest {costliest} up {share:.0%} of that."
        )
    rows = list(
        zip(table["title"], table["turns"], map("{:,}".format, table["sent"]), costs, strict=True)
    )
    notes = " ".join(dict.fromkeys(note for notes in table["notes"] for note in notes))
    drawn = bars([Bar(table["title"][n], "full", sizes[n], figures[n]) for n in top])
    header = ["chat", "turns", f"{counted} sent", "cost"]
    return [joined([lead(said), drawn, listing("List them all", header, rows, notes)])]


def _as_logged(log: Log, otherwise: Price | None) -> Row:
    sent = sum(call.usage.sent for call in log.ledger)
    notes = list(sources(log, otherwise))
    return sent, dollars_of(log, otherwise), known_dollars(log, otherwise), notes


def _as_simulated(chat: Conversation, picked: Price | None) -> Row:
    price, assumed = Suited(picked) if picked else suited_price(chat)
    why_not = why_no_dollars() or chat.unclear_times
    counts = billed_counts(simulate(chat, "full"), price, caching=not why_not)
    sizes = counts["request"]
    if why_not:
        return sum(sizes), math.nan, 0.0, [why_not]
    dollars = sum(map(sum, charged(counts, price).values()))
    too_long = max(sizes, default=0) > (price.context_window or math.inf)
    notes = ["A chat that is too long for its model is priced as if accepted."] * too_long
    return sum(sizes), dollars, dollars, [assumed, *notes]
