"""Every notebook in JupyterLab, and the app, in a real browser."""

import sys

import pytest
from browser import errors, free_port, jupyter_lab, open_notebook, run_all, serving, stop_kernel
from playwright.sync_api import expect
from test_lessons import NOTEBOOKS, each

# All that the widgets in one output show, with each picture as the address of its content.
SHOWN = """output => [...output.querySelectorAll('.widget-html-content, img')]
    .map(item => item.src ?? item.innerHTML).join()"""


@pytest.fixture(scope="module")
def address():
    with jupyter_lab() as address:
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


def test_the_app_shows_no_code_and_plays(page):
    port = free_port()
    with serving(
        [sys.executable, "-m", "memsim", "app", "--no-browser", "--port", str(port)], port
    ):
        page.goto(f"http://127.0.0.1:{port}")
        expect(page.get_by_text("window evicted it")).to_be_visible()
        expect(page.get_by_text("import Playground")).to_have_count(0)
        use_a_control(page, page.locator("body"))
        page.get_by_label("Jump to").select_option(label="Facts: never extracted")
        expect(page.get_by_text("facts never extracted it")).to_be_visible()
        assert errors(page) == []
