from random import Random

import pytest

import memsim
from memsim import MemsimError, Mystery
from memsim.diagnosis import Reply, setups

DOG, SISTER = "My dog is called Pepper.", "Anouk rang, you know how sisters are."


def played(memory, wait):
    mystery = Mystery(memory, 300)
    mystery.tell(DOG)
    mystery.tell(SISTER)
    mystery.wait(wait)
    return mystery


@pytest.mark.parametrize(
    ("memory", "wait", "dog", "sister"),
    [
        ("full", 0, Reply.QUOTED, Reply.QUOTED),
        ("full", 30, Reply.REFUSED, Reply.REFUSED),
        ("window", 1, Reply.QUOTED, Reply.QUOTED),
        ("window", 30, Reply.BLANK, Reply.BLANK),
        ("facts", 0, Reply.KNEW, Reply.BLANK),
        ("facts", 30, Reply.KNEW, Reply.BLANK),
        ("search", 30, Reply.QUOTED, Reply.QUOTED),
    ],
)
def test_each_mechanism_fails_in_its_own_way(memory, wait, dog, sister):
    mystery = played(memory, wait)
    assert mystery.ask("What is my dog called?", "Pepper") == dog
    assert mystery.ask("Who is my sister?", "anouk") == sister
    assert mystery.turns == 2 + wait


@pytest.mark.parametrize("memory", ["window", "summary", "facts+search"])
def test_the_revealed_request_is_the_one_that_simulate_builds(memory):
    mystery = played(memory, 3)
    mystery.ask("What is my dog called?", "Pepper")
    mystery.wait(20)
    mystery.ask("Who is my sister?", "Anouk")
    early, late = mystery.reveal().asked
    run = memsim.simulate(late.request.chat, memory, 300)
    assert early.request.messages == run.ask(early.question, turn=5).messages
    assert late.request.messages == run.ask(late.question).messages


def test_the_answer_in_the_question_does_not_count():
    assert played("window", 30).ask(DOG, "Pepper") == Reply.BLANK


def test_small_talk_holds_no_facts_and_does_not_depend_on_how_the_wait_is_split():
    whole, split = played("facts", 90), played("facts", 7)
    split.wait(83)
    for mystery in (whole, split):
        mystery.ask("What is my dog called?", "Pepper")
    first, second = (mystery.reveal().asked[0].request for mystery in (whole, split))
    assert first.chat == second.chat
    assert len(first.passages) == 1


def test_nothing_shows_before_the_reveal():
    mysteries = [Mystery(seed=seed) for seed in range(12)]
    assert len({mystery.reveal().name for mystery in mysteries}) > 3
    assert {repr(mystery) for mystery in mysteries} == {"<Mystery assistant: 0 turns so far>"}
    public = {name for name in dir(mysteries[0]) if not name.startswith("_")}
    assert public == set("ask ask_about fresh guess reveal tell told turns wait".split())


def test_a_seed_fixes_the_setup_and_given_settings_are_kept():
    assert Mystery(seed=5).reveal() == Mystery(seed=5).reveal()
    setup = Mystery(budget=777, seed=5, reserve=9, tokenizer="words").reveal().setup
    assert setup.endswith("a budget of 777 words (9 reserved for the reply)")
    assert Mystery("window").reveal().setup == "window, on no budget"


def test_random_setups_range_widely():
    drawn = [setups.random_setup(Random(n), k) for n in range(200) for k in ("window", "summary")]
    budgets = [setup.budget for setup in drawn]
    assert 150 <= min(budgets) < 170 and 3500 < max(budgets) <= 4000
    assert {setup.tokenizer for setup in drawn} == {None, "words"}
    assert {setup.reserve > 0 for setup in drawn} == {True, False}
    for option in ("as fits", "of size", "messages", "dropping"):
        assert any(option in setup.options for setup in drawn)


def test_a_random_pair_can_be_told_from_outside():
    names = {Mystery(seed=seed, pair=True).reveal().name for seed in range(30)}
    assert len(names) > 3 and names <= set(setups.PAIRS) - set(setups.LOOK_ALIKES)


@pytest.mark.slow
def test_without_the_embedding_model_only_semantic_is_left_out(monkeypatch):
    before = [setups.random_kind(Random(seed), False) for seed in range(40)]
    monkeypatch.setattr(setups, "has_embedding_model", lambda: False)
    after = [Mystery(seed=seed).reveal().name for seed in range(40)]
    assert set(after) == set(setups.SINGLES) - {"semantic"}
    assert all(old in (new, "semantic") for old, new in zip(before, after, strict=True))


def test_a_guess_must_be_whole_but_may_be_in_any_order():
    mystery = Mystery("window+facts", 300)
    assert mystery.guess(" Facts + window")
    assert not mystery.guess("window")
    assert not mystery.guess("window+facts+search")


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        (lambda m: m.tell("  "), "A message must be some text"),
        (lambda m: m.tell(None), "A message must be some text"),
        (lambda m: m.wait(-1), "turns"),
        (lambda m: m.wait(10**9), "at most"),
        (lambda m: m.ask("", "Pepper"), "A question"),
        (lambda m: m.ask("Who?", ""), "An answer"),
        (lambda m: m.ask("Who is my cat?", "Pip"), "not told it 'Pip'"),
        (lambda m: m.guess("windoe"), "no memory called 'windoe'"),
        (lambda m: Mystery("window", pair=True), "pair"),
        (lambda m: Mystery(seed="one"), "seed"),
        (lambda m: Mystery(budget=0), "budget"),
        (lambda m: Mystery("window", 2), "no room"),
    ],
)
def test_a_refused_move_changes_nothing(move, cause):
    mystery = played("window", 0)
    with pytest.raises(MemsimError, match=cause):
        move(mystery)
    assert (mystery.turns, mystery.reveal().asked) == (2, ())
