"""Each cause is tested by its counterfactual: take it away, and the answer comes back."""

import pytest
from chats import boxes, said

import memsim
from memsim import Facts, Probe, Summary, Window
from memsim.text.answers import says

FILLER = [f"Tell me about railway number {n} please" for n in range(30)]


def run_of(chat, memory, budget=None, **options):
    return memsim.simulate(chat, memory, budget, tokenizer="words", **options)


def cause_of(run, *asked, **when):
    (cause,) = run.explain(*asked, **when).causes
    return cause


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_eviction_names_the_first_request_without_the_evidence(name):
    chat = memsim.example(name)
    run = memsim.simulate(chat, "window", 800)
    evicted = [(p, c) for p in chat.probes if (c := cause_of(run, p)).code == "evicted"]
    assert len(evicted) > 20
    for probe, cause in evicted:
        assert probe.evidence[-1] in [entry.place for entry in run.request(cause.turn - 1).entries]
        if cause.turn <= len(chat.turns):
            assert probe.evidence[-1] not in [e.place for e in run.request(cause.turn).entries]
        assert f"turn {cause.turn}" in cause.text
    assert memsim.simulate(chat, "window").scores()["recall"].eq(1).all()


@pytest.mark.parametrize("name", memsim.EXAMPLES)
def test_a_drop_names_the_generation_that_lost_the_answer(name):
    chat = memsim.example(name)
    run = memsim.simulate(chat, "summary", 800)
    generations = run.state("summary").generations
    dropped = [(p, c) for p in chat.probes if (c := cause_of(run, p)).code == "dropped"]
    assert len(dropped) > 10
    for probe, cause in dropped:
        assert not any(says(g.text, probe.answers) for g in generations[cause.generation - 1 :])
        took_it_in = probe.evidence[-1] in generations[cause.generation - 1].folded
        assert took_it_in or says(generations[cause.generation - 2].text, probe.answers)


def test_a_summariser_that_does_not_drop_it_brings_it_back():
    chat = said("The code is 4417.", *FILLER)

    def forgetful(generation):
        texts = {"": "1 4417", "1 4417": "2 4417" if generation > 2 else "2"}
        return Summary(lambda last, *_: texts.get(last, last))

    assert cause_of(run_of(chat, forgetful(2), 80), "Code?", "4417").generation == 2
    assert cause_of(run_of(chat, forgetful(99), 80), "Code?", "4417").code == "sent"


def test_never_extracted():
    chat, asked = said("Anna rang, you know how sisters are."), ("Who is my sister?", "Anna")
    assert cause_of(run_of(chat, "facts"), *asked).code == "never extracted"
    assert cause_of(run_of(chat, Facts(lambda text: [text])), *asked).code == "sent"
    assert cause_of(run_of(said("My sister is called Anna."), "facts"), *asked).code == "sent"


def test_replaced():
    run = run_of(said("I live in Porto.", "Hello", "I live in Graz."), "facts")
    cause = cause_of(run, "Home?", "Porto")
    assert (cause.code, cause.turn) == ("replaced", 3) and "Graz" in cause.text
    assert cause_of(run, "Home?", "Porto", turn=2).code == "sent"


def test_no_shared_word():
    run = run_of(said("Peanuts make my throat swell."), "search")
    assert cause_of(run, "Any allergies?", "peanuts").code == "no shared word"
    assert cause_of(run, "Any throat allergies?", "peanuts").code == "sent"


def test_ranked_too_low():
    asked = Probe("Which box?", "28")
    cause = cause_of(run_of(boxes(12), "search", 4 + 5 * 5), asked)
    assert (cause.rank, cause.fitted, cause.text) == (9, 5, "ranked it 9th, where 5 fitted")
    assert cause_of(run_of(boxes(12), "search", 4 + 5 * 8), asked).code == "ranked"
    assert cause_of(run_of(boxes(12), "search", 4 + 5 * 9), asked).code == "sent"


def test_an_update_and_a_refusal_are_causes():
    chat, asked = said("My cat is called Pip.", *FILLER), ("Cat?", "Pip")
    assert cause_of(run_of(chat, "window", 50, update=(9, "facts")), *asked).code == "update"
    assert cause_of(run_of(chat, "window", 50, update=(1, "facts")), *asked).code == "sent"
    assert cause_of(run_of(chat, "full", 50), *asked).code == "refused"


