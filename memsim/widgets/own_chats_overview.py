"""The page of the app for your own chats that lists them all, costliest first."""

import math
from collections.abc import Callable, Sequence

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.charts.bill import costliest_chart
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.log import CHAT, Log
from memsim.chat.tokens import get_tokenizer
from memsim.pricing import Price, why_no_dollars
from memsim.pricing.billing import at_least, billed_counts, charged
from memsim.pricing.logged import dollars_of, known_dollars, money, money_or_bound
from memsim.pricing.small_print import price_caveats
from memsim.pricing.spending import sources
from memsim.pricing.suited import Suited, suited_price
from memsim.pricing.unknown import AT_LEAST, with_unknowns
from memsim.widgets.bill import small_print
from memsim.widgets.markup import paragraph, text
from memsim.widgets.own_chats_pages import listing
from memsim.widgets.screen import Shown

COLUMNS = ["title", "turns", "calls", "sent", "dollars", AT_LEAST]


def as_simulated(
    chats: Sequence[Conversation], picked: Price | None, report: Callable[[str], object]
) -> pd.DataFrame:
    """Each chat with everything re-sent, at the picked price or else the one that suits it.

    A chat that cannot be billed is still listed. `report` is told how far a long list has got.
    """
    no_dollars = why_no_dollars()
    rows = []
    said = [no_dollars]
    prices: dict[str, Price] = {}
    too_long = 0
    for number, chat in enumerate(chats, 1):
        if number % 200 == 0:
            report(f"Pricing chat {number:,} of {len(chats):,}…")
        price, assumed = Suited(picked) if picked else suited_price(chat)
        unclear = chat.unclear_times if price.cache_read is not None else ""
        counts = billed_counts(simulate(chat, "full"), price, caching=not unclear)
        sizes = counts["request"]
        row = [chat.title, len(chat.turns), len(sizes), sum(sizes)]
        if no_dollars or unclear:
            rows.append([*row, math.nan, 0.0])
            said.append(no_dollars or unclear)
            continue
        dollars = sum(map(sum, charged(counts, price).values()))
        rows.append([*row, dollars, dollars])
        said.append(assumed)
        prices[price.name] = price
        too_long += max(sizes, default=0) > (price.context_window or math.inf)
    counted = get_tokenizer()
    notes = [note for price in prices.values() for note in price_caveats(price, counted.name)]
    if prices:
        notes.append("The bill includes replies, and a discount for text that is soon sent again.")
    if too_long:
        notes.append(f"Chats too long for the model, and priced as if accepted: {too_long:,}.")
    found = _ranked(rows)
    found.attrs.update(
        unit=counted.unit,
        price=next(iter(prices)) if len(prices) == 1 else "several models'",
        best_case=any(price.is_best_case for price in prices.values()),
        opening="Re-sending everything",
        said=list(dict.fromkeys(filter(None, said))),
        notes=notes,
    )
    return found


def as_logged(chats: Sequence[Conversation]) -> pd.DataFrame:
    """The same table, from the logs' own figures."""
    rows = []
    notes: list[str] = []
    for chat in chats:
        log = chat.log or Log("")
        sent = sum(call.usage.sent for call in log.ledger)
        calls = len(log.calls) + sum(call.kind != CHAT for call in log.ledger)
        rows.append([chat.title, len(chat.turns), calls, sent, dollars_of(log), known_dollars(log)])
        notes += sources(log)
    found = _ranked(rows)
    found.attrs.update(
        unit="the provider's tokens",
        price="each model's own",
        title="The costliest logs",
        opening="By their logs",
        said=[],
        notes=notes,
    )
    return found


def overview_page(chats: pd.DataFrame, top: int, figure: Picture) -> list[Shown]:
    """A whole export, from `as_simulated` or `as_logged`."""
    counted = chats.attrs["unit"].split()[-1]
    calls = chats["calls"]
    made = f" make {calls.sum():,} calls, which" if (calls != chats["turns"]).any() else ""
    sent = f"{chats['turns'].sum():,} turns{made} send {chats['sent'].sum():,} {counted}"
    said = " ".join([f"{chats.attrs['opening']}, {sent}{_total(chats)}", *chats.attrs["said"]])
    rows = [
        [text(title, 80), *(f"{count:,}" for count in counts), money_or_bound(dollars, known)]
        for title, *counts, dollars, known in chats[COLUMNS].itertuples(index=False)
    ]
    priced = chats[chats["dollars"].notna() | (chats[AT_LEAST] > 0)]
    priced = priced[priced[AT_LEAST].rank(ascending=False, method="first") <= top]
    chart = [costliest_chart(priced, top, figure)] if len(priced) else []
    listed = listing(["chat", "turns", "calls", f"{counted} sent", "cost"], rows, height=170)
    return [paragraph(said), *chart, listed, small_print(chats.attrs["notes"])]


def _total(chats: pd.DataFrame) -> str:
    """The end of the sentence that adds them up."""
    total = chats["dollars"].sum()
    if math.isnan(total):
        return f". Their cost is {money_or_bound(total, at_least(chats))}."
    said = f" and come to {money(total)}."
    if total and len(chats) > 1:
        few = max(len(chats) // 10, 1)
        share = chats["dollars"].head(few).sum() / total
        costliest = "chat makes" if few == 1 else f"{few:,} chats make"
        said += f" The costliest {costliest} up {share:.0%} of that."
    return said


def _ranked(rows: list[list[object]]) -> pd.DataFrame:
    """Costliest first, after any whose cost is unknown: the last place would call them cheap."""
    found = pd.DataFrame(rows, columns=COLUMNS)
    order = ["dollars", AT_LEAST, "sent"]
    return with_unknowns(found.sort_values(order, ascending=False, na_position="first"))
