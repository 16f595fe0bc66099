"""Bills for agents, where a turn makes many calls. Chats are counted in words."""

from dataclasses import replace
from itertools import pairwise
from os.path import commonprefix

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import ClearTools, Compact, Conversation, MemsimError, Message
from memsim.chat.log import Log, LoggedCall
from memsim.chat.message import ToolCall
from memsim.pricing import Price, bill, prefix

M = 1_000_000  # at this price a token costs one dollar
CACHED = Price(M, 5 * M, cache_read=M / 10, cache_write=1.25 * M)
MARKED = replace(CACHED, cache_marked=True)


def agent(*turns, times=None):
    """A system prompt of 10. Each turn: a question of 5, then calls of 2 with results this long."""
    messages = [Message("system", "rule " * 10)]
    for t, results in enumerate(turns):
        messages.append(Message("user", f"q{t} " * 5))
        for size in results:
            n = str(len(messages))
            messages.append(Message("assistant", "", tool_calls=(ToolCall(n, "read", n),)))
            messages.append(Message("tool", f"r{n} " * size, tool_call_id=n))
        messages.append(Message("assistant", f"done {t}"))
    if times:
        messages = [replace(m, time=time) for m, time in zip(messages, times, strict=True)]
    return Conversation(messages)


def in_words(chat, memory="full", budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def by_call(run, price=CACHED, **options):
    return bill(run, price, by="call", **options)


def test_the_cache_applies_inside_a_turn_and_a_turn_adds_up_its_calls():
    run = in_words(agent([20, 20], []))
    calls, turns = by_call(run, stored_history=True), bill(run, CACHED, stored_history=True)
    assert calls["request"].tolist() == [15, 37, 59, 66]
    assert calls["cache_read"].tolist() == [0, 15, 37, 59]
    assert calls["uploaded"].tolist() == [15, 20, 20, 5]
    assert calls["output"].tolist() == [2, 2, 2, 2]
    assert list(calls) == ["turn", "call", *turns]
    assert turns["request"].tolist() == run.turns["sent"].tolist() == [111, 66]
    assert turns["dollars"].tolist() == pytest.approx([5.2 + 59 * 1.25 + 30, 5.9 + 7 * 1.25 + 10])
    assert bill(in_words(run.chat, rounds=False), CACHED)["request"].tolist() == [15, 66]
    with pytest.raises(MemsimError, match="by"):
        bill(run, CACHED, by="round")


def test_idle_time_is_between_calls_and_a_pause_is_between_turns():
    slow_tool = agent([20, 20], [], times=[0, 0, 1, 290, 291, 600, 601, 890, 891])
    assert by_call(in_words(slow_tool))["cache_read"].tolist() == [0, 15, 0, 59]
    untimed = in_words(agent([20, 20], []))
    assert by_call(untimed, pause=301)["cache_read"].tolist() == [0, 15, 37, 0]


def test_a_log_is_billed_only_for_its_billed_replies_and_for_all_upkeep():
    chat = replace(agent([20], [], []), log=Log("pi", (LoggedCall(2), LoggedCall(8))))
    run = in_words(chat, memsim.Full() + memsim.Facts(lambda text: []))
    turns = bill(run, CACHED)
    assert turns["output"].tolist() == [2, 0, 2]
    assert turns["request"].tolist() == [15, 0, 51]
    assert by_call(run)["upkeep_read"].tolist() == [10, 5]
    assert by_call(run)["total"].iloc[-1] == pytest.approx(turns["total"].iloc[-1])


def test_a_marked_cache_hits_only_the_system_prompt_or_where_a_request_ended():
    run = in_words(agent([20] * 5), ClearTools(keep=1, trigger=70))
    assert by_call(run)["cache_read"].tolist() == [0, 15, 37, 17, 23, 26]
    assert by_call(run, MARKED)["cache_read"].tolist() == [0, 15, 37, 15, 15, 15]
    window = in_words(agent([], [], [], []), "window", 25, extra=3)
    assert by_call(window, MARKED)["cache_read"].tolist() == [0, 18, 13, 13]


def test_an_old_mark_lapses_while_newer_ones_are_in_use():
    chat = agent([20] * 3, times=[0, 0, 0, 200, 200, 400, 400, 600, 600])
    run = in_words(chat, ClearTools(keep=1, trigger=70))
    assert by_call(run, MARKED)["cache_read"].tolist() == [0, 15, 37, 10]


@pytest.mark.parametrize("memory", ["clear", "compact", "clear+compact"])
def test_a_refused_call_is_billed_with_the_history_that_it_would_have_had(memory):
    chat = agent([20] * 12 + [500, 20])
    run = in_words(chat, memory, 300)
    billed, refused = by_call(run), run.calls["overflow"]
    assert billed["request"][~refused].equals(run.calls["sent"][~refused])
    assert refused[14] and 517 < billed["request"][14] < in_words(chat).calls["sent"][14]


def test_full_and_classes_like_it_are_billed_with_no_limit_on_every_call():
    class Everything(memsim.Memory):
        sends_recent = never_trims = True
        stop = 0

        def remember(self, turn):
            self.stop = turn.stop

        def recall(self, question, room):
            return [memsim.Passage(0, self.stop)]

    chat = agent([20, 500, 20], [20])
    for memory in ("full", Everything()):
        for rounds in (True, False):
            billed = by_call(in_words(chat, memory, 50, rounds=rounds))["request"]
            assert billed.equals(in_words(chat, rounds=rounds).calls["sent"])


def test_each_call_is_priced_by_its_own_size():
    price = Price(M, M, tiers=[{"above": 37, "input": 2 * M, "output": 3 * M}])
    assert by_call(in_words(agent([20, 20])), price)["dollars"].tolist() == [17, 39, 118 + 6]


def shorten(messages, room):
    cut = [m | {"content": m["content"][:1]} if m["role"] == "tool" else m for m in messages]
    return [*cut[:-2], {"role": "user", "content": "a reminder"}, *messages[-2:]][len(cut) // 9 :]


TEXT = st.lists(st.sampled_from(["a", "b", "[cleared]"]), max_size=3).map(" ".join)
ROUND = st.tuples(TEXT, st.lists(TEXT, min_size=1, max_size=2))
MEMORIES = ["full", "window", "clear", "clear+window", "clear+compact", "search", shorten]


@pytest.mark.slow
@given(
    st.lists(st.tuples(TEXT, st.lists(ROUND, max_size=4)), max_size=5),
    st.sampled_from([*MEMORIES, ClearTools(1, 0), ClearTools(0, 15, True), Compact(20, 5, 9)]),
    st.integers(20, 60),
)
def test_the_shared_prefix_is_that_of_the_real_requests(turns, memory, budget):
    messages = [Message("system", "be brief")]
    for question, rounds in turns:
        messages.append(Message("user", question))
        for said, results in rounds:
            calls = tuple(ToolCall(f"c{n}", "read", "it") for n in range(len(results)))
            messages.append(Message("assistant", said, tool_calls=calls))
            messages += [Message("tool", r, tool_call_id=f"c{n}") for n, r in enumerate(results)]
        messages.append(Message("assistant", "a"))
    run = in_words(Conversation(messages), memory, budget)
    requests = [run.request(turn, call) for turn, call in run.calls[["turn", "call"]].to_numpy()]
    found = by_call(run)["shared"].tolist()[1:]
    for shared, (old, new) in zip(found, pairwise(requests), strict=True):
        if old.overflow or new.overflow:
            continue
        expected = 0
        for a, b, entry in zip(old.messages, new.messages, new.entries, strict=False):
            if a != b:
                words = commonprefix([a["content"].split(), b["content"].split()])
                expected += len(words) * (a["role"] == b["role"])
                break
            expected += run.limits.tokenizer.message_size(entry.message)
        assert shared == expected


@pytest.mark.slow
@pytest.mark.parametrize("memory", ["full", "window", "clear", "clear+window"])
def test_the_work_for_a_call_does_not_grow_with_the_run(monkeypatch, memory):
    compared, same = [], prefix._same
    monkeypatch.setattr(prefix, "_same", lambda a, b: compared.append(1) or same(a, b))
    run = in_words(agent([20] * 499, [20] * 499), memory, 2000)
    assert len(by_call(run)) == 1000
    assert len(compared) <= 10 * 1000
