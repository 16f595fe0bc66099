"""A model's prices and caching terms: a bundled preset, a JSON file, or your own."""

import json
import os
import re
from dataclasses import KW_ONLY, asdict, dataclass, fields, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from memsim.support.errors import MemsimError, as_list, whole_number
from memsim.support.paths import bundled

LARGEST_FILE = 100_000  # bytes
LARGEST_AMOUNT = 1e12
CHARGES = ("input", "cache_read", "cache_write", "output")
COARSE_STEP = 2048  # tokens: the longest interval that a provider has published for its cache


@dataclass(frozen=True)
class Tier:
    """The rates for all of a request that is larger than `above` tokens, and for its reply."""

    above: int
    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None


@dataclass(frozen=True)
class Price:
    """Dollars per million tokens, such as `Price(input=2, output=8, cache_read=0.5)`.

    Without `cache_read` nothing is cached. `cache_write` is the whole price of a token that goes
    into the cache; without it, such a token is ordinary input. A prefix is cached from
    `cache_minimum` tokens, in steps of `cache_step`, until `cache_lifetime` idle seconds pass.
    With `cache_marked`, only the system prompt or a whole earlier request can be read from it.
    `cache_assumed` says that the provider does not publish the step, so ours is a best case.
    `tiers` price long requests. `tokenizer` is the model's own tiktoken encoding, if it has one.
    """

    input: float
    output: float
    cache_read: float | None = None
    cache_write: float | None = None
    _: KW_ONLY
    cache_minimum: int = 0
    cache_step: int = 1
    cache_lifetime: float = 300
    context_window: int | None = None
    name: str = "custom"
    tokenizer: str = ""
    date: str = ""
    source: str = ""
    caching_source: str = ""
    cache_marked: bool = False
    cache_assumed: bool = False
    tiers: tuple[Tier, ...] = ()
    retires: str = ""  # the day on which the provider withdraws the model
    # A log's own terms, in own_terms.py, have these too.
    hidden_prompt = 0
    unpriced = ""
    chosen = True
    hour_cache = False

    def __post_init__(self) -> None:
        given = [name for name in ("cache_read", "cache_write") if getattr(self, name) is not None]
        for name in ("input", "output", "cache_lifetime", *given):
            object.__setattr__(self, name, amount(name, getattr(self, name)))
        if given == ["cache_write"]:
            raise MemsimError("A price with cache_write needs cache_read too.")
        whole_number("cache_minimum", self.cache_minimum)
        whole_number("cache_step", self.cache_step, least=1)
        if self.context_window is not None:
            whole_number("context_window", self.context_window, least=1)
        for name in ("name", "tokenizer", "date", "source", "caching_source", "retires"):
            if not isinstance(getattr(self, name), str):
                raise MemsimError(f"{name} must be text, not {getattr(self, name)!r:.40}.")
        for name in ("cache_marked", "cache_assumed"):
            if not isinstance(getattr(self, name), bool):
                raise MemsimError(f"{name} must be true or false, not {getattr(self, name)!r:.40}.")
        tiers = sorted((_tier(tier, given) for tier in as_list(self.tiers)), key=lambda t: t.above)
        object.__setattr__(self, "tiers", tuple(tiers))

    @property
    def rates(self) -> dict[str, float]:
        """Dollars per million tokens for each charge, with 0 for one that is never made."""
        return self.rates_at(0)

    def rates_at(self, size: int) -> dict[str, float]:
        """The rates for a request of this size."""
        terms = next((tier for tier in reversed(self.tiers) if size > tier.above), self)
        return {charge: getattr(terms, charge) or 0.0 for charge in CHARGES}

    def cacheable(self, size: int) -> int:
        """How much of a prefix of this size the cache can hold."""
        if self.cache_read is None or size < self.cache_minimum:
            return 0
        return size - (size - self.cache_minimum) % self.cache_step

    def for_model(self, model: str | None, simulated: bool = False) -> "Price":
        """The price for a call that a log says this model took."""
        return self

    def covers(self, model: str | None) -> bool:
        """Whether `for_model` has a rate for this model."""
        return True

    @property
    def is_best_case(self) -> bool:
        """Whether a bill with caching rests on a step that is not published."""
        return self.cache_assumed and self.cache_read is not None

    def coarse(self) -> "Price":
        """This price, with a long step in place of one that is not published."""
        if not self.is_best_case:
            return self
        minimum = max(self.cache_minimum, COARSE_STEP)
        return replace(self, cache_minimum=minimum, cache_step=COARSE_STEP, cache_assumed=False)


