"""What a plain function can ask for, `Stateful`, and what memsim says of their upkeep."""

import copy
import json
from dataclasses import replace
from functools import partial

import pytest
from chats import agent, boxes, chats, said, sent, words
from hypothesis import given
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import convert_to_messages, convert_to_openai_messages

import memsim
from memsim import MemsimError, Message, Stateful, simple
from memsim.charts.bill import bills_chart
from memsim.charts.cost import cost_chart

UPKEEP = ["upkeep_read", "upkeep_written"]


def folding(messages, room):
    """Past six messages, all but the last two become a note of three words."""
    if len(messages) <= 6:
        return messages
    return [{"role": "system", "content": f"Up to {messages[-4]['content'][4]}"}, *messages[-2:]]


def converted(messages, room):
    return convert_to_openai_messages(convert_to_messages(messages))


def test_question_and_size_are_filled_by_name_and_a_default_is_left_alone():
    seen = []

    def one(messages, room, size, question):
        seen.append((question, size(messages), size([])))
        return messages

    def other(messages, room, size=7, *, question, **rest):
        seen.append((question, size, rest))
        return []

    run = memsim.simulate(boxes(2), one)
    assert seen[-1] == ("Box 2 holds 14 pens.", run.request(2).parts["one"], 0)
    memsim.simulate(boxes(2), other).ask("Why?")
    assert seen[-1] == ("Why?", 7, {})


@pytest.mark.parametrize(
    ("function", "named"),
    [
        (simple.summary, r"`summarise`.*partial\(summary, summarise=\.\.\.\)"),
        (lambda messages, room, query: [], "`query`"),
        (lambda messages, room, size: [size(m) for m in messages], r"size\(\[message\]\)"),
        ("window", "function takes"),
    ],
)
def test_what_cannot_be_filled_is_named(function, named):
    with pytest.raises(MemsimError, match=named):
        words(boxes(3), Stateful(function))


def test_a_stateful_function_gets_its_last_result_and_the_messages_since():
    given = []

    def noting(messages, room):
        given.append([message["content"][:7] for message in messages])
        return folding(messages, room)

    run = words(boxes(8), Stateful(noting))
    assert given[5] == ["Up to 3", "Box 4 h", "Noted.", "Box 5 h", "Noted."]
    assert run.turns[UPKEEP].values.tolist()[3:] == [[0, 0], [18, 3], [0, 0], [15, 3], [0, 0]]
    made = run.state("noting").generations
    assert [(one.turn, one.folded, one.text) for one in made] == [
        (5, range(1, 7), "Up to 3"),
        (7, range(7, 11), "Up to 5"),
    ]


def test_asking_changes_nothing_and_an_earlier_turn_is_replayed():
    memory = Stateful(folding)
    run, before = words(boxes(8), memory), words(boxes(8), memory)
    for turn in (8, 2, 6, 4, 4, 7, 0):
        assert run.ask("?", turn).messages == run.ask("?", turn).messages
        if turn < 8:
            assert run.ask("?", turn).messages[:-1] == run.request(turn + 1).messages[:-1]
    assert run.turns.equals(before.turns) and len(run.state("folding").generations) == 2


@given(chats())
def test_a_stateful_function_that_changes_nothing_is_full(chat):
    for function in (simple.full, lambda messages, room: copy.deepcopy(messages)):
        run = words(chat, Stateful(function))
        assert sent(run) == sent(words(chat, "full")) and not run.turns[UPKEEP].any(axis=None)


def test_what_a_stateful_function_dropped_never_comes_back():
    chat = said("a", "b", "long " * 6, "c", reply="ok")
    assert words(chat, simple.window, 9).ask("?", 2).size == 5
    assert len(words(chat, simple.window, 30).request(4).messages) == 7

    def picky(messages, room, question):
        return [] if question == "b" else messages

    assert sent(words(chat, Stateful(picky)))[3] == sent(words(chat, "full"))[3][2:]


def test_it_keeps_keys_of_its_own_and_can_join_a_hybrid_or_an_update():
    def counting(messages, room):
        for message in messages:
            message["seen"] = message.get("seen", 0) + 1
        return [message for message in messages if message["seen"] <= 2]

    last_two = sent(words(boxes(7), memsim.Window(messages=4)))
    assert sent(words(boxes(7), Stateful(counting) + "facts", 500)) == last_two
    assert sent(words(boxes(7), "full", update=(4, Stateful(counting))))[5:] == last_two[5:]


