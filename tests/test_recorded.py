"""The large model's recording: its script, the tables made from it, and their views."""

import json
import re
import sys
from importlib import import_module
from pathlib import Path

import pytest
from conftest import skip_or_fail_in_ci
from model_server import says
from model_server import serve_fixture as serve_fixture

import memsim
from memsim.chat.examples import ALL_EXAMPLES
from memsim.models import recorded
from memsim.text.recorded import steps
from memsim.widgets import real_models, summary


@pytest.fixture
def script(monkeypatch):
    try:
        memsim.get_tokenizer("o200k_base")
    except memsim.MemsimError as error:
        skip_or_fail_in_ci(str(error))
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts")
    return import_module("record_large")


def undated(step):
    return {field: value for field, value in step.items() if field != "date"}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*ALL_EXAMPLES, *(f"trial_{n}" for n in range(1, 7))])
def test_each_stored_prompt_is_what_the_script_builds_from_the_steps_before_it(script, name):
    stored, done = steps(name), {}
    if name in script.TRIALS:
        built_steps = script.trial_steps(name, done)
    else:
        built_steps = script.every_step(name, memsim.example(name), done)
    for key, messages, *place in built_steps:
        if key in stored:
            built = {"messages": messages, "reply": stored[key]["reply"], **dict(*place)}
            assert built == undated(stored[key]), key
            done[key] = stored[key]
    assert done.keys() == stored.keys()


class Replay(list):
    """A script that gives the stored reply to each prompt, however its messages are merged."""

    def __init__(self, mock, stored):
        self.mock = mock
        self.replies = {self.words(step): step["reply"] for step in reversed(stored.values())}

    def words(self, asked):
        return tuple(word for message in asked["messages"] for word in message["content"].split())

    def __getitem__(self, _):
        return says(self.replies.get(self.words(self.mock.bodies[-1]), "Not recorded."))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["riya", "agent"])
def test_the_script_repeats_the_steps_on_an_endpoint(script, serve, monkeypatch, tmp_path, name):
    pytest.importorskip("openai")
    mock = serve()
    mock.script = Replay(mock, steps(name))
    flags = ["--base-url", mock.url, "--into", str(tmp_path / "new"), "--example", name]
    monkeypatch.setattr(sys, "argv", ["record_large.py", "--model", "mine", *flags])
    script.main()
    path = tmp_path / "new" / f"large_{name}.json"
    made, calls = json.loads(path.read_bytes()), len(mock.bodies)
    assert made["model"] == "mine" and made["steps"].keys() >= steps(name).keys()
    for key, step in steps(name).items():
        # These series repeat an earlier prompt, and the reply is then the cache's.
        repeats = re.search(r"control/|rerun/|(reword|repeat|asked)/[23]", key)
        assert repeats or undated(made["steps"][key]) == undated(step), key
    script.main()
    assert len(mock.bodies) == calls and json.loads(path.read_bytes()) == made
    monkeypatch.setattr(sys, "argv", ["record_large.py", "--model", "another", *flags])
    with pytest.raises(SystemExit, match="another model's"):
        script.main()


@pytest.mark.parametrize(
    ("edit", "shown"),
    [
        (("work", 10), "Tomasz"),
        (("riya", 0), "from 1 to 10"),
        (("riya", 11), "from 1 to 10"),
        (("agent", 1), "no recording"),
        (("riya", 1, "story", 100), "sizes"),
        (("riya", 1, "rules"), "The recorded prompts are"),
    ],
)
def test_a_likely_edit_shows_a_summary_or_the_reason(edit, shown):
    assert shown in summary.recorded_summary(*edit)


def test_the_answer_views_draw_the_stored_marks():
    marks = [json.loads(steps(name)["marks/window"]["reply"]) for name in memsim.EXAMPLES]
    right = [mark == "right" for each in marks for mark in each.values()]
    sent, answered, *_ = re.findall(r"(\d+) of 116", real_models.recall_and_answers().shown[0])
    assert (int(sent), int(answered)) == (30, sum(right))
    view = real_models.answer_reader()
    assert "masala dosa" in view.shown[0] and view.controls["number"].max == 27
    assert "never happened" in view.set(case=(True, "wrong")).shown[0]


@pytest.mark.slow
def test_your_own_model_takes_the_large_models_tests_in_under_400_calls(serve):
    pytest.importorskip("openai")
    mock = serve(says("<b>Biscuit</b> $x^$"))
    model = memsim.Model("<i>mine</i> $^$", mock.url)
    views = real_models.recall_and_answers, real_models.answer_reader
    bars, page = (view(model).shown[0] for view in views)
    assert 300 < len(mock.bodies) < 400 and "<b>Biscuit" not in page and "<i>mine" not in bars
    assert set(recorded.answers(model).query("mark == 'right'").question) == {
        "What is my dog called?"
    }
    assert mock.bodies[0]["messages"][:-1] == recorded.history("riya", "window")
