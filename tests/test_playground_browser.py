"""What only a browser shows of the playground and of the app for your own chats."""

import json
import re

import pytest
from browser import errors, folder_with, jupyter_lab, open_notebook, run_all, stop_kernel
from playwright.sync_api import expect

from memsim.widgets.own_chats.app import SAMPLE
from memsim.widgets.playground_layout import WORDS

CELLS = [
    "from memsim.widgets.playground import Playground\nPlayground()",
    "from memsim.widgets.own_chats import OwnChats\nOwnChats()",
]
COUNT_READS = """() => {
  window.reads = 0;
  const read = Blob.prototype.arrayBuffer;
  Blob.prototype.arrayBuffer = function () { window.reads++; return read.call(this) };
}"""


def choose(view, preset):
    (failure := view.get_by_role("button", name=WORDS["presets"][preset]["title"])).click()
    expect(view).to_contain_text(WORDS["presets"][preset]["story"])
    return failure


def presets_and_playing(view):
    view.get_by_role("button", name="See twelve failures").click()
    expect(view.locator(".m-list button:visible")).to_have_count(5)
    expect(view.locator("input[type=checkbox]:visible, img:visible")).to_have_count(0)
    for fold in "7 more", "Step through the chat", "Try settings of your own":
        view.get_by_role("button", name=fold).press("Enter")
    play, stop = (view.get_by_role("button", name=name) for name in ("Play", "Stop"))
    failure = choose(view, "Agent: one question, 40 calls")
    expect(view).to_contain_text("Turn 4, call 40")
    play.click()
    expect(view).to_contain_text(re.compile(r"Turn 4, call [2-9]:"))
    stop.click()
    expect(failure).to_contain_class("mod-active")
    view.get_by_label("Clearing", exact=True).check()
    expect(failure).not_to_contain_class("mod-active")  # or choosing it again would do nothing
    choose(view, "Agent: one question, 40 calls")
    view.locator(".widget-slider", has_text="Call of").locator(".noUi-handle").press("ArrowLeft")
    expect(view).to_contain_text("Turn 4, call 39")
    play.click()
    expect(view).to_contain_text("Turn 4, call 40")
    expect(play).to_be_visible()  # it stopped by itself

    choose(view, "Quadratic cost: re-send it all")
    play.click()
    expect(view).to_contain_text(re.compile(r"By turn [2-9],"))
    stop.click()
    choose(view, "Facts: never extracted")
    view.get_by_label("Written by a large model").check()
    expect(view).to_contain_text("has been raised")
    expect(view.get_by_role("alert")).to_have_count(0)


def typing(view):
    view.get_by_role("button", name="Your own chats").click()
    view.get_by_role("button", name="Ask a question").click()
    question, answer = view.get_by_label("Your question"), view.get_by_label("Its answer")
    ask = view.get_by_role("button", name="Ask", exact=True)
    sends = ask.click, lambda: answer.press("Enter"), lambda: question.press("Enter")
    asked = {"Who am I?": "Tomas", "What is my job?": "pharmacist", "Which town?": "Sheffield"}
    for send, (words, right) in zip(sends, asked.items(), strict=True):
        question.fill(words)
        answer.fill(right)
        send()
        expect(view).to_contain_text(f"would send the answer to “{words}”")
        expect(view.locator("mark:visible").first).to_have_text(right)

    paste, read = view.get_by_label("or paste"), view.get_by_role("button", name="Read", exact=True)
    chat = "Student: I live in Graz.\nTutor: Lovely!\n" + "Student: Go on.\nTutor: Gladly.\n" * 9
    paste.fill(wrong := f"{chat}Questions:\nWhere do I live? Linz")
    read.click()
    expect(view.get_by_role("alert")).to_contain_text("Linz")
    expect(paste).to_have_value(wrong)
    expect(question).to_have_value("Which town?")
    paste.fill(wrong.replace("Linz", "Graz"))
    read.click()
    expect(view).to_contain_text("would send the answer to “Where do I live?”")
    expect(view).to_contain_text("Took 'Student' as the user")
    expect(view).to_contain_text("a real app would keep all of it")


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
    expect(view.locator(".m-lead").first).to_contain_text(mine["title"])
    assert page.evaluate("reads") == 3

    view.get_by_label("or type a path").fill(str(SAMPLE))
    view.get_by_role("button", name="Open", exact=True).click()
    expect(view).to_contain_text("half marathon")
    view.get_by_role("button", name="What is forgotten").click()
    view.get_by_text("The facts that would be stored").click()
    expect(view.get_by_role("cell", name="Lives in Sheffield", exact=True)).to_be_visible()


@pytest.mark.slow
def test_presets_typing_and_uploads(page, tmp_path):
    with jupyter_lab(folder_with(tmp_path / "lessons" / "both.ipynb", CELLS)) as address:
        open_notebook(page, address("both.ipynb"))
        run_all(page)
        presets_and_playing(page.locator(".memsim-live").first)
        typing(page.locator(".memsim-live").first)
        uploads_and_typing(page, page.locator(".memsim-live").last, tmp_path)
        assert errors(page) == []
        stop_kernel(page)
