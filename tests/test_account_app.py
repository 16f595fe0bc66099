"""The lesson's app, driven from Python and in a real browser."""

import base64
import re

import pytest
from browser import browser_page, errors, find_browser, jupyter_lab, open_notebook, run_all
from conftest import skip_or_fail_in_ci
from ipywidgets.widgets import widget
from playwright.sync_api import expect
from test_account import texts

from memsim import Account
from memsim.widgets.product import App, show
from memsim.widgets.product.guide import GUIDE


@pytest.fixture(params=["keywords", "meaning"])
def app(request):
    account = Account()
    if request.param == "keywords":
        account.use_embedding_model("keywords")
    else:
        request.getfixturevalue("embedder")
    return App(account)


def press(app, name):
    (button,) = [page.buttons[name] for page in app.pages if name in page.buttons]
    button.click()


def send(app, message, new=True):
    if new:
        press(app, "New chat")
    app.chat.message.value = message
    press(app, "Send")


def sources(app, word):
    assert (word in app.screen.shown[0]) == (word in str(app.chat.request))
    return {e.part for e in app.chat.request.entries[:-1] if word in e.message.content}


def line_buttons(app, name):
    buttons = [line.children[1] for line in app.chat.lines.children]
    return [b for b in buttons if b.description == name and b.layout.display != "none"]


def test_the_guided_steps_show_what_they_promise(app):
    quoted = iter(re.findall("“(.*?)”", " ".join(GUIDE.values())))

    def follow(count):
        for _ in range(count):
            send(app, next(quoted))

    follow(2)
    assert "saved memories" in sources(app, "vegetarian")
    follow(2)
    assert sources(app, "Goa") == {"past chats"}
    follow(1)
    assert not sources(app, "Goa")
    app.chat.listing.value = app.account.chats[0]
    press(app, "Delete chat")
    app.yes.click()
    follow(1)
    assert sources(app, "vegetarian") == {"saved memories"} and len(app.account.chats) == 5
    follow(1)
    app.memory.listing.index = (1,)
    press(app, "Delete selected")
    app.yes.click()
    follow(1)
    assert sources(app, "58") == {"past chats"}
    app.chat.temporary.value = True
    follow(1)
    app.chat.temporary.value = False
    follow(1)
    assert not sources(app, "peanuts")
    follow(3)
    assert "saved memories" in sources(app, "Pune") and sources(app, "Bengaluru") == {"past chats"}
    app.chat.listing.value = app.account.chats[-2]
    line_buttons(app, "Undo")[0].click()
    assert texts(app.account) == ["Is vegetarian", "Lives in Bengaluru"]
    app.chat.project.value = "School"
    follow(2)
    assert sources(app, "March")
    app.chat.project.value = "Novel"
    send(app, "When is the deadline?")
    assert not sources(app, "March")
    app.chat.project.value, app.settings.controls["mode"].value = "", "tool"
    follow(1)
    assert not sources(app, "vegetarian")
    send(app, next(quoted), new=False)
    assert "saved memories" in sources(app, "vegetarian") and next(quoted, None) is None


def test_the_memory_screen_asks_before_deleting(app):
    send(app, "I am vegan. I play chess. I love jazz.")
    screen = app.memory
    screen.listing.index = (0,)
    screen.text.value, screen.tags.value = "Is pescatarian", "a,b,c,d,e,f"
    press(app, "Save changes")
    assert "at most 5 tags" in app.problem
    screen.tags.value = "food"
    press(app, "Save changes")
    press(app, "Verify")
    screen.tag.value = "food"
    assert [label for label, _ in screen.listing.options] == [
        "1. Is pescatarian (global, #food, verified)"
    ]
    screen.tag.value, screen.query.value = "", "jazz"
    assert "jazz" in screen.listing.options[0][0]
    screen.query.value = ""
    screen.listing.index = (1, 2)
    press(app, "Delete selected")
    app.no.click()
    app.yes.click()
    assert len(app.account.memories) == 3
    press(app, "Delete selected")
    app.yes.click()
    press(app, "Export")
    assert b"pescatarian" in base64.b64decode(re.search('base64,(.*?)"', screen.download.value)[1])
    screen.text.value = "Likes tea"
    press(app, "Add as new")
    assert texts(app.account) == ["Is pescatarian", "Likes tea"]
    press(app, "Clear all")
    app.yes.click()
    assert app.account.memories == [] and screen.listing.options == ()


