"""The charts, views and checks of the lesson on search."""

import re
from pathlib import Path

import pytest
from model_server import says
from model_server import serve_fixture as serve_fixture

import memsim
from memsim.widgets.search import ranking, ranking_explorer, searches

RIYA = memsim.example("riya")

HOSTILE = "<img src=x onerror=alert(1)> $a^$"


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("memsim.widgets.search.has_embedding_model", lambda: False)


def chat_of(*said, probes=()):
    return memsim.Conversation([memsim.Message("user", text) for text in said], probes=probes)


def test_the_ranking_marks_exactly_what_is_sent():
    question = "Where did I go on holiday with the dog?"
    view = ranking_explorer(RIYA, "")
    assert "Type a question" in view.shown[0]
    counts = []
    for budget, turn in [(100, 79), (1000, 79), (1000, 12)]:
        shown = view.set(question=question, budget=budget, turn=turn).shown[0]
        marked = sorted(map(int, re.findall(r"turn (\d+)\. Score \S+ ✓ Sent", shown)))
        request = memsim.simulate(RIYA, "search", budget).ask(question, turn)
        assert marked == sorted(RIYA.turn_of(passage.start) for passage in request.passages)
        counts.append(len(marked))
    assert counts[0] < counts[1] > counts[2] > 0
    assert "No message matches" in view.set(turn=0).shown[0]
    assert "does not fit" in view.set(question="dog " * 2000).shown[0]


def test_the_ranking_keeps_text_as_text():
    run = memsim.simulate(chat_of(HOSTILE), "search")
    shown = ranking(run, run.ask("alert"))
    assert "&lt;img" in shown and "<img" not in shown


def test_meaning_finds_the_paraphrase_that_keywords_miss(embedder):
    view = ranking_explorer(RIYA, "How heavy is my pet?", searches())
    keyword, meaning = view.shown[0].split("<h3>By meaning")
    assert "No message matches" in keyword and re.search(r"turn 32\. Score \S+ ✓ Sent", meaning)


def test_without_the_model_a_lesson_says_what_it_leaves_out(no_model, capsys):
    assert searches() == ["search"] and "left out" in capsys.readouterr().out


@pytest.mark.slow
def test_the_guide_to_writing_a_memory_runs(serve, capsys):
    page = Path(__file__).resolve().parents[1] / "docs" / "writing-a-memory.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert len(blocks) >= 5
    *offline, app = blocks
    typed = iter(["My name is Tom.", "Who am I?", ""])
    names = {"input": lambda prompt: next(typed)}
    for block in offline:
        exec(block, names)
    server = serve(says("Hello."))
    exec(app.replace("http://localhost:11434/v1", server.url), names)
    assert capsys.readouterr().out.endswith("Hello.\nHello.\n")
    assert server.bodies[1]["messages"] == names["live"].run.request(2).messages
