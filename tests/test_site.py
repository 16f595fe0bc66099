"""`memsim export`. The whole site's size and time are in benchmarks/export.py."""

import re
import subprocess
import sys
import tomllib
import zipfile
from random import Random

import nbformat
import pytest
from matplotlib.text import Text
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

import memsim
from memsim.charts.cost import cost_chart, parts_chart
from memsim.charts.probes import probe_map
from memsim.charts.style import spoken
from memsim.cli import main
from memsim.commands import export
from memsim.commands.lessons import lesson_files
from memsim.diagnosis.self_test import SIGNS, script
from memsim.diagnosis.setups import hideable
from memsim.site.charts import narrow
from memsim.site.frames import frames
from memsim.site.lesson import HERE, Lesson
from memsim.site.played import QUESTIONS, TOLD, WAITS
from memsim.widgets.assets import script as script_of
from memsim.widgets.playground_layout import WORDS
from memsim.widgets.playground_parts import PRESETS
from memsim.widgets.view import View, choice, slider, switch

CHART = """
import memsim
from memsim.charts.style import panels
from memsim.widgets.markup import paragraph
from memsim.widgets.predict import ask
from memsim.widgets.view import View, choice

def draw(height):
    figure, (axes,) = panels(None)
    axes.bar([0, 1], [1, height])
    return [figure, paragraph(f"</script><b>{height} high")]

ask(View(draw, height=choice("Height", [2, 3])), choices=["Left", "Right"], answer=2)
"""

LINK = r'href="(doc-[^"#]+)?#([^"]+)"'
SCROLLING = """() => [...document.querySelectorAll('main *')]
    .filter(box => box.checkVisibility() && getComputedStyle(box).overflowY == 'auto')
    .filter(box => box.scrollWidth > box.clientWidth + 2 || box.scrollHeight > box.clientHeight + 2)
    .map(box => box.className)"""


@pytest.fixture
def lesson(tmp_path, monkeypatch):
    """Makes these cells, and any `others`, the only lessons."""
    monkeypatch.chdir(tmp_path)

    def write(*cells, others=()):
        nbformat.write(new_notebook(cells=list(cells)), file := tmp_path / "03.ipynb")
        monkeypatch.setattr(export, "lesson_files", lambda: [*others, file])

    return write


