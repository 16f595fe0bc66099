"""Every notebook: its form, its controls, its solutions and its claims."""

import re
from itertools import takewhile

import nbformat
import pytest
from lesson_runner import (
    CLAIMS,
    LESSONS,
    NOTEBOOKS,
    cells_of,
    each,
    execute,
    run_offline,
    tags,
    views_in,
    work_controls,
)

import memsim
from memsim.commands.copies import copy_lessons
from memsim.support.paths import bundled
from memsim.widgets.assets import STYLE
from memsim.widgets.notebook import RUN_ALL
from memsim.widgets.screen import WIDGET_VIEW
from memsim.widgets.view import View, slider, switch


@pytest.mark.slow
@each(NOTEBOOKS)
def test_controls_solutions_and_checks_work_with_no_network(path, tmp_path):
    # With no vocabulary at all, set-up has not succeeded, and memsim is right to try a download.
    offline = {} if memsim.get_tokenizer().framed else {"MEMSIM_OFFLINE": "1"}
    assert "Warning" not in run_offline(path, tmp_path, controls=True, **offline)


def test_the_check_of_controls_fails_on_a_slider_that_changes_nothing():
    def view(draw):
        return View(draw, on=switch("On"), size=slider("Size", 1, 1, 9))

    work_controls(view(lambda on, size: f"{size if on else None}"))
    with pytest.raises(AssertionError, match=r"change nothing: \['size'\]"):
        work_controls(view(lambda on, size: f"{on}"))


@each(LESSONS)
def test_code_is_folded_in_the_part_for_anyone_and_shown_in_the_part_for_programmers(path):
    parts = [None]
    for cell in cells_of(path):
        if cell.cell_type == "markdown":
            parts += re.findall(r"^## (.+)", cell.source, re.MULTILINE)
        else:
            folded = cell.metadata.get("jupyter", {}).get("source_hidden", False)
            assert parts[-1] == ("See it" if folded else "Build it")
            assert not folded or cell.source.startswith("# ")  # JupyterLab shows the first line
    assert len(parts) == len(set(parts))


@each(LESSONS)
def test_a_lessons_claims_are_tested_but_not_in_the_learners_copy(path):
    assert "assert " in (CLAIMS / f"{path.stem}.py").read_text(encoding="utf-8")
    assert not any(re.search(r"^\s*assert ", cell.source, re.MULTILINE) for cell in cells_of(path))


@each(LESSONS)
def test_there_is_something_to_see_or_do_after_a_few_lines(path):
    text = ""
    for cell in takewhile(lambda cell: cell.cell_type == "markdown", cells_of(path)):
        text += f" {cell.source}"
    assert len(re.sub("<.*?>", "", text.partition("![")[0]).split()) <= 150


@each(NOTEBOOKS)
def test_the_words_suit_a_phone_and_a_newcomer(path):
    cells = cells_of(path)
    saved = (out.get("data", {}) for cell in cells for out in cell.get("outputs", []))
    shown = "".join(bundle.get("text/html", "") for bundle in saved)
    assert shown.count("<style data-memsim>") == shown.count(STYLE) > 0  # else, build it again
    views = re.sub(r"(?s)<(style|script|pre).*?</\1>|<table border.*?</table>|<.*?>", " ", shown)
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert not re.search(
        r"(?i)\b(on the|the) (left|right) (is|chart|half|column)|On the left", prose
    )
    assert not re.search("o200k|litellm|drop=|in_steps|saved still|evidence absent", views)


@each(LESSONS)
def test_a_lesson_is_saved_with_stills_and_no_errors(path):
    outputs = [output for cell in cells_of(path) for output in cell.get("outputs", [])]
    assert outputs and not any(one.get("name") == "stderr" or "ename" in one for one in outputs)
    for bundle in (output.get("data", {}) for output in outputs):
        assert WIDGET_VIEW not in bundle
        assert bundle.get("text/plain") != "<Interactive view>" or "text/html" in bundle


