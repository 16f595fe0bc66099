"""The bill for a run, call by call: input, cached reads and writes, output and upkeep."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

import pandas as pd

from memsim.analysis.run import Run, as_run
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.sizes import running_sizes
from memsim.pricing.cache import cache_reads, idle_seconds
from memsim.pricing.prefix import Prefix, prefixes
from memsim.pricing.price import CHARGES, Price, PriceLike, amount, get_price
from memsim.pricing.unknown import AT_LEAST, why_no_dollars, with_unknowns
from memsim.support.errors import MemsimError
from memsim.support.notices import Notice

MILLION = 1_000_000
UPKEEP = ("upkeep_read", "upkeep_written")


def bill(
    run: Run,
    price: PriceLike,
    *,
    caching: bool = True,
    pause: float = 0,
    upkeep_price: PriceLike | None = None,
    stored_history: bool = False,
    by: str = "turn",
) -> pd.DataFrame:
    """One row a turn, or `by="call"`: `dollars` is its whole cost, `total` the running sum.

    `pause` is the seconds between turns where the chat has no timestamps. `upkeep_price` is for a
    summariser or an extractor that is another model. With `stored_history` the provider keeps the
    transcript, which changes what is `uploaded` and nothing else. A cost that is not known is NaN,
    and so is any sum of it. See docs/prices.md.
    """
    if by not in ("turn", "call"):
        raise MemsimError(f'A bill is by "turn" or by "call", not {by!r:.40}.')
    price = get_price(price)
    helper = price if upkeep_price is None else get_price(upkeep_price)
    refuse_words(as_run(run).limits.tokenizer)
    table = _known_part(run, price, helper, caching, amount("pause", pause), stored_history, by)
    if run.unknown_upkeep:
        warnings.warn(
            f"{run.memory.name} wrote new text at a cost that memsim cannot see, so its bill is "
            "unknown. To measure it, wrap a function that rewrites the history in memsim.Stateful, "
            "or in a class, add to upkeep_read and upkeep_written.",
            Notice,
            stacklevel=2,
        )
    return _marking_unknowns(table, run, price, by)


def call_sizes(run: Run) -> pd.DataFrame:
    """A bill by call at no price: for what was sent, in any unit."""
    free = Price(0, 0)
    return _known_part(run, free, free, caching=False, pause=0, stored_history=False, by="call")


def refuse_words(tokenizer: str | Tokenizer | None) -> None:
    """Words are priced only for a user who named that tokenizer."""
    if why := why_no_dollars(tokenizer):
        raise MemsimError(why)


def _known_part(
    run: Run,
    price: Price,
    helper: Price,
    caching: bool,
    pause: float,
    stored_history: bool,
    by: str,
) -> pd.DataFrame:
    """The bill for all that was measured and has a rate."""
    counts = billed_counts(run, price, caching, pause)
    sizes = counts["request"]
    counts["uploaded"] = list(_uploads(run, sizes, counts["shared"])) if stored_history else sizes
    calls = run.calls
    table = pd.DataFrame(counts, index=calls.index, dtype="int64")
    table["overflow"] = calls["overflow"]
    has_rate = _has_rate(run, price)
    for charge, dollars in charged(counts, _prices(run, price)).items():
        table[f"{charge}_dollars"] = pd.Series(dollars, calls.index, float).where(has_rate, 0.0)
    upkeep = priced_upkeep(run, helper, sizes)[[*UPKEEP, "upkeep_dollars"]]
    if by == "turn":
        table = table.groupby(calls["turn"]).sum().reindex(upkeep.index, fill_value=0)
        table["overflow"] = table["overflow"] > 0
    else:  # upkeep is recorded by turn, so it goes with the last call made by then
        last = calls["turn"].searchsorted(upkeep.index, side="right").clip(1)
        upkeep = upkeep.groupby(last).sum().reindex(calls.index, fill_value=0)
    for place, column in enumerate(UPKEEP, len(counts)):
        table.insert(place, column, upkeep[column])
    table["upkeep_dollars"] = upkeep["upkeep_dollars"]
    table["dollars"] = table[[f"{charge}_dollars" for charge in (*CHARGES, "upkeep")]].sum(axis=1)
    table["total"] = table["dollars"].cumsum()
    table = calls[["turn", "call"]].join(table) if by == "call" else table
    table.attrs.update(
        unit=run.unit,
        price=price.name,
        budget=run.limits.budget,
        refused=int(calls["overflow"].sum()),
        best_case=caching and price.is_best_case,
        by_rules=bool(run.by_rules),
    )
    return table


def _marking_unknowns(table: pd.DataFrame, run: Run, price: Price, by: str) -> pd.DataFrame:
    """Put NaN where a cost is not known, and keep the known part in a column of its own."""
    turns = run.calls["turn"] if by == "call" else table.index.to_series()
    unmeasured = turns.isin(run.unknown_upkeep)
    unpriced = ~_has_rate(run, price)
    if by == "turn":
        unpriced = turns.isin(run.calls["turn"][unpriced])
    if not (unmeasured | unpriced).any():
        return table
    table[AT_LEAST] = table["dollars"]
    for column in (*UPKEEP, "upkeep_dollars"):
        table[column] = table[column].mask(unmeasured)
    for charge in CHARGES:
        table[f"{charge}_dollars"] = table[f"{charge}_dollars"].mask(unpriced)
    table.loc[unmeasured | unpriced, "dollars"] = math.nan
    table["total"] = table["dollars"].cumsum(skipna=False)
    return with_unknowns(table)


def at_least(table: pd.DataFrame) -> float:
    """The known part of a table's dollars, which is all of them unless some are NaN."""
    return float(table[AT_LEAST if AT_LEAST in table else "dollars"].sum())


