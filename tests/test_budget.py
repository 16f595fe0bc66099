"""Properties that hold for every memory, on random conversations."""

import pytest
from chats import boxes, chats, contents, said
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from langchain_core.messages import convert_to_messages, trim_messages

import memsim
from memsim import Facts, Hybrid, Message, Summary, Window

names = st.lists(
    st.sampled_from(["full", "window", "summary", "facts", "search"]), min_size=1, unique=True
).map("+".join)
memories = names | st.sampled_from(
    [
        Window(drop=0.5) + Facts(),
        Window(messages=3) + Summary(),
        Window(size=30) + memsim.Search(),
        Hybrid("summary", "search", shares=[3, 1]),
        memsim.Restart(3),
        memsim.Restart(3) + Summary(),
    ]
)
agent_memories = st.lists(
    st.sampled_from(
        ["clear", "compact", "window", "summary", "facts", "search", Window(drop=0.5)]
        + [memsim.ClearTools(0, 0), memsim.ClearTools(1, in_steps=True)]
        + [lambda messages, room: messages[-5:], memsim.simple.search]
        + [memsim.Stateful(memsim.simple.window), memsim.Stateful(memsim.simple.clear)]
        + [lambda messages, room: [{**m, "content": m["content"][:9]} for m in messages]]
    ),
    min_size=1,
    max_size=4,
).map(lambda parts: Hybrid(*parts))
tokenizers = st.sampled_from(["words", None])


def try_simulating(*args, **options):
    try:
        return memsim.simulate(*args, **options)
    except memsim.MemsimError as error:
        assert "leaves no room" in str(error)
        return assume(False)


@pytest.mark.slow
@settings(max_examples=300)
@given(
    chats(),
    memories | agent_memories,
    st.integers(20, 400),
    st.integers(0, 15),
    tokenizers,
    st.booleans(),
)
def test_every_request_is_within_budget_exactly_counted_and_valid(
    chat, memory, budget, reserve, tokenizer, pin
):
    run = try_simulating(chat, memory, budget, reserve, tokenizer, pin_system=pin)
    counter = memsim.get_tokenizer(tokenizer)
    assert run.parts.sum(axis=1).tolist() == run.turns["sent"].tolist()
    assert run.calls.groupby("turn")["sent"].sum().tolist() == run.turns["sent"].tolist()
    for row, (call, _) in zip(run.calls.itertuples(), run.call_record, strict=True):
        request = run.request(row.turn, call=row.call)
        assert request.size == counter.request_size(map(Message.from_dict, request.messages))
        assert request.overflow == (request.size > budget - reserve)
        assert row.sent == (0 if request.overflow else request.size)
        places = [call.question if e.part == "question" else e.place for e in request.entries]
        places = [place for place in places if place is not None]
        assert places == sorted(set(places)) and places[-1] == call.stop - 1
        pinned = chat.messages[call.newest : call.stop] or [chat.messages[call.question]]
        assert request.messages[-len(pinned) :] == [message.to_dict() for message in pinned]
        calls = [call["id"] for m in request.messages for call in m.get("tool_calls", [])]
        assert calls == [m["tool_call_id"] for m in request.messages if m["role"] == "tool"]


@pytest.mark.slow
@given(chats(), memories, st.integers(40, 300))
def test_asking_about_an_earlier_turn_gives_what_was_recorded(chat, memory, budget):
    run = try_simulating(chat, memory, budget, tokenizer="words")
    for turn in reversed(chat.turns):
        asked = run.ask(turn.question, turn=turn.number - 1)
        assert asked.passages == run.request(turn.number).passages


@pytest.mark.slow
@settings(max_examples=200)
@given(chats(greeting=False), st.integers(20, 400), st.integers(0, 15), tokenizers)
def test_the_window_agrees_with_langchain(chat, budget, reserve, tokenizer):
    run = try_simulating(chat, "window", budget, reserve, tokenizer)
    counter = memsim.get_tokenizer(tokenizer)
    theirs = convert_to_messages(
        [{**m.to_dict(), "id": str(n)} for n, m in enumerate(chat.messages)]
    )
    for turn in chat.turns:
        if not (request := run.request(turn.number)).overflow:
            kept = trim_messages(
                theirs[: turn.start + 1],
                max_tokens=budget - reserve - counter.request_overhead,
                token_counter=lambda ms: sum(
                    counter.message_size(chat.messages[int(m.id)]) for m in ms
                ),
                strategy="last",
                include_system=True,
                start_on="human",
            )
            assert [chat.messages[int(m.id)].to_dict() for m in kept] == request.messages


@pytest.mark.parametrize("memory", ["window", "summary", "facts", "search", "window+summary+facts"])
def test_history_never_pushes_out_the_system_prompt(memory):
    run = memsim.simulate(boxes(200), memory, budget=150)
    assert run.turns["sent"].between(1, 150).all()
    for turn in range(1, 201):
        assert run.request(turn).messages[0] == {"role": "system", "content": "Be brief."}


def test_messages_left_out_are_counted_beside_a_pinned_prompt():
    run = memsim.simulate(memsim.uniform_chat(30), "window", 100, tokenizer="words")
    assert run.turns["left_out"][[5, 6, 30]].tolist() == [0, 2, 50]


def test_an_oversized_question_is_refused_and_the_run_goes_on():
    run = memsim.simulate(said("one", "big " * 99, "two", "three"), "window", 20, tokenizer="words")
    assert run.turns["overflow"].tolist() == [False, True, False, False]
    assert run.turns["sent"].tolist() == [1, 0, 1, 3]


def test_full_is_refused_once_the_transcript_outgrows_the_budget():
    run = memsim.simulate(memsim.uniform_chat(8), "full", 110, reserve=10, tokenizer="words")
    assert run.turns["sent"].tolist() == [20, 40, 60, 80, 100, 0, 0, 0]


def test_an_extra_size_takes_from_the_budget_and_is_billed():
    run = memsim.simulate(memsim.uniform_chat(9), "window", 100, tokenizer="words", extra=40)
    assert (run.turns["sent"][9], run.request(9).size) == (100, 60)


def test_an_unpinned_system_prompt_is_the_first_thing_lost():
    run = memsim.simulate(memsim.uniform_chat(5), "window", 75, tokenizer="words", pin_system=False)
    assert "system" in contents(run.request(3))
    assert "system" not in contents(run.request(4)) and len(run.request(4).messages) == 7


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"budget": 19}, "leaves no room"),
        ({"budget": 100, "reserve": 100}, "reserve 100"),
        ({"budget": 0}, "budget must be"),
        ({"budget": 99.5}, "budget must be"),
        ({"reserve": -1}, "reserve must be"),
        ({"memory": "windo"}, "no memory called 'windo'"),
        ({"memory": "window+"}, "no memory called ''"),
        ({"memory": Window}, "with brackets"),
        ({"memory": 7}, "no remember method"),
        ({"update": 3}, "a turn and a memory"),
    ],
)
def test_bad_settings_are_refused_by_name(options, cause):
    with pytest.raises(memsim.MemsimError, match=cause):
        memsim.simulate(memsim.uniform_chat(3), tokenizer="words", **options)


@pytest.mark.parametrize("turn", [0, 4, -1, 1.0])
def test_a_turn_that_does_not_exist_is_refused(turn):
    with pytest.raises(memsim.MemsimError, match="turn"):
        memsim.simulate(memsim.uniform_chat(3)).request(turn)
