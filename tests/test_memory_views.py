"""The charts, views and checks of the lesson on search."""

import re
from pathlib import Path

import pytest
from memsim.charts.search import competition, competition_chart
from memsim.exercises.search import check_newest_first

import memsim
from memsim.widgets.search import ranking, ranking_explorer, searches, weak_spots

RIYA = memsim.example("riya")

HOSTILE = "<img src=x onerror=alert(1)> $a^$"


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr("memsim.widgets.search.has_embedding_model", lambda: False)


def chat_of(*said, probes=()):
    return memsim.Conversation([memsim.Message("user", text) for text in said], probes=probes)


def test_competition_pushes_an_answer_down_and_out():
    probes = [memsim.Probe("Which train?", "9", [0]), memsim.Probe("Late?", "x", [0, 2])]
    chat = chat_of("My train leaves at 9", *["train train"] * 4, probes=probes)
    run = memsim.simulate(chat, "search", 9, tokenizer="words")
    table = competition([run], [5, 1, 2])
    assert table[["probes", "rank", "recall"]].values.tolist() == [[1, 1, 1], [1, 2, 1], [1, 5, 0]]
    rank, recall = competition_chart([run], [1, 2, 5]).axes
    assert rank.lines[0].get_xydata().tolist() == [[1, 1], [2, 2], [5, 5]]
    assert list(recall.lines[0].get_ydata()) == [100, 100, 0]
    with pytest.raises(memsim.MemsimError, match="ranking"):
        competition([memsim.simulate(chat, "window")], [1])


def test_the_ranking_marks_exactly_what_is_sent():
    question = "Where did I go on holiday with the dog?"
    view = ranking_explorer(RIYA, "")
    assert "Type a question" in view.shown[0]
    counts = []
    for budget, turn in [(100, 79), (1000, 79), (1000, 12)]:
        shown = view.set(question=question, budget=budget, turn=turn).shown[0]
        marked = sorted(map(int, re.findall(r"turn (\d+) · score \S+ · sent", shown)))
        request = memsim.simulate(RIYA, "search", budget).ask(question, turn)
        assert marked == sorted(RIYA.turn_of(passage.start) for passage in request.passages)
        counts.append(len(marked))
    assert counts[0] < counts[1] > counts[2] > 0
    assert "No message matches" in view.set(turn=0).shown[0]
    assert "does not fit" in view.set(question="dog " * 2000).shown[0]


def test_the_ranking_keeps_text_as_text():
    shown = ranking(memsim.simulate(chat_of(HOSTILE), "search"), "alert")
    assert "&lt;img" in shown and "<img" not in shown


def test_weak_spots_run_from_the_lowest_chat_to_the_highest():
    def moved(question):
        probe = memsim.Probe(question, "Graz", [1], "changed", "Porto", [0])
        return chat_of("I live in Porto.", "I live in Graz.", probes=[probe])

    shown = weak_spots([moved("Where do I live?"), moved("Which city?")], ["search"], [99])
    assert re.findall(r">([^<]+)</td>", shown)[2:] == ["0% to 100%", "no such probe", "0% to 100%"]


def test_meaning_finds_the_paraphrase_that_keywords_miss(embedder):
    view = ranking_explorer(RIYA, "How heavy is my pet?", searches())
    keyword, meaning = view.shown[0].split("By meaning")
    assert "No message matches" in keyword and re.search(r"turn 32 · score \S+ · sent", meaning)


def test_without_the_model_a_lesson_says_what_it_leaves_out(no_model, capsys):
    assert searches() == ["search"] and "left out" in capsys.readouterr().out


def test_the_checks_reject_near_misses():
    class AllByAge(memsim.Search):
        def recall(self, question, room):
            return sorted((passage for passage, _ in self.ranking(question)), reverse=True)

    assert "three best" in check_newest_first(AllByAge()).message
    assert "newest first" in check_newest_first(memsim.Search()).message
    assert "only messages that match" in check_newest_first(memsim.Window()).message


@pytest.mark.slow
def test_the_guide_to_writing_a_memory_runs():
    page = Path(__file__).resolve().parents[1] / "docs" / "writing-a-memory.md"
    blocks = re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    assert len(blocks) >= 5
    names = {}
    for block in blocks:
        exec(block, names)