def test_a_summary_in_the_middle_of_a_turn_keeps_the_question_before_its_rounds():
    memory = Stateful(partial(simple.summary, summarise=lambda old, limit: f"Saw {len(old)}"))
    run = words(agent(1, 8, 0), memory, 120)
    assert run.turns["upkeep_written"].tolist()[1] > 0 and not run.calls["overflow"].any()
    last = run.request(3).messages
    assert [m["content"][:7] for m in last[1:3]] == ["Summary", "Do task"]
    assert last[3]["tool_calls"] and last[-2]["content"] == "Done."


def test_langchains_summariser_runs_as_often_as_in_an_app_and_is_charged_for():
    def middleware():
        model = FakeListChatModel(responses=[f"Summary {n}." for n in range(100)])
        return model, SummarizationMiddleware(model, trigger=("messages", 30), keep=("messages", 4))

    def summarised(messages, room):
        update = ours.before_model({"messages": convert_to_messages(messages)}, None)
        return convert_to_openai_messages(update["messages"][1:]) if update else messages

    chat, (model, ours), (app_model, app) = memsim.example("riya"), middleware(), middleware()
    run, history = memsim.simulate(chat, Stateful(summarised)), []
    for turn in chat.turns:
        if update := app.before_model({"messages": history}, None):
            history = update["messages"][1:]
        assert run.request(turn.number).messages[1:-1] == convert_to_openai_messages(history)
        history += convert_to_messages([message.to_dict() for message in turn.messages])
    assert model.i == app_model.i == (run.turns["upkeep_written"] > 0).sum() == 5
    *earlier, last = run.state("summarised").generations  # each is read when the next is written
    summaries = sum(run.limits.tokenizer.message_size(Message("user", g.text)) for g in earlier)
    assert run.turns["upkeep_read"].sum() == run.settings.size(1, last.folded.stop) + summaries


def edited(edit):
    def function(messages, room):
        old = [{**m, "content": edit(m["content"])} if m["role"] == "tool" else m for m in messages]
        return old[:-2] + messages[-2:]

    return function


@pytest.mark.parametrize("wrap", [Stateful, lambda function: function])
@pytest.mark.parametrize(
    "function",
    [
        simple.window,
        converted,
        edited(lambda text: "[cleared]"),
        edited(lambda text: ""),
        edited(lambda text: f"{text[:9]}... [cut]" if "[cut]" not in text else text),
    ],
)
def test_choosing_cutting_and_clearing_cost_no_upkeep(function, wrap):
    assert words(agent(3, 2), wrap(function), 500).turns[UPKEEP].eq(0).all(axis=None)


def test_text_written_into_a_message_replaces_only_that_one():
    run = words(agent(3), Stateful(edited(lambda text: "All fine")))
    assert run.turns[UPKEEP].sum().tolist() == [40, 4]


def test_upkeep_that_is_not_known_is_never_shown_as_nothing():
    riya = memsim.example("riya")
    run = memsim.simulate(riya, folding + memsim.Facts(), 900)
    assert run.turns[UPKEEP].isna().all(axis=1).tolist() == [False] * 4 + [True] * 75
    assert "upkeep not known" in repr(run)
    with pytest.warns(UserWarning, match="bill is unknown"):
        bill, by_call = (memsim.bill(run, "gpt-5.2", by=by) for by in ("turn", "call"))
    assert bill["upkeep_dollars"].isna().sum() == by_call["upkeep_read"].isna().sum() == 75
    assert bill["total"].isna().iloc[-1]

    table = memsim.compare(riya, [folding, "window"], 900)
    assert table["upkeep"].isna().tolist() == [True, False]
    bills = {"ours": bill}
    charts = [cost_chart(run), bills_chart(bills)]
    for chart in charts:
        texts = [one.get_text() for one in chart.findobj(lambda one: hasattr(one, "get_text"))]
        assert any("not known" in text or "unknown" in text for text in texts)


def tightly_spaced():
    """An agent whose tool calls have JSON that LangChain writes back with more spaces."""
    arguments = json.dumps({"path": "a.py", "lines": [1, 2]}, separators=(",", ":"))
    return memsim.Conversation(
        replace(m, tool_calls=tuple(replace(call, arguments=arguments) for call in m.tool_calls))
        for m in agent(60, 20).messages
    )


