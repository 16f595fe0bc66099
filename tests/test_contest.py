"""The contest: who may enter, the leaderboard, and setting it as homework."""

import json
import re
from functools import partial
from pathlib import Path

import pandas as pd
import pytest
from chats import said

import memsim
from memsim import simple
from memsim.analysis.contest import contest, refuse_built_in
from memsim.chat.examples import contest_chats
from memsim.exercises.hybrids import check_contest
from memsim.memory.names import MEMORIES
from memsim.models.stand_in import extract
from memsim.widgets import hybrids

RIYA = memsim.example("riya")
WARD = memsim.Conversation(
    said("Is the linden room booked?", *(f"Bed B{n} has a new chart." for n in range(60))).messages,
    "Ward",
    [memsim.Probe("Which room is booked?", "Linden")],
)


def users_search(messages, room, question, size):
    return simple.search([m for m in messages if m["role"] == "user"], room, question, size)


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("memsim.analysis.contest.has_embedding_model", lambda: False)


@pytest.mark.slow
def test_the_contest_is_scored_on_unseen_chats_and_equal_budgets(no_model):
    table = contest(memsim.Search(), 300)
    assert table.loc["yours"].equals(table.loc["search"].rename("yours"))
    unseen = memsim.compare(contest_chats(), ["search"], 300)
    assert table["score"]["yours"] == unseen["recall"].mean()
    assert table["score"].is_monotonic_decreasing
    assert "<b>yours</b>" in hybrids.leaderboard(memsim.Search(), 300)


@pytest.mark.slow
def test_learning_the_practice_answers_does_not_pass(no_model):
    class Crammer(memsim.Memory):
        def remember(self, turn):
            pass

        def recall(self, question, room):
            return [
                memsim.Passage(text=p.answers[0]) for p in RIYA.probes if p.question == question
            ]

    assert contest(Crammer())["riya"]["yours"] == 1 and not check_contest(Crammer()).passed
    assert "budget" in check_contest(Crammer() + "full").message


@pytest.mark.slow
def test_tuned_takes_part_in_the_contest(embedder):
    assert {"semantic", "tuned"} <= set(contest("window").index)


@pytest.mark.parametrize(("score", "passed"), [(0.3, False), (0.34, False), (0.35, True)])
def test_a_narrow_lead_does_not_pass(monkeypatch, score, passed):
    scores = {"window": 0.1, "summary": 0.3, "facts": 0.2, "search": 0.35, "yours": score}
    monkeypatch.setattr("memsim.exercises.hybrids.contest", lambda *_: {"score": pd.Series(scores)})
    feedback = check_contest(users_search)
    assert feedback.passed == passed and "You win" not in feedback.message


def test_a_function_can_enter_and_its_mistake_names_its_line():
    def broken(messages, room):
        return messages[1000]

    assert "questions that it misses" in hybrids.practice(
        RIYA, lambda messages, room: messages[-2:]
    )
    for shown in (hybrids.leaderboard(broken), hybrids.practice(RIYA, broken)):
        assert shown.count("return messages[1000]") == 1 and "IndexError" in shown


class Renamed(memsim.Search):
    def __init__(self):
        self.note = "nothing else has changed"


class Reversed(memsim.Search):
    def recall(self, question, room):
        return super().recall(question, room)[::-1]


@pytest.mark.parametrize(
    "entry",
    [
        *MEMORIES,
        "window+search",
        Renamed(),
        memsim.Hybrid(memsim.Window(messages=2), "search", shares=[1, 9]),
        memsim.Summary(),
        simple.search,
        memsim.Stateful(simple.window),
        partial(simple.facts, extract=extract),
    ],
)
def test_a_built_in_memory_cannot_enter(entry):
    feedback = check_contest(entry)
    assert not feedback.passed and feedback.score is None and "built in" in feedback.message
    assert "built in" in hybrids.leaderboard()


@pytest.mark.parametrize(
    "entry",
    [
        users_search,
        Reversed() + "window",
        memsim.Stateful(lambda messages, room: messages),
        memsim.Facts(lambda text: [text]),
        memsim.Summary(lambda summary, messages, limit, count: ""),
        partial(simple.facts, extract=lambda text: {}),
    ],
)
def test_any_code_of_your_own_can_enter(entry):
    assert refuse_built_in(entry) is None


