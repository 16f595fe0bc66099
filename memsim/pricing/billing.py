"""The bill for a run, call by call: input, cached reads and writes, output and upkeep."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

import pandas as pd

from memsim.analysis.refusals import billed_requests
from memsim.analysis.run import Run
from memsim.chat.message import Message
from memsim.core.sizes import running_sizes
from memsim.pricing.cache import cache_reads, idle_seconds
from memsim.pricing.prefix import Prefix, prefixes
from memsim.pricing.price import CHARGES, Price, PriceLike, amount, get_price
from memsim.support.errors import MemsimError
from memsim.support.notices import Notice

MILLION = 1_000_000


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
    transcript, which changes what is `uploaded` and nothing else. See docs/prices.md.
    """
    if by not in ("turn", "call"):
        raise MemsimError(f'A bill is by "turn" or by "call", not {by!r:.40}.')
    price = get_price(price)
    helper = price if upkeep_price is None else get_price(upkeep_price)
    counts = billed_counts(run, price, caching, amount("pause", pause))
    sizes = counts["request"]
    counts["uploaded"] = list(_uploads(run, sizes, counts["shared"])) if stored_history else sizes
    calls, upkeep = run.calls, run.known_upkeep
    table = pd.DataFrame(counts, index=calls.index, dtype="int64")
    table["overflow"] = calls["overflow"]
    for charge, dollars in charged(counts, _prices(run, price)).items():
        table[f"{charge}_dollars"] = pd.Series(dollars, calls.index, float)
    if by == "turn":
        table = table.groupby(calls["turn"]).sum().reindex(upkeep.index, fill_value=0)
        table["overflow"] = table["overflow"] > 0
    else:  # upkeep is recorded by turn, so it goes with the last call made by then
        last = calls["turn"].searchsorted(upkeep.index, side="right").clip(1)
        upkeep = upkeep.groupby(last).sum().reindex(calls.index, fill_value=0)
    for place, column in enumerate(upkeep, len(counts)):
        table.insert(place, str(column), upkeep[column])
    spent = table["upkeep_read"] * helper.input + table["upkeep_written"] * helper.output
    table["upkeep_dollars"] = spent / MILLION
    table["dollars"] = table[[f"{charge}_dollars" for charge in (*CHARGES, "upkeep")]].sum(axis=1)
    table["total"] = table["dollars"].cumsum()
    if unknown := run.unknown_upkeep:
        warnings.warn(
            f"{run.memory.name} wrote new text, and this bill leaves out what that cost. If the "
            "function rewrites the history, memsim.Stateful(function) measures it.",
            Notice,
            stacklevel=2,
        )
        rows = (table.index if by == "turn" else calls["turn"]).isin(unknown)
        for column in ("upkeep_read", "upkeep_written", "upkeep_dollars"):
            table[column] = table[column].mask(rows)
    table = calls[["turn", "call"]].join(table) if by == "call" else table
    table.attrs.update(unit=run.unit, price=price.name, refused=int(calls["overflow"].sum()))
    return table


def billed_counts(run: Run, price: Price, caching: bool, pause: float = 0) -> dict[str, list[int]]:
    """By call, the size of the request, how it divides among the charges, and the output."""
    record = billed_requests(run)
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
    models = {call.place: call.model for call in run.chat.log.calls} if run.chat.log else {}
    return [price.for_model(models.get(call.stop), simulated=True) for call, _ in run.call_record]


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
