"""The lesson on agents: its views show the runs' own figures, and its answers follow edits."""

import json
import re

import nbformat
import pytest
from lesson_runner import execute, questions
from memsim.exercises.agents import check_notes

import memsim
from memsim._support.paths import bundled
from memsim.widgets import agents as show
from memsim.widgets.view import views_in

ask = questions("12")

LESSON = bundled("notebooks") / "12_agents.ipynb"


def replay(memory, budget=None):
    return memsim.simulate(memsim.example("agent"), memory, budget, tokenizer="words")


@pytest.fixture(scope="module")
def full():
    return replay("full")


def test_the_slider_shows_that_calls_request_and_reply(full):
    chart, cards = show.turn_explorer(full, 4).set(call=40).shown
    request = full.request(4, call=40)
    assert f"Call 40 of turn 4 sends {request.size:,} words" in repr(chart)
    assert list(chart.axes[0].patches[1].get_data().values) == list(full.calls["sent"])
    assert "overcharged by £10.02" in cards
    assert ask.requests(full, 4).answer == 40 and ask.requests(full, 6).answer == 3


def test_a_turn_that_is_not_there_is_refused(full):
    for asked in ask.requests, show.turn_explorer:
        with pytest.raises(memsim.MemsimError):
            asked(full, 9)


def test_a_run_with_refused_calls_is_marked_in_every_table(full):
    runs = {"full": full, "tiny": replay("window", 200)}
    for view in show.savings, show.losses, show.instructions:
        assert view(runs).count("calls refused") == 1


def test_the_instructions_are_the_examples_first_probes(full):
    said = {name: full.chat.probes[n].answers[0] for name, (n, _) in show.INSTRUCTIONS.items()}
    assert said == {"The rule": "existing migration", "The aside": "semicolons"}
    assert sum(len(show.details(full, role)) for role in show.SOURCES) == len(full.chat.probes) - 2


def test_answers_follow_the_run(full):
    never = replay(memsim.Compact(trigger=10**6))
    assert ask.rules_keep(never).answer == "Both"
    assert "no compaction 1" in show.compactions({"Rules": never}).shown[0]
    assert ask.worst_hit(full, "full").answer == "It is a tie"
    forgetful = ask.model_keeps(replay("window", 3000))
    assert forgetful.answer == "Neither" and "kept both" not in forgetful.why


@pytest.mark.parametrize(
    ("notes", "hint"),
    [(lambda message: [], "The rule is not"), (lambda message: [message], "at most a third")],
)
def test_the_check_refuses_too_little_and_too_much(notes, hint):
    feedback = check_notes(notes)
    assert not feedback.passed and hint in feedback.message


@pytest.mark.slow
@pytest.mark.parametrize(("ceiling", "turn"), [(500, 1), (100_000, 8)])
def test_the_lesson_runs_after_likely_edits(ceiling, turn, tmp_path, capsys):
    log = tmp_path / "run.traj"
    history = [{"role": "user", "content": "Fix it"}, {"role": "assistant", "content": "Done"}]
    stats = {"tokens_sent": 9, "tokens_received": 1, "api_calls": 1}
    log.write_text(json.dumps({"history": history, "info": {"model_stats": stats}}))
    edits = {
        "int(model.calls.sent.max())": str(ceiling),
        '("agent"), 4': f'("agent"), {turn}',
        'path = r""': f"path = {str(log)!r}",
    }
    cells = nbformat.read(LESSON, as_version=4).cells
    cells = [c for c in cells if c.metadata.get("tags", []) in ([], ["question"], ["mechanism"])]
    code = [c.source for c in cells if c.cell_type == "code"]
    for written, edit in edits.items():
        assert any(written in source for source in code)
        code = [source.replace(written, edit) for source in code]
    namespace = {}
    results = [execute(source, namespace) for source in code]
    assert [view.problem for r in results for view in views_in(r) if view.problem] == []
    assert "the log says" in capsys.readouterr().out


def test_the_teaching_guides_lesson_runs():
    guide = (LESSON.parents[1] / "docs/teaching.md").read_text(encoding="utf-8")
    guide, namespace = guide.partition("## A lesson with your own conversation")[2], {}
    *_, shown = (execute(code, namespace) for code in re.findall(r"(?s)```python\n(.*?)```", guide))
    assert shown.question.answer == "No" and "evicted" in shown.question.why
    assert namespace["run"].explain(namespace["probe"], turn=1).recall == 1
