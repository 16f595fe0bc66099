"""Dollars that cannot be known are never shown as a number, and never win."""

import csv
import io
import json
import math
import os
import re
import subprocess
from dataclasses import replace

import pytest
from test_cli import MEMSIM, WORDS, export_of
from test_log_money import LOGS, claude, write
from test_own_chats import figures, plain, words

import memsim
from memsim import MemsimError
from memsim.charts.bill import bills_chart
from memsim.chat import tokens
from memsim.pricing import Price, beside_log, bill, crossover, overview, why_no_dollars
from memsim.pricing.comparison import COARSE, cheapest_row
from memsim.pricing.logged import dollars_of, money
from memsim.pricing.suited import suited_price
from memsim.readers import Loaded
from memsim.widgets.agents import bills_explorer, savings
from memsim.widgets.bill import as_a_sum
from memsim.widgets.charges import worked_out
from memsim.widgets.own_chats import OwnChats
from memsim.widgets.own_chats.app import COST, FORGOTTEN, PAGES
from memsim.widgets.playground import Playground

SOL = "gpt-6.2-sol"
UNKNOWN_MODEL = LOGS / "unknown_model.jsonl"
DOLLARS = re.compile(r"(\$|&#36;)\W*\d")
RIYA = memsim.example("riya")

pytestmark = pytest.mark.filterwarnings("ignore::memsim.support.notices.Notice")


def summarising(messages, room):
    if len(messages) < 8:
        return messages
    return [{"role": "system", "content": f"{len(messages)} messages so far"}, *messages[-2:]]


def texts(chart):
    return [one.get_text() for one in chart.findobj(lambda one: hasattr(one, "get_text"))]


@pytest.fixture
def no_vocabulary(monkeypatch):
    fallen_back = tokens.Tokenizer("words", memsim.get_tokenizer("words").count, fell_back=True)
    monkeypatch.setattr(tokens, "_default", lambda: fallen_back)


@pytest.mark.parametrize("by", ["turn", "call"])
def test_no_sum_of_a_bill_with_unknown_upkeep_is_a_number(by):
    billed = bill(memsim.simulate(RIYA, summarising), SOL, by=by)
    sums = [
        billed["dollars"].sum(),
        billed.dollars.mean(),
        billed.tail(10)["upkeep_dollars"].sum(),
        billed[["dollars", "input"]].sum()["dollars"],
        billed["total"].iloc[-1],
    ]
    assert all(map(math.isnan, sums))
    assert billed["dollars"].head(3).sum() == billed["total"].iloc[2] > 0
    charges = ["input_dollars", "cache_read_dollars", "cache_write_dollars", "output_dollars"]
    assert billed["dollars_at_least"].sum() == pytest.approx(billed[charges].sum().sum())


def test_unknown_upkeep_is_never_the_cheapest():
    table = memsim.compare(memsim.EXAMPLES, [summarising, "window"], 1200, price=SOL)
    assert table["dollars"].isna().tolist() == [True, False] * 3
    assert math.isnan(table["dollars"].sum()) and (table["dollars_at_least"] > 0).all()
    groups = table.groupby("memory")
    for sums in (
        groups.dollars.sum(),
        groups["dollars"].mean(),
        groups.sum(numeric_only=True).dollars,
    ):
        assert math.isnan(sums["summarising"]) and sums.idxmin() == "window"
    costs = {name: {"dollars": cost, COARSE: cost} for name, cost in [("f", math.nan), ("w", 1)]}
    best, said = cheapest_row(costs, {"dollars": 2, COARSE: 2})
    assert best == "w" and "leaves out f" in said


def test_charts_and_views_say_unknown():
    run = memsim.simulate(RIYA, summarising)
    bills = {"mine": bill(run, SOL)}
    assert any("unknown (at least" in text for text in texts(bills_chart(bills)))
    assert "unknown (at least" in worked_out(bills)
    both = {"mine": run, "full": memsim.simulate(RIYA)}
    assert "Which of these sends the least is unknown" in savings(both)
    assert "has the smallest bill is unknown" in bills_explorer(both).shown[0]
    lanes = bills_explorer({"mine": run}).shown[0].partition("<details")[0]
    assert "unknown (at least" in lanes and "<i " not in lanes  # a bar would make it look cheap
    assert "unknown" in as_a_sum(run, SOL) and not DOLLARS.search(savings({"mine": run}))
    with pytest.raises(MemsimError, match="unknown"):
        crossover(bills["mine"], bill(memsim.simulate(RIYA), SOL))


