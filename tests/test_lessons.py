"""Every notebook: its form, its controls, its solutions and its claims."""

import re

import nbformat
import pytest
from lesson_runner import LESSONS, NOTEBOOKS, each, execute, run_offline

import memsim
from memsim._support.paths import bundled
from memsim.widgets.view import WIDGET_VIEW, views_in


def tags(cell):
    return cell.metadata.get("tags", [])


@pytest.mark.slow
@each(NOTEBOOKS)
def test_controls_solutions_and_checks_work_with_no_network(path, tmp_path):
    # With no vocabulary at all, set-up has not succeeded, and memsim is right to try a download.
    offline = {} if memsim.get_tokenizer().framed else {"MEMSIM_OFFLINE": "1"}
    assert "Warning" not in run_offline(path, tmp_path, controls=True, **offline)


@each(LESSONS)
def test_a_lesson_is_complete_and_saved_with_stills(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    for part in ("## Exercises", "## What the simulation leaves out", "## Key points"):
        assert part in prose
    assert prose.count("<summary>Solution") >= 3
    assert {"exercise", "claims"} <= {tag for cell in cells for tag in tags(cell)}
    bundles = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert not any(WIDGET_VIEW in bundle for bundle in bundles)
    views = [bundle for bundle in bundles if bundle.get("text/plain") == "<Interactive view>"]
    assert views and all("image/png" in view or "text/html" in view for view in views)


@each(LESSONS)
def test_a_lesson_asks_before_it_tells(path):
    cells = nbformat.read(path, as_version=4).cells
    asking = [n for n, cell in enumerate(cells) if re.search(r"^predict\(", cell.source, re.M)]
    if not asking:
        pytest.skip("this lesson does not use predict()")
    assert not any("**Predict:**" in cell.source for cell in cells), "ask it with predict()"
    for cell in (cell for cell in cells if "Question(" in cell.source):
        assert "question" in tags(cell) and cell.metadata["jupyter"]["source_hidden"]
    for cell in (cells[n] for n in asking):
        (output,) = cell.outputs  # anything printed would be outside the fold
        asked, folded = output.data["text/html"].split('<details class="memsim-answer">')
        assert "Predict:" in asked and "Answer:" in folded and "<img" not in asked


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "written", "edits"),
    [
        ("01_request", "turn = 3", ["turn = 1", "turn = 79"]),
        ("01_request", "budget=500)", ["budget=5000)"]),
        ("01_request", "    return messages", ["    return []"]),
        ("03_window", "reversed(turns(messages))", ["turns(messages)"]),
        ("04_summary", "room // 3", ["room // 8", "0"]),
        ("02_cost", "turns=20", ["turns=10", "turns=1"]),
        ("03_window", "budget=600", ["budget=100", "budget=5200", "budget=None"]),
    ],
)
def test_a_likely_edit_still_runs(name, written, edits):
    cells = nbformat.read(bundled("notebooks") / f"{name}.ipynb", as_version=4).cells
    code = [c.source for c in cells if c.cell_type == "code" and "claims" not in tags(c)]
    assert any(written in source for source in code)
    for edit in edits:
        namespace = {}
        results = [execute(source.replace(written, edit), namespace) for source in code]
        assert [view.problem for r in results for view in views_in(r) if view.problem] == []
