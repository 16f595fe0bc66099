"""Every notebook in JupyterLab, and the app, in a real browser."""

import re
import shutil
import sys

import nbformat
import pytest
from browser import errors, free_port, jupyter_lab, open_notebook, run_all, serving, stop_kernel
from lesson_runner import NOTEBOOKS, cells_of, each, tags
from playwright.sync_api import expect

from memsim.widgets.notebook import RUN_ALL

pytestmark = pytest.mark.slow

# All that the widgets in one output show, with each picture as the address of its content.
SHOWN = """output => [...output.querySelectorAll('.memsim, img')]
    .map(item => item.src ?? item.innerHTML).join()"""


# The shared widgets, with a cell for each kind of fault.
KINDS = {
    "predict": """import time, memsim
from memsim.widgets import basics
from memsim.widgets.predict import ask
from memsim.widgets.view import View, switch
chat = memsim.example("riya")
run = memsim.simulate(chat, "window", 600)
ask(basics.turn_by_turn(run, 3), answer=6)""",
    "spoiler": "print('It is six.')",
    "typing": "typing = basics.TypingView()\ntyping",
    "busy": "View(lambda on: str(time.sleep(5 * on)), on=switch('Work'))",
    "request": "basics.probe_explorer(run, memsim.Probe('A snack?', 'peanuts'), 30)",
    "map": "basics.window_map(chat)",
    "foot": "print('\\n' * 60)",
}
MISTAKES = [
    "import memsim, memsim.widgets.basics\nmemsim.load('nowhere.zip')",
    "memsim.simulate(chat, window)",
    "chat = memsim.Conversation([memsim.Message('user', 'Ich wohne in Köln.')])\n"
    "run = memsim.simulate(chat, 'facts')",
]


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notebooks")
    for path in NOTEBOOKS:
        shutil.copy(path, folder)
    kinds = nbformat.read(NOTEBOOKS[0], 4)
    for name, sources in ("kinds", KINDS.values()), ("mistakes", MISTAKES):
        kinds.cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(kinds, folder / f"{name}.ipynb")
    with jupyter_lab(folder) as address:
        yield address


def use_a_control(page, output):
    """Work the first slider, list or text box in an output, and wait for the result to change."""
    before = output.evaluate(SHOWN)
    if (handle := output.locator(".noUi-handle:visible").first).count():
        at_the_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
        handle.press("ArrowLeft" if at_the_end else "ArrowRight")
    elif (
        box := output.locator(
            "input[type=text]:visible:not(.m-guess *, .m-upload ~ * *, .m-list ~ * *)"
        ).first
    ).count():
        box.fill("I live in Graz.")
        box.press("Enter")
    else:
        menu = output.locator("select:visible").first
        menu.select_option(index=0 if menu.evaluate("menu => menu.selectedIndex") else 1)
    changed = f"([output, before]) => ({SHOWN})(output) != before"
    page.wait_for_function(changed, arg=[output.element_handle(), before])
    expect(output).not_to_contain_text("That does not work")


def secrets(cells):
    """The longest run of plain words in each explanation, and then in the key points."""
    folds = [cell.source for cell in cells if "answer" in tags(cell)]
    folds += [cells[-1].source.rpartition("<details>")[2]] * bool(folds)
    inside = (fold.partition("</summary>")[2].partition("</details>")[0] for fold in folds)
    return [max(re.findall(r"\w[\w ,]+\w", words), key=len) for words in inside]


@each(NOTEBOOKS)
def test_no_answer_is_readable_before_its_guess_and_a_control_changes_the_picture(
    page, address, path
):
    hidden = secrets(cells_of(path))
    questions = len(hidden[:-1])

    def check_readable(count):
        readable = page.locator(".jp-Notebook").inner_text()
        assert [words for words in hidden if words in readable] == hidden[:count]
        assert readable.count("Start the lesson again") == count

    open_notebook(page, address(path.name))
    expect(page.locator(".jp-OutputArea-output").first).to_be_attached()
    expect(page.get_by_text("model not found")).to_have_count(0)
    check_readable(0)
    first = page.locator(".jp-CodeCell, .jp-RenderedMarkdown img").locator("visible=true")
    expect(first.first).to_be_in_viewport()
    page.evaluate(
        "() => { jupyterapp.commands.execute('notebook:run-all-cells').then(() => window.ran = 1) }"
    )
    while not page.evaluate("window.ran"):
        check_readable(0)
        page.wait_for_timeout(200)
    waiting = page.locator(".memsim-live .m-waiting")
    expect(waiting).to_have_count(questions)
    page.keyboard.press("ArrowDown")
    for guessed in range(questions):
        check_readable(guessed)
        expect(waiting.first).to_be_visible()
        expect(page.locator(".jp-Cell:has(.m-waiting) ~ .jp-Cell:visible")).to_have_count(0)
        waiting.first.get_by_role("button", name="Skip").click()
        expect(waiting).to_have_count(questions - guessed - 1)
    check_readable(questions)

    if page.locator(".m-still").count():
        controls = page.locator(".noUi-handle, input[type=text]:not(.m-guess *), select").locator(
            "visible=true"
        )
        use_a_control(page, page.locator(".jp-OutputArea-output", has=controls).first)
    assert errors(page) == []
    stop_kernel(page)


