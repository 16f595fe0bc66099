"""The lesson's app, driven from Python and in a real browser."""

import base64
import re

import pytest
from browser import errors, jupyter_lab, open_notebook, run_all
from ipywidgets.widgets import widget
from lesson_runner import LESSONS, cells_of, execute
from model_server import fails, serve_fixture, streams  # noqa: F401
from playwright.sync_api import expect
from test_account import texts

from memsim import Account
from memsim.client.server_model import ServerModel
from memsim.widgets.product import App, show
from memsim.widgets.product.app import GUIDE


@pytest.fixture
def app():
    account = Account()
    account.use_embedding_model("keywords")
    return App(account)


def press(app, name):
    (button,) = [page.buttons[name] for page in app.pages if name in page.buttons]
    button.click()


def send(app, message, new=True):
    if new:
        press(app, "New chat")
    assert app.chat.pane.submit(message), app.chat.pane.problem


def said(app):
    return "".join(app.status.shown)


def upload(control, name, content):
    control.on_file(name, content)


def sources(app, word):
    assert (word in app.chat.pane.slots["side"].partition("</h3>")[2]) == (
        word in str(app.chat.request)
    )
    return {e.part for e in app.chat.request.entries[:-1] if word in e.message.content}


def log(app):
    return app.chat.pane.slots["log"]


def replies(app):
    return re.findall('<div class="m-bubble">(.*?)</div>', log(app))


def press_first(app, action):
    value = re.search(f'data-do="{action}" value="(.*?)"', log(app))[1]
    assert app.chat.pane.press(action, value), app.chat.pane.problem


def lessons_app(lesson):
    """A lesson's app, and a function that sends the next messages quoted in its steps."""
    cells = cells_of(next(path for path in LESSONS if path.name.startswith(lesson)))
    names = {}
    app = execute(next(cell.source for cell in cells if "guide=" in cell.source), names)
    quoted = iter(re.findall("“(.*?)”", " ".join(names["steps"].values())))

    def follow(count):
        for _ in range(count):
            send(app, next(quoted))

    return app, quoted, follow


def test_the_steps_of_lesson_9_show_what_they_promise():
    app, quoted, follow = lessons_app("09_")
    follow(2)
    assert "saved memories" in sources(app, "vegetarian")
    app.chat.temporary.value = True
    follow(1)
    assert not sources(app, "vegetarian")
    app.chat.temporary.value = False
    follow(1)
    assert not sources(app, "peanuts")
    follow(3)
    assert sources(app, "Bengaluru") == {"past chats"} and "saved memories" in sources(app, "Pune")
    app.chat.listing.value = app.account.chats[-2]
    press_first(app, "undo")
    assert "Lives in Bengaluru" in texts(app.account)
    follow(1)
    assert texts(app.account) == ["Is vegetarian"]
    app.settings.instructions.submit(next(quoted))
    send(app, "Hello")
    assert sources(app, "short") == {"instructions"}
    for project in ("School", "Novel"):
        app.settings.new_project.submit(project)
    app.chat.project.value = "School"
    follow(2)
    assert sources(app, "March")
    app.chat.project.value = "Novel"
    send(app, app.chat.account.chats[-1].messages[0].content)
    assert not sources(app, "March")
    app.settings.controls["mode"].label = next(quoted)
    app.chat.project.value = ""
    follow(1)
    assert not sources(app, "vegetarian")
    follow(1)
    assert sources(app, "vegetarian")


def test_the_steps_of_lesson_9b_show_what_they_promise():
    app, quoted, follow = lessons_app("09b")
    app.memory.new.submit(next(quoted))
    assert app.memory.tags.submit(next(quoted)) and app.account.memories[-1].tags == ("health",)
    switches, question = app.settings.controls, next(quoted)
    switches["use_facts"].value = False
    send(app, question)
    assert sources(app, "Lakeview") == {"past chats"}
    switches["index_history"].value = False
    send(app, question)
    assert not sources(app, "Lakeview")
    switches["use_facts"].value = switches["index_history"].value = True
    app.settings.new_assistant.submit("Coach")
    app.settings.assistant.value = "Coach"
    app.settings.access.value = "read-only"
    app.chat.assistant.value = "Coach"
    follow(1)
    assert sources(app, "prawns") and "badminton" not in str(texts(app.account))
    app.importing.pasted.submit(next(quoted))
    press(app, "Import ticked")
    assert texts(app.account)[-1] == "Prefers short answers"


