"""`memsim export`. The whole site's size and time are in benchmarks/export.py."""

import re
import tomllib

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from memsim.cli import main
from memsim.commands import export
from memsim.commands.lessons import lesson_files
from memsim.commands.site.frames import frames
from memsim.commands.site.lesson import HERE
from memsim.diagnosis._self_test import SIGNS, script
from memsim.widgets.view import View, choice, slider, switch

CHART = """
import memsim
from memsim.charts.style import panels
from memsim.widgets.markup import paragraph
from memsim.widgets.predict import Question, predict
from memsim.widgets.view import View, choice

def draw(height):
    figure, (axes,) = panels(None)
    axes.bar([0, 1], [1, height])
    return [figure, paragraph(f"</script><b>{height} high")]

tall = Question("Which?", "Right", "Since.", ["Left", "Right"])
predict(tall, View(draw, height=choice("Height", [2, 3])))
"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Makes these cells, and any `others`, the only lessons."""
    monkeypatch.chdir(tmp_path)

    def write(*cells, others=()):
        nbformat.write(new_notebook(cells=list(cells)), file := tmp_path / "03.ipynb")
        monkeypatch.setattr(export, "lesson_files", lambda: [*others, file])

    return write


@pytest.mark.slow
def test_the_site_works_from_a_stick_on_a_phone_and_a_laptop(lesson, page, tmp_path):
    lesson(new_code_cell(CHART), others=lesson_files()[:1])
    assert main(["export"]) == 0
    folder, faults = tmp_path / "memsim-html", []
    page.unroute_all()
    page.route(lambda url: not url.startswith("file:"), lambda r: (faults.append(r), r.abort()))
    page.on("pageerror", lambda error: faults.append(error))
    for file in folder.iterdir():
        text = file.read_text(encoding="utf-8")
        assert "Run All" not in text and "Shift+Enter" not in text
        assert all((folder / name).exists() for name in re.findall(r'href="([^"#:]+)[#"]', text))

    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 720})
        page.goto((folder / "index.html").as_uri())
        page.get_by_text("It forgot something").click()
        assert fits()
        page.locator(".symptom[open]").get_by_text("1. The request").click()
        first = page.locator(".prediction").first
        expect(first.locator(".verdict")).to_be_hidden()
        expect(page.locator(".explanation p").first).to_be_hidden()
        first.get_by_role("button").first.click()
        expect(first.locator(".verdict")).to_contain_text(re.compile("Your guess: .+ Answer: "))
        expect(page.locator(".explanation p").first).to_be_visible()
        expect(page.locator(".explanation").last).to_be_hidden()
        first.get_by_role("slider").press("ArrowRight")
        expect(first.locator(".frame")).to_contain_text("What the model is sent: 8 messages")
        assert fits()

        page.goto((folder / "03.html").as_uri())
        page.get_by_role("button", name="Left").click()
        before = page.locator(".chart img").get_attribute("src")
        page.get_by_role("combobox").select_option(label="3")
        expect(page.locator(".frame")).to_contain_text("</script><b>3 high")
        assert page.locator(".chart img").get_attribute("src") != before
        page.locator(".chart img").click()
        assert fits() and page.locator(".chart img").bounding_box()["width"] > 600
    assert faults == []


