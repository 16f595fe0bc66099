import re

import pytest

from memsim import MemsimError, Mystery
from memsim.charts.diagnosis import MARKS, fingerprint_chart
from memsim.diagnosis import Reply, fingerprint
from memsim.exercises.diagnosis import check_identify
from memsim.widgets.diagnosis import Game
from memsim.widgets.typing_box import TypingBox


def widgets(root):
    yield root
    for child in getattr(root, "children", ()):
        yield from widgets(child)


def press(game, name):
    if box := {"Tell": game.message, "Ask": game.question}.get(name):
        box.submit(box.value)
    else:
        (found,) = (w for w in widgets(game) if getattr(w, "description", "") == name)
        found.click()


def shown(game):
    (html,) = game.screen.shown
    return html


def sent_to_the_page(game):
    states = [w.get_state() for w in widgets(game)]
    return [{k: v for k, v in state.items() if "IPY_MODEL" not in str(v)} for state in states]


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


@pytest.mark.slow
def test_a_whole_round():
    game = Game(Mystery("window", 300))
    press(game, "Tell")
    press(game, "Ask")
    assert "could answer, and quote you" in shown(game)
    game.turns.value = game.turns.max
    press(game, "Let time pass")
    press(game, "Ask")
    assert "turn 201" in shown(game) and "could not answer" in shown(game)
    game.suspect.value = "window"
    press(game, "Guess and reveal")
    assert "Right" in shown(game) and "Turn 202" in shown(game)
    assert re.search(r"not sent</b> My dog is called <mark[^>]*>Pepper", shown(game))
    game.opened.index = 0
    assert "Turn 2:" in shown(game) and "▼" in shown(game)
    press(game, "New mystery")
    assert game.mystery.turns == 0 and "Pepper" not in shown(game)
    press(game, "Guess and reveal")
    assert "You asked nothing" in shown(game)


def test_a_question_is_typed_with_its_answer():
    game = Game(Mystery("search", 300))
    game.message.submit("The ferry left from pier 19.")
    game.question.submit("Which pier?")
    assert "after a question mark" in shown(game)
    game.question.submit("The ferry? Which pier? (19)")
    game.question.value, game.answer.value = "Name the pier", "19"
    game.ask()
    asked = [one[:2] for one in game.mystery.reveal().asked]
    assert asked == [("The ferry? Which pier?", "19"), ("Name the pier", "19")]


def test_only_what_can_be_hidden_is_suggested(monkeypatch):
    monkeypatch.setattr("memsim.diagnosis.setups.has_embedding_model", lambda: False)
    assert Game(seed=0).suspect.options == ("full", "window", "summary", "facts", "search")
    with pytest.raises(MemsimError, match="from full, window, summary, facts, search, or join"):
        Mystery(seed=0).guess("windoe")


def test_the_page_is_the_same_for_mysteries_that_reply_alike():
    games = [Game(Mystery(*hidden)) for hidden in [("window", 300), ("search", 2000), ("full",)]]
    for game in games:
        for name in ("Tell", "Ask"):
            press(game, name)
    assert sent_to_the_page(games[0]) == sent_to_the_page(games[1]) == sent_to_the_page(games[2])
    assert sent_to_the_page(Game(seed=1)) == sent_to_the_page(Game(seed=2))


def test_a_wrong_guess_and_text_that_looks_like_markup():
    game = Game(Mystery("search", 300))
    game.message.value, game.question.value = "<img src=x> Pepper", "<img src=x>? Pepper"
    for name in ("Tell", "Ask", "Guess and reveal"):
        press(game, name)
        assert "<img" not in shown(game) and "&lt;img" in shown(game)
    assert "Not quite" in shown(game) and "It was search" in shown(game)


def test_a_refused_move_is_explained_and_the_game_goes_on():
    game = Game(seed=0)
    press(game, "Ask")
    assert "You have not told it" in shown(game)
    press(game, "Tell")
    assert "You have not told it" not in shown(game) and game.mystery.turns == 1
    with pytest.raises(MemsimError, match="Give a Mystery"):
        Game("window")


@pytest.mark.parametrize("pair", [False, True])
def test_the_right_guess_is_always_on_offer(pair):
    game = Game(seed=0)
    game.pair.value = pair
    for seed in range(1, 12):
        press(game, "New mystery")
        hidden = game.mystery.reveal()
        assert hidden == Mystery(seed=seed, pair=pair).reveal()
        game.suspect.value = hidden.name
        press(game, "Ask")
        press(game, "Guess and reveal")
        assert "Right" in shown(game)
        assert not any(isinstance(w, TypingBox) for w in widgets(game))


@pytest.mark.parametrize("answer", ["window", "facts", "search", None, ["window"]])
def test_the_exercise_rejects_a_fixed_answer(answer):
    feedback = check_identify(lambda assistant: answer)
    assert not feedback.passed and "raised" not in feedback.message
