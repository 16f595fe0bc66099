"""One chat and four memories: what each card says, and what happens with a model."""

import html
import json
import re
import threading

import pytest

import memsim
from memsim import MemsimError
from memsim.chat.tokens import get_tokenizer
from memsim.live.shared_chat import MOST_TURNS, small_talk
from memsim.memory.hybrid import as_memory
from memsim.text.asking import best_match, is_question
from memsim.widgets.basics import TypingView
from memsim.widgets.playground import FAILURES, TALK, Playground
from memsim.widgets.talk import Talk
from memsim.widgets.talk.view import FOUR

CAT, FERRY = "Hi, I'm Tom and my cat is called Mabel.", "The ferry leaves from pier 19."


def play(talk, *moves):
    """A text is typed, None skips, and a pair is an action and its value."""
    for move in moves:
        pressed = ("skip", "") if move is None else ("say", move) if isinstance(move, str) else move
        assert talk.pane.press(*pressed), talk.pane.problem
    return talk


def verdicts(talk, slot="side"):
    found = re.findall(r"m-verdict[^>]*>(.*?)</p>", talk.pane.slots[slot])
    return dict(
        zip(talk.names if slot == "side" else talk.extras, map(html.unescape, found), strict=True)
    )


def press_the_suggestion(talk):
    found = re.search(r'data-do="(\w+)" value="([^"]*)" data-next', talk.pane.slots["chips"])
    return play(talk, (found[1], html.unescape(found[2])))


@pytest.mark.parametrize("has_model", [True, False], ids=["by meaning", "by keyword"])
@pytest.mark.parametrize("counting", [None, "words"])
def test_five_clicks_show_each_memory_failing_in_its_own_way(
    counting, has_model, request, monkeypatch
):
    if has_model:
        request.getfixturevalue("embedder")
    monkeypatch.setattr("memsim.text.asking.has_embedding_model", lambda: has_model)
    tokenizer = get_tokenizer(counting)
    monkeypatch.setattr("memsim.chat.tokens._default", lambda: tokenizer)
    talk = Talk()
    for _ in range(4):
        press_the_suggestion(talk)
    pet = verdicts(talk)
    assert pet["window"].startswith("✗ Not sent. Pushed out at turn")
    assert pet["search"] == "✗ Not sent. It does not have the word “pet” or “name”."
    assert pet["facts"] == "✓ Sent, as facts." and "without “Tom”" in pet["summary"]
    pier = verdicts(press_the_suggestion(talk))
    assert re.match(r"✗ Not sent. Dropped when the summary was rewritten", pier["summary"])
    assert pier["facts"] == "✗ Not sent. No fact was noted from it."
    assert (
        pier["search"] == "✓ Sent, word for word." and "data-next" not in talk.pane.slots["chips"]
    )
    assert set(verdicts(talk, "foot").values()) == {"✓ Sent, word for word."}


@pytest.mark.parametrize("budget", [60, 130, 250, 1000])
def test_each_card_has_the_request_that_simulate_makes_and_a_true_verdict(budget):
    talk = play(
        Talk(), CAT, FERRY, None, "I live in Graz.", "Where is the ferry?", ("budget", budget)
    )
    whole = memsim.Conversation(talk.chat.messages)
    for name in (*FOUR, *talk.extras):
        run = memsim.simulate(whole, name, None if name == "full" else budget)
        upkeep = run.turns[["upkeep_read", "upkeep_written"]].iloc[:-1].sum().sum()
        assert talk.chat.totals()[name] == run.turns["sent"].sum() + upkeep
        for place in 1, 2, 43:
            request, fate = play(talk, ("follow", place)).chat.outcome(name)
            assert request.messages == run.request(len(whole.turns)).messages
            is_whole = any(entry.place == place for entry in request.entries)
            assert is_whole == (fate.sentence == "Sent, word for word.")
            said = " ".join(message["content"] for message in request.messages[:-1]).lower()
            assert all(word[:4].lower() in said for word in fate.words)