def test_next_goes_through_the_steps_and_stops_at_the_last():
    app = App(guide={"One": "Do <this>.", "Two": "Do that."})
    assert "Do &lt;this&gt;." in app.advice.shown[0]
    app._next.click()
    assert "Do that." in app.advice.shown[0] and app._next.disabled


@pytest.mark.parametrize("model", ["keywords", "minilm"])
def test_the_default_steps_show_what_they_promise(app, model, request):
    if model != "keywords":
        request.getfixturevalue("embedder")
    app.account.use_embedding_model(model)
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
    app.memory.listing.index = (0,)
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
    press_first(app, "undo")
    assert texts(app.account) == ["Is vegetarian", "Lives in Bengaluru"]
    app.settings.new_project.submit("School")
    app.settings.new_project.submit("Novel")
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


def test_changing_a_control_opens_a_chat_that_it_describes(app):
    page, account = app.chat, app.account
    send(app, "Hello")
    ordinary = page.chat
    page.temporary.value = True
    send(app, "Remember that I am allergic to peanuts.", new=False)
    assert page.chat.temporary and account.memories == [] and account.chats == [ordinary]
    page.listing.value = ordinary
    assert not page.temporary.value and len(ordinary.exchanges) == 1
    app.settings.new_project.submit(" School ")
    assert [label for label, _ in page.project.options] == ["none", "School"]
    page.project.value = "School"
    send(app, "I am vegan.", new=False)
    assert [memory.scope for memory in account.memories] == ["School"]
    page.listing.value = ordinary
    assert page.project.value == ""
    page.listing.value = account.chats[1]
    assert page.project.value == App(account).chat.project.value == "School"
    account.add_assistant("Coder", local=True)
    app.act()
    page.assistant.value = "Coder"
    send(app, "Hello", new=False)
    assert (page.chat.scope, page.project.value) == ("Coder", "")


def test_a_refused_message_goes_back_in_its_box():
    app = App(Account(budget=60))
    assert not app.chat.pane.submit("word " * 100) and "budget" in app.chat.pane.problem
    assert not said(app)  # it is said once, by the box


def test_with_no_model_nothing_poses_as_a_reply(app):
    send(app, "Remember that I am a vegetarian.")
    send(app, "What do you remember about me?", new=False)
    assert not replies(app) and "No model replied" in app.chat.pane.slots["note"]
    assert "own list, and not a model&#x27;s reply:\n• Is vegetarian" in log(app)
    for still in (show(*app.chat.chat.exchanges), *app.still()):
        assert '<div class="m-bubble">(No model' not in still and "Undo" not in still


def choose(monkeypatch, server, **options):
    monkeypatch.setattr("memsim.client.chosen._choices", [ServerModel("m", server.url, **options)])


def test_the_chosen_model_replies_and_the_account_is_left_without_one(serve, monkeypatch):
    server = serve(streams("Hello, ", "<b>Riya</b>."))
    choose(monkeypatch, server)
    app = App()
    send(app, "I am vegan.")
    assert replies(app) == ["Hello, &lt;b&gt;Riya&lt;/b&gt;."] and texts(app.account) == [
        "Is vegan"
    ]
    send(app, "Thanks", new=False)
    assert server.bodies[-1]["messages"][-2]["content"] == "Hello, <b>Riya</b>."
    assert not app.account.new_chat().send("Hello").from_model and len(server.bodies) == 2
    own = App(Account(replier=lambda request: "Mine."))
    send(own, "Hello")
    assert replies(own) == ["Mine."] and len(server.bodies) == 2


@pytest.mark.parametrize("failure", [fails(401, "Bad key"), "silence"], ids=["fails", "hangs"])
def test_the_chat_goes_on_without_a_model_that_fails(serve, monkeypatch, failure):
    server = serve(failure, streams("Back."))
    choose(monkeypatch, server, timeout=1)
    app = App()
    send(app, "I am vegan.")
    send(app, "Hello", new=False)
    assert app.chat.pane.slots["note"].count("goes on without it") == 1 and not replies(app)
    assert len(app.chat.chat.exchanges) == 2 and texts(app.account) == ["Is vegan"]
    assert len(server.bodies) == 1
    app.chat.pane.press("retry")
    send(app, "Hello again", new=False)
    assert replies(app) == ["Back."]


