"""The five tests of `fingerprint` tell the memories apart, as docs/diagnosis.md says."""

import pytest

import memsim
from memsim import Facts, Mystery, Passage, Summary, Window
from memsim.diagnosis import Reply, fingerprint, script
from memsim.diagnosis.setups import LOOK_ALIKES, PAIRS
from memsim.text.words import keywords

QUOTED, KNEW, BLANK, REFUSED = Reply.QUOTED, Reply.KNEW, Reply.BLANK, Reply.REFUSED
# The last message; an old remark with no hint, in its own words and in others; an old statement.
SIGNS = {
    "full": [REFUSED] * 5,
    "window": [QUOTED, BLANK, BLANK, BLANK, BLANK],
    "summary": [QUOTED, KNEW, KNEW, KNEW, KNEW],
    "facts": [BLANK, BLANK, BLANK, BLANK, KNEW],
    "search": [BLANK, BLANK, QUOTED, BLANK, BLANK],
    "semantic": [BLANK, BLANK, QUOTED, QUOTED, BLANK],
}


def replies(memory, budget=None, turns=300):
    return list(fingerprint(Mystery(memory, budget), turns).values())


def best_of(names):
    """What a hybrid should reply: in each test, the best that any of its parts does."""
    tests = zip(*(SIGNS[name] for name in names.split("+")), strict=True)
    return [max(test, key=[BLANK, KNEW, QUOTED].index) for test in tests]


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


@pytest.mark.slow
@pytest.mark.parametrize("budget", [250, 600, 4000])
@pytest.mark.parametrize("name", SIGNS)
def test_each_mechanism_shows_its_own_sign_from_outside(name, budget, request):
    if name == "semantic":
        request.getfixturevalue("embedder")
    assert list(fingerprint(Outside(Mystery(name, budget))).values()) == SIGNS[name]


@pytest.mark.slow
def test_random_single_mechanisms_show_their_sign_at_least_nine_times_in_ten():
    mysteries = [Mystery(seed=seed) for seed in range(30)]
    right = [list(fingerprint(one).values()) == SIGNS[one.reveal().name] for one in mysteries]
    assert sum(right) >= 27


@pytest.mark.slow
@pytest.mark.parametrize("names", [*PAIRS, "summary+facts+search"])
def test_a_hybrid_shows_the_best_of_its_parts(names, request):
    if "semantic" in names:
        request.getfixturevalue("embedder")
    assert replies(names, 1500) == best_of(names)


def test_one_part_can_hide_another():
    for pair, seen in {**LOOK_ALIKES, "summary+facts": "summary"}.items():
        assert best_of(pair) == SIGNS[seen]


def test_the_sign_follows_behaviour_and_not_names():
    disguised = Picky(lambda turn, now: turn.number > now - 5)
    disguised.name = "facts"
    assert replies(disguised) == SIGNS["window"]


def test_a_summariser_and_an_extractor_of_ones_own_show_the_same_signs():
    def first_words(summary, messages, limit, count):
        return " ".join([summary, *(m.content[:-1] for m in messages)])

    def about_me(text):
        return [text.partition(".")[0]] if text.startswith(("I ", "My ")) else []

    assert replies(Summary(first_words), 600) == SIGNS["summary"]
    assert replies(Facts(about_me), 600) == SIGNS["facts"]


@pytest.mark.slow
def test_memories_that_can_be_mistaken_for_others():
    def only_statements(summary, messages, limit, count):
        found = [fact.text for m in messages for fact in memsim.extract_facts(m.content)]
        return "\n".join(filter(None, [summary, *found]))

    notes_everything = Facts(lambda text: [text.rstrip(".")])
    assert replies(Window() + notes_everything, 600) == SIGNS["summary"]
    assert replies(Summary(only_statements), 600) == best_of("window+facts")
    assert replies("full+facts", 600) == SIGNS["full"]


def test_search_by_meaning_with_no_threshold_needs_a_budget_to_show(embedder):
    assert replies("tuned", 600) == replies("semantic") == SIGNS["semantic"]
    assert replies(memsim.Semantic()) == replies("full")


def test_a_window_larger_than_the_test_cannot_be_told_from_full():
    assert replies(Window(messages=700)) == replies("full") == [QUOTED] * 5
    assert replies(Window(messages=700), turns=500) == SIGNS["window"]


@pytest.mark.parametrize(
    "memory",
    [
        Window(messages=0),
        Picky(lambda turn, now: turn.number <= 12),
        Picky(lambda turn, now: turn.number <= 6 or turn.number > now - 5),
    ],
)
def test_an_odd_memory_shows_none_of_the_signs(memory):
    assert replies(memory, 1000) not in SIGNS.values()


def test_the_tests_neither_use_nor_disturb_a_game_in_progress():
    mystery = Mystery("window", 300)
    mystery.wait(50)
    assert list(fingerprint(mystery).values()) == SIGNS["window"]
    assert (mystery.turns, mystery.reveal().asked) == (50, ())


def test_the_script_tests_what_it_claims_to():
    passing = [*(remark.text for remark in script.REMARKS), script.CHATTER]
    assert [text for text in passing if memsim.extract_facts(text)] == []
    assert all(memsim.extract_facts(statement.text) for statement in script.STATEMENTS)
    assert not keywords(script.ASIDE)
    said = {word for text in passing for word in keywords(text)}
    for remark in script.REMARKS:
        assert not said & set(keywords(remark.reworded))
        assert set(keywords(remark.text)) & set(keywords(remark.direct))
    details = [*script.REMARKS, *script.STATEMENTS]
    for detail in details:
        others = [other.text for other in details if other != detail] + [script.CHATTER]
        assert not any(keywords(detail.answer)[0] in keywords(text) for text in others)
