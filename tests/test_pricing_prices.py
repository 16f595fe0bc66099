"""Presets, price files and users' own prices."""

import json
import runpy
from dataclasses import asdict
from datetime import UTC, date, datetime
from importlib.metadata import version
from pathlib import Path

import pytest

from memsim import MemsimError
from memsim.pricing import Price, get_price, presets
from memsim.pricing.small_print import price_caveats


def test_every_preset_is_dated_and_says_where_each_figure_is_from():
    assert len(presets()) >= 4
    for name, price in presets().items():
        assert get_price(f" {name.upper()} ") == price
        assert date.fromisoformat(price.date).year >= 2026
        assert price.source.startswith("genai-prices ")
        assert "not from genai-prices" in price.caching_source
        assert price.cache_read < price.input < price.output


def test_the_presets_are_what_the_script_writes():
    pytest.importorskip("genai_prices", reason="only updating the prices needs genai-prices")
    saved = list(presets().values())
    if saved[0].source != f"genai-prices {version('genai-prices')}":
        pytest.skip(f"the presets are from {saved[0].source}, and another version is installed")
    script = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "update_prices.py"))
    assert script["prices"](datetime.fromisoformat(saved[0].date).replace(tzinfo=UTC)) == saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_holds_one_price(tmp_path, encoding):
    path = tmp_path / "mine.json"
    path.write_text('{"input": 2, "output": 8}', encoding=encoding)
    assert get_price(path) == get_price(str(path)) == Price(2, 8, name="mine")
    path.write_text(json.dumps(asdict(get_price("gpt-4o"))), encoding=encoding)
    assert get_price(path) == get_price("gpt-4o")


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
    with pytest.raises(MemsimError, match="Choose from gpt-4o"):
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