def check_a_guess_comes_before_the_result(page, cells):
    live = cells["predict"].locator(".memsim-live")
    box = live.get_by_label("Your guess")
    expect(live.locator(".m-lead")).to_be_hidden()
    expect(cells["predict"].locator(".m-still")).to_be_hidden()
    expect(cells["spoiler"]).to_be_hidden()
    box.fill("lots")
    box.press("Enter")
    expect(live).to_contain_text("Type one number")
    expect(box).to_have_value("lots")
    box.fill("5")
    live.get_by_role("button", name="Guess").click()
    expect(live).to_contain_text("≈ Close. The answer is 6.")
    expect(box).to_be_focused()
    expect(live.locator(".m-bubble:visible")).to_have_count(10)  # a short chat is shown whole
    expect(cells["spoiler"]).to_be_visible()


def check_only_whole_texts_are_sent(page, cells):
    live = cells["typing"].locator(".memsim-live")
    box = live.get_by_label("Your message")
    box.fill("I live in Manch")
    cells["busy"].get_by_label("Work").check()  # clicks away, and busies the kernel
    expect(page.locator(".m-toast")).to_contain_text("Waiting for Python")
    box.fill("")
    box.press_sequentially("I live in Swansea")
    box.press("Enter")
    box.press_sequentially("And I")
    expect(live).to_contain_text("Your latest message always is")
    expect(page.locator(".m-toast")).to_have_count(0)
    expect(live.locator(".m-log")).to_have_text("I live in Swansea")
    expect(live).not_to_contain_text("Manch")
    expect(box).to_have_value("And I")


def check_the_whole_request_stays_open(page, cells):
    live = cells["request"].locator(".memsim-live")
    expect(live.locator(".m-left-out mark")).to_have_text("peanuts")
    live.get_by_text("Read the whole request").click()
    live.locator(".noUi-handle").press("ArrowRight")
    expect(live).to_contain_text("on turn 32")
    expect(live.locator(".m-request")).to_be_visible()


def check_a_typed_budget_redraws_the_map(page, cells):
    live = cells["map"].locator(".memsim-live")
    picture, number = live.locator("img").get_attribute("src"), live.locator(".widget-readout")
    for typed, read in ("2,000", "2,000"), ("3 000", "3,000"), ("1.500", "1,500"), ("no", "1,500"):
        number.fill(typed)
        number.press("Enter")
        number.blur()
        expect(number).to_have_text(read)
        expect(live.locator(".noUi-handle")).to_have_attribute(
            "aria-valuenow", f"{read.replace(',', '')}.0"
        )
    expect(live.locator("img")).not_to_have_attribute("src", picture)


def test_the_shared_widgets_from_run_all_to_reopening(page, address):
    open_notebook(page, address("kinds.ipynb", lazy=True))
    run_all(page, skip=False)
    cells = {name: page.locator(".jp-CodeCell").nth(n) for n, name in enumerate(KINDS)}
    expect(cells["predict"].locator(".memsim-live")).to_be_in_viewport()  # and not the foot
    check_a_guess_comes_before_the_result(page, cells)
    check_only_whole_texts_are_sent(page, cells)
    check_the_whole_request_stays_open(page, cells)
    check_a_typed_budget_redraws_the_map(page, cells)
    assert errors(page) == []

    run_all(page, skip=False)
    expect(cells["predict"].locator(".memsim-live")).to_contain_text("≈ Close.")
    page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
    stop_kernel(page)
    cells["busy"].get_by_label("Work").click()
    expect(page.locator(".m-toast")).to_contain_text("Restart Kernel")

    open_notebook(page, address("kinds.ipynb"))
    for name in ("predict", "typing", "request", "map"):
        expect(cells[name].locator(".m-still")).to_be_visible()
        expect(cells[name].locator(".m-still")).to_contain_text("Run All Cells")
        expect(cells[name].get_by_text("model not found")).to_be_attached()
        expect(cells[name].get_by_text("model not found")).to_be_hidden()
    expect(cells["map"].locator("img")).to_be_visible()
    expect(cells["predict"]).to_contain_text("≈ Close.")
    cells["predict"].get_by_role("button", name="Start the lesson again").click()
    expect(cells["spoiler"]).to_be_hidden()
    stop_kernel(page)


