"""Test questions that are given to a chat afterwards, and the cards that answer them."""

import pytest

import memsim
from memsim import MemsimError, Probe
from memsim.analysis.answer_fate import fate_of_answer
from memsim.chat.probe import read_probe
from memsim.widgets.answer_cards import answer_cards

CHAT = memsim.Conversation.from_messages(
    {"role": "assistant" if n % 2 else "user", "content": said}
    for n, said in enumerate(
        [
            "Send the new card to 14 Alder Road.",
            "I will. Your case reference is DSP-88231.",
            "Sorry, send it to 82 Mill Lane instead.",
            "Done.",
        ]
    )
)
ADDRESS = Probe("Where should the card go?", "82 Mill Lane", outdated="14 Alder Road")


@pytest.mark.parametrize(
    "written",
    [
        "Where should the card go? 82 Mill Lane (was: 14 Alder Road)",
        "2. Where should the card go?   82 Mill Lane (Was 14 Alder Road).",
        "- **Where should the card go?** “82 Mill Lane”. (was: 14 Alder Road)",
        "Q: Where should the card go? A: 82 Mill Lane (was: 14 Alder Road)",
        "Where should the card go?82 Mill Lane (was:14 Alder Road)",
        "Where should the card go? - 82 Mill Lane (was: 14 Alder Road)",
        ("Where should the card go?", "82 Mill Lane (was: 14 Alder Road)"),
        ADDRESS,
    ],
)
def test_a_question_is_read_however_it_is_typed(written):
    assert CHAT.with_probes([written]).probes == (ADDRESS,)


@pytest.mark.parametrize(
    ("line", "question", "answer"),
    [
        ("Which link? https://a.example/?q=1", "Which link?", "https://a.example/?q=1"),
        ("Who? Was it Jo? Jo Bell", "Who? Was it Jo?", "Jo Bell"),
        ("How cold was it? -5", "How cold was it?", "-5"),
        ("Which plan? Gold (annual)", "Which plan?", "Gold (annual)"),
        ("我住在哪里？北京", "我住在哪里？", "北京"),
    ],
)
def test_the_answer_keeps_its_own_marks(line, question, answer):
    assert read_probe(line) == Probe(question, answer)


def test_the_copy_has_the_questions_and_the_chat_is_unchanged():
    asked = CHAT.with_probes({"What is my case reference?": "DSP-88231"})
    assert not CHAT.probes and asked.messages == CHAT.messages
    assert list(memsim.simulate(asked).scores()["recall"]) == [1]
    assert asked.with_probes("Where should the card go? 82 Mill Lane\n\n").probes == (
        Probe("Where should the card go?", "82 Mill Lane"),
    )


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("What is my case reference? DSP-88213", "nearest words are 'DSP-88231', on turn 1"),
        ("Where should it go? 82 Mill Lain", "nearest words are '82 Mill Lane', on turn 2"),
        ("What is my case reference? XY-1", "nearest words are 'Your case reference is DSP-88231"),
        ("Where to? 82 Mill Lane (was: 41 Alder Rd)", "old answer .* '14 Alder Road', on turn 1"),
        ("Where should the card go?", "Give the answer"),
        ("Name the street. Mill Lane", "not a question and its answer"),
        (7, "not a question and its answer"),
    ],
)
def test_a_wrong_answer_is_refused_with_the_nearest_words(written, said):
    with pytest.raises(MemsimError, match=said):
        CHAT.with_probes([written])


@pytest.mark.parametrize(
    ("memory", "budget", "sent", "sentence"),
    [
        ("full", None, "partly", "Sent, but so is the old answer."),
        ("window", 16, "yes", "Sent, word for word."),
        ("window", 12, "no", "Not sent. Pushed out at turn 3."),
        ("search", 30, "no", "Only the old answer is sent."),
        ("facts", 30, "no", "Not sent. It was never noted as a fact."),
    ],
)
def test_a_card_says_what_became_of_the_answer(memory, budget, sent, sentence):
    run = memsim.simulate(CHAT, memory, budget, tokenizer="words")
    assert fate_of_answer(run.explain(ADDRESS))[:2] == (sent, sentence)
    assert sentence in answer_cards([run], ADDRESS)


def test_a_card_shows_the_part_of_a_long_message_that_has_the_answer():
    said = "<b>Well,</b> " + "and so on " * 30 + "the code is $X9 <i>."
    chat = memsim.Conversation.from_messages([{"role": "user", "content": said}])
    shown = answer_cards([memsim.simulate(chat, "window", 500)], Probe("Which code?", "X9"))
    held = shown.partition('class="m-held">')[2].partition("</div>")[0]
    assert "<mark>X9</mark> &lt;i&gt;" in held and "Well" not in held
    assert "<b>" not in shown


def test_a_comparison_with_no_recall_says_how_to_add_questions(recwarn):
    memsim.compare("riya", ["window"], 500, tokenizer="words")
    assert not recwarn
    with pytest.warns(UserWarning, match="no test questions.*'Questions:'.*with_probes"):
        table = memsim.compare(memsim.uniform_chat(3), ["window"], 500, tokenizer="words")
    assert table["recall"].isna().all()


def party(*said):
    return memsim.Conversation.from_messages(
        {"role": role, "content": text}
        for one in said
        for role, text in [("user", one), ("assistant", "Fine.")]
    )


@pytest.mark.parametrize("old", ["45", "about 45"])
def test_an_old_answer_can_be_a_small_number_that_is_said_once(old):
    line = f"How many are coming? 52 guests (was: {old})"
    chat = party("about 45 i think", "make it 52 guests").with_probes([line])
    assert memsim.simulate(chat).explain(chat.probes[0]).probe.outdated_evidence == (0,)
    with pytest.raises(MemsimError, match=f"The chat has '{old}', but.* reword the question"):
        party("about 45 i think", "bake it about 45 minutes", "52 guests").with_probes([line])