def test_upkeep_that_reads_a_long_history_is_in_its_tier():
    price = Price(1, 1, tiers=[{"above": 2000, "input": 10, "output": 10}])
    billed = bill(memsim.simulate(RIYA, memsim.Compact(3000, 200), tokenizer="words"), price)
    upkeep = billed["upkeep_read"].sum() + billed["upkeep_written"].sum()
    assert upkeep and billed["upkeep_dollars"].sum() == pytest.approx(upkeep * 10 / 1e6)


def test_a_log_with_an_unpriced_call_has_no_total(cli):
    [row] = csv.DictReader(io.StringIO(cli("list", UNKNOWN_MODEL, "--format", "csv").out))
    assert row["dollars"] == "" and float(row["dollars_at_least"]) == pytest.approx(0.4002)
    for command in "list", "compare":
        rows = json.loads(cli(command, UNKNOWN_MODEL, "--format", "json").out)
        assert {row["dollars"] for row in rows} == {None}
    for command in "list", "replay", "compare":
        out = cli(command, UNKNOWN_MODEL).out
        assert re.search(r"at least \$0.400", out) and "The cheapest is" not in out
        assert not re.search(r"(cost|came to) \$0.400", out)
    app = OwnChats(UNKNOWN_MODEL)
    assert "cost at least" in words(app) and "no memory can be called the cheapest" in words(app)
    [chat] = app.chats
    priced = beside_log(chat, "claude-opus-5-5").table["the log says"]
    assert priced["dollars"] == pytest.approx(4.0004)


@pytest.mark.parametrize(
    "line",
    [
        claude("assistant", "Aside", 2, model="mine", isSidechain=True),
        {"type": "system", "subtype": "compact_boundary", "sessionId": "s"},
    ],
)
def test_any_part_of_a_log_with_no_price_or_usage_makes_its_total_unknown(tmp_path, line):
    lines = [claude("user", "Go"), claude("assistant", "Hm", 1), claude("assistant", "Done", 3)]
    write(tmp_path / "whole.jsonl", *lines)
    write(tmp_path / "short.jsonl", *lines[:2], line, lines[2])
    assert dollars_of(memsim.load(tmp_path / "whole.jsonl")[0].log) == 4
    assert math.isnan(dollars_of(memsim.load(tmp_path / "short.jsonl")[0].log))


def test_a_choice_that_depends_on_an_unpublished_step_is_not_made(cli):
    if memsim.get_tokenizer().name != "o200k_base":
        pytest.skip("the figures are in o200k_base")
    options = "compare", "riya", "--memory", "full", "window", "--budget", 1200, "--price"
    assert "Which is the cheapest is unknown" in cli(*options, "gpt-5.2").out
    assert "The cheapest is window" in cli(*options, "gpt-5.5").out
    assert "Doing nothing wins" in cli(*options, SOL).out
    chart = bills_chart({"full": bill(memsim.simulate(RIYA), "gpt-5.2")})
    assert "The bill so far, at gpt-5.2 prices, at best" in texts(chart)


def test_words_are_priced_only_when_they_are_named(no_vocabulary, cli):
    for ask in (
        lambda tokenizer: bill(memsim.simulate(RIYA, tokenizer=tokenizer), SOL),
        lambda tokenizer: memsim.compare(RIYA, "full", price=SOL, tokenizer=tokenizer),
        lambda tokenizer: overview([RIYA], SOL, tokenizer),
    ):
        assert ask("words")["dollars"].sum() > 0
        for unnamed in None, memsim.get_tokenizer():
            with pytest.raises(MemsimError, match="no vocabulary"):
                ask(unnamed)
    for command in "replay", "compare":
        assert "no vocabulary" in cli(command, "riya", "--price", SOL, status=1).err
        assert "dollars" in cli(command, "riya", "--price", SOL, *WORDS).out


