"""Why an agent's log and a simulation of it differ, worked out from the log's own figures.

Calls, cache misses and output can be counted. What the provider's tokenizer and a hidden prompt
add can only be fitted, from how the logged sizes grow beside the simulated ones.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from memsim.chat.log import Log, Usage
from memsim.pricing.billing import MILLION
from memsim.pricing.price import Price

if TYPE_CHECKING:
    import pandas as pd

CALLS, SENT, DOLLARS = "calls", "tokens sent", "dollars"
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

    def __init__(self, log: Log, bill: "pd.DataFrame", places: Sequence[int]) -> None:
        self.log, self.bill = log, bill
        usage = {call.place: call.usage for call in log.calls if call.usage}
        self.by_call = bool(usage) or not log.total
        self.usages = list(usage.values()) or ([log.total] if log.total else [])
        self.early = [usage[place] for place in usage.keys() - set(places)]
        self.unlogged = bill.loc[[self.by_call and place not in usage for place in places]]
        compactions = [compaction.place for compaction in log.compactions]
        self.pairs = [
            Pair(usage[place], size, read, bisect_right(compactions, place))
            for place, size, read in zip(places, bill["request"], bill["cache_read"], strict=True)
            if place in usage
        ]

    def total(self, field: str) -> float | None:
        """What the log says in all, or None if it does not say."""
        values = [getattr(usage, field) for usage in self.usages]
        if not values or None in values or (field.startswith("cache") and not self.by_call):
            return None
        total: float = sum(values)
        return total

    def priced(self, price: Price, usages: Iterable[Usage] | None = None) -> float:
        """The log's own counts, at this price."""
        dollars = 0.0
        for sent, output, read, written, _ in self.usages if usages is None else usages:
            rate = price.rates_at(sent if self.by_call else 0)
            dollars += (sent - read - written) * rate["input"] + output * rate["output"]
            dollars += read * rate["input" if price.cache_read is None else "cache_read"]
            dollars += written * rate["input" if price.cache_write is None else "cache_write"]
        return dollars / MILLION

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
        priced, logged = self.priced(price), self.total("dollars")
        usages = [pair.usage for pair in self.pairs] if self.by_call else self.usages
        output = self.priced(price, usages) - self.priced(
            price, (u._replace(output=0) for u in usages)
        )
        output -= self.bill["output_dollars"].sum() - self.unlogged["output_dollars"].sum()
        gaps = [
            self._misses(price),
            Gap(DOLLARS, "output as the provider counted it, with any reasoning", float(output)),
            Gap(DOLLARS, EARLY, self.priced(price, self.early)),
            Gap(DOLLARS, self._unlogged, -float(self.unlogged["dollars"].sum())),
        ]
        rest = priced - float(self.bill["dollars"].sum()) - sum(gap.amount for gap in gaps)
        cause = "the other number of tokens sent" + ", none of them cached" * (not self.by_call)
        gaps.append(Gap(DOLLARS, cause, rest))
        if logged is not None:
            gaps.append(Gap(DOLLARS, f"other prices than {price.name}'s", logged - priced))
        return gaps

    @property
    def _unlogged(self) -> str:
        return f"{len(self.unlogged):,} call(s) for which the log gives no usage"

    def _fitted(self) -> list[Gap]:
        """Fit logged = slope * simulated + offset, with a new offset after each compaction.

        The lines go through each stretch's first call, where the hidden prompt shows best.
        """
        pairs, first = self.pairs, {pair.stretch: pair for pair in reversed(self.pairs)}
        ours = sum(pair.size - first[pair.stretch].size for pair in pairs)
        theirs = sum(pair.usage.sent - first[pair.stretch].usage.sent for pair in pairs)
        if not ours or not PLAUSIBLE[0] <= (slope := theirs / ours) <= PLAUSIBLE[1]:
            return []
        offsets = [first[p.stretch].usage.sent - slope * first[p.stretch].size for p in pairs]
        compacted = sum(offset - offsets[0] for offset in offsets)
        each = max(offsets[0], 0)  # no prompt is smaller than nothing
        simulated, hidden = sum(pair.size for pair in pairs), each * len(pairs)
        counted = sum(pair.usage.sent for pair in pairs) - hidden - compacted
        ratio = f"{counted / simulated:.2f}"
        causes = {
            f"another tokenizer and framing, about {ratio} times ours": counted - simulated,
            f"a hidden prompt and tools, about {roughly(each):,.0f} tokens a call": hidden,
            f"the log's own {len(first) - 1} compaction(s), which are not simulated": compacted,
        }
        return [Gap(SENT, cause, n, fitted=True) for cause, n in causes.items() if abs(n) >= 0.5]

    def _misses(self, price: Price) -> Gap:
        """Calls that read under half of the request before, with no compaction to explain it."""
        missed, real, cost = 0, 0, 0.0
        for last, (usage, _, simulated_read, stretch) in pairwise(self.pairs):
            read = price.cacheable(min(last.usage.sent, usage.sent))
            if stretch == last.stretch and usage.cache_read < read / 2:
                missed += 1
                if simulated_read:  # otherwise the simulated cache missed too
                    written = max(usage.cache_write + usage.cache_read - read, 0)
                    hit = usage._replace(cache_read=read, cache_write=written)
                    cost += self.priced(price, [usage]) - self.priced(price, [hit])
                    real += 1
        cause = f"real cache misses: an ideal cache avoids {real:,} of the log's {missed:,}"
        return Gap(DOLLARS, cause, cost)


def roughly(amount: float) -> float:
    """A fitted figure is shown to two digits, so that nobody takes it for a count."""
    return float(f"{amount:.2g}")
