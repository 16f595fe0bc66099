"""A log's own terms: each call at its own model, with its kind of cache and its hidden prompt."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

from memsim.analysis.run import Run
from memsim.chat.log import CHAT, Log
from memsim.pricing.billing import bill, call_sizes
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
    is_coarse: bool = False  # whether each model's unpublished step is taken to be long
    unpriced: str = ""  # what to say of models with no rate

    def for_model(self, model: str | None, simulated: bool = False) -> Price:
        price = self if self.chosen else of_model(model or "") or self
        price = price.coarse() if self.is_coarse and price is not self else price
        return _for_an_hour(price) if simulated and self.hour_cache else price

    def coarse(self) -> Price:
        return replace(cast(OwnTerms, super().coarse()), is_coarse=True)

    def covers(self, model: str | None) -> bool:
        return self.chosen or not model or of_model(model) is not None


def own_terms(log: Log, otherwise: Price | None = None) -> OwnTerms | None:
    """The terms of a log that names a model with a rate. Otherwise `otherwise`, or else None."""
    calls = [call for call in log.ledger if call.kind == CHAT]
    used = Counter(filter(None, (of_model(call.model or "") for call in log.calls)))
    main = max(used, key=used.__getitem__, default=otherwise)
    if main is None:
        return None
    unpriced = without_rate([call for call in calls if call.model]) if used else ""
    own: dict[str, Any] = {
        "name": " and ".join(price.name for price, _ in used.most_common()) or main.name,
        "hour_cache": 2 * sum(call.hour for call in calls)
        > sum(c.usage.cache_write for c in calls),
        "unpriced": unpriced and f"{unpriced}, so a simulated bill is unknown.",
        "chosen": not used,
    }
    return OwnTerms(**(vars(main) | own))


def with_hidden_prompt(price: Price, whole: Run) -> OwnTerms:
    """`whole` is a run of the full history. A price other than a log's own is for every call."""
    terms = price if isinstance(price, OwnTerms) else OwnTerms(**vars(price), chosen=True)
    return replace(terms, hidden_prompt=int(roughly(lined_up(whole, None).hidden_prompt())))


def lined_up(whole: Run, price: Price | None) -> LoggedRun:
    """A log beside a run of its full history. With no price, only the sizes mean anything."""
    places = [call.stop for call, _ in whole.call_record]
    billed = bill(whole, price, by="call") if price else call_sizes(whole)
    return LoggedRun(whole.chat.log or Log(""), billed, places)


@cache
def _for_an_hour(price: Price) -> Price:
    if price.cache_write is None:
        return price
    tiers = tuple(replace(tier, cache_write=HOUR_WRITE * tier.input) for tier in price.tiers)
    return replace(price, cache_lifetime=HOUR, cache_write=HOUR_WRITE * price.input, tiers=tiers)