def test_a_log_keeps_its_own_dollars_with_no_vocabulary(no_vocabulary, cli):
    path = LOGS / "claude_two_models.jsonl"
    report = beside_log(memsim.load(path)[0])
    assert report.table.loc["dollars"].tolist() == [pytest.approx(0.81), None]
    assert not [gap for gap in report.gaps if gap.figure == "dollars"]
    for command in "list", "replay", "compare":
        assert "$0.810" in cli(command, path).out
    out = cli("compare", path, "--format", "json")
    assert "dollars" not in json.loads(out.out)[0] and why_no_dollars() in out.err


def test_the_apps_give_no_dollars_with_no_vocabulary(no_vocabulary):
    app = OwnChats()
    for page in PAGES:
        assert app.set(page=page).problem is None and not DOLLARS.search(words(app))
        assert all(isinstance(item, str) for item in app.shown)
        assert ("no vocabulary" in words(app)) == (page == COST)
    assert "tokenizer" not in Playground().source


@pytest.mark.slow
def test_a_real_fall_back_is_not_priced(tmp_path):
    env = {"MEMSIM_CACHE": str(tmp_path), "MEMSIM_OFFLINE": "1", "TIKTOKEN_CACHE_DIR": ""}
    command = [*MEMSIM, "replay", "riya", "--price", SOL]
    done = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "") and "no vocabulary" in done.stderr


def test_unclear_dates_are_not_billed_with_caching(monkeypatch):
    why = "The dates can be read in two ways."
    chat = replace(RIYA, unclear_times=why)
    for ask in (
        lambda: bill(memsim.simulate(chat), SOL),
        lambda: memsim.compare(chat, "full", price=SOL),
        lambda: overview([chat], SOL),
    ):
        with pytest.raises(MemsimError, match=why):
            ask()
    uncached = [bill(memsim.simulate(one), SOL, caching=False) for one in (chat, RIYA)]
    assert uncached[0].equals(uncached[1])
    monkeypatch.setattr("memsim.widgets.own_chats.app.read", lambda path: Loaded([chat], []))
    app = OwnChats("mine.csv")
    assert why in words(app) and not DOLLARS.search(words(app))
    assert app.set(page=FORGOTTEN).problem is None


@pytest.mark.parametrize(
    ("file", "price", "said"),
    [
        ("chatgpt_link_marks.json", SOL, "A ChatGPT export"),
        ("gemini_takeout.json", "gemini-3.8-flash", "A Gemini export"),
        ("deepseek_conversations.json", SOL, "no price for DeepSeek"),
        ("librechat.json", SOL, "does not know which model"),
    ],
)
def test_the_price_that_suits_a_chat_says_what_it_assumes(file, price, said):
    suited = suited_price(memsim.load(LOGS.parent / "inputs" / file)[0])
    assert suited.price.name == price and said in suited.assumed and price in suited.assumed


def test_a_claude_export_is_priced_as_claude(tmp_path):
    app = OwnChats(export_of(tmp_path, "One"))
    wanted = bill(memsim.simulate(app.chat), "claude-sonnet-5-5")["dollars"].sum()
    assert figures(app)["full history"] == money(wanted)
    assert "claude-sonnet-5-5 are assumed" in words(app) and "gpt" not in plain(words(app))


def test_memories_are_ranked_with_their_upkeep(cli, tmp_path):
    path = export_of(tmp_path, "One", "Two", text="I live in Graz.")
    table = memsim.compare(memsim.load(path), "facts", 500)
    total = table["total"].sum() + table["upkeep"].sum()
    out = cli("compare", path, "--memory", "facts", "--budget", 500).out
    assert re.search(rf"facts \(rules\) +500 +{total} ", out.partition("together:")[2])


def test_what_rules_wrote_is_labelled_once(cli):
    options = "riya", "--memory", "summary", "--budget", 500
    assert "summary (rules)  " in cli("compare", *options).out
    assert "under summary (rules)," in cli("replay", *options).out
    assert "from summary (rules)]" in cli("replay", *options, "--ask", "Who am I?").out
    [row] = json.loads(cli("compare", *options, "--format", "json").out)
    assert (row["memory"], row["written_by"]) == ("summary", "rules")
    billed = bill(memsim.simulate(RIYA, "summary", 500), SOL)
    for name in "summary", "summary (rules)":
        assert any(t.startswith("summary (rules)\n") for t in texts(bills_chart({name: billed})))
