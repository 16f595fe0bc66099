"""What the lesson on facts says about each sentence that is typed."""

import html

import pytest

from memsim.widgets.facts import FactsView


def shown(*sentences):
    """What the user said, and the store."""
    return html.unescape(FactsView(sentences).shown[0]).split("<h3>The store")


@pytest.mark.parametrize(
    ("sentence", "reason"),
    [
        ("I live in York.", "“Lives in York” comes from the rule for “I live in…”"),
        ("My locker is number 58.", "comes from the rule for “My … is…”"),
        ("I restore classic cars.", "is kept as it was said"),
        ("I live in Porto.", "is in the store already"),
        ("I don't live in Paris.", "does not contradict “Lives in Porto”"),
        ("Hypothetically, I live in Oslo.", "not sure that it replaces “Lives in Porto”"),
        ("Sorry, I meant 4, not 3.", "no fact has the words that it corrects"),
        ("Where do I live?", "as it is a question"),
        ("I get an error on line 4.", "about the task in hand"),
        ("I'm tired.", "a passing matter"),
        ("The bus was red.", "does not start like a statement about the user"),
    ],
)
def test_it_says_which_rule_stored_a_sentence_or_why_none_did(sentence, reason):
    said, _ = shown("I live in Porto.", sentence)
    assert reason in said.split("m-bubble")[2]


@pytest.mark.parametrize(
    ("first", "second", "rival"),
    [
        ("I live in Porto.", "I moved to Graz last month.", "Lives in Porto"),
        ("I work at Tesco.", "I also work at Oxfam.", "Works at Tesco"),
        ("I live in Porto.", "Can you find a vet? I live in Ely.", "Lives in Porto"),
        ("I was born in 1990.", "I was born in 1991.", "I was born in 1990"),
        ("I live in Porto.", "I restore classic cars.", None),
        ("I was born in 1990.", "Sorry, I was born in 1991.", None),
    ],
)
def test_it_explains_two_facts_that_may_contradict_each_other(first, second, rival):
    _, stored = shown(first, second)
    assert stored.count("may contradict") == bool(rival)
    assert not rival or f"may contradict “{rival}”" in stored


def test_a_quoted_rival_stays_text():
    view = FactsView(["Remember that my tag is <b> one", "Remember that my tag is <b> two"])
    assert "may contradict" in view.shown[0] and "<b> one" not in view.shown[0]
