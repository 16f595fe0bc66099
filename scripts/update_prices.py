"""Rewrite the prices in data/ from the litellm package's table of models. This uses no network.

    pip install --upgrade --no-deps litellm
    python scripts/update_prices.py

prices.json is the short list that the menus offer. more_prices.json has every other Claude and GPT
model, so that each call in a log can be priced at its own.

The table is read as a file: litellm itself is never imported. It has no caching step, lifetime or
marking, no minimum for OpenAI, and no tokenizers. Those are kept below, and need checking against
the providers' documentation.
"""

import json
import math
import re
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

from memsim.pricing import Price

TARGET = Path(__file__).resolve().parents[1] / "data" / "prices.json"
MORE = TARGET.with_name("more_prices.json")
TABLE = "litellm/model_prices_and_context_window_backup.json"
COSTS = {
    "input": "input_cost_per_token",
    "output": "output_cost_per_token",
    "cache_read": "cache_read_input_token_cost",
    "cache_write": "cache_creation_input_token_cost",
}
GUIDE = "OpenAI's caching guide of December 2026"
# GPT-5.6 and later, which match a prefix at the ends of messages.
BREAKPOINTS = {
    "cache_minimum": 1024,
    "cache_step": 1,
    "cache_marked": True,
    "cache_lifetime": 1800,
    "caching_source": f"The caching terms are from {GUIDE}, not from litellm",
}
GPT_5_5 = BREAKPOINTS | {"cache_minimum": 2048, "cache_step": 2048, "cache_marked": False}
# The guide calls the interval of earlier models "model-dependent". Their reported counts are
# rounded to 128, so no interval can do better than that.
EARLIER = {
    "cache_minimum": 1024,
    "cache_step": 128,
    "cache_assumed": True,
    "caching_source": "cache_minimum and cache_step are not published, and are a best case. "
    f"cache_lifetime is from {GUIDE} where that names the model, and is not from litellm",
}
# The earlier models whose cache lasts for five minutes, and those of them that keep it for thirty.
OLDEST = r"gpt-[34]|gpt-5(?!\.)|o\d"
LONG_LIVED = r"(gpt-5|gpt-5-codex|gpt-4\.1)(-\d{4}-\d\d-\d\d)?"
ANTHROPIC = {
    "cache_marked": True,
    "caching_source": "cache_marked and cache_lifetime are as noted in December 2026, not from "
    "litellm and not checked against a live service",
}
GOOGLE = {
    "cache_assumed": True,
    "caching_source": "cache_step and cache_lifetime are assumed, not from litellm",
}
MODELS = [
    *("gpt-6.2-sol", "gpt-6-luna", "gpt-5.5", "gpt-5.4-mini", "gpt-5.2"),
    *("claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5", "claude-haiku-4-5"),
    *("gemini/gemini-4-carbon", "gemini/gemini-3.8-flash", "gemini/gemini-3.1-pro-preview"),
    # Retired names stay, because programs and logs use them.
    *("gpt-4o", "gpt-4o-mini", "gpt-5-mini", "claude-sonnet-4-5"),
]
# A model that its maker no longer lists is taken from the first of these resellers that does.
RESOLD = (
    r"anthropic\.(claude-(?!v\d|instant).+?)(?:-v\d(?::\d)?)?",
    r"vercel_ai_gateway/anthropic/(claude-3-[\w-]+)",
    r"vertex_ai/(claude-3-[\w-]+)",
    r"azure/(gpt-[4-9].*|codex-mini)",
)


def cache_terms(name: str, entry: dict[str, Any]) -> dict[str, Any]:
    """What litellm's entry lacks, by the family of the model."""
    if name.startswith(("claude", "gemini")):
        minimum = {"cache_minimum": int(entry.get("prompt_cache_min_tokens", 1024))}
        return minimum | (ANTHROPIC if name.startswith("claude") else GOOGLE)
    if COSTS["cache_write"] in entry or entry.get("supports_prompt_cache_breakpoint"):
        return BREAKPOINTS
    if name.startswith("gpt-5.5"):
        return GPT_5_5
    is_brief = re.match(OLDEST, name) and not re.fullmatch(LONG_LIVED, name)
    return EARLIER | {"cache_lifetime": 300 if is_brief else 1800, "tokenizer": tokenizer_of(name)}