def priced_upkeep(run: Run, price: Price, sizes: list[int]) -> pd.DataFrame:
    """By turn, the measured upkeep, its rates and its dollars. `sizes` are the run's requests.

    A turn's upkeep can be several calls, each of which reads a part of what was being sent. So it
    is in the tier of what it read, or of the largest request so far if that is smaller.
    """
    upkeep = run.known_upkeep
    by_turn = pd.Series(sizes, run.calls["turn"], int).groupby(level=0).max()
    largest = by_turn.reindex(upkeep.index, fill_value=0).cummax()
    rates = [price.rates_at(size) for size in upkeep["upkeep_read"].clip(upper=largest)]
    read_rate = pd.Series([rate["input"] for rate in rates], upkeep.index, float)
    written_rate = pd.Series([rate["output"] for rate in rates], upkeep.index, float)
    spent = upkeep["upkeep_read"] * read_rate + upkeep["upkeep_written"] * written_rate
    return upkeep.assign(
        read_rate=read_rate, written_rate=written_rate, upkeep_dollars=spent / MILLION
    )


def billed_counts(run: Run, price: Price, caching: bool, pause: float = 0) -> dict[str, list[int]]:
    """By call, the size of the request, how it divides among the charges, and the output."""
    if caching and price.cache_read is not None and run.chat.unclear_times:
        raise MemsimError(run.chat.unclear_times)
    record = run.billed_requests
    chat = run.chat
    calls = [call for call, _ in run.call_record]
    limits = replace(run.limits, extra=run.limits.extra + price.hidden_prompt)
    sizes = [packed.size + price.hidden_prompt for packed in record]
    # A request's overhead opens the reply, so it is never cached.
    cacheable = [size - limits.tokenizer.request_overhead for size in sizes]
    shared = list(prefixes(chat, limits, zip(calls, record, strict=True)))
    reads = [0] * len(sizes)
    writes = [0] * len(sizes)
    if caching:
        turns = pairwise([0, *(call.turn for call in calls)])
        idle = [
            (pause if a != b else 0) if seconds is None else seconds
            for seconds, (a, b) in zip(idle_seconds(chat, calls), turns, strict=True)
        ]
        system = limits.extra + run.settings.size(0, limits.pinned(chat))
        for terms, stretch in groupby(range(len(calls)), _prices(run, price).__getitem__):
            first, *_ = numbers = list(stretch)
            shared[first] = Prefix()  # no model can read another's cache
            requests = ((cacheable[n], shared[n], idle[n]) for n in numbers)
            for n, read in enumerate(cache_reads(terms, system, requests), first):
                reads[n] = read
                writes[n] = 0 if terms.cache_write is None else terms.cacheable(cacheable[n]) - read
    return {
        "request": sizes,
        "shared": list(map(sum, shared)),
        "input": [s - r - w for s, r, w in zip(sizes, reads, writes, strict=True)],
        "cache_read": reads,
        "cache_write": writes,
        "output": list(_outputs(run)),
    }


def _prices(run: Run, price: Price) -> list[Price]:
    """By call. They differ only on a log's own terms."""
    return [price.for_model(model, simulated=True) for model in _models(run)]


def _has_rate(run: Run, price: Price) -> "pd.Series[bool]":
    return pd.Series([price.covers(model) for model in _models(run)], run.calls.index, bool)


def _models(run: Run) -> list[str | None]:
    """By call, the model that a log names."""
    models = {call.place: call.model for call in run.chat.log.calls} if run.chat.log else {}
    return [models.get(call.stop) for call, _ in run.call_record]


def charged(counts: dict[str, list[int]], price: Price | list[Price]) -> dict[str, list[float]]:
    """The dollars for each charge, by call. A request's size decides its rates."""
    prices = price if isinstance(price, list) else [price] * len(counts["request"])
    rates = [each.rates_at(size) for each, size in zip(prices, counts["request"], strict=True)]
    return {
        charge: [n * rate[charge] / MILLION for n, rate in zip(counts[charge], rates, strict=True)]
        for charge in CHARGES
    }


def _outputs(run: Run) -> Iterator[int]:
    """What the model wrote for each call. Framing and tools' results are not its output."""
    chat = run.chat
    tokenizer = run.limits.tokenizer
    calls = [c for c, _ in run.call_record]
    stops = [call.stop for call in calls] + [len(chat.messages)]
    for call, following in zip(calls, stops[1:], strict=True):
        # A log's other replies were not billed.
        stop = call.stop + 1 if chat.log and run.limits.rounds else following
        yield sum(
            run.settings.size(n, n + 1) - tokenizer.message_size(Message(m.role, "", m.name))
            for n, m in enumerate(chat.messages[call.stop : stop], call.stop)
            if m.role == "assistant"
        )


def _uploads(run: Run, sizes: list[int], shared: list[int]) -> Iterator[int]:
    """What the client uploads if the provider keeps each request and its reply.

    That helps only a request that continues the last one. Any other is uploaded whole.
    """
    totals = running_sizes(run.chat, run.limits.tokenizer)
    own = (
        (b - a if m.role == "assistant" else 0)
        for m, (a, b) in zip(run.chat.messages, pairwise(totals), strict=True)
    )
    replies = list(accumulate(own, initial=0))
    overhead = run.limits.tokenizer.request_overhead
    yield from sizes[:1]
    for n, (last, stop) in enumerate(pairwise(call.stop for call, _ in run.call_record), 1):
        added = totals[stop] - totals[last]
        if shared[n] == sizes[n - 1] - overhead and sizes[n] == sizes[n - 1] + added:
            yield added - (replies[stop] - replies[last]) + overhead + run.limits.extra
        else:
            yield sizes[n]
