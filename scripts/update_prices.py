"""Rewrite data/prices.json from the table of models in the litellm package. This uses no network.

    pip install --upgrade --no-deps litellm
    python scripts/update_prices.py

The table is read as a file: litellm itself is never imported. It has no caching step, lifetime or
marking, no minimum for OpenAI, and no tokenizers. Those are kept below, and need checking against
the providers' documentation.
"""

import json
import re
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

from memsim.pricing import Price

TARGET = Path(__file__).resolve().parents[1] / "data" / "prices.json"
TABLE = "litellm/model_prices_and_context_window_backup.json"
COSTS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
NOTED = "as noted in December 2026, not from litellm and not checked against a live service"
OPENAI = {
    "cache_minimum": 1024,
    "cache_step": 128,
    "tokenizer": "o200k_base",
    "caching_source": f"cache_minimum, cache_step and cache_lifetime are {NOTED}",
}
GPT_5_2 = OPENAI | {"cache_lifetime": 1800}
LATER = GPT_5_2 | {
    "tokenizer": "",
    "caching_source": f"cache_minimum, cache_step and cache_lifetime are GPT-5.2's, {NOTED}",
}
ANTHROPIC = {"cache_marked": True, "caching_source": f"cache_marked and cache_lifetime are {NOTED}"}
GOOGLE = {"caching_source": "cache_step and cache_lifetime are assumed, not from litellm"}
MODELS: dict[str, dict[str, Any]] = {
    "gpt-5.2": GPT_5_2,
    "gpt-5.4-mini": LATER,
    "gpt-6.2-sol": LATER,
    "gpt-6-luna": LATER,
    "claude-opus-5-5": ANTHROPIC,
    "claude-sonnet-5-5": ANTHROPIC,
    "claude-haiku-5-5": ANTHROPIC,
    "claude-haiku-4-5": ANTHROPIC,
    "gemini/gemini-4-carbon": GOOGLE,
    "gemini/gemini-3.8-flash": GOOGLE,
    "gemini/gemini-3.1-pro-preview": GOOGLE,
    # Retired names stay, because programs and logs use them.
    "gpt-4o": OPENAI,
    "gpt-4o-mini": OPENAI,
    "gpt-5-mini": OPENAI,
    "claude-sonnet-4-5": ANTHROPIC,
}


def rates(entry: dict[str, Any], suffix: str = "") -> dict[str, Any]:
    """Dollars per million tokens. A tier that does not name a charge keeps the ordinary rate."""
    found = {charge: entry.get(key + suffix, entry.get(key)) for charge, key in COSTS.items()}
    return {charge: round(cost * 1e6, 6) for charge, cost in found.items() if cost is not None}


def price(key: str, entry: dict[str, Any], **origin: str) -> Price:
    """One of litellm's entries, with the terms that it lacks."""
    above = (re.fullmatch(rf"{COSTS['input']}(_above_(\d+)k_tokens)", name) for name in entry)
    tiers = [{"above": int(tier[2]) * 1000, **rates(entry, tier[1])} for tier in above if tier]
    terms = {
        **rates(entry),
        **MODELS[key],
        "tiers": tiers,
        "context_window": entry["max_input_tokens"],
        "retires": entry.get("deprecation_date", ""),
    }
    if "cache_minimum" not in terms:
        terms["cache_minimum"] = int(entry["prompt_cache_min_tokens"])
    return Price(name=key.rpartition("/")[2], **terms | origin)


def prices(table: dict[str, Any], source: str, date: str) -> list[Price]:
    """The presets. One that the table has dropped keeps its last price, and that price's date."""
    saved = {row["name"]: Price(**row) for row in json.loads(TARGET.read_text(encoding="utf-8"))}
    made = []
    for key in MODELS:
        if key in table:
            made.append(price(key, table[key], source=source, date=date))
        elif kept := saved.get(key.rpartition("/")[2]):
            made.append(kept)
        else:
            raise SystemExit(f"{source} does not list {key}: correct it in MODELS.")
    return made


if __name__ == "__main__":
    try:
        litellm = distribution("litellm")
    except PackageNotFoundError:
        raise SystemExit("Run `pip install --upgrade --no-deps litellm` first.") from None
    listed = json.loads(Path(str(litellm.locate_file(TABLE))).read_bytes())
    found = prices(listed, f"litellm {litellm.version}", datetime.now(UTC).date().isoformat())
    rows = [json.dumps({"name": each.name, **asdict(each)}) for each in found]
    TARGET.write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8", newline="\n")
    print(f"Wrote {len(rows)} prices to {TARGET}")