@pytest.mark.parametrize(
    ("moves", "name", "verdict"),
    [
        ([CAT], "window", "✓ Sent. Your latest message always is."),
        (["i dont drink coffee", "Hi"], "facts", "✓ Sent, as a fact."),
        ([CAT, None], "search", "It depends on what you ask next."),
        ([CAT, "Why?"], "search", "✗ Not sent. Your latest message has no keyword to search for."),
        (
            ["I live in York.", "I live in Leeds now.", "Hi"],
            "facts",
            "✗ Not sent. A newer fact replaced it at turn 2.",
        ),
        (
            ["I live in York.", "I live in York.", "Hi", ("follow", 2)],
            "facts",
            "✓ Sent, as a fact.",
        ),
        (
            ["I live in York. The code is 4471.", "Hi"],
            "facts",
            "◐ Partly sent, as a fact, without “code” and “4471”.",
        ),
        (
            ["The sister of Al lives in York.", "My brother lives in York.", "Hi"],
            "facts",
            "✗ Not sent. No fact was noted from it.",
        ),
        (
            ["word " * 100, ("budget", 60)],
            "window",
            "✗ Refused. Your message alone does not fit in this budget.",
        ),
    ],
)
def test_a_card_says_why(moves, name, verdict):
    assert verdicts(play(Talk(), *moves))[name] == verdict


@pytest.mark.parametrize(
    "message",
    ["whats my name", "What’s my name", "Tell me my name.", "ok so where do i live", "我叫什么？"],
)
def test_a_question_needs_no_question_mark(message):
    assert is_question(message)


@pytest.mark.parametrize(
    "message", [CAT, "When I was ten, we moved.", "Will is my son.", "Howard came."]
)
def test_a_statement_is_not_taken_for_a_question(message):
    assert not is_question(message)


def test_a_question_follows_the_message_closest_in_meaning(embedder):
    told = ["I am allergic to peanuts.", CAT, FERRY, "My sister is a vet in Oslo."]
    asked = ["What foods should I avoid?", "Who is my pet?", "Where does the boat go from?"]
    assert [best_match(question, told) for question in asked] == [0, 1, 2]
    talk = play(Talk(), *told, asked[2], "Who is my pet?")
    assert talk.chat.followed == 2 and "our guess" in talk.pane.slots["note"]
    assert "our guess" not in play(talk, ("follow", 4)).pane.slots["note"]


def test_a_word_that_the_small_talk_brings_back_is_not_credited_to_the_user():
    talk = play(Talk(), "Venice stinks.", None, "Where?", ("budget", 120), ("follow", 1))
    assert verdicts(talk)["summary"].startswith("✗ Not sent. Dropped")


def test_the_small_talk_states_no_facts():
    assert not any(memsim.extract_facts(message) for message, _ in small_talk())


def test_a_message_that_is_refused_joins_no_chat():
    talk = play(TypingView(), CAT)
    assert not talk.pane.submit("word " * 200) and "leaves room for only" in talk.pane.problem
    assert not talk.pane.submit("a" * 10_001) and "at most" in talk.pane.problem
    assert len(play(talk, "Hi").chat.log) == 2 and not talk.pane.slots["problem"]
    assert not talk.pane.press("budget", 1) and talk.chat.budget == 80


