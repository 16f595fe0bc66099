import pandas as pd
import pytest
from chats import texts
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Condenser, Message, Summary, gist, specifics
from memsim.analysis.survival import survival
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
