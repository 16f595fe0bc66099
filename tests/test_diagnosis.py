import pytest

import memsim
from memsim import MemsimError, Mystery, Passage, Window, diagnose
from memsim.diagnosis import CANT_TELL, Reply, confusion, script, trials
from memsim.diagnosis.setups import LOOK_ALIKES
from memsim.text.summarisers import Condenser, condense
from memsim.text.words import keywords


class Outside:
    """Passes on the three calls, and holds nothing that could be inspected."""

    def __init__(self, hidden):
        self.fresh = lambda: Outside(hidden.fresh())
        self.tell = lambda text: hidden.tell(text)
        self.ask = lambda question, answer: hidden.ask(question, answer)


class Picky(memsim.Memory):
    """Sends the turns that `wanted(turn, latest number)` accepts, newest first."""

    def __init__(self, wanted):
        self.wanted, self.turns = wanted, []

    def remember(self, turn):
        self.turns.append(turn)

    def recall(self, question, room):
        now = len(self.turns)
        return [Passage(t.start, t.stop) for t in reversed(self.turns) if self.wanted(t, now)]


class Capitals(memsim.Memory):
    words = ()

    def remember(self, turn):
        self.words = {*self.words, *(w for w in turn.question.split() if w.istitle())}

    def recall(self, question, room):
        return [Passage(text=word) for word in sorted(self.words)]


@pytest.mark.slow
@pytest.mark.parametrize("budget", [150, 4000])
@pytest.mark.parametrize("name", ["full", "window", "summary", "facts", "search", "semantic"])
def test_each_mechanism_is_named_from_outside(name, budget, request):
    if name == "semantic":
        request.getfixturevalue("embedder")
    found = diagnose(Outside(Mystery(name, budget)))
    assert (found.name, found.mechanisms) == (name, (name,))


@pytest.mark.slow
@pytest.mark.parametrize(("summariser", "budget"), [(condense, 600), (Condenser(), 250)])
def test_a_summary_alone_is_told_from_one_with_facts(summariser, budget):
    summary = memsim.Summary(summariser)
    assert diagnose(summary, budget).name == "summary"
    assert diagnose(summary, budget, turns=60).name == "summary"
    assert diagnose(summary + memsim.Facts(), budget).name == "summary+facts"


@pytest.mark.slow
def test_random_single_mechanisms_are_right_at_least_nine_times_in_ten():
    results = trials(range(10))
    assert results["right"].mean() >= 0.9
    matrix = confusion(results)
    assert list(matrix.columns[: len(matrix)]) == list(matrix.index)
    assert matrix.columns[-1] == CANT_TELL
    assert (matrix.sum(axis=1) == 10).all()
    assert sum(matrix.loc[name, name] for name in matrix.index) == results["right"].sum()


@pytest.mark.slow
def test_pairs_are_named_unless_one_part_hides_the_other():
    results = trials([0], pairs=True)
    assert list(results["diagnosed"]) == [LOOK_ALIKES.get(k, k) for k in results["hidden"]]
    assert list(results["right"]) == [k not in LOOK_ALIKES for k in results["hidden"]]


def test_a_part_that_may_be_hidden_is_mentioned():
    assert "A window beside the summary would look the same" in str(diagnose("summary", 600))


def test_three_mechanisms():
    assert diagnose("summary+facts+search", 1500).name == "summary+facts+search"


def test_the_verdict_follows_behaviour_and_not_names():
    disguised = Picky(lambda turn, now: turn.number > now - 5)
    disguised.name = "facts"
    assert diagnose(disguised).name == "window"


def test_a_summariser_and_an_extractor_of_ones_own():
    def first_words(summary, messages, limit, count):
        return " ".join([summary, *(m.content[:-1] for m in messages)])

    def about_me(text):
        return [text] if text.startswith(("I ", "My ")) else []

    assert diagnose(memsim.Summary(first_words), 600).name == "summary"
    assert diagnose(memsim.Facts(about_me), 600).name == "facts"


@pytest.mark.slow
def test_memories_that_the_docs_say_are_mistaken():
    def only_statements(summary, messages, limit, count):
        found = [fact.text for m in messages for fact in memsim.extract_facts(m.content)]
        return "\n".join(filter(None, [summary, *found]))

    notes_everything = memsim.Facts(lambda text: [text.rstrip(".")])
    assert diagnose(Window() + notes_everything, 600).name == "summary"
    assert diagnose(memsim.Summary(only_statements), 600).name == "window+facts"
    assert diagnose("full+facts", 600).name == "full"


