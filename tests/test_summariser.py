import pandas as pd
import pytest
from chats import texts
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Condenser, Message, Summary, gist, specifics
from memsim.analysis.survival import survival
from memsim.chat.message import ToolCall
from memsim.text.summarisers import TOPICS, condense
from memsim.text.words import words

count = memsim.get_tokenizer("words").count


@given(st.lists(texts, max_size=8), st.integers(0, 40), st.sampled_from([gist, specifics]))
def test_a_summary_fits_adds_no_word_and_is_stable(said, limit, scorer):
    summarise, counter = Condenser(scorer), memsim.get_tokenizer().count
    summary = summarise("", [Message("user", text) for text in said], limit, counter)
    assert counter(summary) <= limit
    assert set(words(summary)) <= {"user", "asked", *words(" ".join(said))}
    assert summarise(summary, [], limit, counter) == summary


def test_it_condenses_within_a_sentence_and_the_scorer_decides_what_goes():
    said = [Message("user", "We booked a sailing holiday with Ingrid for 940 euros.")]
    assert Condenser(gist)("", said, 3, count) == "User: sailing holiday"
    assert Condenser(specifics)("", said, 3, count) == "User: Ingrid 940"


@pytest.mark.parametrize(
    ("said", "summary"),
    [
        ("I am not allergic to shellfish.", "User: not allergic shellfish"),
        ("I am not a doctor, I am a nurse.", "User: not doctor, nurse"),
        ("No I love olives", "User: love olives"),
        ("None of my children are vegan", "User: none children vegan"),
        ("He is allergic to penicillin.", "User: he allergic penicillin"),
        ("It was -5 degrees", "User: -5 degrees"),
        ("No, Ingrid sails.", "User: Ingrid sails"),
        ("Is Ingrid vegan?", "User asked: Ingrid vegan"),
    ],
)
def test_negations_and_questions_keep_their_sense(said, summary):
    assert Condenser()("", [Message("user", said)], 50, count).lower() == summary.lower()


@pytest.mark.slow
@pytest.mark.parametrize("budget", [600, 1000])
def test_each_scorer_favours_what_it_is_named_for(budget):
    def kept(scorer):
        memory = Summary(Condenser(scorer))
        runs = [memsim.simulate(memsim.example(name), memory, budget) for name in memsim.EXAMPLES]
        table = pd.concat(survival(r.chat.probes, r.state("summary").generations) for r in runs)
        return table.groupby("kind")["kept"].mean()

    by_gist, by_specifics = kept(gist), kept(specifics)
    assert by_gist["gist"] > by_gist["number"] and by_specifics["gist"] < by_specifics["number"]


@pytest.mark.parametrize("limit", range(8))
def test_a_negation_is_never_parted_from_what_it_negates(limit):
    summary = Condenser()(
        "", [Message("user", "I never take buses for long journeys.")], limit, count
    )
    assert ("never" in summary) == ("buses" in summary)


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