PriceLike = Price | str | os.PathLike[str]


def amount(name: str, value: Any) -> float:
    """Return `value` as a float, or refuse it by `name`."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and 0 <= value <= LARGEST_AMOUNT:
        return float(value)
    raise MemsimError(f"{name} must be a number from 0 to {LARGEST_AMOUNT:g}, not {value!r:.40}.")


def _tier(tier: Any, cache_charges: list[str]) -> Tier:
    """Check a tier, which may be a dict. It must have the same charges as its price."""
    charges = ["input", "output", *cache_charges]
    terms = asdict(tier) if isinstance(tier, Tier) else tier
    if not isinstance(terms, dict) or {k for k in terms if terms[k] is not None} != {
        "above",
        *charges,
    }:
        raise MemsimError(f"Each of tiers must have above, {', '.join(charges)}, and nothing else.")
    rates = {charge: amount(f"In tiers, {charge}", terms[charge]) for charge in charges}
    return Tier(whole_number("In tiers, above", terms["above"]), **rates)


def presets(retired: bool = True) -> dict[str, Price]:
    """The bundled prices, by name, with or without the models that have a day to be retired."""
    return {name: p for name, p in _bundled("prices").items() if retired or not p.retires}


@cache
def _bundled(file: str) -> dict[str, Price]:
    text = (bundled("data") / f"{file}.json").read_text(encoding="utf-8")
    return {terms["name"]: Price(**terms) for terms in json.loads(text)}


@cache
def of_model(model: str) -> Price | None:
    """The bundled price of a model, whose id may carry a provider, a date or a version."""
    name = re.sub(r"^.*/|^[\w.-]*(?:anthropic|openai)\.|\[\w+\]|-v\d(?::\d)?$", "", model.lower())
    name = name.replace(".", "-") if name.startswith("claude") else name
    known = _bundled("more_prices") | presets()
    return known.get(name) or known.get(re.sub(r"[-@]\d{4}-?\d\d-?\d\d|-latest$", "", name))


def get_price(price: PriceLike) -> Price:
    """A Price as it is, the bundled price of that model, or the price in that JSON file."""
    if isinstance(price, Price):
        return price
    if isinstance(price, str) and price.strip().lower() in presets():
        return presets()[price.strip().lower()]
    if isinstance(price, str | os.PathLike):
        path = os.path.expanduser(price)  # noqa: PTH111 (pathlib raises on an unknown ~user)
        if os.path.isfile(path):  # noqa: PTH113 (pathlib raises on an overlong name)
            return _read(Path(path))
    if isinstance(price, str) and (found := of_model(price.strip()[:200])):
        return found
    raise MemsimError(
        f"There is no price or file called {str(price)!r:.200}. "
        f"Choose from {', '.join(presets(retired=False))}, name another Claude or GPT model, "
        "or give a JSON file or a memsim.Price."
    )


def _read(path: Path) -> Price:
    where = f"The price file {path.name!r}"
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise MemsimError(f"{where} is over {LARGEST_FILE:,} bytes, too large for one price.")
        terms = json.loads(path.read_bytes())  # from bytes, json detects UTF-16 and a BOM
    except OSError as error:
        raise MemsimError(f"{where} cannot be read: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise MemsimError(f"{where} is not valid JSON: {error}.") from None
    known = [field.name for field in fields(Price)]
    if isinstance(terms, dict) and (unknown := [key for key in terms if key not in known]):
        raise MemsimError(f"{where} has {unknown[0]!r:.40}, which is none of {', '.join(known)}.")
    if not isinstance(terms, dict) or not {"input", "output"} <= terms.keys():
        raise MemsimError(f'{where} must hold one price, like {{"input": 2, "output": 8}}.')
    try:
        return Price(**{"name": path.stem, **terms})
    except MemsimError as error:
        raise MemsimError(f"{where}: {error}") from None
