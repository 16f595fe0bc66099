import pytest

from memsim import MemsimError, Mystery
from memsim.charts.diagnosis import MARKS, fingerprint_chart
from memsim.diagnosis import Reply, fingerprint
from memsim.exercises.diagnosis import check_identify
from memsim.widgets.diagnosis import NO_HINT, SUGGESTED, Game

DOG, FERRY = SUGGESTED


def play(game, *moves):
    """A text is typed, a number is so many turns skipped, and a pair is an action and its value."""
    for move in moves:
        pressed = ("say", move) if isinstance(move, str) else move
        assert game.pane.press(*(("skip", move) if isinstance(move, int) else pressed))
    return game


def shown(game):
    return "".join(game.pane.slots.values())


def replies(game):
    return [asked.reply for asked in game.mystery.reveal().asked]


@pytest.mark.slow
def test_the_chart_draws_each_reply_in_its_place():
    prints = {name: fingerprint(Mystery(name, 600)) for name in ("full", "facts", "search")}
    prints["$5 $6"] = prints["facts"]
    figure = fingerprint_chart(prints)
    drawn = {(x, y): ln.get_marker() for ln in figure.axes[0].lines for x, y in ln.get_xydata()}
    assert drawn == {
        (x, y): MARKS[reply][0]
        for x, replies in enumerate(prints.values())
        for y, reply in enumerate(replies.values())
    }
    assert list(prints["facts"].values()) == [Reply.BLANK] * 4 + [Reply.KNEW]
    assert figure.axes[0].get_xticklabels()[-1].get_text() == r"\$5 \$6"
    assert figure.png().startswith(b"\x89PNG")
    with pytest.raises(MemsimError, match="at least one"):
        fingerprint_chart({})


def test_a_whole_round_keeps_its_log():
    game = play(Game(Mystery("window", 300)), DOG, "what is my dog called", 100, 100, NO_HINT)
    assert replies(game) == [Reply.QUOTED, Reply.BLANK] and "so far: 201" in shown(game)
    play(game, ("guess", "window"))
    assert "✓ Right" in shown(game) and not game.pane.hint
    for line in "200 turns of small talk", "could quote that message", "had nothing of that":
        assert line in game.pane.slots["log"]
    assert DOG not in game.pane.slots["side"]
    assert f"<mark>{DOG}</mark>" in play(game, ("open", 1)).pane.slots["side"]
    play(game, ("restart", ""))
    assert game.mystery.turns == 0 and not game.pane.slots["log"] and game.pane.hint


def test_a_question_is_about_the_message_that_was_picked_or_else_the_likeliest():
    game = play(Game(Mystery("search", 300)), DOG, FERRY, 20, "What is my dog called?")
    play(game, ("pick", 3), "What is my dog called?", "Which pier was it?")
    assert replies(game) == [Reply.QUOTED, Reply.BLANK, Reply.QUOTED]


def test_a_fact_is_known_but_not_quoted():
    game = play(Game(Mystery("facts", 300)), DOG, NO_HINT, FERRY, NO_HINT)
    assert replies(game) == [Reply.KNEW, Reply.BLANK]
    assert "these words of it: dog, called, Pepper." in shown(game)


@pytest.mark.parametrize("budget", [150, 600, 4000])
@pytest.mark.parametrize("turns", [0, 5, 300])
def test_search_by_meaning_needs_a_hint_as_in_the_lessons_chart(embedder, budget, turns):
    game = play(Game(Mystery("semantic", budget)), DOG, NO_HINT, FERRY, turns, NO_HINT)
    play(game, "Which pier was it?", "Where did the boat depart?")
    assert replies(game) == [Reply.BLANK, Reply.BLANK, Reply.QUOTED, Reply.QUOTED]


def test_only_what_can_be_hidden_is_suggested(monkeypatch):
    monkeypatch.setattr("memsim.diagnosis.setups.has_embedding_model", lambda: False)
    assert Game(seed=0).suspects == ["full", "window", "summary", "facts", "search"]
    with pytest.raises(MemsimError, match="from full, window, summary, facts, search, or join"):
        Mystery(seed=0).guess("windoe")


def test_the_page_is_the_same_for_mysteries_that_reply_alike():
    hidden = [("window", 300), ("search", 2000), ("full",)]
    games = [play(Game(Mystery(*one)), DOG, "What is my dog called?") for one in hidden]
    assert games[0].pane.slots == games[1].pane.slots == games[2].pane.slots
    assert Game(seed=1).pane.slots == Game(seed=2).pane.slots


def test_a_wrong_guess_and_text_that_looks_like_markup():
    game = Game(Mystery("search", 300))
    for move in "<img src=x> Pepper", "<img src=x>?", ("guess", "full"):
        assert "<img" not in shown(play(game, move)) and "&lt;img" in shown(game)
    assert "Not quite: you guessed full history" in shown(game)
    assert "memory was: <b>search" in shown(game)


def test_a_refused_move_is_explained_and_the_game_goes_on():
    game = Game(seed=0)
    assert not game.pane.submit(NO_HINT) and "Tell it something first" in shown(game)
    assert "something first" not in shown(play(game, DOG)) and game.mystery.turns == 1
    with pytest.raises(MemsimError, match="Give a Mystery"):
        Game("window")


@pytest.mark.parametrize("pair", [False, True])
def test_the_right_guess_is_always_on_offer(pair):
    game = play(Game(seed=0), ("pair", pair))
    for seed in range(1, 12):
        hidden = play(game, ("restart", "")).mystery.reveal()
        assert hidden == Mystery(seed=seed, pair=pair).reveal()
        assert f'data-do="guess" value="{hidden.name}"' in shown(game)
        assert "✓ Right" in shown(play(game, ("guess", hidden.name)))


@pytest.mark.parametrize("answer", ["window", "facts", "search", None, ["window"]])
def test_the_exercise_rejects_a_fixed_answer(answer):
    feedback = check_identify(lambda assistant: answer)
    assert not feedback.passed and "raised" not in feedback.message
