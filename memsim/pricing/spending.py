"""Where a log's money went, as figures and in lines of text."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.chat.log import CHAT, SUB_AGENT, UNDONE, Billed, Log
from memsim.pricing.logged import (
    HOUR,
    charges_of,
    dollars_of,
    misses,
    money,
    why_unknown,
    without_cost,
    without_rate,
)
from memsim.pricing.own_terms import own_terms
from memsim.pricing.price import Price, of_model

MOST = 5  # turns and tools listed
NAMES = {"input": "uncached input", "cache_read": "cache reads", "cache_write": "cache writes"}


class CacheMisses(NamedTuple):
    """The `calls` that missed, and `when`. `amount` spells the `dollars` over what hits cost."""

    calls: int
    dollars: float
    amount: str
    when: Counter[str]


def spending(whole: Run, log: Log, otherwise: Price | None) -> Iterator[str]:
    """`whole` is a run of the full history, which gives only the sizes of the tools' results."""
    chat = whole.chat
    calls = log.ledger
    costs = [sum(each.values()) for each in charges_of(log, otherwise)]
    name = chat.title + (f" ({log.file})" if log.file.rpartition("/")[2] not in chat.title else "")
    if not calls:
        yield f"{name} records no usage, so it cannot say what it cost."
        return
    is_unknown = math.isnan(dollars_of(log, otherwise))
    if not is_unknown:
        yield f"{name} cost {money(sum(costs))}."
    elif any(costs):
        yield f"The cost of {name} is unknown. It is at least {money(sum(costs))}."
    else:
        yield f"{name} has no known cost."
    yield from sources(log, otherwise)
    if is_unknown and any(costs):
        yield "The dollars and shares below are only of the part that is known."
    charges = by_charge(log, otherwise)
    yield from _shares("By charge", ((NAMES.get(c, c), charges[c]) for c in charges))
    for title, labels in (
        ("By what the calls were for", [call.kind for call in calls]),
        ("By model", [call.model or "an unnamed model" for call in calls]),
    ):
        made = Counter(labels)
        named = (f"{label:.80}, {made[label]:,} call(s)" for label in labels)
        yield from _shares(title, zip(named, costs, strict=True))
    if not log.total:
        yield from _shares("The costliest turns", zip(_turns(chat, log), costs, strict=True), MOST)
        yield from _tools(whole, log)
        yield from _misses(cache_misses(chat, log, otherwise), log)


def sources(log: Log, otherwise: Price | None = None) -> Iterator[str]:
    """Where a log's dollars come from, and what they lack."""
    uncosted = without_cost(log)
    if any(call.usage.dollars for call in log.ledger):
        yield "Calls that have a cost in the log are taken at that cost."
    if uncosted:
        yield "Calls with no cost in the log are its counts, priced at each model's list prices."
    if otherwise and (unpriced := without_rate(uncosted)):
        yield f"{unpriced}, so it is priced as {otherwise.name}."
    yield from why_unknown(log, otherwise)


def by_charge(log: Log, otherwise: Price | None = None) -> dict[str, float]:
    """The known dollars for each charge that has any, largest first."""
    sums: defaultdict[str, float] = defaultdict(float)
    for charges in charges_of(log, otherwise):
        for charge, dollars in charges.items():
            sums[charge] += dollars
    return {c: sums[c] for c in sorted(sums, key=sums.__getitem__, reverse=True) if sums[c]}


def cache_misses(chat: Conversation, log: Log, otherwise: Price | None = None) -> CacheMisses:
    terms = own_terms(log, otherwise or Price(0, 0, 0)) or Price(0, 0)
    missed = list(misses(log, terms))
    lifetime = HOUR if terms.hour_cache else terms.cache_lifetime
    when: Counter[str] = Counter()
    for before, call, _ in missed:
        new_turn = chat.turn_of(before.place) != chat.turn_of(call.place)
        when["on the first call after a message from the user"] += new_turn
        pause = call.time - before.time if call.time and before.time else 0
        when[f"after a pause of over {lifetime / 60:.0f} minutes"] += pause > lifetime
        when["after a change of model"] += call.model != before.model
    priced = [miss for miss in missed if otherwise or of_model(miss.call.model or "")]
    extra = sum(miss.dollars for miss in priced)
    amount = money(max(extra, 0))
    amount = amount if len(priced) == len(missed) else f"at least {amount}"
    return CacheMisses(len(missed), extra, amount, +when)


def _shares(
    title: str, costs: Iterable[tuple[str, float]], most: int | None = None
) -> Iterator[str]:
    """Dollars by label, largest first. A single label would say nothing new."""
    sums: defaultdict[str, float] = defaultdict(float)
    for label, dollars in costs:
        sums[label] += dollars
    if len(sums) > 1 and (whole := sum(sums.values())):
        yield from ("", f"{title}:")
        for label in sorted(filter(sums.get, sums), key=sums.__getitem__, reverse=True)[:most]:
            yield f"{money(sums[label]):>12}{sums[label] / whole:>6.0%}  {label}"


def _turns(chat: Conversation, log: Log) -> list[str]:
    """For each call, a label for its turn. A sub-agent's call goes by its time."""
    times = [turn.messages[0].time or 0 for turn in chat.turns]

    def number(call: Billed) -> int:
        if call.kind == SUB_AGENT:
            return bisect_right(times, call.time) if call.time else 0
        return 0 if call.kind == UNDONE else chat.turn_of(call.place - (call.kind != CHAT))

    numbers = list(map(number, log.ledger))
    labels = {0: "calls that are in none of the chat's turns"}
    for n, made in Counter(filter(None, numbers)).items():
        typed = " ".join(re.sub(r"</?command-\w+>", " ", chat.turns[n - 1].question[:300]).split())
        opening = f"{typed[:50]}..." if len(typed) > 50 else typed
        labels[n] = f'turn {n:,}, {made:,} call(s): "{opening}"'
    return [labels[n] for n in numbers]


def _tools(whole: Run, log: Log) -> Iterator[str]:
    """A result is sent with every later call, until the next compaction."""
    messages = whole.chat.messages
    places = [call.place for call in log.calls]
    ends = [*(one.place for one in log.compactions), len(messages) + 1]
    names: dict[str | None, str] = {}
    sent: Counter[str] = Counter()
    for n, message in enumerate(messages):
        names.update((call.id, call.name) for call in message.tool_calls)
        if message.role == "tool":
            times = bisect_right(places, ends[bisect_right(ends, n)] - 1) - bisect_right(places, n)
            sent[names.get(message.tool_call_id, "tool")] += whole.settings.size(n, n + 1) * times
    if not +sent:
        return
    title = f"Tools' output re-sent most, in {whole.unit}"
    has_share = whole.limits.tokenizer.framed  # words are no share of the log's tokens
    logged = sum(call.usage.sent for call in log.ledger if call.kind == CHAT) or 1
    yield from ("", f"{title}, and its share of all sent:" if has_share else f"{title}:")
    for name, size in (+sent).most_common(MOST):
        share = f"{size / logged:>6.0%}" if has_share else ""
        yield f"{size:>12,}{share}  {name:.60}"


def _misses(missed: CacheMisses, log: Log) -> Iterator[str]:
    cost = f", which cost {missed.amount} more than hits would have" if missed.dollars > 0 else ""
    yield from ("", f"The cache missed on {missed.calls:,} of {len(log.calls):,} call(s){cost}.")
    yield from (f"{count:>12,}  {what}" for what, count in missed.when.items())