def test_a_chat_has_a_limit_and_can_start_again():
    talk = play(TypingView(), CAT, *[None] * (MOST_TURNS // 20 - 1))
    assert not talk.pane.press("skip") and "Start again" in talk.pane.problem
    request, _ = play(talk, ("restart", ""), "What is my name?").chat.outcome("window")
    assert len(request.messages) == 2


def test_what_is_typed_stays_text_and_stays_out_of_a_saved_notebook():
    typed = 'My cat is called <img src=x> "$5 and $6" \\(x\\).'
    talk = play(Talk(), typed, None, "What is my <img> cat called?")
    page = "".join(talk.pane.slots.values())
    assert "<img" not in page and "&lt;img" in page and "$5" not in page
    assert "img" not in talk.saved().replace('role="img"', "")


@pytest.mark.filterwarnings("ignore:This chat does not")
def test_the_chat_says_that_its_rules_read_only_english():
    assert (
        "English" in play(Talk(), "Ich wohne in Köln und habe einen Hund.", None).pane.slots["foot"]
    )


def test_a_saved_chat_loads(tmp_path, monkeypatch):
    talk, files = Talk(), {}
    monkeypatch.setattr(talk.pane, "download", files.__setitem__)
    assert not talk.pane.press("save")
    play(talk, CAT, "Zoë is in 東京.", None, "Who?", ("save", ""))
    (path := tmp_path / "chat.json").write_text(files["chat.json"], encoding="utf-8")
    assert list(memsim.load(path)[0].messages) == talk.chat.messages
    assert json.loads(files["chat.json"])[-1] == {"role": "user", "content": "Who?"}


def test_the_playground_opens_on_the_chat_unless_it_is_given_one():
    playground = Playground()
    assert playground.page.value == TALK and playground.talk.layout.display is None
    playground.page.value = FAILURES
    assert playground.talk.layout.display == "none"
    assert Playground("work").page.value == FAILURES


class Echo:
    """A model that replies with the size of its request, once it is let go."""

    name, writes = "echo", True

    def __init__(self, error=None):
        self.error, self.asked, self.go = error, [], threading.Event()
        self.go.set()

    def stream(self, request):
        self.asked.append(request.messages)
        yield "<b>It has "
        self.go.wait()
        if self.error:
            raise self.error
        yield f"{request.size}."

    def extract(self, message):
        if self.error:
            raise self.error
        return [message.upper()]

    def memory(self, name):
        return memsim.Facts(self.extract) if name == "facts" else as_memory(name)


def replies(talk):
    if worker := talk.answering.replies:
        worker.wait()
    return {name: talk.pane.slots.get(f"reply {name}", "") for name in FOUR}


def test_with_no_model_nothing_poses_as_a_reply():
    talk = play(Talk(), CAT, "What is my name?")
    assert not any(replies(talk).values())
    assert [message.role for message in talk.chat.messages] == ["system", "user", "user"]


def test_each_card_has_the_reply_to_its_own_request_and_no_history_has_any():
    model = Echo()
    talk = play(Talk(model=model), CAT)
    assert len(set(replies(talk).values())) == 1 == len(model.asked)  # four equal requests
    for name, reply in replies(play(talk, None, "What is my pet called?")).items():
        assert f"&lt;b&gt;It has {talk.chat.outcome(name)[0].size}." in reply
    assert len(verdicts(talk)) == 4
    replies(play(talk, ("follow", 1)))
    assert len(model.asked) == 5
    replies(play(talk, "And again?"))
    assert "It has" not in str(model.asked) and not any(replies(play(talk, None)).values())


def test_a_slow_model_holds_nothing_up_and_its_old_reply_is_never_shown():
    model = Echo()
    model.go.clear()
    talk = play(Talk("window", model=model), CAT, FERRY)
    assert verdicts(talk) == {"window": "✓ Sent, word for word."}
    model.go.set()
    assert f"It has {talk.chat.outcome('window')[0].size}." in replies(talk)["window"]


@pytest.mark.parametrize("error", [MemsimError("echo timed out."), OSError("No memory.")])
def test_a_model_that_fails_gives_one_line_and_the_chat_goes_on(error):
    model = Echo(error)
    model.go.clear()
    talk = play(Talk(model=model), CAT)
    worker = talk.answering.replies
    model.go.set()
    worker.wait()
    assert not any(replies(talk).values())
    assert talk.pane.slots["model"].count(f"{error} The chat goes on without it.") == 1
    assert len(verdicts(play(talk, FERRY))) == 4 and len(model.asked) == 1
    model.error = None
    assert all(replies(play(talk, ("retry", ""))).values())


def test_a_server_may_write_the_facts_and_the_rules_take_over_if_it_fails():
    model = Echo()
    talk = play(Talk(model=model), FERRY, ("writer", True), "Which pier?")
    assert "noted by echo" in talk.pane.slots["side"] and verdicts(talk)["facts"].startswith("✓")
    replies(talk)
    model.error = MemsimError("echo is down.")
    play(talk, None)
    assert (
        "noted by rules" in talk.pane.slots["side"] and "echo is down." in talk.pane.slots["model"]
    )
    assert len(talk.chat.chats["facts"].run.turns) == 22


def test_a_model_that_writes_too_slowly_is_given_up_on(monkeypatch):
    talk = play(Talk(model=Echo()), FERRY, None)
    monkeypatch.setattr("memsim.live.shared_chat.PATIENCE", -1)
    play(talk, ("writer", True))
    assert "seconds to write" in talk.pane.slots["model"] and talk.chat.writer is None
    assert len(talk.chat.chats["facts"].run.turns) == 21
