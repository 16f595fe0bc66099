"""What a log's calls cost by its own figures. Nothing here is simulated."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memsim.chat.log import CHAT, COMPACTION, Billed, Log
from memsim.pricing.billing import MILLION
from memsim.pricing.price import CHARGES, Price, of_model

HOUR = 3600  # seconds
HOUR_WRITE = 2  # times the price of input
UNDIVIDED = "not divided by the log"


class Miss(NamedTuple):
    """A call that missed the cache, the call `before` it, and the `dollars` over a hit's."""

    before: Billed
    call: Billed
    dollars: float


def money(dollars: float) -> str:
    """Dollars to three figures or to the cent, so that a small cost never reads as nothing."""
    if math.isnan(dollars):
        return "unknown"
    if dollars >= 1000 or dollars == 0:
        return f"${dollars:,.0f}"
    return f"${dollars:,.{max(2, 2 - math.floor(math.log10(dollars)))}f}"


def money_or_bound(dollars: float, known: float) -> str:
    """The dollars, or where they are unknown, the part of them that is known."""
    if math.isnan(dollars) and known:
        return f"unknown (at least {money(known)})"
    return money(dollars)


def at_rates(call: Billed, price: Price, one_request: bool = True) -> dict[str, float]:
    """The dollars for each charge. A whole run's total is no request, and so has no tier."""
    sent, output, read, written, _ = call.usage
    rate = price.rates_at(sent * one_request)
    hour = min(call.hour, written)
    read_rate = rate["input" if price.cache_read is None else "cache_read"]
    write_rate = rate["input" if price.cache_write is None else "cache_write"]
    charges = {
        "input": max(sent - read - written, 0) * rate["input"],
        "cache_read": read * read_rate,
        "cache_write": (written - hour) * write_rate + hour * HOUR_WRITE * rate["input"],
        "output": output * rate["output"],
    }
    return {charge: dollars / MILLION for charge, dollars in charges.items()}


def charges_of(log: Log, otherwise: Price | None = None) -> list[dict[str, float]]:
    """By billed call, the log's own cost, or its counts at its model's rates, or else nothing."""
    found = []
    for call in log.ledger:
        price = of_model(call.model or "") or otherwise
        own = call.usage.dollars
        charges = at_rates(call, price, not log.total) if price else {}
        charges = dict(zip(CHARGES, call.costs, strict=True)) if call.costs else charges
        if own and (whole := sum(charges.values())):
            charges = {charge: own * part / whole for charge, part in charges.items()}
        elif own:
            charges = {UNDIVIDED: own}
        found.append(charges)
    return found


def dollars_of(log: Log, otherwise: Price | None = None) -> float:
    """All that a log cost, or NaN if any part of that is unknown."""
    return math.nan if why_unknown(log, otherwise) else known_dollars(log, otherwise)


def known_dollars(log: Log, otherwise: Price | None = None) -> float:
    """What a log cost at the least: the calls that have usage, and a cost or a rate."""
    return sum((sum(charges.values()) for charges in charges_of(log, otherwise)), 0.0)


def why_unknown(log: Log, otherwise: Price | None = None) -> list[str]:
    """A sentence for each part of a log's cost that cannot be known."""
    if not log.ledger:
        return ["A chat that records no usage has no known cost."]
    said = []
    uncosted = without_cost(log)
    if not otherwise and (unpriced := without_rate(uncosted)):
        said.append(f"{unpriced}, so the total is unknown.")
    if short := sum(call.placeholder for call in uncosted):
        said.append(f"The output of {short:,} call(s) is a placeholder, so the total is unknown.")
    if log.lacks_sub_agents:
        said.append("The files of its sub-agents were not loaded, so the total is unknown.")
    if log.total:  # which covers every call
        return said
    if missing := sum(call.usage is None for call in log.calls):
        said.append(f"The log has no usage for {missing:,} call(s), so the total is unknown.")
    if len(log.compactions) > sum(call.kind == COMPACTION for call in log.ledger):
        said.append("The log has no usage for writing a compaction, so the total is unknown.")
    return said


def without_cost(log: Log) -> list[Billed]:
    """The calls that used tokens, and for which the log itself gives no dollars."""
    used = (call for call in log.ledger if call.usage.sent or call.usage.output)
    return [call for call in used if not call.usage.dollars and not any(call.costs)]


def without_rate(calls: list[Billed]) -> str:
    """The opening of a sentence that names the models with no rate, or nothing."""
    models = Counter(call.model for call in calls if not of_model(call.model or ""))
    named = (f"{model or 'an unnamed model':.80} ({n:,} call(s))" for model, n in models.items())
    return f"memsim has no rate for {', '.join(named)}" if models else ""


def misses(log: Log, price: Price) -> Iterator[Miss]:
    """Calls that read under half of the request before, with no compaction to explain it."""
    for before, call in pairwise(call for call in log.ledger if call.kind == CHAT):
        usage = call.usage
        terms = price.for_model(call.model)
        read = terms.cacheable(min(before.usage.sent, usage.sent))
        compacted = any(before.place < one.place <= call.place for one in log.compactions)
        if usage.cache_read < read / 2 and not compacted:
            written = max(usage.cache_write + usage.cache_read - read, 0)
            hit = call._replace(usage=usage._replace(cache_read=read, cache_write=written))
            missed, ideal = (sum(at_rates(one, terms).values()) for one in (call, hit))
            yield Miss(before, call, missed - ideal)
