"""`memsim lesson`. The chats in tests/transcripts are fictional and model-written."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import nbformat
import pytest
from browser import errors, jupyter_lab, open_notebook, run_all, stop_kernel
from model_server import fails, says
from model_server import serve_fixture as serve_fixture
from playwright.sync_api import expect

import memsim
from memsim import MemsimError
from memsim.cli import main
from memsim.commands import export, own_lesson
from memsim.own_lesson.budget import teaching_budget
from memsim.own_lesson.examples import clearest_failures
from memsim.own_lesson.notebook import notebook_of
from memsim.own_lesson.study import MEMORIES, Study
from memsim.own_lesson.written import Written
from memsim.site.markdown import to_html
from memsim.widgets.predict import Prediction
from memsim.widgets.view import View

TRANSCRIPTS = Path(__file__).parent / "transcripts"
BANK = TRANSCRIPTS / "bank.txt"
ODD = """<img src=x id="y"> **b** $a$ and $5 \\(c\\) [d](e) `f` ''' {{ 7*7 }} www.g.test"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))


@pytest.fixture
def not_run(monkeypatch):
    """Starting a kernel takes seconds, so most tests write the notebook without its outputs."""
    monkeypatch.setattr(own_lesson, "run_and_keep_outputs", lambda notebook, folder: None)


def results_of(notebook):
    """Run the code cells here, and return what each would show."""
    names = {}
    shown = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            tree = ast.parse(cell.source)
            last = ast.Expression(tree.body.pop().value)
            exec(compile(tree, "<cell>", "exec"), names)
            shown.append(eval(compile(last, "<cell>", "eval"), names))
    return shown, names


def prose_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def study_of(chat):
    return Study(chat, teaching_budget(chat, "words"))


def odd_chat():
    """The bank's chat, with markup in its title, its messages, a question and an answer."""
    messages = [message.to_dict() for message in memsim.load(BANK)[0].messages]
    messages[1]["content"] = f"The code is ZX<b>$9$. {ODD}\n%% code\nraise SystemExit"
    probes = [memsim.Probe(f"Which {ODD}?", "ZX<b>$9$")]
    return memsim.Conversation.from_messages(messages, ODD, probes)


def test_the_guesses_and_the_prose_agree_with_a_run_of_our_own(not_run, capsys):
    assert main(["lesson", str(BANK)]) == 0
    notebook = nbformat.read("bank.ipynb", as_version=4)
    prose = prose_of(notebook)
    chat = memsim.load(BANK)[0]
    budget = int(re.search(r"a budget of \*\*(\d+) words", prose)[1])
    assert f"budget of {budget} words" in capsys.readouterr().out
    runs = {name: memsim.simulate(chat, name, budget, tokenizer="words") for name in MEMORIES}
    recall = {name: run.scores()["recall"] for name, run in runs.items()}
    total = memsim.simulate(chat, tokenizer="words").turns["sent"].sum()
    turns = range(2, len(chat.turns) + 1)
    lost = max(n for n in turns if "Priya Nair" in str(runs["window"].request(n).messages)) + 1

    shown, _ = results_of(notebook)
    cost, window, summary, facts, search, together = (
        one.question.answer for one in shown if isinstance(one, Prediction)
    )
    assert cost == total and f"It sends {total:,} words" in prose
    assert window == lost and f"From turn {lost}, the model is no longer sent “Priya Nair”" in prose
    assert recall["summary"][int(summary.partition(".")[0]) - 1] == 0
    assert facts == recall["facts"].sum()
    assert search == "Only the old answer"
    assert "82 Mill" not in str(runs["search"].ask("Where should the card go?").messages)
    assert together == (sum(recall.values()) > 0).sum()
    for scores in recall.values():
        assert f"sends {scores.sum():.0f} of the 10 answers" in prose
    sent = runs["window"].ask("What is my name?").messages[:-1]
    assert f"leaves out {len(chat.messages) - len(sent)} of its {len(chat.messages)} " in prose
    assert "“Where should the card go?”, a memory marked ◐ sends the old answer as well" in prose
    assert "The new answer is given on turn 15" in prose
    assert "**Here, simple rules write them instead." in prose
    assert not re.search("Riya|Biscuit|peanut|Odile|example\\(", nbformat.writes(notebook))


def test_a_memory_that_loses_nothing_says_so():
    chat = memsim.load(TRANSCRIPTS / "builder.txt")[0]
    study = study_of(chat.with_probes([probe for probe in chat.probes if not probe.outdated]))
    assert study.answers_sent("search") == len(study.probes)
    assert clearest_failures(study)["search"] is None
    assert "The search loses nothing here." in prose_of(notebook_of(study))


@pytest.mark.parametrize("seed", range(12))
def test_any_few_questions_make_a_lesson_whose_controls_all_work(seed):
    random = Random(seed)
    chat = memsim.load(random.choice([BANK, TRANSCRIPTS / "builder.txt"]))[0]
    chat = chat.with_probes(random.sample(chat.probes, random.randint(1, 3)))
    study = study_of(chat)
    assert not any(run.turns["overflow"].any() for run in study.runs.values())
    notebook = notebook_of(study)
    prose = prose_of(notebook)
    assert not re.search(r"None|nan\b|“”|\{[{%]", prose)
    for name, results in study.results.items():
        is_perfect = all(result.verdict == "in the request" for result in results)
        section = prose.split("\n## ")[3 + MEMORIES.index(name)]
        assert ("loses nothing here" in section) == is_perfect
    shown, _ = results_of(notebook)
    inside = [result for one in shown if isinstance(one, Prediction) for result in one.results]
    for view in (one for one in shown + inside if isinstance(one, View)):
        control = view.controls[view.main]
        ends = (control.min, control.max) if hasattr(control, "max") else range(len(chat.probes))
        assert [view.set(**{view.main: value}).problem for value in ends] == [None] * len(ends)


def test_users_text_stays_text():
    chat = odd_chat()
    notebook = notebook_of(study_of(chat))
    shown, names = results_of(notebook)
    assert names["chat"] == chat
    page = to_html(prose_of(notebook), {})
    assert not re.search(r"<(img|a|b|code|em)\b|\$|49", page.replace("<span>$</span>", ""))
    assert "{{ 7*7 }}" in re.sub(r"&#(\d+);", lambda found: chr(int(found[1])), page)
    assert all("<img src=x" not in one._repr_html_() for one in shown[:2])


def test_a_changed_chat_stops_the_lesson_before_it_can_mislead():
    notebook = notebook_of(study := study_of(memsim.load(BANK)[0]))
    first = next(cell for cell in notebook.cells if cell.cell_type == "code")
    first.source = first.source.replace(f"(chat, {study.budget},", "(chat, 500,")
    with pytest.raises(MemsimError, match="written for other results"):
        results_of(notebook)


SHORT = "User: I live in York.\nAssistant: Lovely.\nUser: It rains.\nAssistant: Often.\n"


@pytest.mark.parametrize(
    ("text", "more", "advice"),
    [
        (SHORT, [], "no test questions.*'Questions:'"),
        (f"{SHORT}\nQuestions:\nWhere do I live? York", [], r"too short.*Add about \d+ more turns"),
        (SHORT * 300 + "\nQuestions:\nWhere do I live? York", [], "500 turns"),
        (SHORT * 20 + "\nQuestions:\nWhere do I live? York", [], "said only once, early"),
        (BANK.read_text("utf-8"), ["--budget", "5000"], "holds the whole chat.*such as"),
        (BANK.read_text("utf-8"), ["--budget", "20"], "too little room"),
        (BANK.read_text("utf-8"), ["notes.txt"], "must end in .ipynb"),
        (BANK.read_text("utf-8"), ["--base-url", "http://127.0.0.1:1"], "need --model"),
    ],
    ids=range(8),
)
def test_what_cannot_be_taught_gets_advice_and_no_file(text, more, advice, tmp_path, capsys):
    Path("chat.txt").write_text(text, encoding="utf-8")
    assert main(["lesson", "chat.txt", *more]) == 1
    assert re.search(advice, capsys.readouterr().err)
    assert [file.name for file in tmp_path.iterdir()] == ["chat.txt"]


@pytest.mark.parametrize("there", ["ours.ipynb", "ours.written.json"])
def test_no_file_is_overwritten_and_no_call_is_wasted(there, serve, capsys):
    server = serve(says("Nothing."))
    Path(there).write_text("mine", encoding="utf-8")
    assert main(["lesson", str(BANK), "ours.ipynb", "--model", "m", "--base-url", server.url]) == 1
    assert "is there already" in capsys.readouterr().err
    assert Path(there).read_text("utf-8") == "mine" and not server.bodies


def a_model(body):
    asked = body["messages"][-1]["content"]
    if len(body["messages"]) == 1:
        return says("Priya Nair disputes a payment.")
    return says("name: Priya Nair" if "Priya" in asked else "none")


def test_what_a_model_wrote_is_stored_and_joins_the_site(serve, not_run, monkeypatch):
    server = serve(a_model)
    out = "class/my bank.ipynb"
    assert main(["lesson", str(BANK), out, "--model", "tiny", "--base-url", server.url]) == 0
    calls = len(server.bodies)
    stored = Path("class/my bank.written.json").read_text("utf-8")
    assert calls == sum(len(json.loads(stored)[kind]) for kind in ("summaries", "facts"))
    assert server.url not in stored + Path(out).read_text("utf-8")

    nbformat.write(nbformat.v4.new_notebook(), bundled := Path("01.ipynb").resolve())
    monkeypatch.setattr(export, "lesson_files", lambda: [bundled])
    assert main(["export", "site", "--with", out]) == 0
    page = Path("site/my bank.html").read_text("utf-8")
    assert "The model tiny wrote these summaries" in page and "disputes a payment" in page
    assert "by rules" not in page and len(server.bodies) == calls
    assert 'href="my%20bank.html"' in Path("site/index.html").read_text("utf-8")

    written = Written.read("class/my bank.written.json")
    with pytest.raises(MemsimError, match="stored for another chat or budget"):
        Study(memsim.load(BANK)[0], 400, "words", written.memories())
    with pytest.raises(MemsimError, match="needs my bank.written.json"):
        results_of(nbformat.read(out, as_version=4))


def test_a_stored_lesson_still_runs_with_no_model(monkeypatch):
    """The sample is never rebuilt. SmolLM2-1.7B-Instruct wrote its summaries and facts."""
    monkeypatch.chdir(Path(__file__).parent / "fixtures/lesson_v1")
    shown, names = results_of(nbformat.read("notebook.json", as_version=4))
    assert [names["study"].answers_sent(name) for name in MEMORIES] == [1, 2, 5, 5]
    assert sum(isinstance(one, Prediction) for one in shown) == 6


def test_a_model_that_fails_leaves_no_file(serve, tmp_path):
    server = serve(fails(401))
    assert main(["lesson", str(BANK), "--model", "m", "--base-url", server.url]) == 1
    assert not list(tmp_path.glob("bank*"))


@pytest.mark.slow
def test_it_passes_nbval():
    assert main(["lesson", str(BANK)]) == 0
    options = ["--nbval", "--nbval-current-env", "-p", "no:cacheprovider", "-q"]
    command = [sys.executable, "-m", "pytest", "bank.ipynb", *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_in_a_browser_its_text_is_neither_markup_nor_mathematics(page):
    (folder := Path("lessons")).mkdir()
    notebook = notebook_of(study_of(odd_chat()))
    own_lesson.run_and_keep_outputs(notebook, folder)
    nbformat.write(notebook, folder / "odd.ipynb")
    with jupyter_lab(folder) as address:
        open_notebook(page, address("odd.ipynb"))
        run_all(page)
        expect(page.locator(".jp-RenderedMarkdown h1")).to_contain_text(ODD)
        expect(page.get_by_text("the model is no longer sent “ZX<b>$9$”")).to_be_visible()
        view = page.locator(".memsim-live:has(.m-level)").first
        expect(view).to_contain_text("on the screen, but not in the request")
        view.locator(".noUi-handle").press("ArrowLeft")
        expect(view).to_contain_text("The answer is in the request.")
        unwanted = "mjx-container, img[src=x], a[href*='//www.g.test']"
        assert page.locator(".jp-Notebook").locator(unwanted).count() == 0
        assert errors(page) == []
        stop_kernel(page)
