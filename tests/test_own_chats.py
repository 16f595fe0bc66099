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
from memsim.pricing.logged import money
from memsim.widgets.own_chats import OwnChats
from memsim.widgets.own_chats.app import ASK, COST, FORGOTTEN, MOST_LISTED, PAGES, PASTE, SAMPLE
from memsim.widgets.own_chats.parts import MOST_ROWS

NASTY = "<script>alert(1)</script> $5 and $x^_ \\frac 日本語"


def words(app):
    return " ".join(item for item in app.still() if isinstance(item, str))


def plain(markup):
    return html.unescape(re.sub("(?s)<style>.*?</style>|<.*?>", "", markup))


def conclusions(app):
    return list(map(plain, re.findall('(?s)<p class="m-lead">(.*?)</p>', words(app))))


def figures(app):
    """The figure beside each bar, by the bar's name."""
    bar = r'<span>([^<]*)</span><div class="m-meter".*?</div><span>(.*?)</span>(?=<span>|</div>)'
    return {
        plain(name): plain(figure)
        for name, figure in re.findall(bar, words(app).replace("<span>$</span>", "$"))
    }


def cells(app):
    rows = re.findall("<tr>(.*?)</tr>", words(app), re.DOTALL)
    found = (re.findall(r"<t[hd]\b.*?>(.*?)</t[hd]>", row, re.DOTALL) for row in rows)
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
    assert list(figures(app).values())[:5] == list(map(money, sorted(costs, reverse=True)[:5]))
    assert money(sum(costs)) in conclusions(app)[0]
    assert app.chat is app.chats[costs.index(max(costs))]
    assert "fictional" in words(app) and "really billed" in words(app)


def test_the_cost_page_bills_each_memory_and_names_the_cheapest():
    app = OwnChats().set(budget=250)
    memories = ["full", "window", "summary", "facts", "search"]
    wanted = memsim.compare(app.chat, memories, 250, price="gpt-6.2-sol")["dollars"]
    assert list(figures(app).values())[5:] == list(map(money, wanted))
    assert f"cheapest with {memories[wanted.idxmin()]}" in conclusions(app)[1]
    assert "budget of 250" in conclusions(app)[1]


@pytest.mark.slow
def test_more_memories_are_priced_on_request(embedder):
    names = list(figures(OwnChats().set(more=True, chat=2)))
    assert names[-3:] == ["window and facts (rules)", "search by meaning", "tuned search"]


def test_without_the_embedding_model_it_says_what_is_left_out(monkeypatch):
    monkeypatch.setattr("memsim.widgets.own_chats.replays.has_embedding_model", lambda: False)
    assert "Search by meaning is left out" in words(OwnChats().set(more=True))


def test_facts_and_questions_on_the_example():
    app = OwnChats()
    assert "Lives in Sheffield" in words(app.set(page=FORGOTTEN))
    assert "3 of the 4 memories" in conclusions(app.set(page=ASK))[0]
    assert "Pushed out at turn" in words(app) and "Sent, as a fact" in words(app)
    assert "4 of the 4 memories" in conclusions(app.set(turn=5))[0]
    assert "Sheffield" in app.set(answer="Shefield").problem
    assert "Add the answer" in words(app.set(answer=" ")) and "Read the request" in words(app)
    assert "product itself saved" in words(app.set(page=FORGOTTEN, find="BIRTHDAY"))
    assert "No chat is picked" in app.set(find="no such title").problem


def test_a_pasted_chat_brings_its_test_questions():
    app = OwnChats().set(page=ASK)
    assert app.pasted.submit(PASTE) and "“Where do I live?”" in conclusions(app)[0]
    talk = "User: I live in York. My code is X-4471.\nAssistant: Good.\n"
    talk += "User: Go on.\nAssistant: Gladly.\n" * 20
    assert app.pasted.submit(f"{talk}Questions:\nWhere do I live? York\nWhat is my code? X-4471")
    assert figures(app)["window"] == "0 of 2" and figures(app)["search"] == "2 of 2"
    assert "“Which town?”" in conclusions(app.set(question="Which town?", answer="York"))[0]
    app.controls["probe"].index = 1
    assert "“What is my code?”" in conclusions(app)[0]


