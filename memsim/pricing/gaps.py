"""Why an agent's log and a simulation of it differ, worked out from the log's own figures.

Calls, cache misses and output can be counted. What the provider's tokenizer and a hidden prompt
add can only be fitted, from how the logged sizes grow beside the simulated ones.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from memsim.chat.log import CHAT, Billed, Log, Usage
from memsim.pricing.logged import at_rates, misses
from memsim.pricing.price import Price

CALLS = "calls"
SENT = "tokens sent"
DOLLARS = "dollars"
EARLY = "billed replies before any user message, for which memsim makes no call"
PLAUSIBLE = 0.5, 3  # the provider's tokens for each of ours, or for each word


class Gap(NamedTuple):
    """How much a `cause` adds to a simulated `figure`. A `fitted` amount is no count."""

    figure: str
    cause: str
    amount: float
    fitted: bool = False


class Pair(NamedTuple):
    """One call, as logged and as simulated. `stretch` is the number of compactions before it."""

    usage: Usage
    size: int
    cache_read: int
    stretch: int


class LoggedRun:
    """A log, lined up with the `bill` by call of a simulation whose replies are at `places`."""

    def __init__(self, log: Log, bill: pd.DataFrame, places: Sequence[int]) -> None:
        self.log = log
        self.bill = bill
        self.by_call = any(call.usage for call in log.calls) or not log.total
        self._calls = [call for call in log.ledger if call.kind == CHAT]
        self.usages = [call.usage for call in self._calls]
        usage = {call.place: call.usage for call in self._calls if self.by_call}
        self._reads = dict(zip(places, bill["cache_read"], strict=True))
        self._early = [c for c in self._calls if self.by_call and c.place not in self._reads]
        self.early = [call.usage for call in self._early]
        self.unlogged = bill.loc[[self.by_call and place not in usage for place in places]]
        compactions = [compaction.place for compaction in log.compactions]
        self.pairs = [
            Pair(usage[place], size, read, bisect_right(compactions, place))
            for place, size, read in zip(places, bill["request"], bill["cache_read"], strict=True)
            if place in usage
        ]

    def total(self, field: str) -> float | None:
        """What the log says in all, or None if it does not say."""
        values = [getattr(call.usage, field) for call in self.log.ledger]
        if not values or None in values or (field.startswith("cache") and not self.by_call):
            return None
        total: float = sum(values)
        return total

    def priced(self, price: Price, usages: Iterable[Usage] | None = None) -> float:
        """The log's own counts, at this price."""
        calls = self._calls if usages is None else map(Billed, usages)
        return sum(sum(self._charges(call, price).values()) for call in calls)

    def _charges(self, call: Billed, price: Price) -> dict[str, float]:
        return at_rates(call, price.for_model(call.model), self.by_call)

    def call_gaps(self) -> list[Gap]:
        return [Gap(CALLS, EARLY, len(self.log.calls) - len(self.bill))]

    def sent_gaps(self) -> list[Gap]:
        gaps = [
            Gap(SENT, EARLY, sum(usage.sent for usage in self.early)),
            Gap(SENT, self._unlogged, -int(self.unlogged["request"].sum())),
        ]
        difference = sum(usage.sent for usage in self.usages) - int(self.bill["request"].sum())
        rest = difference - sum(gap.amount for gap in gaps)
        own = "compactions" if self.log.compactions else "trimming"
        cause = f"another tokenizer, a hidden prompt or the agent's {own}: the log cannot say which"
        return (self._fitted() or [Gap(SENT, cause, rest)]) + gaps

    def dollar_gaps(self, price: Price) -> list[Gap]:
        """Up to the counts of the chat's own calls, at this price."""
        charges = [self._charges(c, price) for c in self._calls if c not in self._early]
        priced = self.priced(price)
        output = sum(charge["output"] for charge in charges)
        early = priced - sum(sum(charge.values()) for charge in charges)
        counted = "as the provider counted it, with any reasoning"
        if any(call.placeholder for call in self._calls):
            counted = "as the log gives it, which is too little"
        output -= self.bill["output_dollars"].sum() - self.unlogged["output_dollars"].sum()
        gaps = [
            self._misses(price),
            Gap(DOLLARS, f"output {counted}", float(output)),
            Gap(DOLLARS, EARLY, early),
            Gap(DOLLARS, self._unlogged, -float(self.unlogged["dollars"].sum())),
        ]
        rest = priced - float(self.bill["dollars"].sum()) - sum(gap.amount for gap in gaps)
        cause = "the other number of tokens sent" + (
            ", none of them cached" if not self.by_call else ""
        )
        return [*gaps, Gap(DOLLARS, cause, rest)]

    @property
    def _unlogged(self) -> str:
        return f"{len(self.unlogged):,} call(s) for which the log gives no usage"

    def _slope(self) -> float | None:
        """The provider's tokens for each of ours, if the log shows it."""
        pairs = self.pairs
        first = {pair.stretch: pair for pair in reversed(self.pairs)}
        ours = sum(pair.size - first[pair.stretch].size for pair in pairs)
        theirs = sum(pair.usage.sent - first[pair.stretch].usage.sent for pair in pairs)
        return theirs / ours if ours and PLAUSIBLE[0] <= theirs / ours <= PLAUSIBLE[1] else None

    def hidden_prompt(self) -> float:
        """What the first call sent that the log does not show. No prompt is less than nothing."""
        slope = self._slope() or 1
        return max([0, *(pair.usage.sent - slope * pair.size for pair in self.pairs[:1])])

    def _fitted(self) -> list[Gap]:
        """Fit logged = slope * simulated + offset, with a new offset after each compaction.

        The lines go through each stretch's first call, where the hidden prompt shows best.
        """
        pairs = self.pairs
        first = {pair.stretch: pair for pair in reversed(self.pairs)}
        if not (slope := self._slope()):
            return []
        offsets = [first[p.stretch].usage.sent - slope * first[p.stretch].size for p in pairs]
        compacted = sum(offset - offsets[0] for offset in offsets)
        each = self.hidden_prompt()
        simulated = sum(pair.size for pair in pairs)
        hidden = each * len(pairs)
        counted = sum(pair.usage.sent for pair in pairs) - hidden - compacted
        ratio = f"{counted / simulated:.2f}"
        causes = {
            f"another tokenizer and framing, about {ratio} times ours": counted - simulated,
            f"a hidden prompt and tools, about {roughly(each):,.0f} tokens a call": hidden,
            f"the log's own {len(first) - 1} compaction(s), which are not simulated": compacted,
        }
        return [Gap(SENT, cause, n, fitted=True) for cause, n in causes.items() if abs(n) >= 0.5]

    def _misses(self, price: Price) -> Gap:
        missed = list(misses(self.log, price))
        real = [miss.dollars for miss in missed if self._reads.get(miss.call.place)]
        avoided = f"an ideal cache avoids {len(real):,} of the log's {len(missed):,}"
        return Gap(DOLLARS, f"real cache misses: {avoided}", sum(real))


def roughly(amount: float) -> float:
    """A fitted figure is shown to two digits, so that nobody takes it for a count."""
    return float(f"{amount:.2g}")
