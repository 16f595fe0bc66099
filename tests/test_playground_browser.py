"""What only a browser shows of the playground and of the app for your own chats."""

import json

import nbformat
import pytest
from browser import errors, jupyter_lab, open_notebook, run_all, stop_kernel
from playwright.sync_api import expect

from memsim.widgets.own_chats import SAMPLE

CELLS = [
    "from memsim.widgets.playground import Playground\nPlayground()",
    "from memsim.widgets.own_chats import OwnChats\nOwnChats()",
]
COUNT_READS = """() => {
  window.reads = 0;
  const read = Blob.prototype.arrayBuffer;
  Blob.prototype.arrayBuffer = function () { window.reads++; return read.call(this) };
}"""


def presets_and_typing(view):
    menu, preset = view.get_by_label("Jump to"), "Agent: one question, 40 calls"
    menu.select_option(label=preset)
    expect(view).to_contain_text("Turn 4, call 40")
    expect(menu).to_have_value(preset)
    view.locator(".widget-slider", has_text="Call of").locator(".noUi-handle").press("ArrowLeft")
    expect(view).to_contain_text("Turn 4, call 39")
    expect(menu).not_to_have_value(preset)  # or choosing it again would do nothing
    menu.select_option(label=preset)
    expect(view).to_contain_text("Turn 4, call 40")

    chat = "User: I live in Graz.\nAssistant: Lovely!\n" + "User: Go on.\nAssistant: Gladly.\n" * 9
    view.get_by_label("Paste a chat").fill(chat)
    view.get_by_label("Your question").fill("Where do I live?")
    view.get_by_label("Its answer").fill("Graz")
    for button in ("Open", "Ask", "Check"):
        view.get_by_role("button", name=button, exact=True).click()
    expect(view).to_contain_text("window evicted it")
    expect(view).to_contain_text("Where do I live?")


def uploads_and_typing(page, view, folder):
    with (huge := folder / "huge.zip").open("wb") as file:
        file.truncate(1_200_000_000)
    page.evaluate(COUNT_READS)
    view.locator("input[type=file]").set_input_files(huge)
    expect(view).to_contain_text("1,200.0 MB is over the limit")
    assert page.evaluate("reads") == 0
    huge.unlink()

    # Larger than a Jupyter server takes in one message.
    mine = {"title": "<b>$5 and $6", "messages": [{"role": "user", "content": "Hi"}]}
    (large := folder / "large.json").write_text(f"[{' ' * 11_000_000}{json.dumps(mine)}]")
    view.locator("input[type=file]").set_input_files(large)
    expect(view.locator("td").first).to_have_text(mine["title"])
    assert page.evaluate("reads") == 3

    view.get_by_label("or a path").fill(str(SAMPLE))
    view.get_by_role("button", name="Open", exact=True).click()
    expect(view).to_contain_text("half marathon")
    view.get_by_label("or paste").fill("User: I live in Porto.\nAssistant: Nice.")
    view.get_by_role("button", name="Read", exact=True).click()
    view.get_by_role("button", name="Facts", exact=True).click()
    expect(view).to_contain_text("Lives in Porto")


@pytest.mark.slow
def test_presets_typing_and_uploads(page, tmp_path):
    (lessons := tmp_path / "lessons").mkdir()
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, CELLS)))
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, lessons / "both.ipynb")
    with jupyter_lab(lessons) as address:
        open_notebook(page, address("both.ipynb"))
        run_all(page)
        presets_and_typing(page.locator(".memsim-live").first)
        uploads_and_typing(page, page.locator(".memsim-live").last, tmp_path)
        assert errors(page) == []
        stop_kernel(page)
