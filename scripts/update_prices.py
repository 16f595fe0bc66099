"""Rewrite data/prices.json from the installed genai-prices package. This uses no network.

    pip install --upgrade genai-prices
    python scripts/update_prices.py

That package has no caching minimum, step or lifetime, and no tokenizers. Those are kept below, and
need checking against the providers' documentation.
"""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from genai_prices.data import providers
from genai_prices.types import ModelInfo, TieredPrices

from memsim.pricing import Price

TARGET = Path(__file__).resolve().parents[1] / "data" / "prices.json"
CACHING_SOURCE = (
    "cache_minimum, cache_step and cache_lifetime are not from genai-prices: they are the "
    "provider's terms as noted in December 2026, not checked against a live service"
)
OPENAI = {"cache_minimum": 1024, "cache_step": 128, "tokenizer": "o200k_base"}
MODELS: dict[tuple[str, str], dict[str, Any]] = {
    ("openai", "gpt-4o"): OPENAI,
    ("openai", "gpt-4o-mini"): OPENAI,
    ("openai", "gpt-5-mini"): OPENAI,
    ("openai", "gpt-5.2"): OPENAI,
    ("anthropic", "claude-haiku-4-5"): {"cache_minimum": 4096},
    ("anthropic", "claude-sonnet-4-5"): {"cache_minimum": 1024},
}


def rate(model: ModelInfo, charge: str, now: datetime) -> float | None:
    """Dollars per million tokens, which must hold for every request that the model accepts."""
    found = getattr(model.get_prices(now), f"{charge}_mtok", None)
    if isinstance(found, TieredPrices):
        if not model.context_window or any(t.start < model.context_window for t in found.tiers):
            raise SystemExit(f"{model.id} charges more for long requests, which Price cannot hold.")
        found = found.base
    return None if found is None else float(found)


def prices(now: datetime) -> list[Price]:
    """The presets, as the installed package has them at `now`."""
    known = {(provider.id, model.id): model for provider in providers for model in provider.models}
    made = []
    for key, terms in MODELS.items():
        if key not in known:
            raise SystemExit(f"genai-prices no longer lists {key[1]}: replace it in MODELS.")
        charges = ("input", "output", "cache_read", "cache_write")
        rates: dict[str, Any] = {charge: rate(known[key], charge, now) for charge in charges}
        made.append(
            Price(
                **rates,
                **terms,
                cache_lifetime=300,
                context_window=known[key].context_window,
                name=key[1],
                date=now.date().isoformat(),
                source=f"genai-prices {version('genai-prices')}",
                caching_source=CACHING_SOURCE,
            )
        )
    return made


if __name__ == "__main__":
    rows = [{"name": price.name, **asdict(price)} for price in prices(datetime.now(UTC))]
    TARGET.write_text(json.dumps(rows, indent=2) + "\n", encoding="utf-8", newline="\n")
    print(f"Wrote {len(rows)} prices to {TARGET}")