@pytest.fixture
def visit(page, tmp_path):
    """Exports the site, and gives a function that opens a page of it with no network."""
    folder, faults = tmp_path / "memsim-html", []
    page.unroute_all()
    page.route(lambda url: not url.startswith("file:"), lambda r: (faults.append(r), r.abort()))
    page.on("pageerror", lambda error: faults.append(error))

    def open_page(name, width=390):
        assert folder.exists() or main(["export"]) == 0
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(f"{folder.as_uri()}/{name}")

    yield open_page
    assert faults == []


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_the_site_works_from_a_stick(lesson, page, visit, tmp_path, width):
    lesson(new_code_cell(CHART), others=[lesson_files()[0], lesson_files()[-2]])
    visit("index.html", width)
    for file in (folder := tmp_path / "memsim-html").glob("*.html"):
        text = file.read_text(encoding="utf-8")
        assert file.name.startswith("doc-") or not re.search(r"Run All|Shift\+Enter", text)
        assert all((folder / name).exists() for name in re.findall(r'href="([^"#:]+)[#"]', text))
    expect(page.locator(".m-memory")).to_have_count(4)
    expect(page.locator(".m-memory").first).to_contain_text("✗ Not sent")
    page.get_by_label("One step down").click()
    expect(page.locator(".m-log")).not_to_contain_text("What's my pet's name?")
    page.get_by_role("link", name="Start the course").click()
    expect(page.locator("[aria-current=page]")).to_have_text("1. The request")
    first = page.locator(".m-output").first
    expect(first.locator(".m-frame")).to_be_hidden()
    expect(page.locator(".m-explanation p").first).to_be_hidden()
    first.get_by_role("button").first.click()
    expect(first.get_by_role("status").first).to_contain_text("✗ Not quite. The answer is")
    expect(page.locator(".m-explanation p").first).to_be_visible()
    expect(page.locator(".m-explanation").last).to_be_hidden()
    first.get_by_role("slider").press("ArrowRight")
    expect(first.locator(".m-lead")).to_contain_text("the model is sent 8 messages")
    for _ in range(3):
        first.get_by_label("One step down").click()
    expect(first.locator(".m-lead")).to_contain_text("the model is sent 2 messages")
    expect(first.get_by_label("One step down")).to_be_disabled()
    first.get_by_role("slider").press("End")
    assert fits(page) and page.evaluate(SCROLLING) == []
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_text("The model keeps nothing. A chat knows")).to_be_visible()
    expect(page.locator(".m-build pre").first).to_be_hidden()
    page.get_by_role("link", name="Next:").click()
    assert page.url.endswith("/03.html")

    visit("03.html", width)
    page.get_by_role("button", name="Right").click()
    expect(page.locator(".m-verdict")).to_contain_text("✓")
    before = page.locator(".m-chart").get_attribute("src")
    page.get_by_role("combobox").select_option(label="3")
    expect(page.locator(".m-frame")).to_contain_text("</script><b>3 high")
    assert page.locator(".m-chart").get_attribute("src") != before
    # A chart is shown at the size that it was drawn for, so its words are never shrunk.
    assert page.locator(".m-chart").bounding_box()["width"] == {390: 356, 1280: 864}[width]
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        turned = page.locator(".m-chart").evaluate("chart => getComputedStyle(chart).filter")
        assert ("invert" in turned) == (scheme == "dark")

    visit("13_build_a_chat_app.html", width)
    expect(page.locator("pre")).to_have_count(0)
    page.get_by_role("link", name="Get the notebooks").last.click()
    expect(page.locator("main")).to_contain_text("python3 start.py")
    assert fits(page)


@pytest.mark.slow
def test_a_link_lands_on_its_result_and_gives_no_earlier_answer_away(lesson, page, visit):
    lesson(others=lesson_files()[:1])
    visit("index.html")
    page.get_by_text("It forgot something").click()
    page.locator(".m-symptom[open]").get_by_text("When the chat no longer fits").click()
    expect(page.get_by_role("heading", name="When the chat no longer fits")).to_be_in_viewport()
    expect(page.locator(".m-frame").nth(1)).to_be_visible()
    expect(page.locator(".m-frame").first).to_be_hidden()
    expect(page.locator(".m-explanation p").first).to_be_hidden()


@pytest.mark.slow
def test_a_guess_is_read_as_people_write_numbers_and_is_kept(lesson, page, visit):
    asked = "from memsim.widgets.predict import ask\nask('Shown', answer=4200, unit='words')"
    lesson(new_code_cell(asked), new_markdown_cell("The rest."))
    read = {"4.200": "✓ 4,200", " 4 200 words": "✓ 4,200", "4’200": "✓ 4,200", "~4,000": "≈ 4,000"}
    read |= {"4,200.5": "≈ 4,200.5", "2,5": "✗ 2.5", "0": "✗ 0", "0.125": "✗ 0.125"}
    read |= {"1.004.200": "✗ 1,004,200", "4,02,000": "✗ 402,000", "4.25": "✗ 4.25"}
    visit("03.html")
    box, said = page.get_by_label("Your guess"), page.get_by_role("status")
    for typed in ["", "two thousand", "90%", "21x", "1,2,3", "inf", "nan", *read]:
        box.fill(typed)
        box.press("Enter")
        expect(box).to_be_focused()
        if typed not in read:
            expect(said).to_contain_text("Type one number in digits")
            expect(page.get_by_text("The rest.")).to_be_hidden()
            continue
        visit("03.html")
        mark, number = read[typed].split()
        expect(said).to_contain_text(mark)
        expect(box).to_have_value(number)
        expect(page.get_by_text("The rest.")).to_be_visible()
        page.get_by_role("button", name="Start the lesson again").click()
        expect(box).to_be_focused()
    signs = "[['90 %', 'percent'], ['21x', 'times'], ['$1.250', 'dollars']]"
    reads = f"() => {{ {script_of('numbers.js')}; return {signs}.map(one => readNumber(...one)) }}"
    assert page.evaluate(reads) == [90, 21, 1.25]