def test_the_settings_reach_the_account(app):
    account, settings = app.account, app.settings
    app.chat.project.value, app.chat.assistant.value = "School", "Coach"
    send(app, "Hello there")
    assert "past chats: 1." in settings.index.value
    settings.instructions.value = "Be brief."
    press(app, "Save instructions")
    settings.controls["use_facts"].value = settings.saving.value = False
    settings.assistant.value = "Coach"
    settings.access.value = "off"
    press(app, "Wipe")
    app.yes.click()
    assert (account.instructions, account.use_facts, account.save_facts) == (
        "Be brief.",
        False,
        True,
    )
    assert account.projects == {"School": False}
    assert [assistant.access for assistant in account.assistants] == ["full", "off"]
    assert account.indexed_chunks == 0 and not settings.controls["index_history"].value


def test_changing_the_model_shows_that_search_is_incomplete():
    app = App(Account(embedders={"flat": lambda text: [1]}))
    send(app, "I am vegan.")
    app.settings.model.value = "flat"
    assert "incomplete: 2" in app.settings.index.value
    press(app, "Re-index")
    assert "incomplete" not in app.settings.index.value


def test_the_import_review_stores_edited_ticked_lines(app):
    app.importing.pasted.value = "- Lives in Pune\n- Likes tea\n- PIN is 4417"
    press(app, "Review")
    (_, text, _), (tea, _, _), (pin, _, _) = app.importing.lines
    text.value, tea.value, pin.value = "Lives in Nashik", False, True
    press(app, "Import ticked")
    assert "item 3" in app.problem and app.account.memories == []
    pin.value = False
    press(app, "Import ticked")
    assert texts(app.account) == ["Lives in Nashik"]


def test_files_earlier_requests_and_markup():
    app = App()
    app.act(lambda: app.chat.attach([{"name": "a.png", "content": b"\x89PNG\xff"}]))
    assert "UTF-8" in app.problem
    app.act(lambda: app.chat.attach([{"name": "<i>.txt", "content": b"Room 14"}]))
    send(app, "Remember that <script>x</script> is my motto", new=False)
    send(app, "Second", new=False)
    line_buttons(app, "Request")[0].click()
    assert app.chat.request.turn == 1 and sources(app, "Room 14") == {"files"}
    shown = [line.children[0].value for line in app.chat.lines.children] + app.screen.shown
    page = "".join([*shown, *app.still(), show(*app.chat.chat.exchanges)])
    assert "&lt;script&gt;" in page and "<script>" not in page and "<i>" not in page


def test_widgets_do_not_pile_up():
    app = App()
    send(app, "Hello")
    before = len(widget._instances)
    for _ in range(5):
        send(app, "Hello")
        press(app, "Delete chat")
        app.yes.click()
    assert len(widget._instances) <= before


def test_the_main_path_in_a_browser():
    if not find_browser():
        skip_or_fail_in_ci("no Chromium, Chrome or Edge is installed")
    with jupyter_lab() as address, browser_page() as page:
        open_notebook(page, address("09_product.ipynb"))
        run_all(page)
        app = page.locator(".jp-OutputArea-output", has=page.get_by_placeholder("Type a message"))
        box, request = app.get_by_placeholder("Type a message"), app.locator(".memsim-request")

        def click(name):
            app.get_by_role("button", name=name, exact=True).last.click()

        def say_in_new_chat(message):
            click("New chat")
            expect(request).to_contain_text("Send a message")
            box.fill(message)
            box.press("Enter")
            expect(request).to_contain_text(message)

        say_in_new_chat("Remember that I am a vegetarian.")
        expect(app).to_contain_text("Memory updated: Is vegetarian")
        say_in_new_chat("Suggest a dinner recipe.")
        expect(request).to_contain_text("Is vegetarian")
        box.fill("I play the oboe.")
        click("Send")
        expect(app).to_contain_text("Memory updated: Plays the oboe")
        click("Undo")
        expect(app).to_contain_text("Memory updated (undone)")
        app.get_by_role("tab", name="Memory").click()
        app.locator("select[multiple]").select_option(label="3. Is vegetarian (global)")
        click("Delete selected")
        click("Yes, delete")
        expect(app).to_contain_text("Showing 2 of 2")
        app.get_by_role("tab", name="Chat").click()
        say_in_new_chat("Am I a vegetarian?")
        expect(request).to_contain_text("The user said: Remember that I am a vegetarian.")
        expect(request).not_to_contain_text("Is vegetarian")
        assert errors(page) == []
