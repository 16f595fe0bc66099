import pytest
from chats import texts
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Message
from memsim.chat.message import ToolCall
from memsim.memory.summarisers import TOPICS, condense

count = memsim.get_tokenizer("words").count


@pytest.mark.slow
@given(st.lists(texts, max_size=8), st.lists(texts, max_size=4), st.integers(0, 60))
def test_the_default_fits_and_is_stable(first, second, limit):
    counter, summary = memsim.get_tokenizer().count, ""
    for said in (first, second):
        summary = condense(summary, [Message("user", text) for text in said], limit, counter)
        assert counter(summary) <= limit
    assert condense(summary, [], limit, counter) == summary


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_each_line_is_from_the_chat_or_is_the_list_of_topics(name):
    chat = memsim.example(name)
    said = "\n".join(message.content for message in chat.messages)
    for generation in memsim.simulate(chat, "summary", 1000).state("summary").generations:
        for line in generation.text.splitlines():
            label, _, text = line.partition(": ")
            assert label in ("User", "AI", "Other topics")
            assert all(part in said for part in text.split("; "))


def test_a_clause_fades_into_a_topic_and_then_goes():
    summaries = [condense("", [Message("user", "We met Ingrid on the ferry.")], 30, count)]
    for n in range(30):
        said = [Message("user", f"My crate K{n}00 is at Dock D{n}00.")]
        summaries.append(condense(summaries[-1], said, 30, count))
    assert summaries[0] == "User: We met Ingrid on the ferry."
    assert any("Ingrid" in summary.partition(TOPICS)[2] for summary in summaries)
    assert "Ingrid" not in summaries[-1] and "K2900" in summaries[-1]


@pytest.mark.parametrize(
    ("said", "lines"),
    [
        ("Well, I sail dinghies but I never race.", ["I sail dinghies", "I never race."]),
        ("If Ingrid calls, I am in Bergen.", ["If Ingrid calls, I am in Bergen."]),
        ("Ingrid said so, and I am a thief.", ["Ingrid said so, and I am a thief."]),
        ("我住在北京。我对花生过敏。", ["我住在北京。", "我对花生过敏。"]),
        ("Anna hat am 3. Mai Geburtstag.", ["Anna hat am 3. Mai Geburtstag."]),
        ("The loop never ends:\n```\nwhile it is true\n```\nx = f(y) or z", []),
    ],
)
def test_a_clause_is_kept_whole(said, lines):
    summary = condense("", [Message("user", said)], 99, count).partition(TOPICS)[0]
    assert summary.strip().splitlines() == [f"User: {line}" for line in lines]


def test_an_agents_work_is_kept_and_its_bulky_output_is_not():
    call = ToolCall("1", "read", '{"path": "src/billing.py"}')
    log = [
        Message("assistant", "The rounding is wrong for Euro invoices.", tool_calls=(call,)),
        Message("tool", "total = round(price * 100)\n" * 5000, tool_call_id="1"),
    ]
    summary = "Agent: The rounding is wrong for Euro invoices.\nOther topics: billing.py"
    assert condense("", log, 1000, count) == summary
