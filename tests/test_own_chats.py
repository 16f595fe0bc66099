"""The app for your own chats, on the bundled example and on awkward exports."""

import json
from datetime import UTC, datetime

import pytest
from browser import errors, jupyter_lab, open_notebook, run_all, stop_kernel
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

import memsim
from memsim import Conversation, Message
from memsim.pricing import bill
from memsim.widgets.own_chats import MEMORIES, MOST_LISTED, PAGES, SAMPLE, OwnChats
from memsim.widgets.own_chats_pages import evictions

NASTY = "<script>alert(1)</script> $5 and $x^_ \\frac 日本語"


def words(app):
    return " ".join(item for item in app.still() if isinstance(item, str))


def export(folder, chats):
    records = [
        {"title": title, "messages": [{"role": role, "content": said} for role, said in messages]}
        for title, messages in chats
    ]
    path = folder / "chats.json"
    path.write_text(json.dumps(records), encoding="utf-8")
    return path


def upload(app, content):
    file = {"name": "mine.json", "type": "", "size": len(content), "content": memoryview(content)}
    app.upload.value = ({**file, "last_modified": datetime.now(UTC)},)


def test_it_opens_on_the_example_with_the_costliest_chat_picked():
    app = OwnChats()
    costs = [bill(memsim.simulate(chat), "gpt-5.2")["dollars"].sum() for chat in app.chats]
    bars = [bar.get_width() for bar in app.shown[1].axes[0].patches]
    assert bars == pytest.approx(sorted(costs, reverse=True)[:5])
    assert app.chat is app.chats[costs.index(max(costs))]
    assert "fictional" in words(app) and "really billed" in words(app)


def test_the_cost_page_bills_each_memory_and_full_with_no_limit():
    app = OwnChats().set(page="Cost", budget=250)
    ends = [label.get_position()[0] for label in app.shown[0].axes[0].texts]
    wanted = memsim.compare(app.chat, MEMORIES, 250, price="gpt-5.2")["dollars"]
    assert ends == pytest.approx(wanted.tolist())


def test_search_by_meaning_is_priced_on_request(embedder):
    app = OwnChats().set(page="Cost", meaning=True, chat=2)
    assert [t.get_text() for t in app.shown[0].axes[0].get_yticklabels()][-2:] == [
        "semantic",
        "tuned",
    ]


def test_without_the_embedding_model_it_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr(memsim, "has_embedding_model", lambda: False)
    assert "need the embedding model" in words(OwnChats().set(page="Cost", meaning=True))


def test_facts_and_questions_on_the_example():
    app = OwnChats()
    assert "Lives in Sheffield" in words(app.set(page="Facts"))
    assert "window evicted it at turn" in words(app.set(page="Ask"))
    assert "facts sent it" in words(app.set(memory="facts"))
    assert "has not been said" in words(app.set(answer="Atlantis"))
    assert "Add the answer" in words(app.set(answer=" "))
    assert "product itself saved" in words(app.set(page="Facts", find="BIRTHDAY"))
    assert "No chat is picked" in app.set(find="no such title").problem


@given(st.lists(st.integers(1, 30), max_size=25), st.booleans())
def test_a_turn_is_evicted_after_the_last_request_that_carries_it(sizes, greeting):
    messages = [Message("assistant", "Hello")] * greeting + [Message("user", "hi")]
    chat = Conversation(messages + [Message("user", "word " * size) for size in sizes])
    run = memsim.simulate(chat, "window", 25, tokenizer="words")
    sent = {n: {entry.place for entry in run.request(n).entries} for n in run.turns.index}
    last = {
        turn.number: max((n for n in sent if turn.start in sent[n]), default=turn.number)
        for turn in chat.turns
    }
    assert evictions(run) == {turn: n + 1 for turn, n in last.items() if n < len(sent)}


