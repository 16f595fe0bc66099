"""Presets, price files and users' own prices."""

import json
import runpy
from dataclasses import asdict
from datetime import date
from pathlib import Path

import pytest

import memsim
from memsim import MemsimError
from memsim.pricing import Price, get_price, presets
from memsim.pricing.price import Tier
from memsim.pricing.small_print import price_caveats


def test_every_preset_is_dated_and_says_where_each_figure_is_from():
    assert len(presets()) >= 4
    for name, price in presets().items():
        assert get_price(f" {name.upper()} ") == price
        assert date.fromisoformat(price.date).year >= 2026
        assert price.source.startswith("litellm ")
        assert "not from litellm" in price.caching_source
        assert price.cache_read < price.input < price.output


def test_retired_models_keep_their_names_and_say_so():
    retired = presets().keys() - presets(retired=False).keys()
    assert retired == {"gpt-4o", "gpt-4o-mini", "gpt-5-mini", "claude-sonnet-4-5"}
    assert "was retired on 2026-11-30" in " ".join(
        price_caveats(get_price("claude-sonnet-4-5"), "")
    )
    assert "is to be retired" in " ".join(price_caveats(Price(1, 2, retires="2999-01-01"), ""))
    assert "retired" not in " ".join(price_caveats(get_price("gpt-5.2"), ""))


def test_the_terms_of_each_provider():
    gpt, claude = get_price("gpt-5.2"), get_price("claude-opus-5-5")
    assert (gpt.cache_lifetime, gpt.cache_marked, gpt.context_window) == (1800, False, 272_000)
    assert (claude.cache_lifetime, claude.cache_marked) == (300, True)
    assert get_price("gpt-5-mini").context_window == 272_000
    tiered = get_price("gemini-3.1-pro-preview")
    assert [tiered.rates_at(size)["output"] for size in (200_000, 200_001)] == [12, 18]


@pytest.mark.parametrize(
    ("name", "minimum", "step", "lifetime", "assumed"),
    [
        ("gpt-6.2-sol", 1024, 1, 1800, False),
        ("gpt-5.6", 1024, 1, 1800, False),
        ("gpt-5.5", 2048, 2048, 1800, False),
        ("gpt-5.5-2026-04-23", 2048, 2048, 1800, False),
        ("gpt-5.2", 1024, 128, 1800, True),
        ("gpt-5", 1024, 128, 1800, True),
        ("gpt-5-codex", 1024, 128, 1800, True),
        ("gpt-4.1-2025-04-14", 1024, 128, 1800, True),
        ("gpt-4.1-mini", 1024, 128, 300, True),
        ("gpt-4o", 1024, 128, 300, True),
    ],
)
def test_the_data_and_its_script_have_openais_terms(name, minimum, step, lifetime, assumed):
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "update_prices.py"))
    saved = get_price(name)
    entry = {"input_cost_per_token": 1e-6, "output_cost_per_token": 4e-6}
    made = script["price"](name, entry | {"supports_prompt_cache_breakpoint": saved.cache_marked})
    for price in saved, made:
        terms = price.cache_minimum, price.cache_step, price.cache_lifetime, price.cache_assumed
        assert terms == (minimum, step, lifetime, assumed)


@pytest.mark.parametrize(
    ("name", "full", "window"),
    [("gpt-6.2-sol", 0.107, 0.175), ("gpt-5.5", 0.515, 0.418), ("claude-haiku-4-5", 0.147, 0.081)],
)
def test_whether_sending_less_costs_more_depends_on_the_model(name, full, window):
    if memsim.get_tokenizer().name != "o200k_base":
        pytest.skip("the figures are in o200k_base")
    table = memsim.compare(memsim.EXAMPLES, ["full", "window"], 1200, price=name)
    assert table.groupby("memory")["dollars"].mean().round(3).tolist() == [full, window]
    assert "dollars_if_coarse" not in table


def test_the_script_reads_tiers_and_keeps_a_model_that_its_source_dropped():
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "update_prices.py"))
    entry = {
        "input_cost_per_token": 1e-6,
        "output_cost_per_token": 4e-6,
        "cache_read_input_token_cost": 1e-7,
        "input_cost_per_token_above_200k_tokens": 2e-6,
        "input_cost_per_token_above_200k_tokens_batches": 1e-6,
        "output_cost_per_token_above_200k_tokens": 6e-6,
        "max_input_tokens": 500_000,
        "deprecation_date": "2030-01-01",
    }
    new, *others = script["prices"]({"gpt-6.2-sol": entry}, "litellm 9", "2029-01-01")
    assert new.tiers == (Tier(200_000, input=2, output=6, cache_read=0.1),)
    assert (new.input, new.retires, new.date) == (1, "2030-01-01", "2029-01-01")
    assert others == list(presets().values())[1:]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_holds_one_price(tmp_path, encoding):
    path = tmp_path / "mine.json"
    path.write_text('{"input": 2, "output": 8}', encoding=encoding)
    assert get_price(path) == get_price(str(path)) == Price(2, 8, name="mine")
    path.write_text(json.dumps(asdict(get_price("gpt-6-luna"))), encoding=encoding)
    assert get_price(path) == get_price("gpt-6-luna")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not valid JSON"),
        (b"\xff\x00\xfe", "not valid JSON"),
        (b"[" * 50_000, "not valid JSON"),
        (b" " * 200_000, "too large"),
        (b"[1, 2]", "must hold one price"),
        (b'{"input": 1}', "must hold one price"),
        (b'{"input": 1, "output": 2, "cached": 1}', "'cached', which is none of"),
        (b'{"input": "1", "output": 2}', "input must be a number"),
        (b'{"input": 1, "output": NaN}', "output must be a number"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, content, cause):
    (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(MemsimError, match=f"bad.json.*{cause}"):
        get_price(tmp_path / "bad.json")


@pytest.mark.parametrize("name", ["gpt-9", "", ".", "~nobody-here/x", "x" * 300, "a\0b", None, 3])
def test_an_unknown_price_lists_the_presets(name):
    with pytest.raises(MemsimError, match="Choose from gpt-6.2-sol"):
        get_price(name)


@pytest.mark.parametrize(
    "terms",
    [
        {"input": -1},
        {"input": None},
        {"output": float("inf")},
        {"output": 10**400},
        {"cache_read": True},
        {"cache_write": 1},
        {"cache_step": 0},
        {"cache_minimum": 1.5},
        {"cache_lifetime": -1},
        {"context_window": 0},
        {"name": 3},
        {"cache_marked": "no"},
        {"tiers": 3},
        {"tiers": [{"above": 9, "input": 2}]},
        {"tiers": [{"above": -1, "input": 2, "output": 2}]},
        {"tiers": [{"above": 9, "input": "2", "output": 2}]},
    ],
)
def test_a_bad_term_is_refused_by_name(terms):
    with pytest.raises(MemsimError, match=next(iter(terms))):
        Price(**{"input": 1, "output": 2, **terms})


@pytest.mark.parametrize(
    ("name", "tokenizer", "warned"),
    [
        ("gpt-4o", "o200k_base", False),
        ("gpt-4o", "gpt2", True),
        ("claude-haiku-4-5", "o200k_base", True),
    ],
)
def test_counts_in_another_models_tokens_are_said_to_be(name, tokenizer, warned):
    said = " ".join(price_caveats(get_price(name), tokenizer))
    assert (f"OpenAI's {tokenizer} tokenizer" in said) == warned
