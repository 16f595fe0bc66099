"""A log beside its simulation. The made-up logs have causes of known sizes, in words."""

from dataclasses import replace

import pytest
from test_pricing_calls import CACHED, agent, in_words

import memsim
from memsim import Conversation, MemsimError, Message
from memsim.chat.log import Log, LoggedCall, LoggedCompaction, Usage
from memsim.pricing import beside_log
from memsim.pricing.logs import KNOWN_PART

CHAT = agent([20] * 5)  # requests of 15, 37, 59, 81, 103 and 125, for replies at 2, 4, 6...


def logged(sizes, misses=(), chat=CHAT, first=2, model=None, **more):
    calls, before = [], 0
    for n, size in enumerate(sizes):
        read = 0 if n in misses or size is None or size < before else before
        usage = size and Usage(size, 2, read, size - read)
        calls.append(LoggedCall(first + 2 * n, usage, model))
        before = size or before
    return replace(chat, log=Log("pi", tuple(calls), **more))


def gaps(chat, figure, price=CACHED):
    """The amounts, once they are seen to add up to the whole difference."""
    report = beside_log(chat, price, "words")
    if figure == "dollars" and KNOWN_PART in report.table.index:
        figure = KNOWN_PART
    found = [gap for gap in report.gaps if gap.figure == figure]
    log, simulated = report.table.loc[figure]
    if log is not None:
        assert sum(gap.amount for gap in found) == pytest.approx(log - simulated)
    return {gap.cause: gap.amount for gap in found}


def amount(found, words):
    (match,) = (found[cause] for cause in found if words in cause)
    return match


def test_the_tokenizer_the_hidden_prompt_and_a_compaction_are_told_apart():
    sizes = [2 * size + 1000 for size in in_words(CHAT).calls["sent"]]
    sizes[4:] = [size - 100 for size in sizes[4:]]
    chat = logged(sizes, compactions=(LoggedCompaction(10),))
    found = gaps(chat, "tokens sent")
    assert amount(found, "about 2.00 times") == 420
    assert amount(found, "about 1,000 tokens a call") == 6000
    assert amount(found, "1 compaction") == -200
    assert "misses" not in " ".join(gaps(chat, "dollars"))
    fitted = [line for line in str(beside_log(chat, None, "words")).splitlines() if "about" in line]
    assert len(fitted) == 3 and all(line.endswith("(fitted)") for line in fitted)


def test_a_real_miss_costs_a_write_in_place_of_a_read():
    found = gaps(logged([15, 37, 59, 81, 103, 125], misses=[3]), "dollars")
    assert list(found.values()) == pytest.approx([59 * (1.25 - 0.1)])
    assert "avoids 1 of the log's 1" in next(iter(found))


def test_replies_before_any_user_message_and_calls_with_no_usage_are_counted():
    early = [Message("assistant", "resuming"), Message("system", "go on")]
    chat = Conversation([*early, *agent([20]).messages[1:]])
    calls = LoggedCall(0, Usage(900, 1, dollars=1)), LoggedCall(3, Usage(8, 2, dollars=2))
    chat = replace(chat, log=Log("pi", (*calls, LoggedCall(5))))
    assert amount(gaps(chat, "calls"), "before any user message") == 1
    assert list(gaps(chat, "tokens sent").values()) == [900, -30]
    assert amount(gaps(chat, "dollars"), "before any user message") == pytest.approx(905)


@pytest.mark.parametrize("sizes", [[500], [900, 800, 700, 600], [None, None], []])
def test_nothing_is_fitted_where_the_log_cannot_show_it(sizes):
    assert "fitted" not in str(beside_log(logged(sizes), CACHED, "words"))
    gaps(logged(sizes), "tokens sent")


def test_the_price_is_that_of_the_logs_model_or_none():
    known = beside_log(logged([99], model="anthropic/claude-haiku-4-5-20251001"), None, "words")
    assert known.table.attrs["price"].startswith("claude-haiku-4-5")
    assert known.table.loc["dollars", "the log says"] == pytest.approx((99 * 1.25 + 2 * 5) / 1e6)
    assert "no cost" in str(known)
    unknown = beside_log(logged([99], model="mine"), None, "words")
    assert unknown.table.loc["dollars", "simulated"] is None and "give a price" in str(unknown)
    with pytest.raises(MemsimError, match="agent's log"):
        beside_log(CHAT)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::memsim.readers.LoadNotice")
def test_a_real_log(shared):
    (chat,) = memsim.load(shared / "agent_logs" / "pi_coding.jsonl")
    says = beside_log(chat, tokenizer="words").table["the log says"]
    assert says.tolist() == pytest.approx(
        [439, 47_526_750, 43_229_469, 4_296_232, 83_156, 30.33], abs=0.005
    )
    assert amount(gaps(chat, "dollars", None), "33 of the log's 37") > 10