def test_upload_path_and_paste_each_open_chats(tmp_path):
    app = OwnChats()
    path = export(tmp_path, [("Mine", [("user", "I live in Graz."), ("assistant", "Lovely.")])])
    upload(app, path.read_bytes())
    assert app.chat.title == "Mine" and not app.upload.value
    assert "Lives in Graz" in words(app.set(page="Facts"))
    app.path.value = f'"{SAMPLE}"'
    assert len(app.chats) > 1 and "Lives in Graz" not in words(app)
    app.pasted.value = "User: I live in Porto.\nAssistant: Nice."
    app._read_pasted()
    assert "Lives in Porto" in words(app) and not app.pasted.value


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b"PK\x03\x04 cut", b"[]", b"{"])
def test_a_bad_file_is_a_plain_message_and_loses_nothing(content):
    app = OwnChats()
    before = app.chats
    upload(app, content)
    assert "That does not work" in words(app) and app.chats is before


def test_a_bad_path_or_paste_is_a_plain_message_and_stays_in_its_box(tmp_path):
    app = OwnChats(tmp_path / "absent.zip")
    assert "absent.zip" in words(app) and "Upload a file" in words(app.set(page="Cost"))
    app.pasted.value = "no speakers here"
    app._read_pasted()
    assert "That does not work" in words(app) and app.pasted.value == "no speakers here"


def test_every_page_copes_with_awkward_chats_and_keeps_text_as_text(tmp_path):
    chats = [
        (NASTY, [("user", f"Remember that {NASTY}"), ("assistant", NASTY)] * 9),
        ("Only a greeting", [("assistant", "Welcome!")]),
        ("Too large", [("user", "word " * 900), ("assistant", "OK")]),
        ("Once too large", [("user", "Hi"), ("user", "word " * 900), ("user", "Well?")]),
    ]
    app = OwnChats(export(tmp_path, chats))
    seen = {}
    for number, chat in enumerate(app.chats):
        for page in PAGES:
            app.set(chat=number, page=page, budget=100, question=NASTY, answer=NASTY)
            seen[chat.title, page] = words(app)
            assert "<script" not in words(app) and "$5" not in words(app)
    assert (
        "&lt;script&gt;" in seen[NASTY, "All chats"] and "&lt;script&gt;" in seen[NASTY, "Evicted"]
    )
    assert "made no request" in seen["Only a greeting", "Cost"]
    assert "left out. A budget of 100" in seen["Too large", "Cost"]
    assert "no room on any turn" in seen["Too large", "Evicted"]
    assert "refused 1 of 3" in seen["Once too large", "Cost"]
    assert "refused: turn 2." in seen["Once too large", "Evicted"]


def test_any_of_thousands_of_chats_can_be_found(tmp_path):
    chats = [(f"Chat {n}.", [("user", f"{n} " + "word " * (n % 50))]) for n in range(2000)]
    app = OwnChats(export(tmp_path, chats))
    assert len(app.controls["chat"].options) == MOST_LISTED
    assert "1,700 more are not shown" in words(app)
    assert app.set(find="chat 1000.").chat.title == "Chat 1000."
    assert app.set(find="").chat.title == "Chat 1000."


def test_upload_path_and_paste_in_a_browser(page, tmp_path):
    with jupyter_lab() as address:
        open_notebook(page, address("10_your_chats.ipynb"))
        run_all(page)
        app = page.locator(".jp-OutputArea-output", has_text="Read the pasted text")
        with page.expect_file_chooser() as chooser:
            app.locator(".widget-upload").click()
        chooser.value.set_files(export(tmp_path, [(NASTY, [("user", "Hi")])]))
        expect(app.locator("td").first).to_have_text(NASTY)
        app.get_by_label("or a path").fill(str(SAMPLE))
        app.get_by_role("button", name="Open the path").click()
        expect(app).to_contain_text("half marathon")
        app.get_by_label("or paste").fill("User: I live in Porto.\nAssistant: Nice.")
        app.get_by_role("button", name="Read the pasted text").click()
        app.get_by_role("button", name="Facts", exact=True).click()
        expect(app).to_contain_text("Lives in Porto")
        assert errors(page) == []
        stop_kernel(page)
