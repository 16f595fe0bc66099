"""A log's own terms: each call at its own model, with its kind of cache and its hidden prompt."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from memsim.analysis.run import Run
from memsim.chat.log import CHAT, Log
from memsim.pricing.billing import bill
from memsim.pricing.gaps import LoggedRun, roughly
from memsim.pricing.logged import HOUR, HOUR_WRITE, without_rate
from memsim.pricing.price import Price, of_model

OWN = "log"  # in place of a price


@dataclass(frozen=True)
class OwnTerms(Price):
    """The price of a log's main model, which gives way to each call's own unless it is `chosen`."""

    chosen: bool = False
    hour_cache: bool = False  # the agent asks for a cache that lasts an hour
    hidden_prompt: int = 0  # the estimated size of what each request had, and the log does not show
    unpriced: str = ""  # what to say of models with no rate

    def for_model(self, model: str | None, simulated: bool = False) -> Price:
        price = self if self.chosen else of_model(model or "") or self
        return _for_an_hour(price) if simulated and self.hour_cache else price


def own_terms(log: Log, otherwise: Price | None = None) -> OwnTerms | None:
    """A model with no rate gets the main model's, or else `otherwise`. None if neither is there."""
    calls = [call for call in log.ledger if call.kind == CHAT]
    used = Counter(filter(None, (of_model(call.model or "") for call in log.calls)))
    main = max(used, key=used.__getitem__, default=otherwise)
    if main is None:
        return None
    unpriced = without_rate(calls)
    own: dict[str, Any] = {
        "name": " and ".join(price.name for price, _ in used.most_common()) or main.name,
        "hour_cache": 2 * sum(call.hour for call in calls)
        > sum(c.usage.cache_write for c in calls),
        "unpriced": unpriced and f"{unpriced}, so the simulation uses {main.name}'s.",
    }
    return OwnTerms(**(vars(main) | own))


def with_hidden_prompt(price: Price, whole: Run) -> OwnTerms:
    """`whole` is a run of the full history. A price other than a log's own is for every call."""
    terms = price if isinstance(price, OwnTerms) else OwnTerms(**vars(price), chosen=True)
    return replace(terms, hidden_prompt=int(roughly(lined_up(whole, Price(0, 0)).hidden_prompt())))


def lined_up(whole: Run, price: Price) -> LoggedRun:
    places = [call.stop for call, _ in whole.call_record]
    return LoggedRun(whole.chat.log or Log(""), bill(whole, price, by="call"), places)


@cache
def _for_an_hour(price: Price) -> Price:
    if price.cache_write is None:
        return price
    tiers = tuple(replace(tier, cache_write=HOUR_WRITE * tier.input) for tier in price.tiers)
    return replace(price, cache_lifetime=HOUR, cache_write=HOUR_WRITE * price.input, tiers=tiers)