@pytest.mark.slow
@pytest.mark.parametrize("path", [None, "riya", "agent"])
def test_each_page_leads_with_a_conclusion_and_has_no_code_names(path):
    app = OwnChats(path)
    for page, budget, more in product(PAGES, (0, 100), (False, True)):
        assert app.set(page=page, budget=budget, more=more).problem is None
        assert plain(app.shown[0]).startswith(conclusions(app)[0])
        said = plain(words(app))
        assert not re.search(
            r"`full`|drop=|in_steps|\dk_base|model_(summ|facts|comp)|\+facts", said
        )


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
    assert "Lives in Graz" in words(app.set(page=FORGOTTEN))
    app.path.submit(f'"{SAMPLE}"')
    assert len(app.chats) > 1 and "Lives in Graz" not in words(app)
    assert app.pasted.submit("User: I live in Porto.\nAssistant: Nice.")
    assert "Lives in Porto" in words(app)


@pytest.mark.slow
@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n\0\0", b"PK\x03\x04 cut", b"[]", b"{"])
def test_a_bad_file_is_a_plain_message_and_loses_nothing(content):
    app = OwnChats().set(page=ASK, question="Who am I?", answer="Tomas")
    before = app.chats
    upload(app, content)
    assert app.controls["question"].value == "Who am I?" and "Who am I?" in conclusions(app)[0]
    assert "That does not work" in words(app) and app.chats is before


def test_a_bad_path_or_paste_is_a_plain_message_and_stays_in_its_box(tmp_path):
    app = OwnChats(tmp_path / "absent.zip")
    assert "absent.zip" in words(app) and "Upload a file" in words(app.set(page=ASK))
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
        for page in app.set(chat=number).controls["page"].options:
            app.set(page=page, budget=100, question=NASTY, answer="")
            seen[chat.title, page] = words(app)
            assert app.problem is None and "<script" not in words(app) and "$5" not in words(app)
    assert "&lt;script&gt;" in seen[NASTY, COST] and "&lt;script&gt;" in seen[NASTY, FORGOTTEN]
    assert "made no request" in seen["Only a greeting", COST]
    assert ("Only a greeting", ASK) not in seen
    assert "needs more room" in seen["Too large", COST]
    assert "1 of 3 requests do not fit" in seen["Once too large", COST]


@pytest.mark.slow
def test_any_of_thousands_of_chats_can_be_found(tmp_path):
    chats = [(f"Chat {n}.", [("user", f"{n} " + "word " * (n % 50))]) for n in range(2000)]
    app = OwnChats(export(tmp_path, chats))
    assert len(app.controls["chat"].options) == MOST_LISTED
    assert f"{2000 - MOST_ROWS:,} more are not shown" in words(app)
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


def test_what_is_forgotten_is_counted_and_listed():
    app = OwnChats().set(page=FORGOTTEN)
    gone = evictions(memsim.simulate(app.chat, "window", app.budget))
    assert f"forgetting {len(gone)} of your 23" in conclusions(app)[0]
    assert figures(app)["window"] == f"{23 - len(gone)} whole, {len(gone)} lost"
    rows = cells(app)
    assert rows[0] == ["", "window", "summary (rules)", "facts (rules)", "search"]
    assert rows[5][1] == "lost" and rows[5][3] == "noted: Lives in Sheffield"
    assert ["5", str(gone[5])] in [row[:2] for row in rows]


@pytest.mark.slow
def test_a_comparison_on_an_example_includes_the_recorded_memories():
    app = OwnChats("riya")
    assert {"summary (large model)", "facts (large model)"} < set(figures(app))
    assert "in this budget: summary (large model)" in words(app.set(budget=250))


def test_it_says_what_was_not_stored_and_why():
    app = OwnChats().set(page=FORGOTTEN)
    app.pasted.submit("User: I live in Graz. I restore clocks. Is it late?\nUser: I live in Linz.")
    rows = cells(app)
    assert {"Lives in Graz (later replaced)", "I restore clocks"} < {row[1] for row in rows}
    assert ["1", "Is it late?", "it is a question"] in rows


def test_an_agents_lost_details_are_counted_and_listed():
    app = OwnChats("agent").set(page=FORGOTTEN)
    reused = memsim.simulate(app.chat, "clear", app.budget).reused
    lost = reused["value"][~reused["kept"]]
    assert figures(app)["clearing"] == f"{len(reused) - len(lost)} sent, {len(lost)} lost"
    listed = words(app).partition("Lost by clearing<")[2].partition("</details>")[0]
    assert all(value in listed for value in lost) and "instructions above all" in words(app)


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
        assert "the log says" in words(app) and "k_base" not in words(app)
        for page in PAGES:
            assert app.set(page=page, question="Why?").problem is None