def test_a_lesson_works_by_keyboard_and_its_code_is_under_its_question(page, address):
    open_notebook(page, address("01_request.ipynb"))
    run_all(page, skip=False)
    cell = page.locator(".jp-CodeCell").first
    live = cell.locator(".memsim-live")
    wrong, code = live.locator(".m-choice").first, cell.locator(".jp-Placeholder-content")
    assert code.bounding_box()["y"] > wrong.bounding_box()["y"]
    wrong.press("Enter")
    expect(wrong).to_be_focused()
    expect(live.locator(".m-choice.m-no")).to_have_text("Only her new message")
    expect(live.locator(".m-choice.m-yes")).to_have_text("The whole chat again")
    page.locator(".memsim-live").nth(1).get_by_role("button", name="Skip").press("Space")
    page.locator(".memsim-live").nth(1).locator(".widget-readout").nth(1).focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="More settings")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Tool definitions", exact=True).locator("visible=true")).to_have_count(
        2
    )
    code.click()
    expect(cell.locator(".cm-content")).to_contain_text("turn_by_turn")
    stop_kernel(page)


def test_the_product_keeps_its_memories_through_a_reload_and_run_all(page, address):
    open_notebook(page, address("09b_controls.ipynb"))
    run_all(page)
    app = page.locator(".m-app")
    app.get_by_label("Your message").fill("Remember that I am a vegetarian.")
    app.get_by_label("Your message").press("Enter")
    expect(app).to_contain_text("Memory updated")
    page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
    open_notebook(page, page.url)
    app.get_by_role("button", name="Memory", exact=True).click()
    app.locator("select[multiple]").select_option(label="3. Is vegetarian")
    expect(app.get_by_label("Text", exact=True)).to_have_value("Is vegetarian")
    app.get_by_label("Tags").fill("health")  # and not saved, before another button is pressed
    app.get_by_role("button", name="Verify").click()
    expect(app.locator("select[multiple]")).to_contain_text("#health, verified")
    run_all(page)
    app.get_by_role("button", name="Memory", exact=True).click()
    expect(app.locator("select[multiple]")).to_contain_text("Is vegetarian (#health, verified)")
    stop_kernel(page)


def test_a_mistake_in_a_cell_says_what_to_do_and_a_notice_is_not_an_error(page, address):
    open_notebook(page, address("mistakes.ipynb"))
    refusal, unrun, notice = (page.locator(".jp-OutputArea").nth(n) for n in range(len(MISTAKES)))
    for n in range(len(MISTAKES)):
        page.locator(".jp-CodeCell .cm-content").nth(n).press("Control+Enter")
        expect(page.locator(".jp-InputPrompt").nth(n)).to_have_text(f"[{n + 1}]:")
    assert "nowhere.zip" in refusal.inner_text() and len(refusal.inner_text().splitlines()) == 1
    expect(unrun).to_contain_text(RUN_ALL)
    expect(notice.locator("[data-mime-type$=stdout]")).to_contain_text("English")
    expect(notice.locator("[data-mime-type$=stderr]")).to_have_count(0)
    stop_kernel(page)


def test_the_app_shows_no_code_and_a_reload_leaves_no_kernel_behind(page, monkeypatch):
    monkeypatch.setenv("JUPYTER_TOKEN", "for-this-test")
    port = free_port()
    with serving(
        [sys.executable, "-m", "memsim", "app", "--no-browser", "--port", str(port)], port
    ):
        page.goto(f"http://127.0.0.1:{port}/?token=for-this-test")
        page.get_by_role("button", name="See twelve failures").click()
        expect(page.locator(".memsim-live").get_by_text("Pushed out at turn")).to_be_visible()
        expect(page.locator(".m-still")).to_be_hidden()
        expect(page.get_by_text("import Playground")).to_have_count(0)
        use_a_control(page, page.locator("body"))
        page.get_by_role("button", name="A fact is never noted").click()
        expect(page.locator(".memsim-live").get_by_text("never noted as a fact")).to_be_visible()
        assert errors(page) == []
        page.emulate_media(color_scheme="dark")
        expect(page.locator("#rendered_cells")).to_have_css("background-color", "rgb(22, 24, 29)")
        kernel = page.evaluate("JSON.parse(document.all['jupyter-config-data'].text).kernelId")
        address = f"http://127.0.0.1:{port}/api/kernels/{kernel}"
        assert page.request.get(address).ok
        page.reload()
        expect(page.get_by_label("Your message")).to_be_visible()
        assert page.request.get(address).status == 404
