"""Every call is counted, and clearing and compaction act on each."""

import pytest
from chats import agent, chats, contents, said
from hypothesis import given
from hypothesis import strategies as st
from langchain.agents.middleware import ClearToolUsesEdit
from langchain_core.messages import convert_to_messages

import memsim
from memsim import ClearTools, Compact, MemsimError, Message, Window
from memsim.chat.log import Log, LoggedCall, Usage


def words(chat, memory="full", budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def results(request):
    return [m["content"].split()[0] for m in request.messages if m["role"] == "tool"]


def requests(run):
    return [run.request(row.turn, call=row.call) for row in run.calls.itertuples()]


def test_a_turn_makes_a_call_for_each_reply_that_follows_results():
    run = words(agent(3, 1))
    assert run.calls[["turn", "call"]].values.tolist() == [[1, n] for n in (1, 2, 3, 4)] + [
        [2, 1],
        [2, 2],
    ]
    assert run.calls["sent"].tolist() == [5, 27, 49, 71, 75, 97]
    assert run.turns["sent"].tolist() == [152, 172] and run.turns["calls"].tolist() == [4, 2]
    assert words(agent(3, 1), rounds=False).turns["sent"].tolist() == [5, 75]
    assert run.request(1, call=3).parts == {
        "system": 2,
        "question": 3,
        "full": 2,
        "this turn": 2,
        "tool output": 40,
    }
    assert run.parts["tool output"].tolist() == [120, 140]
    with pytest.raises(MemsimError, match="no call 5 in turn 1: it made 4"):
        run.request(1, call=5)


def test_in_a_log_only_billed_replies_are_calls():
    messages = said("one", "two", "three").messages
    log = Log("test", (LoggedCall(1, Usage(50)), LoggedCall(5)))
    run = words(memsim.Conversation(messages, log=log), budget=2)
    assert run.calls["turn"].tolist() == [1, 3] and run.calls["logged"].iloc[0] == 50
    assert run.turns[["sent", "overflow"]].values.tolist() == [[1, False], [0, False], [0, True]]
    with pytest.raises(MemsimError, match="Turn 2 made no call"):
        run.request(2)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_real_logs_are_counted_as_logged(shared):
    (swe,), (pi,) = (
        memsim.load(shared / "agent_logs" / name) for name in ("swe_agent.traj", "pi_coding.jsonl")
    )
    calls = memsim.simulate(swe, tokenizer="cl100k_base").calls
    assert (len(calls), calls["sent"].sum()) == (12, 122_612)
    calls = words(pi).calls
    assert (len(calls), calls["logged"].sum()) == (439, 1_049 + 43_229_469 + 4_296_232)


def test_a_window_drops_whole_rounds_and_other_memories_overflow():
    run = words(agent(9), "window", 75)
    assert results(run.request(1, call=10)) == ["R7", "R8", "R9"]
    assert run.request(1, call=10).messages[1]["content"] == "Do task 1"
    assert results(words(agent(9), Window(messages=2)).request(1, call=10)) == ["R8", "R9"]
    for memory in ("full", "facts", "search"):
        assert words(agent(9), memory, 75).calls["overflow"].tolist() == [False] * 4 + [True] * 6


def test_a_window_drops_a_finished_turn_whole_unless_told_to_split_it():
    assert results(words(agent(9, 0), "window", 75).request(2)) == []
    assert results(words(agent(9, 0), Window(split_turns=True), 75).request(2)) == [
        "R7",
        "R8",
        "R9",
    ]


def test_remember_runs_once_a_turn():
    class Counting(Window):
        seen = ()

        def remember(self, turn):
            self.seen += (len(turn.messages),)
            super().remember(turn)

    assert words(agent(3, 1), Counting(), 60).state("counting").seen == (8, 4)


@pytest.mark.parametrize("memory", ["summary", "window+summary", "compact", "clear+compact"])
def test_a_summary_folds_inside_a_turn_and_leaves_no_gap(memory):
    run = words(agent(60, 3, 20), memory, 200)
    assert not run.calls["overflow"].any()
    assert run.state("compact" if "compact" in memory else "summary").generations[0].turn == 1
    for request, (call, _) in zip(requests(run), run.call_record, strict=True):
        sent = [entry.place for entry in request.entries if entry.place]
        assert sent == [n for n in range(min(sent or [call.stop]), call.stop) if n != call.question]
    final = run.ask("Done?").passages
    assert sorted(n for p in final for n in p.sources) == list(range(1, len(run.chat.messages)))


@pytest.mark.slow
@given(chats(greeting=False), st.integers(2, 4), st.integers(0, 200))
def test_clearing_agrees_with_langchain(chat, keep, trigger):
    run, size = words(chat, ClearTools(keep, trigger)), memsim.get_tokenizer("words").message_size
    theirs = convert_to_messages([m.to_dict() for m in chat.messages])
    for request, (call, _) in zip(requests(run), run.call_record, strict=True):
        edited, total = theirs[: call.stop], sum(map(size, chat.messages[: call.stop]))
        ClearToolUsesEdit(trigger=trigger, keep=keep).apply(
            edited, count_tokens=lambda _, n=total: n
        )
        assert [m["content"] for m in request.messages] == [m.content for m in edited]


def test_clearing_in_steps_lets_results_build_up_again_and_never_clears_the_newest():
    run = words(agent(8), ClearTools(keep=0, trigger=80, in_steps=True))
    whole = [sum(r != "[cleared]" for r in results(request)) for request in requests(run)]
    assert whole == [0, 1, 2, 3, 1, 2, 3, 1, 2]


def test_what_clearing_cannot_fit_overflows_unless_a_window_trims_it():
    assert words(agent(60), "clear", 150).calls["overflow"].any()
    run = words(agent(60), "clear+window", 150)
    assert not run.calls["overflow"].any()
    assert results(run.request(1, call=61))[-4:] == ["[cleared]", "R58", "R59", "R60"]


def test_explain_names_clearing_and_compaction():
    assert words(agent(9), ClearTools(2, 0)).explain("First?", "R1").causes[0].code == "cleared"
    run = words(agent(9), Compact(100, 30, 10, lambda *_: "Busy."))
    assert run.explain("First?", "R1").causes[0].text == "dropped it in generation 1, at turn 1"


def test_compaction_waits_for_its_trigger_and_writes_a_fixed_size():
    limits = []

    def wordy(summary, messages, limit, count):
        limits.append(limit)
        return "word " * 500

    run = words(agent(100), Compact(trigger=300, keep=50, size=20, summariser=wordy), 200_000)
    sent = run.calls["sent"].tolist()
    assert sent[:14] == words(agent(100)).calls["sent"].tolist()[:14] and max(sent) <= 300
    assert set(limits) == {19} and len(limits) == 8
    assert all(len(g.text.split()) == 20 for g in run.state("compact").generations)
    assert results(run.request(1, call=15)) == ["R13", "R14"]


def test_compaction_reads_the_cleared_transcript():
    read = []

    def spy(summary, messages, limit, count):
        read.extend(m.content for m in messages if m.role == "tool")
        return "Busy."

    words(agent(80), Compact(200, 70, 5, spy) + ClearTools(1, 0))
    assert set(read) == {"[cleared]"}


@pytest.mark.parametrize(
    "slip",
    [
        lambda: ClearTools(keep=-1),
        lambda: Compact(trigger=0),
        lambda: Compact(size="big"),
        lambda: words(agent(1), Compact(trigger=100, keep=100)),
    ],
)
def test_bad_options_are_refused(slip):
    with pytest.raises(MemsimError):
        slip()


def test_reused_values_are_found_without_labels_and_each_loss_has_a_reason():
    messages = list(agent(6).messages)
    found = "Order ZX4471 is in src/shop/cart.py, line 12, and cost 1,284.50 in 2024."
    messages[3] = Message("tool", found, tool_call_id="c1")
    messages[-1] = Message(
        "assistant", "Fixed ZX4471 (1284.50) in src/shop/cart.py in 2024: QQ991."
    )
    chat = memsim.Conversation(messages)
    assert words(chat).reused[["value", "kind", "kept"]].values.tolist() == [
        ["ZX4471", "id", True],
        ["1284.50", "number", True],
        ["src/shop/cart.py", "path", True],
    ]
    memories = {
        "cleared": ClearTools(2, 0),
        "no message that has it was sent": Window(messages=2),
        "left out of what compact wrote": Compact(80, 30, 10, lambda *_: "Found ZX4471."),
    }
    for why, memory in memories.items():
        assert words(chat, memory).reused["why"].iloc[-1] == why
    table = memsim.compare(chat, ["full", *memories.values()], None, tokenizer="words")
    assert table["values_kept"].tolist() == pytest.approx([1, 0, 0, 1 / 3])
    assert table["recall"].isna().all() and "ZX4471" in contents(words(chat).ask("?"))


def test_a_value_is_found_in_json_in_an_address_and_as_the_end_of_a_path():
    messages = list(agent(3).messages)
    found = r'{"out": "ok\nZX4471 /repo/src/app.py", "at": "https://shop.test/orders/A7731"}'
    messages[3] = Message("tool", found, tool_call_id="c1")
    messages[-1] = Message("assistant", "See ZX4471, src/app.py and A7731.")
    reused = words(memsim.Conversation(messages)).reused
    assert reused["value"].tolist() == ["ZX4471", "src/app.py", "A7731"]


def test_an_eviction_inside_a_turn_is_dated_to_that_turn():
    assert words(agent(9, 1), "window", 75).explain("First?", "R1").causes[0].turn == 1


def test_after_an_update_clearing_comes_before_compaction():
    run = words(agent(9, 0), "full", update=(2, ClearTools(1, 0) + Compact(150, 20)))
    assert len(run.request(2).messages) == len(run.chat.messages) - 1


def test_a_system_message_inside_a_round_does_not_part_it():
    messages = list(agent(1, 0).messages)
    messages.insert(3, Message("system", "A reminder"))
    request = words(memsim.Conversation(messages), "search").ask("R1")
    assert [m["role"] for m in request.messages[1:-1]] == ["assistant", "system", "tool"]


@pytest.mark.parametrize("first", ["summary", "compact", "clear", "clear+compact"])
def test_a_window_that_is_joined_to_others_still_speaks_for_itself(first):
    run = words(agent(9, 1), f"{first}+window", 150)
    assert "window" in run.request(2).parts and run.state("window").edges[-1] == 25
    named = [cause.mechanism for cause in run.explain("First?", "R1").causes]
    assert sorted(named) == sorted(run.memory.name.split("+"))


@pytest.mark.parametrize("memory", ["full", "clear", "full+facts"])
def test_a_refused_request_is_billed_from_the_record_with_its_history(memory):
    chat = said("I live in Graz.", "word " * 50, "b")
    read = []
    if "facts" in memory:
        memory = "full" + memsim.Facts(lambda text: read.append(text) or [])
    run = words(chat, memory, 20)
    assert run.turns["sent"].tolist() == [4, 0, 0]
    assert memsim.bill(run, "gpt-6.2-sol")["request"].tolist() == [4, 55, 57]
    assert len(read) in (0, 3)
