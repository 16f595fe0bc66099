"""The app for your own chats, on the bundled example and on awkward exports."""

import html
import json
import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import memsim
from memsim import Conversation, Message
from memsim.analysis.losses import evictions, suited_budget
from memsim.chat.log import Log, LoggedCall
from memsim.pricing import bill
from memsim.widgets.own_chats import MEMORIES, MOST_LISTED, PAGES, SAMPLE, OwnChats

NASTY = "<script>alert(1)</script> $5 and $x^_ \\frac 日本語"


def words(app):
    return " ".join(item for item in app.still() if isinstance(item, str))


def cells(app):
    rows = re.findall("<tr>(.*?)</tr>", words(app), re.DOTALL)
    found = (re.findall("<t[hd] .*?>(.*?)</t[hd]>", row, re.DOTALL) for row in rows)
    return [[html.unescape(re.sub("<.*?>", "", cell)) for cell in row] for row in found]


def export(folder, chats):
    records = [
        {"title": title, "messages": [{"role": role, "content": said} for role, said in messages]}
        for title, messages in chats
    ]
    path = folder / "chats.json"
    path.write_text(json.dumps(records), encoding="utf-8")
    return path


def upload(app, content):
    for start in range(0, len(content) or 1, 50):
        file = {"name": "mine.json", "size": len(content), "start": start}
        app.upload._received(None, file, [memoryview(content[start : start + 50])])


def test_it_opens_on_the_example_with_the_costliest_chat_picked():
    app = OwnChats()
    costs = [bill(memsim.simulate(chat), "gpt-6.2-sol")["dollars"].sum() for chat in app.chats]
    bars = [bar.get_width() for bar in app.shown[1].axes[0].patches]
    assert bars == pytest.approx(sorted(costs, reverse=True)[:5])
    assert app.chat is app.chats[costs.index(max(costs))]
    assert "fictional" in words(app) and "really billed" in words(app)


@pytest.mark.slow
def test_the_cost_page_bills_each_memory_and_full_with_no_limit():
    app = OwnChats().set(page="Cost", budget=250)
    ends = [label.get_position()[0] for label in app.shown[0].axes[0].texts if not label.get_gid()]
    wanted = memsim.compare(app.chat, MEMORIES, 250, price="gpt-6.2-sol")["dollars"]
    assert ends == pytest.approx(wanted.tolist())


@pytest.mark.slow
def test_search_by_meaning_is_priced_on_request(embedder):
    app = OwnChats().set(page="Cost", meaning=True, chat=2)
    names = [name.get_text() for name in app.shown[0].axes[0].get_yticklabels()]
    assert names[-2:] == ["search by meaning", "tuned"]


@pytest.mark.slow
def test_without_the_embedding_model_it_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr("memsim.widgets.own_chats.has_embedding_model", lambda: False)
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
    assert app.chat.title == "Mine"
    assert "Lives in Graz" in words(app.set(page="Facts"))
    app.path.submit(f'"{SAMPLE}"')
    assert len(app.chats) > 1 and "Lives in Graz" not in words(app)
    assert app.pasted.submit("User: I live in Porto.\nAssistant: Nice.")
    assert "Lives in Porto" in words(app)


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b"PK\x03\x04 cut", b"[]", b"{"])
def test_a_bad_file_is_a_plain_message_and_loses_nothing(content):
    app = OwnChats()
    before = app.chats
    upload(app, content)
    assert "That does not work" in words(app) and app.chats is before


def test_a_bad_path_or_paste_is_a_plain_message_and_stays_in_its_box(tmp_path):
    app = OwnChats(tmp_path / "absent.zip")
    assert "absent.zip" in words(app) and "Upload a file" in words(app.set(page="Cost"))
    assert not app.pasted.submit("no speakers here") and not app.path.submit("absent.zip")
    assert "That does not work" in words(app)


@pytest.mark.slow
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
    assert "This needs more room" in seen["Too large", "Cost"]
    assert "This needs more room" in seen["Too large", "Evicted"]
    assert "refused 1 of 3" in seen["Once too large", "Cost"]
    assert "1 of 3 calls are refused" in seen["Once too large", "Evicted"]
    assert "by itself: turn 2." in seen["Once too large", "Evicted"]