@pytest.mark.slow
def test_each_pattern_of_ticks_shows_its_verdict_on_the_site(lesson, page, tmp_path):
    lesson(new_code_cell("from memsim.widgets.self_test import self_test\nself_test()"))
    assert main(["export"]) == 0
    page.unroute_all()
    page.set_viewport_size({"width": 390, "height": 720})
    page.goto((tmp_path / "memsim-html/03.html").as_uri())
    page.get_by_role("combobox").select_option(label="The ferret")
    shown = page.locator(".memsim-result:visible")
    page.get_by_label("Bramblewick").check()
    assert shown.count() == 0
    page.get_by_label("I have finished").check()
    for pattern, names in script()["verdicts"].items():
        for sign, letter in zip(SIGNS, pattern, strict=True):
            page.locator(f"[name={sign}]").set_checked(letter == "y")
        classes = {one.get_attribute("class").rpartition("-")[2] for one in shown.all()}
        assert classes == set(names), pattern
    page.get_by_label("parrot").check()
    expect(shown.last).to_contain_text(script()["results"]["invented"][0])
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_frames_hold_both_ends_and_the_start_and_leave_the_view_as_it_was():
    controls = {"on": switch("Pinned", True), "size": slider("Size", 130, 100, 5005, 10)}
    view = View(lambda on, size, kind: f"{size}", kind=choice("Kind", {"One": 1}), **controls)
    found = frames(view)
    assert found.drawn == [label.replace(",", "") for label in found.labels]
    assert [found.drawn[n] for n in (0, found.start, -1)] == ["100", "130", "5005"]
    assert len(found.drawn) <= 33 and "4000" in found.drawn and view.shown == ["130"]
    assert found.fixed == ["Kind: One", "Pinned: yes"]
    assert frames(View(lambda on: "", on=switch("Pinned"))) is None


def test_tags_and_not_words_decide_what_the_site_leaves_out(lesson, tmp_path):
    only = {"tags": ["notebook-only"]}
    lesson(
        new_markdown_cell("Lower budgets forget sooner. Mind the projector."),
        new_markdown_cell("Secret one", metadata=only),
        new_code_cell("size = 6\nprint('Secret two')", metadata=only),
        new_code_cell("size * 7  # Secret three", metadata={"jupyter": {"source_hidden": True}}),
    )
    assert main(["export", "site"]) == 0
    page = (tmp_path / "site" / "03.html").read_text(encoding="utf-8")
    assert "<p>Lower budgets forget sooner. Mind the projector.</p>" in page
    assert ">42</pre>" in page and "Secret" not in page


def test_every_symptom_leads_to_a_lesson():
    numbers = {file.stem.partition("_")[0] for file in lesson_files()}
    for symptom in tomllib.loads((HERE / "symptoms.toml").read_text(encoding="utf-8"))["symptom"]:
        assert numbers.intersection(symptom["lessons"]), symptom["noticed"]


def test_a_lesson_that_fails_is_named_and_the_last_export_is_kept(lesson, tmp_path, capsys):
    lesson(new_code_cell("print('<one>')\n6 * 7"))
    assert main(["export", "site"]) == 0
    before = (tmp_path / "site" / "03.html").read_text(encoding="utf-8")
    assert "&lt;one&gt;\n</pre>" in before and ">42</pre>" in before
    lesson(new_markdown_cell("# Three"), new_code_cell("1 / 0"))
    assert main(["export", "site"]) == 1
    assert re.search(r"cell 2 of .*03.ipynb failed: ZeroDivisionError", capsys.readouterr().err)
    assert (tmp_path / "site" / "03.html").read_text(encoding="utf-8") == before


def test_export_draws_formulas_and_replaces_only_its_own_pages(lesson, tmp_path, capsys):
    text = (
        r"# One <2>"
        "\n\n"
        r"$\frac{n}{2}$ `$x$` $\odd$ [set-up](../docs/setup.md) [me](03.ipynb#a)"
    )
    lesson(new_markdown_cell(text))
    assert main(["export", "site"]) == main(["export", "site"]) == 0
    page = (tmp_path / "site" / "03.html").read_text(encoding="utf-8")
    assert r'alt="\frac{n}{2}"' in page and "<code>$x$</code>" in page
    assert r"<code>\odd</code>" in page
    assert "set-up (<code>docs/setup.md</code>)" in page and 'href="03.html#a"' in page

    (tmp_path / "index.html").write_bytes(b"my home page")
    assert main(["export", "."]) == 1
    assert (tmp_path / "index.html").read_bytes() == b"my home page"
    assert "not from an export" in capsys.readouterr().err
