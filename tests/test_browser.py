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
SHOWN = """output => [...output.querySelectorAll('.widget-html-content, .memsim, img')]
    .map(item => item.src ?? item.innerHTML).join()"""


# The shared widgets, with a cell for each kind of fault.
KINDS = {
    "predict": """import time, memsim
from memsim.widgets import basics
from memsim.widgets.predict import ask
from memsim.widgets.view import button, row
chat = memsim.example("riya")
run = memsim.simulate(chat, "window", 600)
ask(basics.turn_by_turn(run, 3), answer=6)""",
    "spoiler": "print('It is six.')",
    "typing": "typing = basics.TypingView()\ntyping",
    "busy": "row([button('Work', lambda: time.sleep(2))])",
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
IN_VIEW = """item => {
    const own = item.getBoundingClientRect();
    const box = item.closest('[data-scroll]').getBoundingClientRect();
    return own.top >= box.top && own.bottom <= box.bottom }"""
TOP_MESSAGE = """box => [...box.querySelectorAll('[data-key]')].find(item =>
    item.getBoundingClientRect().bottom > box.getBoundingClientRect().top + 2).dataset.key"""
INK = """item => { const style = getComputedStyle(item);
    return [...style.color.match(/[\\d.]+/g).map(Number), 1].slice(0, 4).concat(+style.opacity) }"""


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
    elif (box := output.locator("input[type=text]:visible:not(.memsim-sources *)").first).count():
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
    folds += [cells[-2].source.rpartition("<details>")[2]] * bool(folds)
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
        assert readable.count("Answer: ") == count

    open_notebook(page, address(path.name))
    expect(page.locator(".jp-OutputArea-output").first).to_be_attached()
    expect(page.get_by_text("model not found")).to_have_count(0)
    check_readable(0)
    page.evaluate(
        "() => { jupyterapp.commands.execute('notebook:run-all-cells').then(() => window.ran = 1) }"
    )
    while not page.evaluate("window.ran"):
        check_readable(0)
        page.wait_for_timeout(200)
    waiting = page.locator(".memsim-waiting")
    expect(waiting).to_have_count(questions)
    page.keyboard.press("ArrowDown")
    for guessed in range(questions):
        check_readable(guessed)
        expect(waiting.first).to_be_visible()
        expect(page.locator(".jp-Cell:has(.memsim-waiting) ~ .jp-Cell:visible")).to_have_count(0)
        waiting.first.get_by_role("button", name="Skip").click()
        expect(page.locator(".memsim-live").get_by_text("Answer: ")).to_have_count(guessed + 1)
        expect(waiting).to_have_count(questions - guessed - 1)
    check_readable(questions)

    if page.locator(".memsim-still").count():
        controls = page.locator(".noUi-handle, input[type=text], select")
        use_a_control(page, page.locator(".jp-OutputArea-output", has=controls).first)
    assert errors(page) == []
    stop_kernel(page)


def check_a_guess_comes_before_the_result(page, cells):
    cell = cells["predict"]
    live = cell.locator(".memsim-live")
    expect(live).not_to_contain_text("Answer")
    expect(cell.locator(".memsim-still")).to_be_hidden()
    expect(cells["spoiler"]).to_be_hidden()
    cell.get_by_label("Your guess").fill("lots")
    cell.get_by_label("Your guess").press("Enter")
    expect(live).to_contain_text("Type a number")
    expect(cell.get_by_label("Your guess")).to_have_value("lots")
    cell.get_by_label("Your guess").fill("4")
    cell.get_by_role("button", name="Guess").click()
    expect(live).to_contain_text("Your guess: 4 Answer: 6")
    expect(live.locator("[data-key]")).to_have_count(11)  # a short chat, and its request, whole
    expect(live.locator("[data-scroll], details")).to_have_count(0)
    expect(cells["spoiler"]).to_be_visible()


def check_only_whole_texts_are_sent(page, cells):
    live = cells["typing"].locator(".memsim-live")
    box = live.get_by_label("Your message")
    box.fill("I live in Manch")
    cells["busy"].get_by_role("button", name="Work").click()  # clicks away, and busies the kernel
    box.fill("")
    box.press_sequentially("I live in Swansea")
    box.press("Enter")
    box.press_sequentially("And I")
    expect(live).to_contain_text("Your latest message always is")
    expect(live.locator(".m-log")).to_have_text("I live in Swansea")
    expect(live).not_to_contain_text("Manch")
    expect(box).to_have_value("And I")


def check_the_request_view_finds_the_evidence_and_keeps_the_place(page, cells):
    live = cells["request"].locator(".memsim-live")
    live.scroll_into_view_if_needed()
    chat = live.locator("[data-scroll]").first
    evidence = chat.locator("[data-focus]")
    expect(evidence.locator("mark")).to_have_text("peanuts")
    page.wait_for_function(IN_VIEW, arg=evidence.element_handle())
    red, _, _, alpha, opacity = evidence.evaluate(INK)  # it is greyed, on white
    grey = 1 - alpha * opacity * (1 - red / 255)
    assert opacity < 1 and 1.05 / (((grey + 0.055) / 1.055) ** 2.4 + 0.05) >= 4.5

    strip = live.locator("[data-jump]")
    strip.click(position={"x": strip.bounding_box()["width"] * 40.5 / 159, "y": 5})
    assert chat.evaluate(TOP_MESSAGE) == "40"
    picture = live.locator("img").get_attribute("src")
    for turn in (32, 33):
        live.locator(".noUi-handle").press("ArrowRight")
        expect(live).to_contain_text(f"Turn {turn}:")
        assert chat.evaluate(TOP_MESSAGE) == "40"
    expect(live.locator("img")).not_to_have_attribute("src", picture)  # the map's current turn


def check_the_map_redraws_in_place(page, cells):
    live = cells["map"].locator(".memsim-live")
    live.scroll_into_view_if_needed()
    picture = live.locator("img").get_attribute("src")
    live.locator("select").select_option(label="4")
    expect(live.locator("img")).not_to_have_attribute("src", picture)


def test_the_shared_widgets_from_run_all_to_reopening(page, address):
    open_notebook(page, address("kinds.ipynb", lazy=True))
    run_all(page, skip=False)
    cells = {name: page.locator(".jp-CodeCell").nth(n) for n, name in enumerate(KINDS)}
    expect(cells["predict"].locator(".memsim-live")).to_be_in_viewport()  # and not the foot
    check_a_guess_comes_before_the_result(page, cells)
    check_only_whole_texts_are_sent(page, cells)
    check_the_request_view_finds_the_evidence_and_keeps_the_place(page, cells)
    check_the_map_redraws_in_place(page, cells)
    assert errors(page) == []

    page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
    stop_kernel(page)
    open_notebook(page, address("kinds.ipynb"))
    expect(cells["predict"].locator(".memsim-still")).to_be_visible()
    expect(cells["spoiler"]).to_be_hidden()
    cells["predict"].locator(".memsim-answer > summary").click()
    for name in ("predict", "typing", "request", "map"):
        expect(cells[name].locator(".memsim-still")).to_be_visible()
        expect(cells[name].locator(".memsim-still")).to_contain_text("Run All Cells")
        expect(cells[name].get_by_text("model not found")).to_be_attached()
        expect(cells[name].get_by_text("model not found")).to_be_hidden()
    expect(cells["map"].locator("img")).to_be_visible()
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
        expect(page.locator(".memsim-live").get_by_text("window evicted it")).to_be_visible()
        expect(page.locator(".memsim-still")).to_be_hidden()
        expect(page.get_by_text("import Playground")).to_have_count(0)
        use_a_control(page, page.locator("body"))
        page.get_by_label("A fact is never noted").check()
        expect(page.locator(".memsim-live").get_by_text("facts never extracted it")).to_be_visible()
        assert errors(page) == []
        kernel = page.evaluate("JSON.parse(document.all['jupyter-config-data'].text).kernelId")
        address = f"http://127.0.0.1:{port}/api/kernels/{kernel}"
        assert page.request.get(address).ok
        page.reload()
        expect(page.get_by_label("Your message")).to_be_visible()
        assert page.request.get(address).status == 404