def test_the_rules_take_over_from_an_accounts_own_model_that_fails(serve):
    server = serve(fails(401, "Bad key"))
    app = App(Account(model=ServerModel("m", server.url)))
    send(app, "I am vegan.")
    assert "401" in app.chat.pane.slots["note"] and texts(app.account) == ["Is vegan"]


def test_after_add_the_controls_act_on_the_new_memory(app):
    screen = app.memory
    screen.new.submit("Plays chess")
    screen.query.submit("chess")
    screen.new.submit("Likes tea")
    press(app, "Verify")
    screen.tags.submit("drinks")
    assert [(m.verified, m.tags) for m in app.account.memories] == [
        (False, ()),
        (True, ("drinks",)),
    ]
    screen.tags.submit("")
    assert app.account.memories[1].tags == ()


def test_a_program_that_adds_or_saves_a_memory_gives_its_tags_too():
    account = Account(tokenizer="words")
    screen = App(account).memory
    screen.text.value, screen.tags.value = "Likes tea", "drink"
    screen.add()
    assert [(m.text, list(m.tags)) for m in account.memories] == [("Likes tea", ["drink"])]
    screen.text.value, screen.tags.value = "Likes jazz", "music"
    screen.save()
    assert [(m.text, list(m.tags)) for m in account.memories] == [("Likes jazz", ["music"])]


def test_the_memory_screen_asks_before_deleting(app):
    screen = app.memory
    for text in ("Is vegan", "Plays chess", "Loves jazz"):
        screen.new.submit(text)
    screen.listing.value = (1,)
    screen.text.submit("Is pescatarian")
    screen.tags.submit("a,b,c,d,e,f")
    assert "at most 5 tags" in app.problem
    screen.tags.submit("food")
    press(app, "Verify")
    screen.tag.value = "food"
    assert [label for label, _ in screen.listing.options] == ["1. Is pescatarian (#food, verified)"]
    screen.tag.value, screen.query.value = "", "jazz"
    assert "jazz" in screen.listing.options[0][0]
    screen.query.value = ""
    screen.listing.value = (2, 3)
    press(app, "Delete selected")
    app.no.click()
    app.yes.click()
    assert len(app.account.memories) == 3
    press(app, "Delete selected")
    app.yes.click()
    press(app, "Export")
    assert b"pescatarian" in base64.b64decode(
        re.search('base64,(.*?)"', screen.download.shown[0])[1]
    )
    assert texts(app.account) == ["Is pescatarian"]
    press(app, "Clear all")
    app.yes.click()
    assert app.account.memories == [] and screen.listing.options == ()


def test_the_settings_reach_the_account(app):
    account, settings = app.account, app.settings
    settings.new_project.submit("School")
    settings.new_assistant.submit("Coach")
    app.chat.project.value, app.chat.assistant.value = "School", "Coach"
    send(app, "Hello there")
    assert "through 1 piece " in settings.index.shown[0]
    settings.instructions.submit("Be brief.")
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
    settings.instructions.submit("")
    assert account.instructions == ""


def test_changing_the_model_shows_that_search_is_incomplete():
    app = App(Account(embedders={"flat": lambda text: [1]}))
    send(app, "I am vegan.")
    app.settings.model.value = "flat"
    assert "with 2 still to read" in app.settings.index.shown[0]
    press(app, "Update the search")
    assert "incomplete" not in app.settings.index.shown[0]


def test_the_import_review_stores_edited_ticked_lines(app):
    app.importing.pasted.submit("- Lives in Pune\n- Likes tea\n- PIN is 4417")
    (_, text, _), (tea, _, _), (pin, _, _) = app.importing.lines
    text.value, tea.value, pin.value = "Lives in Nashik", False, True
    press(app, "Import ticked")
    assert "item 3" in app.problem and app.account.memories == []
    pin.value = False
    press(app, "Import ticked")
    assert texts(app.account) == ["Lives in Nashik"]


def test_an_import_counts_and_undoes_only_what_it_added(app):
    app.account.add_memory("Likes tea")
    app.importing.pasted.submit(
        "- Lives in Pune\n- Likes tea\n- Is vegan\n- Is tall\n- Plays chess"
    )
    press(app, "Import ticked")
    assert "Added 4. Already in memory: 1." in said(app)
    app.account.delete_memory(app.account.memories[-1])
    app.account.edit_memory(app.account.memories[-1], "Is short")
    app.chat.pane.submit("I live in Goa.")
    press(app, "Undo import")
    assert "Removed 1 " in said(app) and "Kept 2 " in said(app)
    assert texts(app.account) == ["Likes tea", "Lives in Goa", "Is short"]
    assert app.importing.buttons["Undo import"].disabled