def test_tuned_looks_like_semantic_and_semantic_needs_a_budget(embedder):
    assert diagnose("tuned", 600).name == "semantic"
    assert diagnose("semantic").name == CANT_TELL


@pytest.mark.parametrize("every", [2, 3, 6, 17, 102])
def test_a_window_is_found_even_when_it_has_just_been_emptied(every):
    assert diagnose(memsim.Restart(every)).name == "window"


def test_the_reach_of_a_window_is_bracketed():
    found = diagnose(Window(messages=20))
    assert "from the last 8 turns, and none from 12 or more" in found.evidence[0]
    markers = found.table.query("test == 'remark, by age'")
    assert list(markers["reply"] == Reply.QUOTED) == list(markers["age"] <= 10)


def test_a_window_larger_than_the_experiment_cannot_be_told_from_full():
    large, full = diagnose(Window(messages=700)), diagnose("full")
    assert large == full
    assert (full.name, full.mechanisms) == (CANT_TELL, ())
    assert "full" in full.evidence[-1] and "larger window" in full.evidence[-1]
    assert diagnose(Window(messages=700), turns=500).name == "window"


@pytest.mark.parametrize(
    ("memory", "reason"),
    [
        (Window(messages=0), "no sign of any mechanism"),
        (Picky(lambda turn, now: turn.number % 2 == 0), "other than age"),
        (Picky(lambda turn, now: turn.number <= 3), "other than age"),
        (Picky(lambda turn, now: turn.number == 1 or turn.number > now - 5), "other than age"),
        (Picky(lambda turn, now: any(map(str.isdigit, turn.question))), "other than age"),
        (Capitals(), "other way of taking notes"),
    ],
)
def test_an_odd_memory_is_not_forced_into_a_kind(memory, reason):
    found = diagnose(memory, budget=1000)
    assert found.name == CANT_TELL
    assert reason in found.evidence[-1]


def test_a_budget_that_refuses_the_question_itself_is_not_taken_for_full():
    found = diagnose("window", 8, tokenizer="words")
    assert found.name == CANT_TELL and "too small" in found.evidence[-1]


def test_diagnosing_neither_uses_nor_disturbs_a_game_in_progress():
    mystery = Mystery("full", 300)
    mystery.wait(50)
    assert diagnose(mystery).name == "full"
    assert (mystery.turns, mystery.reveal().asked) == (50, ())


def test_the_script_tests_what_it_claims_to():
    passing = [d.text for d in (*script.REMARKS, *script.markers())]
    passing += [script.CHATTER, *script.flood(50)]
    assert [text for text in passing if memsim.extract_facts(text)] == []
    assert not keywords(script.ASIDE)
    assert len({f.key for text in script.corrections(9) for f in memsim.extract_facts(text)}) == 1
    said = {word for text in passing for word in keywords(text)}
    for remark in script.REMARKS:
        assert not said & set(keywords(remark.reworded))
        assert set(keywords(remark.text)) & set(keywords(remark.direct))
    details = [*script.REMARKS, *script.STATEMENTS, *script.markers()]
    for detail in details:
        others = [d.text for d in details if d != detail] + passing[-51:]
        assert not any(keywords(detail.answer)[0] in keywords(text) for text in others)


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        ((None,), {}, "needs a Mystery"),
        ((Mystery,), {}, "needs a Mystery"),
        ((42,), {}, "not a memory"),
        (("windoe",), {}, "no memory called"),
        (("window", -1), {}, "budget"),
        (("window",), {"turns": 3}, "turns"),
    ],
)
def test_refusals(arguments, settings, cause):
    with pytest.raises(MemsimError, match=cause):
        diagnose(*arguments, **settings)


def test_a_second_budget_is_refused_rather_than_ignored():
    with pytest.raises(MemsimError, match="its own budget"):
        diagnose(Mystery("window", 300), budget=500)


def test_an_assistant_must_give_replies():
    assistant = Outside(Mystery("window", 300))
    assistant.fresh = lambda: assistant
    assistant.ask = lambda question, answer: True
    with pytest.raises(MemsimError, match="must return a Reply"):
        diagnose(assistant)
