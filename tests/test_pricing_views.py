"""What the bill's charts and views draw, and totals over several bills."""

import re

import pytest

import memsim
from memsim import Conversation, MemsimError, Message
from memsim.charts.bill import bills_chart
from memsim.pricing import Price, bill, crossover, overview, presets
from memsim.pricing.logged import money
from memsim.widgets.bill import as_a_sum, caching_explorer, money_multiple, tiers_explorer
from memsim.widgets.scale import at_real_scale


def test_a_sliding_window_is_dearer_between_two_turns_worked_out_by_arithmetic():
    # Full costs 100, then 110, 120, 130... The window matches it for five turns, then costs 500:
    # its total is ahead until the sum of 410 - 10t over t from 6 is used up, at t = 76.
    chat = Conversation([Message("user", f"w{n} " * 100) for n in range(90)])
    price = Price(1, 1, cache_read=0.1)
    full = bill(memsim.simulate(chat, "full", tokenizer="words"), price)
    window = bill(memsim.simulate(chat, "window", 500, tokenizer="words"), price)
    assert crossover(window, full) == (6, 75)
    assert crossover(full, full) is None
    with pytest.raises(MemsimError, match="90 and 3 turns"):
        crossover(full, window.head(3))


@pytest.mark.parametrize("price", ["gpt-4o", "claude-sonnet-4-5"])
def test_the_overview_agrees_with_each_chats_bill(price):
    chats = [Conversation([]), memsim.uniform_chat(3), memsim.example("riya")]
    table = overview(iter(chats), price)
    assert table.index.tolist() == [2, 1, 0]
    for number, chat in enumerate(chats):
        whole = bill(memsim.simulate(chat), price)
        assert table["dollars"][number] == pytest.approx(whole["dollars"].sum())
        assert table["sent"][number] == whole["request"].sum()


@pytest.mark.parametrize(
    ("dollars", "shown"),
    [(0, "$0"), (0.0000123, "$0.0000123"), (0.5, "$0.500"), (12.345, "$12.35"), (4321.9, "$4,322")],
)
def test_a_small_cost_never_reads_as_nothing(dollars, shown):
    assert money(dollars) == shown


def test_charts_draw_the_bill_and_mark_refusals():
    priced = bill(memsim.simulate(memsim.example("riya"), "full+facts", 3000), "claude-sonnet-4-5")
    refused = priced.index[priced["overflow"]].tolist()
    axes = bills_chart({"$x^$": priced}).axes[0]
    total, crosses = axes.lines
    assert total.get_ydata()[-1] == pytest.approx(priced["dollars"].sum())
    assert list(crosses.get_xdata()) == refused
    assert axes.figure.png().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize("messages", [[], [Message("user", "Hi")]])
def test_charts_cope_with_nothing_to_pay(messages):
    free = bill(memsim.simulate(Conversation(messages)), Price(0, 0))
    assert bills_chart({"a": free}).png().startswith(b"\x89PNG")


def test_the_multiple_in_money_follows_the_price_of_output():
    view = money_multiple()
    assert "21.0 times the input, but costs 5.0 times the money" in view.shown[0]
    assert "21.0 times the input, but costs 11.0 times" in view.set(ratio=1).shown[0]


@pytest.mark.slow
def test_the_caching_view_draws_the_three_bills():
    chat = memsim.generate(200)
    view = caching_explorer(chat).set(budget=3000, drop=50, turns=180)
    runs = [("full", None), ("window", 3000), (memsim.Window(drop=0.5), 3000)]
    for line, run in zip(view.shown[1].axes[0].lines, runs, strict=True):
        totals = bill(memsim.simulate(chat, *run), "gpt-6.2-sol")["total"].head(180)
        assert list(line.get_ydata()) == totals.tolist()
    full = bill(memsim.simulate(chat), "gpt-6.2-sol").head(180)
    assert any(money(full["dollars"].sum()) in t.get_text() for t in view.shown[1].axes[0].texts)
    assert "and costs more" in view.shown[0]
    assert "costs less" in view.set(caching=False).shown[0]
    assert "costs less" in view.set(caching=True, pause=31).shown[0]
    assert "claude-haiku-4-5" in view.set(price=presets()["claude-haiku-4-5"]).shown[-1]


@pytest.mark.slow
def test_each_bill_in_the_caching_view_can_be_checked_by_hand():
    rows = cells(caching_explorer(memsim.generate(200)).shown[3])
    assert len(rows) == 3
    for _, *charges, total in rows:
        sums = [
            list(map(float, re.split(" at | a million = ", one))) for one in charges if "=" in one
        ]
        assert money(sum(count * rate / 1e6 for count, rate, _ in sums)) == f"${total}"


def test_tiers_scale_a_turn_by_turns_and_users():
    chat = memsim.example("riya")
    view = tiers_explorer(chat).set(users=1000, paying=10, turns=100)
    free, paid = (
        bill(memsim.simulate(chat, "window+facts", budget), "gpt-6.2-sol")["dollars"].mean()
        for budget in (500, 4000)
    )
    assert free < paid
    assert money(100 * (900 * free + 100 * paid))[1:] in view.shown[0]
    assert "Nobody pays" in view.set(paying=0).shown[0]


def cells(markup):
    rows = re.findall(r"<tr>(.*?)</tr>", markup)[1:]
    return [[re.sub(r"<.*?>|[$,]", "", cell) for cell in row.split("</td>")[:-1]] for row in rows]


@pytest.mark.parametrize("memory", ["full", "summary"])
@pytest.mark.parametrize(
    "price",
    [
        "gpt-6.2-sol",
        "claude-sonnet-5-5",
        Price(1, 4, tiers=[{"above": 600, "input": 2, "output": 6}]),
    ],
)
def test_a_bill_as_a_sum_can_be_checked_by_hand(memory, price):
    run = memsim.simulate(memsim.example("riya"), memory, None if memory == "full" else 1500)
    *rows, (_, _, total) = cells(as_a_sum(run, price))
    for _, arithmetic, cost in rows:
        count, rate, million = map(float, re.split(" × | ÷ ", arithmetic))
        assert count * rate / million == pytest.approx(float(cost), abs=1e-12)
    assert sum(float(row[2]) for row in rows) == pytest.approx(float(total), abs=1e-12)
    assert float(total) == pytest.approx(bill(run, price)["dollars"].sum())


def test_a_long_chat_is_billed_until_it_fills_the_context_window():
    chat, price = memsim.generate(200), Price(1, 4, 0.1, cache_lifetime=900, context_window=6000)
    shown, full = at_real_scale(chat, price, 1000), memsim.simulate(chat, "full")
    last = int((full.turns["sent"] <= 6000).sum())
    for pause, table in zip((60, 3600), shown.split("<table")[1:], strict=True):
        turn, cost, *_ = cells(table)[-1]
        assert int(turn) == last < 200 and f"After turn {last}," in shown
        assert f"${cost}" == money(bill(full, price, pause=pause)["total"][last])
    with pytest.raises(MemsimError, match="context window"):
        at_real_scale(chat, Price(1, 4, context_window=2))


def test_the_views_take_a_short_chat_with_no_probes():
    short = memsim.uniform_chat(5)
    assert "no test questions" in tiers_explorer(short).shown[1]
    assert caching_explorer(short).problem is None
