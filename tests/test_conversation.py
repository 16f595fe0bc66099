import pytest

import memsim
from memsim import Conversation, Message


def roles(*names):
    return Conversation.from_messages([{"role": name, "content": name} for name in names])


def test_a_greeting_is_history_with_no_request():
    run = memsim.simulate(roles("system", "assistant", "user", "user", "assistant", "assistant"))
    assert [len(run.request(turn).messages) for turn in run.turns.index] == [3, 4]


@pytest.mark.parametrize("names", [(), ("system",), ("assistant",)])
def test_a_chat_with_no_user_has_no_turns_and_can_be_asked(names):
    run = memsim.simulate(roles(*names), "window+summary+facts+search", 200)
    assert run.turns.empty and run.parts.empty and run.scores().empty
    assert [m["role"] for m in run.ask("Hello?").messages] == [*names, "user"]


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        ({"role": "Developer", "content": None}, Message("system", "")),
        ({"role": "user", "content": "half \ud83d"}, Message("user", "half \ufffd")),
        (
            {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "Who?"}]},
            Message("user", "[image]\nWho?"),
        ),
    ],
)
def test_api_messages_are_read(raw, message):
    assert Conversation.from_messages([raw]).messages == (message,)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [("Hi", "list of messages"), (["Hi"], "Message 1"), ([{"role": "boss"}], "'boss'")],
)
def test_bad_messages_are_refused(messages, cause):
    with pytest.raises(memsim.MemsimError, match=cause):
        Conversation.from_messages(messages)


def test_evidence_must_be_in_the_conversation():
    with pytest.raises(memsim.MemsimError, match="past the last message"):
        Conversation([Message("user", "Hi")], probes=[memsim.Probe("Who?", "me", [1])])


def test_the_cost_table_its_formula_and_the_simulation_agree():
    rows = memsim.cost_table().loc[[1, 5, 10, 20]].to_numpy().tolist()
    assert rows == [[20, 20, 10], [100, 300, 50], [200, 1100, 100], [400, 4200, 200]]
    for n, s, q, a in [(1, 0, 1, 0), (33, 7, 12, 90)]:
        table = memsim.cost_table(n, s, q, a)
        turns = memsim.simulate(memsim.uniform_chat(n, s, q, a), tokenizer="words").turns
        assert table["total"][n] == n * (s + q) + (q + a) * n * (n - 1) // 2
        assert table.equals(turns[["sent", "total", "naive"]])


@pytest.mark.parametrize(
    "options", [{"turns": 0}, {"answer": -1}, {"turns": 10**9}, {"system": "9"}]
)
def test_the_cost_table_refuses_nonsense(options):
    with pytest.raises(memsim.MemsimError, match=next(iter(options))):
        memsim.cost_table(**options)