def bring(app, *lists):
    for pasted in lists:
        app.importing.pasted.submit(pasted)
        press(app, "Import ticked")


def test_imports_are_undone_latest_first_passing_over_any_that_added_nothing(app):
    bring(app, "- Likes tea", "- Likes tea\n- Is tall", "- Likes tea\n- Is tall")
    for left in (["Likes tea"], []):
        assert not app.importing.buttons["Undo import"].disabled
        press(app, "Undo import")
        assert texts(app.account) == left
    assert app.importing.buttons["Undo import"].disabled


@pytest.mark.parametrize(
    "use",
    [
        lambda app: send(app, "Remember that I live in Paris."),
        lambda app: send(app, "I live in Paris."),
        lambda app: send(app, "Luckily, I live in Paris."),
        lambda app: send(app, "Any cafés to try? I live in Paris, near the river."),
        lambda app: app.account.add_memory("Lives in Paris"),
        lambda app: app.account.edit_memory(app.account.memories[0], verified=True),
        lambda app: app.account.edit_memory(app.account.memories[0], tags=["home"]),
        lambda app: app.account.edit_memory(app.account.memories[0], "Lives in Paris, France"),
    ],
    ids=["asked", "said", "in passing", "at length", "added", "verified", "tagged", "edited"],
)
def test_undoing_an_import_spares_what_the_user_has_since_made_their_own(app, use):
    bring(app, "- Lives in Paris\n- Is tall")
    use(app)
    press(app, "Undo import")
    (left,) = texts(app.account)
    assert "in Paris" in left


def test_lines_past_the_most_that_an_import_stores_are_reported(app):
    pasted = "\n".join(f"- Owns café {n}" for n in range(60))
    with pytest.warns(UserWarning, match="10 more start unticked"):
        app.account.review_import(pasted)
    app.importing.pasted.submit(pasted)
    assert "10 more start unticked" in said(app)
    press(app, "Import ticked")
    assert "Added 50." in said(app) and "Left unticked: 10." in said(app)


def test_the_message_after_deleting_a_temporary_chat_is_not_stored(app):
    app.chat.pane.submit("Hello")
    app.chat.temporary.value = True
    app.chat.pane.submit("Hello again")
    press(app, "Delete chat")
    app.yes.click()
    app.chat.pane.submit("I live in Goa.")
    assert app.chat.chat.temporary and not app.account.memories
    assert [len(chat.exchanges) for chat in app.account.chats] == [1]


def test_an_oversized_attachment_is_refused_before_it_is_sent(app):
    app.chat.upload._received(None, {"name": "film.txt", "size": 130_000_000}, [])
    assert "film.txt was not uploaded: 130.0 MB is over the limit of 0.8 MB" in said(app)


def test_an_export_longer_than_the_review_comes_back_whole(app, monkeypatch):
    monkeypatch.setattr("memsim.widgets.product.import_page.MOST", 5)
    other = Account()
    other.use_embedding_model("keywords")
    for n in range(80):
        other.add_memory(f"Owns café {n}")
    upload(app.importing.upload, "memories.json", other.export_memories().encode("utf-16"))
    assert "75 more are not shown, and 75 of those are ticked" in said(app)
    press(app, "Import ticked")
    assert texts(app.account) == texts(other) and app.account.memories[0].category is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_is_attached_in_any_usual_encoding(app, encoding, monkeypatch):
    monkeypatch.setattr("memsim.widgets.product.chat_page.LARGEST_FILE", 30)
    upload(app.chat.upload, "a.txt", "José’s café is in room 14.\r\n".encode(encoding))
    send(app, "Where?", new=False)
    assert sources(app, "José’s café") == {"files"}
    upload(app.chat.upload, "b.txt", ("word " * 7).encode(encoding))
    assert "30 characters" in app.problem and app.chat.chat.files == ["a.txt"]


def test_attaching_shows_its_progress():
    seen = set()
    app = App(Account(embedders={"spy": lambda text: seen.add(said(app)) or [1]}))
    app.settings.model.value = "spy"
    upload(app.chat.upload, "a.txt", ("word " * 70 + "end. ").encode() * 50)
    assert re.findall(r"(\d+) of 50 pieces", "".join(sorted(seen))) == ["0", "20", "40"]
    assert app.account.awaiting_index == 0 and "pieces" not in said(app)