@pytest.mark.slow
def test_any_of_thousands_of_chats_can_be_found(tmp_path):
    chats = [(f"Chat {n}.", [("user", f"{n} " + "word " * (n % 50))]) for n in range(2000)]
    app = OwnChats(export(tmp_path, chats))
    assert len(app.controls["chat"].options) == MOST_LISTED
    assert "1,700 more are not shown" in words(app)
    assert app.set(find="chat 1000.").chat.title == "Chat 1000."
    assert app.set(find="").chat.title == "Chat 1000."


@pytest.mark.parametrize("turns", [3, 30, 300])
def test_the_budget_suits_the_chat(turns):
    chat = memsim.uniform_chat(turns, system=500)
    run = memsim.simulate(chat, "window", suited_budget(memsim.simulate(chat)))
    assert not run.turns["overflow"].any() and turns / 3 <= len(evictions(run)) < turns


def test_one_huge_message_does_not_set_the_budget():
    chat = Conversation([*memsim.uniform_chat(20).messages, Message("user", "word " * 9000)])
    assert suited_budget(memsim.simulate(chat, tokenizer="words")) < 9000


def test_losses_are_side_by_side():
    app = OwnChats().set(page="Losses")
    rows = cells(app)
    assert rows[0] == ["", "window", "summary (rules)", "facts (rules)", "search"]
    home = next(row for row in rows if row[0].startswith("5. "))
    assert home[1] == "lost" and home[3] == "noted: Lives in Sheffield"
    assert (rows[-1][1], rows[-1][3]) == ("sent", "lost")
    assert f"budget of {app.budget:,}" in words(app)


@pytest.mark.slow
def test_a_comparison_on_an_example_includes_the_recorded_memories():
    app = OwnChats("riya").set(page="Losses")
    assert {"summary (large model)", "facts (large model)"} < set(cells(app)[0])
    labels = app.set(page="Cost").shown[0].axes[0].get_yticklabels()
    assert {"summary (large model)", "summary (rules)"} < {
        label.get_text().split("\n")[0] for label in labels
    }
    assert "Left out: summary (large model)" in words(app.set(budget=250))


@pytest.mark.slow
@pytest.mark.parametrize("path", [None, "riya", "agent"])
def test_no_choice_on_offer_ends_in_a_refusal(path):
    app = OwnChats(path).set(question="Who am I?", answer="Riya")
    for page, budget in product(PAGES, (0, 100)):
        app.set(page=page, budget=budget)
        for _, memory in (
            app.controls["memory"].options if "memory" in PAGES[page] else [(0, "full")]
        ):
            assert app.set(memory=memory).problem is None, (page, budget, memory)


def test_the_facts_page_says_what_was_not_stored_and_why():
    app = OwnChats().set(page="Facts")
    app.pasted.submit("User: I live in Graz. I restore clocks. Is it late?\nUser: I live in Linz.")
    rows = [row[1:3] for row in cells(app)]
    assert ["Lives in Graz (later replaced)", "a sure form"] in rows
    assert ["I restore clocks", "your own words"] in rows
    assert ["Is it late?", "it is a question"] in rows


def test_an_agents_run_is_counted_by_call_and_its_lost_values_are_listed():
    app = OwnChats("agent")
    assert "8 turns make 93 calls" in words(app)
    run = memsim.simulate(app.chat, "clear", app.budget)
    header, shares, _, *lost = cells(app.set(page="Values", memory="clear"))
    assert shares[header.index("clear")].startswith(f"{run.reused['kept'].mean():.0%}")
    assert [row[2] for row in lost] == list(run.reused["value"][~run.reused["kept"]])
    assert "cleared" in {row[-1] for row in lost} and "instructions above all" in words(app)
    assert "records no usage" in words(app.set(page="The log"))


def test_a_turn_that_made_no_call_evicts_nothing():
    said = [("user", "One"), ("assistant", "OK"), ("user", "Two"), ("user", "Three")]
    messages = [Message(*one) for one in [*said, ("assistant", "OK"), ("user", "Four")]]
    chat = Conversation(messages, log=Log("pi", (LoggedCall(1), LoggedCall(4))))
    assert evictions(memsim.simulate(chat, "window", 100)) == {}
    assert evictions(memsim.simulate(chat, memsim.Window(messages=0))) == {1: 3, 2: 3}


@pytest.mark.slow
def test_every_page_takes_real_logs(shared):
    for path in sorted((shared / "agent_logs").iterdir()):
        app = OwnChats(path)
        for page in PAGES:
            assert app.set(page=page, question="Why?", answer="the file").problem is None
        assert "the log says" in words(app) and "simulated" in words(app)
        assert path.stem != "pi_coding" or ("439" in words(app) and "30.33" in words(app))