@pytest.mark.parametrize("wrap", [Stateful, lambda function: function])
def test_converting_every_message_keeps_the_cached_prefix(wrap):
    run = memsim.simulate(tightly_spaced(), wrap(converted))
    requests = sent(run)
    assert all(a == b[: len(a)] for a, b in zip(requests, requests[1:], strict=False))
    assert '"path": "a.py"' in requests[1][-2]["tool_calls"][0]["function"]["arguments"]
    sizes = [run.request(row.turn, row.call).size for row in run.calls.itertuples()]
    assert sizes == run.calls["sent"].tolist()
    assert run.parts.sum(axis=1).equals(run.turns["sent"])


@pytest.mark.slow
def test_converting_costs_about_what_full_costs_on_a_real_log(shared):
    chats = memsim.load(shared / "agent_logs" / "tau_airline.json")
    table = memsim.compare(chats, ["full", converted], None, price="claude-sonnet-5-5")
    dollars = table.groupby("memory")["dollars"].sum()
    assert dollars["converted"] == pytest.approx(dollars["full"], rel=0.02)


def with_attribute(base, name, value):
    class Mine(base):
        def __init__(self):
            super().__init__()
            setattr(self, name, value)

        def remember(self, turn):
            if name == "settings":
                self.settings["last"] = turn
            if base not in (memsim.Memory, object):
                super().remember(turn)

        def recall(self, question, room):
            return [] if base in (memsim.Memory, object) else super().recall(question, room)

    return Mine()


@pytest.mark.parametrize(
    ("base", "name", "value"),
    [
        (memsim.Memory, "start", 0),
        (memsim.Memory, "start", lambda: None),
        (memsim.Memory, "members", []),
        (memsim.Memory, "name", None),
        (memsim.Memory, "settings", {}),
        (memsim.Memory, "recall", []),
        (memsim.Memory, "remember", True),
        (memsim.Memory, "why", {}),
        (memsim.Memory, "take_over", 1),
        (memsim.Window, "extend_to", False),
        (memsim.Summary, "fold", 0.5),
        (memsim.Search, "new_index", []),
        (object, "recall", []),
        (object, "why", "unsure"),
    ],
)
def test_a_name_that_memsim_needs_is_named(base, name, value):
    with pytest.raises(MemsimError, match=f"^Mine has its own `{name}`[^\n]+`my_{name}`.$"):
        memory = with_attribute(base, name, value)
        run = words(boxes(30), "window", 60, update=(2, memory))
        run.explain("Box 3?", "21")


def test_a_harmless_clash_still_runs_and_is_not_blamed_for_another_mistake():
    class Late(memsim.Memory):
        def remember(self, turn):
            self.start = turn.start
            if turn.number == 5:
                len(self.start)

        def recall(self, question, room):
            return []

    assert len(words(boxes(4), Late()).turns) == 4
    with pytest.raises(TypeError, match="has no len"):
        words(boxes(5), Late())


def test_a_pinned_round_that_a_function_grows_past_the_budget_overflows():
    chat = tightly_spaced()
    budget = words(chat, "full").request(1, call=2).size
    assert words(chat, converted, budget).calls["overflow"].tolist()[:2] == [False, True]


@pytest.mark.parametrize("memory", [simple.full, lambda messages, room: messages[::-1]])
@pytest.mark.parametrize("wrapped", [memsim.Stateful, lambda function: function])
def test_returning_too_much_overflows_in_any_order_as_full_does(memory, wrapped):
    run, full = words(boxes(9), wrapped(memory), 20), words(boxes(9), "full", 20)
    assert run.turns["overflow"].tolist() == [False] * 3 + [True] * 6
    assert run.turns["sent"].equals(full.turns["sent"])
    assert run.request(9).size == full.request(9).size > 20
    found = run.explain("Box 9?", "63")
    assert (found.recall, found.causes[0].code) == (0, "too much")


def test_a_function_that_keeps_within_its_room_is_never_refused():
    for memory in simple.window, memsim.Hybrid(simple.window, simple.search, "facts"):
        assert not words(boxes(9), memory, 20).turns["overflow"].any()
    assert words(boxes(9), simple.window, 20).explain("Box 2?", "14").causes[0].code == "not sent"


def test_in_a_hybrid_it_is_the_whole_request_that_must_fit():
    run = words(boxes(9), memsim.Hybrid(simple.full, "search"), 20)
    assert run.turns["overflow"].tolist() == [False] * 3 + [True] * 6


@pytest.mark.parametrize("mark", ["", "...", " [truncated]"])
def test_shortening_a_message_takes_no_upkeep(mark):
    def shortened(messages, room):
        return [{**m, "content": m["content"][:5] + mark} for m in messages]

    assert words(boxes(5), shortened).turns[UPKEEP].values.tolist() == [[0, 0]] * 5