@pytest.mark.slow
def test_the_leaderboard_follows_the_last_check_on_an_instructors_chats(no_model):
    def broken(messages, room):
        return messages[1000]

    def noting(messages, room):
        return [{"role": "system", "content": "The room is the Linden Room."}]

    assert check_contest(users_search, chats=WARD).score == 1
    board = hybrids.leaderboard()
    assert "<b>yours</b>: users_search" in board and "Ward" in board and "Thesis" not in board
    assert "Your entry sends" in hybrids.practice(RIYA)
    assert "your entry sends 100%" in check_contest(noting, 200, [WARD, WARD]).message
    board = hybrids.leaderboard()
    assert all(part in board for part in (": noting", "Ward (2)", "of 200", "upkeep not known"))
    assert not check_contest(broken, chats=WARD).passed and "IndexError" in hybrids.leaderboard()


@pytest.mark.slow
def test_an_entry_that_returns_too_much_is_told_so_of_the_chats_given(no_model):
    def everything(messages, room):
        return messages

    refused = memsim.simulate(WARD, everything, 300).calls["overflow"].sum() + 1  # and the probe
    feedback = check_contest(everything, chats=WARD)
    assert not feedback.passed and feedback.score == 0
    assert feedback.message.startswith("On 'Ward', your entry sends 0%")
    assert f"{refused} of its 62 requests were refused as too large" in feedback.message
    assert "Keep `size(sent)` within `room`" in feedback.message and "79" not in feedback.message


@pytest.mark.slow
def test_an_entry_does_not_pass_by_fitting_only_on_the_test_questions(no_model):
    def careless(messages, room, question):
        return messages[:2] if "booked" in question else messages

    feedback = check_contest(careless, chats=WARD)
    assert feedback.score == 1 and not feedback.passed and "refused" in feedback.message


@pytest.mark.slow
def test_a_question_too_large_for_any_entry_is_not_held_against_one(no_model):
    messages = [*WARD.messages, *said("chart " * 400, "Thanks.").messages]
    feedback = check_contest(users_search, chats=memsim.Conversation(messages, "Ward", WARD.probes))
    assert "refused" not in feedback.message and "outdated" not in feedback.message


@pytest.mark.slow
@pytest.mark.parametrize(("kept", "alone"), [(2, 1), (4, 0)])
def test_an_entry_that_sends_an_outdated_answer_is_told_so(no_model, kept, alone):
    moved = said("We are in the Linden room.", "Now we are in the Maple room.", "Thanks.")
    probe = memsim.Probe("Which room are we in?", "Maple", outdated="Linden")
    chat = memsim.Conversation(moved.messages, "Move", [probe])
    message = check_contest(lambda messages, room: messages[:kept], chats=chat).message
    assert f"outdated answer for 1 of the 1 test questions, and for {alone} of those" in message


@pytest.mark.parametrize(
    ("chats", "cause"),
    [
        ([], "list of conversations"),
        ("our_chats", "list of conversations"),
        (said("Hello"), "has no probes"),
        (memsim.Conversation(WARD.messages, "Ward", [memsim.Probe("Who?", "Zoe")]), "'Who?'"),
    ],
)
def test_chats_that_cannot_be_scored_are_not_blamed_on_the_entry(chats, cause):
    message = check_contest(users_search, chats=chats).message
    assert cause in message and "Your code" not in message


@pytest.mark.slow
def test_the_teaching_guides_recipe_marks_a_folder(no_model, tmp_path, monkeypatch):
    guide = (Path(__file__).parents[1] / "docs" / "teaching.md").read_text(encoding="utf-8")
    homework = guide.partition("## The contest as homework")[2].partition("\n## ")[0]
    example, recipe = re.findall(r"```python\n(.*?)```", homework, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for folder in ("entries", "our_chats"):
        Path(folder).mkdir()
    messages = [message.to_dict() for message in WARD.messages]
    probes = [{"question": "Which room is booked?", "answers": ["Linden"]}]
    chat = json.dumps({"title": "Ward", "messages": messages, "probes": probes})
    Path("our_chats/ward.json").write_text(chat, encoding="utf-8")
    entries = {
        "=José": example,
        "built_in": "entry = 'search'",
        "crashes": "def entry(messages, room): return 1 / 0",
        "empty": "def entry(messages, room): return []",
        "exits": "raise SystemExit",
        "misspelt": "def entry(:",
        "unnamed": "x = 1",
    }
    for name, code in entries.items():
        Path("entries", f"{name}.py").write_text(code, encoding="utf-8")
    exec(recipe, {})
    marks = pd.read_csv("marks.csv")
    assert [Path(file).stem for file in marks["file"]] == list(entries)
    assert marks["score"].fillna(-1).tolist() == [1, -1, -1, 0, -1, -1, -1]
    assert marks["passed"].tolist() == [True] + [False] * 6
    assert "ZeroDivisionError" in marks["feedback"][2] and "SyntaxError" in marks["feedback"][5]
    assert not any(cell[0] in "=+-@" for cell in [*marks["file"], *marks["feedback"]])
