"""Every notebook in JupyterLab, and the app, in a real browser."""

import shutil
import sys

import nbformat
import pytest
from browser import errors, free_port, jupyter_lab, open_notebook, run_all, serving, stop_kernel
from playwright.sync_api import expect
from test_lessons import NOTEBOOKS, each

pytestmark = pytest.mark.slow

# All that the widgets in one output show, with each picture as the address of its content.
SHOWN = """output => [...output.querySelectorAll('.widget-html-content, img')]
    .map(item => item.src ?? item.innerHTML).join()"""


# The shared widgets, with a cell for each kind of fault.
KINDS = {
    "predict": """import time, memsim
from memsim.widgets import basics
from memsim.widgets.predict import Question, predict
from memsim.widgets.view import button, row
chat = memsim.example("riya")
run = memsim.simulate(chat, "window", 600)
predict(Question("How many?", 6, "Count them."), basics.turn_by_turn(run, 3))""",
    "spoiler": "print('It is six.')",
    "typing": "typing = basics.TypingView()\ntyping",
    "busy": "row([button('Work', lambda: time.sleep(2))])",
    "request": "basics.probe_explorer(run, memsim.Probe('A snack?', 'peanuts'), 30)",
    "map": "basics.window_map(chat)",
    "foot": "print('\\n' * 60)",
}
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
    kinds.cells = [nbformat.v4.new_code_cell(source) for source in KINDS.values()]
    nbformat.write(kinds, folder / "kinds.ipynb")
    with jupyter_lab(folder) as address:
        yield address


def use_a_control(page, output):
    """Work the first slider, list or text box in an output, and wait for the result to change."""
    before = output.evaluate(SHOWN)
    if (handle := output.locator(".noUi-handle:visible").first).count():
        at_the_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
        handle.press("ArrowLeft" if at_the_end else "ArrowRight")
        if (go := output.get_by_role("button", name="Let time pass")).count():
            go.click()  # the game's slider only sets how much
    elif (box := output.locator("input[type=text]:visible").first).count():
        box.fill("I live in Graz.")
        box.press("Enter")
    else:
        menu = output.locator("select:visible").first
        menu.select_option(index=0 if menu.evaluate("menu => menu.selectedIndex") else 1)
    changed = f"([output, before]) => ({SHOWN})(output) != before"
    page.wait_for_function(changed, arg=[output.element_handle(), before])
    expect(output).not_to_contain_text("That does not work")


@each(NOTEBOOKS)
def test_a_control_changes_the_picture(page, address, path):
    open_notebook(page, address(path.name))
    expect(page.locator(".jp-OutputArea-output").first).to_be_attached()
    expect(page.get_by_text("model not found")).to_have_count(0)
    run_all(page)
    controls = page.locator(".noUi-handle, input[type=text], select")
    use_a_control(page, page.locator(".jp-OutputArea-output", has=controls).first)
    assert errors(page) == []
    stop_kernel(page)


def check_a_guess_comes_before_the_result(page, cells):
    cell = cells["predict"]
    live = cell.locator(".memsim-live")
    expect(live).to_contain_text("How many?")
    expect(live).not_to_contain_text("Count them")
    expect(cell.locator(".memsim-still")).to_be_hidden()
    expect(cells["spoiler"]).to_have_css("filter", "blur(6px)")
    cell.get_by_label("Your guess").fill("lots")
    cell.get_by_label("Your guess").press("Enter")
    expect(live).to_contain_text("Type a number")
    expect(cell.get_by_label("Your guess")).to_have_value("lots")
    cell.get_by_label("Your guess").fill("4")
    cell.get_by_role("button", name="Guess").click()
    expect(live).to_contain_text("Your guess: 4 Answer: 6")
    expect(live.locator("[data-key]")).to_have_count(11)  # a short chat, and its request, whole
    expect(live.locator("[data-scroll], details")).to_have_count(0)
    expect(cells["spoiler"]).to_have_css("filter", "none")


def check_only_whole_texts_are_sent(page, cells):
    live = cells["typing"].locator(".memsim-live")
    box = live.get_by_label("Your message")
    box.fill("I live in Manch")
    cells["busy"].get_by_role("button", name="Work").click()  # clicks away, and busies the kernel
    box.fill("")
    box.press_sequentially("I live in Swansea")
    box.press("Enter")
    box.press_sequentially("And I")
    expect(live).to_contain_text("user, turn 2 I live in Swansea")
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
    for name in ("predict", "typing", "request", "map"):
        expect(cells[name].locator(".memsim-still")).to_be_visible()
        expect(cells[name].get_by_text("model not found")).to_be_attached()
        expect(cells[name].get_by_text("model not found")).to_be_hidden()
    expect(cells["map"].locator("img")).to_be_visible()
    expect(cells["predict"].locator(".memsim-answer")).to_contain_text("Count them")
    expect(cells["predict"].locator(".memsim-answer")).not_to_have_attribute("open", "")
    stop_kernel(page)


def test_the_app_shows_no_code_and_plays(page):
    port = free_port()
    with serving(
        [sys.executable, "-m", "memsim", "app", "--no-browser", "--port", str(port)], port
    ):
        page.goto(f"http://127.0.0.1:{port}")
        expect(page.locator(".memsim-live").get_by_text("window evicted it")).to_be_visible()
        expect(page.locator(".memsim-still")).to_be_hidden()
        expect(page.get_by_text("import Playground")).to_have_count(0)
        use_a_control(page, page.locator("body"))
        page.get_by_label("Jump to").select_option(label="Facts: never extracted")
        expect(page.locator(".memsim-live").get_by_text("facts never extracted it")).to_be_visible()
        assert errors(page) == []