def test_files_earlier_requests_and_markup(app):
    upload(app.chat.upload, "a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert "not a text file" in app.problem
    upload(app.chat.upload, "<i>.txt", b"Room 14")
    send(app, "Remember that <script>x</script> is my motto", new=False)
    send(app, "Second", new=False)
    press_first(app, "request")
    assert app.chat.request.turn == 1 and sources(app, "Room 14") == {"files"}
    shown = [log(app), app.chat.pane.slots["side"]]
    page = "".join([*shown, *app.still(), show(*app.chat.chat.exchanges)])
    assert "&lt;script&gt;" in page and "<script>" not in page and "<i>" not in page


def test_widgets_do_not_pile_up(app):
    send(app, "Hello")
    before = len(widget._instances)
    for _ in range(5):
        send(app, "Hello")
        press(app, "Delete chat")
        app.yes.click()
    assert len(widget._instances) <= before


@pytest.mark.slow
def test_the_app_in_a_browser(page):
    with jupyter_lab() as address:
        open_notebook(page, address("09_product.ipynb"))
        run_all(page)
        app = page.locator(".jp-OutputArea-output", has=page.get_by_placeholder("Type a message"))
        box, request = app.get_by_placeholder("Type a message"), app.locator(".m-side")

        def button(name):
            return app.get_by_role("button", name=name, exact=True).last

        def say(message):
            box.fill(message)
            box.press("Enter")
            expect(request).to_contain_text(message)

        box.fill("I live in Manch")
        button("New chat").click()  # clicking away sends nothing
        expect(app).to_contain_text("Your first message starts this chat")
        expect(box).to_have_value("I live in Manch")
        say("Remember that I am a vegetarian.")
        expect(app).to_contain_text("Memory updated: Is vegetarian")
        app.get_by_label("Temporary").check()
        say("Remember that I play the oboe.")
        expect(app).to_contain_text("Not saved: this is a temporary chat")
        app.get_by_label("Temporary").uncheck()

        file = {"name": "a.txt", "mimeType": "text/plain", "buffer": "Café 14".encode("utf-16")}
        with page.expect_file_chooser() as chooser:
            app.get_by_role("button", name="Attach").click()
        chooser.value.set_files(file)
        expect(app).to_contain_text("Attached: a.txt")
        say("I live in Leeds.")
        expect(request).to_contain_text("Café 14")
        button("Undo").click()
        expect(app).to_contain_text("Memory updated (undone)")

        app.get_by_role("button", name="Memory", exact=True).click()
        app.locator("select[multiple]").select_option(label="1. Is vegetarian")
        for edge in ("end", "start"):
            button("Delete selected").evaluate(f"it => it.scrollIntoView({{block: '{edge}'}})")
            button("Delete selected").click()
            expect(button("Yes, delete")).to_be_in_viewport(ratio=0.9)
            button("Cancel" if edge == "end" else "Yes, delete").click()
            expect(button("Yes, delete")).to_be_hidden()
        expect(app).to_contain_text("Showing 0 of 0")
        button("Verify").evaluate("it => it.scrollIntoView({block: 'end'})")
        button("Verify").click()  # with nothing selected
        expect(app.get_by_role("alert")).to_be_in_viewport(ratio=0.9)
        assert errors(page) == []


def test_a_request_says_that_it_is_old_once_what_it_had_is_deleted():
    app = App(guide=False)
    send(app, "Remember that I am a vegetarian.")
    told = app.chat.chat
    press(app, "New chat")
    send(app, "Suggest a dinner recipe.")
    assert "have changed since" not in app.chat.pane.slots["side"]
    app.act(lambda: (app.account.clear_memories(), app.account.delete_chat(told)))
    assert all(
        words in app.chat.pane.slots["side"] for words in ("have changed since", "vegetarian")
    )


def test_a_chat_says_when_it_will_never_be_found():
    app = App(guide=False)
    app.settings.controls["index_history"].value = False
    assert "never be found" in app.chat.pane.slots["head"]
    send(app, "I'm planning a trip to Goa in December.")
    app.settings.controls["index_history"].value = True
    assert "never be found" not in app.chat.pane.slots["head"]
    assert "Goa" not in str(app.account.new_chat().ask("Where is the trip to?"))