@pytest.mark.slow
def test_the_zip_has_what_start_needs_and_none_of_the_exporters_own(lesson, tmp_path, monkeypatch):
    lesson(new_markdown_cell("# Three"))
    own = nbformat.read(lesson_files()[-5], 4)
    for cell in (cell for cell in own.cells if cell.cell_type == "code"):
        cell.outputs = [nbformat.v4.new_output("stream", text="My secret chat")]
    nbformat.write(own, file := tmp_path / lesson_files()[-5].name)
    monkeypatch.setattr("memsim.commands.download.lesson_files", lambda: [lesson_files()[0], file])
    assert main(["export", "site"]) == 0
    assert 'href="memsim.zip"' in (tmp_path / "site/notebooks.html").read_text(encoding="utf-8")
    with zipfile.ZipFile(tmp_path / "site/memsim.zip") as archive:
        archive.extractall(tmp_path / "got")
    got = tmp_path / "got" / "memsim"
    assert b"secret" not in (got / "notebooks" / file.name).read_bytes()
    assert {"start.py", "requirements.txt", "pyproject.toml"} <= {one.name for one in got.iterdir()}
    uses = (
        "import memsim.widgets.playground, memsim; print(memsim.__file__, memsim.example('riya'))"
    )
    ran = subprocess.run([sys.executable, "-c", uses], cwd=got, capture_output=True, text=True)
    assert ran.stdout.startswith(str(got)), ran.stderr


@pytest.mark.slow
def test_every_link_between_the_docs_leads_to_a_heading(lesson, tmp_path):
    lesson(new_markdown_cell("# Three"))
    assert main(["export", "site"]) == 0
    docs = {one.name: one.read_text(encoding="utf-8") for one in (tmp_path / "site").glob("doc-*")}
    links = [(n, link) for n, text in docs.items() for link in re.findall(LINK, text)]
    assert len(links) > 20
    for name, (page, section) in links:
        assert f'id="{section}"' in docs[page or name], (name, page, section)


@pytest.mark.slow
def test_the_cost_table_takes_any_four_sizes(lesson, page, visit):
    lesson(new_markdown_cell("Sums.", metadata={"tags": ["cost-table"]}))
    visit("03.html")
    rng, boxes = Random(2), page.locator("#cost-table input").all()
    drawn = [[rng.randint(1, 10**power) for _ in boxes] for power in (1, 2, 3, 4)]
    for sizes in [[1, 0, 1, 0], *drawn, [200_000, 10**6, 999_999, 10**6]]:
        for box, size in zip(boxes, sizes, strict=True):
            box.fill(f"{size:,}")
        shown = [row.replace(",", "").split() for row in page.locator("tbody tr").all_inner_texts()]
        rows = [list(map(int, row)) for row in shown]
        expected = memsim.cost_table(*sizes).loc[[row[0] for row in rows]]
        assert rows == expected.reset_index().to_numpy().tolist() and rows[-1][0] == sizes[0]
    assert fits(page) and page.evaluate(SCROLLING) == []
    for wrong in "0", "abc", "2.5", "", "1000001":
        boxes[0].fill(wrong)
        expect(page.get_by_role("status")).to_contain_text("must be a whole number")
        expect(page.locator("tbody tr")).to_have_count(0)