@pytest.mark.parametrize(
    ("memory", "turn", "verdict"),
    [
        ("full", None, "both old and new"),
        ("facts", None, "in the request"),
        ("search", None, "outdated"),
        (Window(0), None, "missing"),
        ("full", 1, "not said yet"),
    ],
)
def test_verdicts(memory, turn, verdict):
    run = run_of(said("I live in Porto.", "I have moved to Graz."), memory)
    probe = Probe("Where do I live?", "Graz", outdated="Porto")
    assert run.explain(probe, turn=turn).verdict == verdict
    assert run.scores(turn, [probe])["verdict"].tolist() == [verdict]


def test_a_hybrid_gives_a_sentence_for_each_mechanism():
    chat = memsim.example("riya")
    explained = memsim.simulate(chat, "window+summary+facts+search", 900).explain(chat.probes[1])
    assert [c.mechanism for c in explained.causes] == ["window", "summary", "facts", "search"]
    assert "- facts never extracted it" in str(explained)


def test_a_probe_that_needs_all_its_evidence_gets_a_share():
    probe = Probe("Both?", evidence=[0, 2], needs_all=True)
    explained = run_of(said("one", "two"), Window(messages=2)).explain(probe)
    assert (explained.verdict, explained.recall, explained.causes[0].code) == (
        "missing",
        0.5,
        "evicted",
    )


def test_a_derived_text_counts_only_with_the_answers_words_from_the_evidence():
    run = run_of(said("Bus 58 is late.", "My locker is 58."), Facts(lambda t: [t] * ("Bus" in t)))
    assert run.explain(Probe("Locker?", "58", [2])).verdict == "missing"
    assert run.explain(Probe("Bus?", "5", [0])).verdict == "missing"
    assert run.explain(Probe("Bus?", "58", [0])).verdict == "in the request"


def test_a_question_needs_an_answer():
    with pytest.raises(memsim.MemsimError, match="Give the answer"):
        run_of(said("Hi"), "full").explain("Who?")


def test_compare_is_tidy_and_runs_full_with_no_limit():
    table = memsim.compare(["riya", "work"], ["full", "summary", Window(), Window(0)], [400, 900])
    assert len(table) == 2 * (1 + 3 * 2) and not table["overflow"].any()
    assert table["memory"].unique().tolist() == ["full", "summary", "window", "window (size=0)"]
    full = table[table["memory"] == "full"]
    assert full["budget"].isna().all() and full["recall"].eq(1).all()
    row = table.iloc[2]
    run = memsim.simulate(memsim.example("riya"), "summary", 900)
    assert (row["total"], row["recall"]) == (run.turns["sent"].sum(), run.scores()["recall"].mean())
    assert row["upkeep"] > 0


@pytest.mark.parametrize(
    ("answer", "real", "chance"),
    [
        ("Will", "My brother is Will.", "It will rain."),
        ("C++", "I write c++.", "Take vitamin C."),
        ("12", "I am in flat 12.", "Use 3.12, or pay 12,000."),
        ("Paris", "I live in Paris.", "I don’t live in Paris any more."),
    ],
)
def test_a_chance_or_negated_match_is_not_evidence(answer, real, chance):
    explained = run_of(said(real, chance), Window(messages=2)).explain("Which?", answer)
    assert explained.verdict == "missing" and f'in turn 1: "{real}"' in str(explained)


def test_a_retracted_fact_is_replaced_and_an_answer_only_ever_negated_is_found():
    run = run_of(
        said("I live in Paris.", "I don't live in Paris any more.", "I own no oven."), "facts"
    )
    assert cause_of(run, "Where do I live?", "Paris").code == "replaced"
    assert run.explain("What do I lack?", "ovens").probe.evidence == (4,)


@pytest.mark.parametrize("memory", ["full+window", "full+summary"])
def test_nothing_is_blamed_for_what_full_sent(memory):
    causes = run_of(boxes(9), memory).explain("Box 3?", "21").causes
    assert [cause.code for cause in causes] == ["sent", "not needed"]
