"""The chat as people use it: by keyboard, on a phone, with a busy kernel, and after a reload."""

import sys

import pytest
from browser import (
    errors,
    folder_with,
    free_port,
    jupyter_lab,
    open_notebook,
    run_all,
    serving,
    stop_kernel,
)
from model_server import fails
from model_server import serve_fixture as serve_fixture
from playwright.sync_api import expect

import memsim
from memsim.support.paths import cache_folder

pytestmark = pytest.mark.slow

CAT = "Hi, I'm Tom and my cat is called Mabel."
FOCUSED = "document.activeElement.textContent || document.activeElement.type"


def tab_to(page, name, key="Tab"):
    for _ in range(40):
        if page.evaluate(FOCUSED).startswith(name):
            return
        page.keyboard.press(key)
    pytest.fail(f"the keyboard never reached {name}")


def card(view, name):
    return view.get_by_role("region", name=name, exact=True)


def five_presses_of_enter(page, view):
    view.get_by_label("Your message").focus()
    tab_to(page, CAT, "Shift+Tab")
    for lines in range(1, 6):
        page.keyboard.press("Enter")  # the focus moves to each new suggestion by itself
        expect(view.locator(".m-log > :not(p)")).to_have_count(lines)
    expect(card(view, "Facts")).to_contain_text("No fact was noted")
    expect(view.get_by_label("Your message")).to_be_focused()
    tab_to(page, CAT, "Shift+Tab")
    page.keyboard.press("Space")
    expect(card(view, "Facts")).to_contain_text("Sent, as facts")
    tab_to(page, "range", "Shift+Tab")
    page.keyboard.press("End")
    expect(card(view, "Window")).to_contain_text("Sent, word for word")


def test_in_jupyterlab(page, tmp_path):
    cells = ["from memsim.widgets.talk import Talk\nTalk()", "import time\ntime.sleep(3)"]
    with jupyter_lab(folder_with(tmp_path / "lessons" / "talk.ipynb", cells)) as address:
        open_notebook(page, address("talk.ipynb"))
        run_all(page)
        view = page.locator(".memsim-live")
        five_presses_of_enter(page, view)

        page.locator(".jp-CodeCell .cm-content").last.press("Control+Enter")
        box = view.get_by_label("Your message")
        box.press_sequentially("add dd x\nsecond\nand a thi")  # these are Jupyter's shortcuts too
        expect(view.locator(".m-log > :not(p)")).to_have_count(7)
        expect(view.locator(".m-log")).to_contain_text("add dd xsecond")
        expect(box).to_have_value("and a thi")
        box.fill("word " * 1500)
        box.press("Enter")
        expect(view.get_by_role("alert")).to_contain_text("leaves room for only")
        expect(box).to_have_value(("word " * 1500).strip())

        page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
        page.reload()
        expect(view.locator(".m-log > :not(p)")).to_have_count(7)
        box.press_sequentially("Where is the ferry?\n")
        expect(card(view, "Facts")).to_contain_text("No fact was noted")
        assert errors(page) == []
        stop_kernel(page)


def test_in_the_app_on_a_phone_with_a_model_that_fails(page, serve, monkeypatch, tmp_path):
    server = serve(fails(404, "no such model"))
    monkeypatch.setenv("JUPYTER_TOKEN", "for-this-test")
    monkeypatch.setenv("MEMSIM_OFFLINE", "1")
    port = free_port()
    command = [sys.executable, "-m", "memsim", "app", "--no-browser", f"--port={port}"]
    page.set_viewport_size({"width": 390, "height": 800})
    with serving([*command, "--model", "tiny", "--base-url", server.url], port):
        page.goto(f"http://127.0.0.1:{port}/?token=for-this-test")
        view = page.locator(".memsim-live .memsim")
        view.get_by_role("button", name=CAT).click()
        expect(view.get_by_role("status").last).to_contain_text("The chat goes on without it.")
        view.get_by_label("Your message").press_sequentially("My locker is zebra.\n")
        expect(card(view, "Window")).to_contain_text("Sent, word for word")
        view.get_by_text("a copy of this chat").click()
        with page.expect_download() as saved:
            view.get_by_role("button", name="Save this chat").click()
        right_edges = "all => all.map(one => one.getBoundingClientRect().right)"
        assert max(view.locator("*:visible").evaluate_all(right_edges)) <= 390
        assert not any(
            b"zebra" in file.read_bytes() for file in cache_folder().rglob("*") if file.is_file()
        )
        saved.value.save_as(tmp_path / "saved.json")
        assert memsim.load(tmp_path / "saved.json")[0].turns[1].question == "My locker is zebra."
        page.reload()
        view.get_by_role("button", name=CAT).click()
        expect(card(view, "Search")).to_contain_text("Sent")