@pytest.mark.slow
def test_the_game_gives_the_simulators_replies_and_can_be_won(lesson, page, visit):
    lesson(new_code_cell("from memsim.widgets.diagnosis import Game\nGame()"))
    visit("03.html")
    signs = {}
    for kind in hideable(pair=False):
        mystery, replies = memsim.Mystery(kind, 600), []
        for message in TOLD:
            mystery.tell(message)
        for wait in (0, *WAITS):
            mystery.wait(wait)
            replies += [repr(mystery.ask(*one)) for one in QUESTIONS.items()]
        signs[tuple(replies)] = spoken(kind)
    assert len(signs) == len(hideable(pair=False))  # no two look alike
    said = page.locator("[data-part=log] .m-verdict")
    while signs:
        replies = []
        for wait in (0, *WAITS):
            if wait:
                page.locator("[data-part=wait]").click()
            for question in QUESTIONS:
                page.get_by_role("button", name=question).click()
                replies.append(said.last.inner_text()[2:].partition(" We looked")[0])
        page.locator(f"[data-part=suspect][value='{signs.pop(tuple(replies))}']").click()
        expect(page.get_by_role("status")).to_contain_text("✓")
        page.get_by_role("combobox").select_option(index=0)
        expect(page.locator("[data-part=frame]")).to_contain_text(re.compile("On turn 3 |Refused"))
        assert fits(page)
        page.get_by_role("button", name="New mystery").click()


@pytest.mark.slow
def test_the_playground_has_every_preset_at_its_own_budget(lesson, page, visit):
    lesson(others=lesson_files()[-1:])
    visit("playground.html")
    for name, preset in PRESETS.items():
        page.get_by_label("Choose a failure").select_option(label=WORDS["presets"][name]["title"])
        shown = page.locator(".m-preset:visible")
        expect(shown).to_contain_text(f"of {preset.budget:,} ")
        expect(shown.get_by_role("slider")).to_have_count(0 if preset.fixed else 1)
        if not preset.fixed:
            shown.locator(".m-slider button:enabled").last.click()
            budget = shown.locator("output").inner_text()
            expect(shown.locator(".m-frame")).to_contain_text(f"of {budget} ")
            assert budget != f"{preset.budget:,}"
        expect(shown).to_contain_text(WORDS["presets"][name]["story"])
        assert fits(page) and page.evaluate(SCROLLING) == []


def test_a_narrow_chart_has_every_word_within_it_and_leaves_the_wide_one_alone():
    run = memsim.simulate(memsim.example("riya"), "window+facts", 600)
    for wide in cost_chart(run), parts_chart(run), probe_map(run):
        before = wide.png()
        (small := narrow(wide)).png()
        box = small.get_tightbbox()
        assert min(box.x0, box.y0) >= 0 and box.x1 <= 3.75 and wide.png() == before
        assert min(words.get_size() for words in small.findobj(Text) if words.get_text()) >= 8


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
    assert frames(View(lambda size: "The same", size=slider("Size", 1, 1, 9))) is None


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


def test_every_symptom_leads_to_a_section_that_is_on_the_site():
    lessons = {file.stem.partition("_")[0]: Lesson(file) for file in lesson_files()}
    for symptom in tomllib.loads((HERE / "symptoms.toml").read_text(encoding="utf-8"))["symptom"]:
        assert symptom["lessons"], symptom["noticed"]
        for number, section in symptom["lessons"]:
            (cell,) = [c for c in lessons[number].cells if f"### {section}" in c.source.split("\n")]
            assert not lessons[number].needs_notebook and "notebook-only" not in str(cell.metadata)


def test_a_gap_in_a_table_is_a_dash(lesson, tmp_path):
    table = "import pandas as pd\npd.DataFrame({'a': pd.array([1, None]), 'b': [2.0, None]})"
    lesson(new_code_cell(table))
    assert main(["export", "site"]) == 0
    assert (tmp_path / "site" / "03.html").read_text(encoding="utf-8").count("<td>–</td>") == 2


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
    assert '<a href="doc-setup.html">set-up</a>' in page and 'href="03.html#a"' in page

    (tmp_path / "index.html").write_bytes(b"my home page")
    assert main(["export", "."]) == 1
    assert (tmp_path / "index.html").read_bytes() == b"my home page"
    assert "not from an export" in capsys.readouterr().err
