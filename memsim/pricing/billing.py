"""The bill for a run, turn by turn: input, cached reads and writes, output and upkeep."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from memsim._support.errors import MemsimError
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.core.hybrid import Hybrid
from memsim.core.session import Packed, running_sizes
from memsim.pricing.prefix import shared_prefixes
from memsim.pricing.price import Price, PriceLike, amount, get_price

if TYPE_CHECKING:
    import pandas as pd

MILLION = 1_000_000
CHARGES = ("input", "cache_read", "cache_write", "output", "upkeep")


def bill(
    run: Run,
    price: PriceLike,
    *,
    caching: bool = True,
    pause: float = 0,
    upkeep_price: PriceLike | None = None,
    stored_history: bool = False,
) -> "pd.DataFrame":
    """One row a turn: `dollars` is its whole cost, `total` the running sum. See docs/prices.md.

    `pause` is the seconds between turns where the chat has no timestamps. `upkeep_price` is for a
    summariser or an extractor that is another model. With `stored_history` the provider keeps the
    transcript, which changes what is `uploaded` and nothing else.
    """
    import pandas as pd

    price = get_price(price)
    helper = price if upkeep_price is None else get_price(upkeep_price)
    counts = billed_counts(run, price, caching, amount("pause", pause))
    sizes = counts["request"]
    counts["uploaded"] = list(_uploads(run, sizes, counts["shared"])) if stored_history else sizes
    table = pd.DataFrame(counts, index=run.turns.index, dtype="int64")
    table = table.join(run.turns[["upkeep_read", "upkeep_written", "overflow"]])
    for charge, rate in price.rates.items():
        table[f"{charge}_dollars"] = table[charge] * rate / MILLION
    upkeep = table["upkeep_read"] * helper.input + table["upkeep_written"] * helper.output
    table["upkeep_dollars"] = upkeep / MILLION
    table["dollars"] = table[[f"{charge}_dollars" for charge in CHARGES]].sum(axis=1)
    table["total"] = table["dollars"].cumsum()
    table.attrs.update(unit=run.unit, price=price.name)
    return table


def billed_counts(run: Run, price: Price, caching: bool, pause: float = 0) -> dict[str, list[int]]:
    """By turn, the size of the request, how it divides among the charges, and the output."""
    record = billed_requests(run)
    overhead = run.limits.tokenizer.request_overhead  # it opens the reply, so it is never cached
    sizes = [packed.size for packed in record]
    shared = list(shared_prefixes(run.chat, run.limits, record))
    writes_are_charged = caching and price.cache_write is not None
    reads, writes = [], []
    for size, prefix, idle in zip(sizes, shared, idle_seconds(run.chat), strict=True):
        alive = (pause if idle is None else idle) <= price.cache_lifetime
        reads.append(price.cacheable(prefix) if caching and alive else 0)
        writes.append(price.cacheable(size - overhead) - reads[-1] if writes_are_charged else 0)
    return {
        "request": sizes,
        "shared": shared,
        "input": [s - r - w for s, r, w in zip(sizes, reads, writes, strict=True)],
        "cache_read": reads,
        "cache_write": writes,
        "output": list(_outputs(run)),
    }


def billed_requests(run: Run) -> list[Packed]:
    """The run's requests. A refused one is billed as if accepted, and `full` as if unlimited."""
    if not isinstance(run, Run):
        raise MemsimError(f"A bill needs a run from memsim.simulate, not a {type(run).__name__}.")
    record, limits, update = list(run.record), run.limits, run.update
    unlimited = None
    for place in (place for place, packed in enumerate(run.record) if packed.overflow):
        memory = update.memory if update and place + 1 >= update.turn else run.memory
        if any(part.packing == "all or nothing" for part, _ in Hybrid(memory).parts):
            unlimited = unlimited or simulate(
                run.chat,
                run.memory,
                tokenizer=limits.tokenizer,
                extra=limits.extra,
                pin_system=limits.pin_system,
                update=update,
            )
            record[place] = unlimited.record[place]
    return record


def idle_seconds(chat: Conversation) -> list[float | None]:
    """For each turn, the time since the request before it, or None where the chat does not say."""
    times = [next((m.time for m in t.messages if m.time is not None), None) for t in chat.turns]
    return [None if a is None or b is None else b - a for a, b in pairwise([None, *times])]


def _outputs(run: Run) -> Iterator[int]:
    """What the model wrote on each turn. Framing and tools' results are not its output."""
    tokenizer = run.limits.tokenizer
    totals = running_sizes(run.chat, tokenizer)
    for turn in run.chat.turns:
        yield sum(
            totals[place + 1] - totals[place] - tokenizer.message_size(Message(m.role, "", m.name))
            for place, m in enumerate(turn.messages, turn.start)
            if m.role == "assistant"
        )


def _uploads(run: Run, sizes: list[int], shared: list[int]) -> Iterator[int]:
    """What the client uploads if the provider keeps each request and its reply.

    That helps only a request that continues the last one. Any other is uploaded whole.
    """
    totals = running_sizes(run.chat, run.limits.tokenizer)
    overhead = run.limits.tokenizer.request_overhead
    yield from sizes[:1]
    for n, (last, turn) in enumerate(pairwise(run.chat.turns), 1):
        added = totals[turn.start + 1] - totals[last.start + 1]
        if shared[n] == sizes[n - 1] - overhead and sizes[n] == sizes[n - 1] + added:
            replies = [p for p, m in enumerate(last.messages, last.start) if m.role == "assistant"]
            held = sum(totals[place + 1] - totals[place] for place in replies)
            yield added - held + overhead + run.limits.extra
        else:
            yield sizes[n]