def tokenizer_of(name: str) -> str:
    """The encoding of one of OpenAI's earlier models, if it is known."""
    if re.match(r"gpt-(3\.5|4)(?![o.])", name):
        return "cl100k_base"
    return "o200k_base" if re.match(rf"{OLDEST}|gpt-5\.[12]", name) else ""


def rates(entry: dict[str, Any], suffix: str = "") -> dict[str, Any]:
    """Dollars per million tokens. A tier that does not name a charge keeps the ordinary rate."""
    found = {charge: entry.get(key + suffix, entry.get(key)) for charge, key in COSTS.items()}
    return {charge: round(cost * 1e6, 6) for charge, cost in found.items() if cost is not None}


def price(name: str, entry: dict[str, Any], **origin: str) -> Price:
    """One of litellm's entries, with the terms that it lacks."""
    above = (re.fullmatch(rf"{COSTS['input']}(_above_(\d+)k_tokens)", name) for name in entry)
    tiers = [{"above": int(tier[2]) * 1000, **rates(entry, tier[1])} for tier in above if tier]
    terms = {
        **rates(entry),
        **cache_terms(name, entry),
        "tiers": tiers,
        "context_window": entry.get("max_input_tokens"),
        "retires": entry.get("deprecation_date", ""),
    }
    hour = entry.get(COSTS["cache_write"] + "_above_1hr")
    if hour and not math.isclose(hour, 2 * entry[COSTS["input"]]):
        raise SystemExit(f"memsim takes a one-hour write as twice the input, and {name}'s is not.")
    return Price(name=name, **terms | origin)


def prices(table: dict[str, Any], source: str, date: str) -> list[Price]:
    """The presets. One that the table has dropped keeps its last price, and that price's date."""
    saved, made = read(TARGET), []
    for key in MODELS:
        if key in table:
            made.append(price(key.rpartition("/")[2], table[key], source=source, date=date))
        elif kept := saved.get(key.rpartition("/")[2]):
            made.append(kept)
        else:
            raise SystemExit(f"{source} does not list {key}: correct it in MODELS.")
    return made


def more_prices(table: dict[str, Any], source: str, date: str) -> list[Price]:
    """Every other model of Anthropic's and OpenAI's. One that the table has dropped stays too."""
    chat = {
        key: entry
        for key, entry in table.items()
        if entry.get("mode") in ("chat", "responses") and entry.get(COSTS["input"])
    }
    made: dict[str, Price] = {}
    for key, entry in chat.items():
        if entry["litellm_provider"] in ("anthropic", "openai") and not key.startswith("ft:"):
            made[key] = price(key, entry, source=source, date=date)
            if times := entry.get("provider_specific_entry", {}).get("fast"):
                fast = {
                    k: v * times if "cost" in k and isinstance(v, float) else v
                    for k, v in entry.items()
                }
                made[f"{key}-fast"] = price(f"{key}-fast", fast, source=source, date=date)
    for reseller in RESOLD:
        for key in sorted(chat, reverse=True):  # the latest snapshot first
            if found := re.fullmatch(reseller, key):
                name, origin = re.sub(r"-\d{4}-?\d\d-?\d\d$", "", found[1]), f"{source}'s {key}"
                if name not in made:
                    made[name] = price(name, chat[key], source=origin, date=date)
    return [each for name, each in sorted((read(MORE) | made).items()) if name not in MODELS]


def read(path: Path) -> dict[str, Price]:
    return {row["name"]: Price(**row) for row in json.loads(path.read_text(encoding="utf-8"))}


def write(path: Path, found: list[Price]) -> None:
    rows = [json.dumps({"name": each.name, **asdict(each)}) for each in found]
    path.write_text("[\n" + ",\n".join(rows) + "\n]\n", encoding="utf-8", newline="\n")
    print(f"Wrote {len(rows)} prices to {path}")


if __name__ == "__main__":
    try:
        litellm = distribution("litellm")
    except PackageNotFoundError:
        raise SystemExit("Run `pip install --upgrade --no-deps litellm` first.") from None
    listed = json.loads(Path(str(litellm.locate_file(TABLE))).read_bytes())
    origin = f"litellm {litellm.version}", datetime.now(UTC).date().isoformat()
    write(TARGET, prices(listed, *origin))
    write(MORE, more_prices(listed, *origin))