@each(LESSONS)
def test_a_guess_stands_between_its_question_and_a_folded_explanation(path):
    cells = cells_of(path)
    asking = [n for n, cell in enumerate(cells) if re.search(r"^ask\(", cell.source, re.MULTILINE)]
    assert len(asking) <= 3
    for tag, offset in ("question", -1), ("answer", 1):
        assert [n - offset for n, cell in enumerate(cells) if tag in tags(cell)] == asking
    for n in asking:
        assert not re.search(r"answer=\(?\d", cells[n].source.rpartition("\nask(")[2])
        (output,) = cells[n].outputs  # anything printed would be outside the fold
        asked, _ = output.data["text/html"].split('<details class="m-answer">')
        assert "<img" not in asked and "<table" not in asked
        assert re.fullmatch(r"(?s)<details>((?!</details>).)*</details>", cells[n + 1].source)


@pytest.mark.slow
@each(LESSONS)
def test_a_cell_that_is_run_first_works_or_says_what_to_do(path):
    """Importing memsim is what makes a notebook explain a NameError."""
    for cell in (cell for cell in cells_of(path) if cell.cell_type == "code"):
        if "exercise" in tags(cell):
            message = execute(cell.source, {}).message
            assert "NameError" not in message or RUN_ALL in message
        elif not re.search(r"^(import|from) memsim", cell.source, re.MULTILINE):
            execute(cell.source, {})


@each(LESSONS)
def test_no_price_in_the_prose_can_be_taken_for_the_start_of_a_formula(path):
    prose = (cell.source for cell in cells_of(path) if cell.cell_type == "markdown")
    assert not any(re.search(r"\$\d", source) for source in prose)


def links(path):
    return re.findall(
        r"\]\((?!attachment:)([^)#]+)",
        "\n".join(c.source for c in cells_of(path) if c.cell_type == "markdown"),
    )


def test_the_next_links_and_the_readme_follow_the_course():
    course = [path for path in LESSONS if "course" in tags(cells_of(path)[0])]
    assert [path.name[:3] for path in course] == [*(f"0{n}_" for n in range(1, 9)), "08b"]
    for lesson, following in zip(course, course[1:], strict=False):
        assert (
            re.search(r"\]\((.+?)\)", cells_of(lesson)[-1].source.rpartition("</details>")[2])[1]
            == following.name
        )
    assert set(links(course[-1])) >= {path.name for path in LESSONS if path not in course}
    readme = (bundled("docs").parent / "README.md").read_text(encoding="utf-8")
    listed = re.findall(r"\(notebooks/(.+?)\)", readme)
    assert listed[: len(course)] == [path.name for path in course]
    assert set(listed) == {path.name for path in LESSONS}


def test_links_lead_to_files_that_jupyterlab_can_open(tmp_path):
    copy_lessons(tmp_path)
    for root, lessons in (bundled("docs").parent, LESSONS), (tmp_path, tmp_path.glob("*.ipynb")):
        for file in ((path.parent / link).resolve() for path in lessons for link in links(path)):
            assert file.is_file() and file.is_relative_to(root.resolve())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "written", "edits"),
    [
        ("01_request", "turn=3", ["turn=1", "turn=79"]),
        ("01_request", "budget=500)", ["budget=5000)"]),
        ("01_request", "    return messages", ["    return []"]),
        ("03_window", "reversed(turns(messages))", ["turns(messages)"]),
        ("04_summary", "room // 3", ["room // 8", "0"]),
        ("03_window", "budget=600", ["budget=100", "budget=5200", "budget=None"]),
    ],
)
def test_a_likely_edit_still_runs(name, written, edits):
    cells = nbformat.read(bundled("notebooks") / f"{name}.ipynb", as_version=4).cells
    code = [c.source for c in cells if c.cell_type == "code"]
    assert any(written in source for source in code)
    for edit in edits:
        namespace = {}
        results = [execute(source.replace(written, edit), namespace) for source in code]
        assert [view.problem for r in results for view in views_in(r) if view.problem] == []
