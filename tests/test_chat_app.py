"""The lab "Build a chat app": its stand-in, its checks, its models, and the chat at its end."""

import re

import nbformat
import pytest
from browser import errors, jupyter_lab, open_notebook, run_all
from lesson_runner import execute
from model_server import fails, says, serve_fixture, streams  # noqa: F401
from playwright.sync_api import expect

import memsim
from memsim.chat.tokens import Tokenizer
from memsim.client.server_model import ServerModel
from memsim.exercises.chat_app import check_summarise
from memsim.models.stand_in import NOT_FOUND, size, stand_in
from memsim.support.paths import bundled
from memsim.widgets.build import watch
from memsim.widgets.own_app import MOST_CALLS, OwnApp


def solved(lesson):
    """A lesson's code up to its claims, with each exercise's solution in place of its start."""
    cells = nbformat.read(next(bundled("notebooks").glob(f"{lesson}_*")), as_version=4).cells
    for cell, after in zip(cells, cells[1:], strict=False):
        if "exercise" in cell.metadata.get("tags", []):
            yield cell.source  # for its imports
            yield re.findall(r"```python\n(.*?)```", after.source, re.DOTALL)[0]
        elif cell.cell_type == "code":
            yield cell.source


FRAMED = Tokenizer("characters", len)
EARLIER = '*({"role": "user", "content": one} for one in questions[: len(replies)])'


def user(text):
    return {"role": "user", "content": text}


def test_the_stand_in_says_what_it_is_and_knows_only_the_request():
    told = stand_in([user("I parked in bay 218. It rained."), user("Where did I park?")])
    assert told.choices[0].message.content == "[stand-in] This request says: I parked in bay 218."
    request = [user("Where did I park?")]
    untold = stand_in(request)
    assert untold.choices[0].message.content == f"[stand-in] {NOT_FOUND}"
    sent = memsim.simulate(memsim.Conversation.from_messages(request)).request(1).size
    assert untold.usage.prompt_tokens == sent >= size(request)


def system(text):
    return {"role": "system", "content": text}


def reply_to(*request):
    return stand_in(list(request)).choices[0].message.content.removeprefix("[stand-in] ")


@pytest.mark.parametrize(
    ("told", "question"),
    [
        ("Hi, I'm Tom", "What's my name?"),
        ("hi im tom", "whats my name"),
        ("Call me Priya.", "Who am I"),
        ("I am a nurse.", "What is my job"),
        ("I am 34.", "How old am I?"),
        ("I write summaries.", "What do I write"),
        ("I parked in bay 218.", "remind me where I parked"),
    ],
)
def test_the_stand_in_finds_an_answer_with_or_without_a_question_mark(told, question):
    found = reply_to(user(told), user("I'm tired."), user(question), user(question))
    assert found == f"This request says: {told}"


@pytest.mark.parametrize(
    "request_",
    [
        [user("I write summaries")],
        [user("Hello"), user("I write summaries of 200 words for a living.")],
        [user("My job is to summarise reports.")],
        [user("That summary was good.")],
        [user("Summarise the news."), user("I like tea.")],
        [system("Reply in 20 words. A summary of the chat may follow."), user("I like tea.")],
        [system("Be kind. Summarise your advice at the end."), user("I like tea.")],
        [system("Summary of the earlier conversation:\nRecap the chat."), user("I like tea.")],
        [system("Be kind."), system("Facts:\nI write summaries"), user("I like tea.")],
        [user("user: Summarise this.\nassistant: No.\n")],
    ],
)
def test_a_mention_of_a_summary_is_not_an_order(request_):
    assert reply_to(*request_) == "Noted."


@pytest.mark.parametrize(
    "order",
    [
        "Summarise the conversation above.",
        "Please briefly summarize this chat",
        "Can you condense these messages?",
        "In at most 60 words, recap the chat.",
        "I need a short summary of this conversation.",
        "Your task is to summarise the transcript.",
        "Write a 60-word summary of the chat that preserves who said what.",
        "Summary (60 words, keep the names):",
        "You are a summariser. The word limit is 60. Keep the names.",
    ],
)
def test_an_order_to_summarise_can_be_worded_and_placed_in_many_ways(order):
    transcript = "user: My name is Sam.\nassistant: Hello.\n"
    for request in (
        [user(transcript + order)],
        [user(f"{order}\n{transcript}")],
        [system(order), user(transcript)],
        [user("My name is Sam."), user(order)],
    ):
        assert "User: My name is Sam" in reply_to(*request), request


@pytest.mark.parametrize(
    ("right", "wrong", "hint"),
    [
        ("        replies.append(response.choices[0].message.content)", "", "Return a list"),
        ("model([SYSTEM, asked])", "model([asked])", "Start each request with SYSTEM"),
        ("model([SYSTEM, asked])", "model([SYSTEM, question])", "A message is a dict"),
        ('"assistant", "content": reply})', '"user", "content": reply})', 'role "assistant"'),
        ('"content": reply})', '"content": response})', "A message is a dict"),
        ("[SYSTEM, *history, asked]", "[SYSTEM, history, asked]", "Put a star"),
        ("[SYSTEM, *history, asked]", "[SYSTEM, asked, *history]", "End each request"),
        ("model([SYSTEM, asked])", f"model([SYSTEM, {EARLIER}, asked])", "only SYSTEM and the"),
        ("model([SYSTEM, asked])", "model([SYSTEM, asked, asked])", "only SYSTEM and the"),
        ('"content": question}', '"content": question + "\\n"}', r"'I am Sam.\n'"),
        ('"role": "user", "content": question', '"content": question', 'with a "role"'),
        ('"assistant", "content": reply})', '"bot", "content": reply})', "A role is"),
        ("[SYSTEM, *history, asked]", "[SYSTEM, asked]", "Send the history"),
        ("[SYSTEM, *history, asked]", "[SYSTEM, *history[-4:], asked]", "however long"),
        ("[SYSTEM, *history, asked]", "[SYSTEM, *history, asked, asked]", "each message once"),
        ("read * 2 + written * 8", "read * 2", "billed too"),
        ("written * 8) / 1_000_000", "written * 8)", "for a million"),
        ("(read * 2 + written * 8) / 1_000_000", "round((read + written * 4) / 5e5, 4)", "round"),
        ("(read * 2 + written * 8) / 1_000_000", "0.0248", "[42]"),
        ("(read * 2 + written * 8) / 1_000_000", '"$0.0248"', "Return a number"),
        ("while history and", "if history and", "too much"),
        ("while history and", "while len(history) > 2 and", "too much"),
        ("{limit * 2 // 3} words", "{limit} words", "about 60 words"),
        ("{limit * 2 // 3} words", "60 words", "about 200 words"),
        ("{limit * 2 // 3} words", "{limit} tokens", 'in "words"'),
        ("if not facts:", "if not history:", "Return an empty list"),
        ("    facts = {}", "    facts = note.__dict__", "It should list"),
        ("facts.update(extract(", "facts = (extract(", "every one of the user's"),
        ('"system", "content": f"Facts', '"user", "content": f"Facts', "one system message"),
        ('\\n" for fact in facts.values', '" for fact in facts.values', "It should list"),
        ("room = budget -", "room = 500 -", "A budget of 750"),
        ("size([SYSTEM, *facts, asked])", "size([SYSTEM, *facts])", "less the size of"),
        ("size([SYSTEM, *facts, asked])", "size([*facts, asked])", "less the size of"),
        ("facts = note(history)", "facts = note([*history, asked])", "without the new question"),
        ("read * 2 + written * 8", "read * 8 + written * 2", "its own price"),
        ("history = history[2:]", "history = history[1:]", "together"),
        ("history = history[2:]", "history = history[:-2]", "Keep the latest"),
        ("history = history[2:]", "del history[:2]", "changed the list"),
        ("size(history) > room", "size(history) >= room", "There is room for 16"),
        ('f"{transcript}\\n"', '""', "Your request lacks"),
        ("{limit * 2 // 3}", "50", "using `limit`"),
        ('if message["role"] == "user":', "if True:", "Narnia"),
        ("facts = note(history)", "facts = note(history[-4:])", "whole history"),
        ("size([SYSTEM, *facts, asked])", "size([SYSTEM, asked])", "less the size of"),
        ("*facts, *trim(history, room)", "*trim(history, room), *facts", "in that order"),
    ],
)
def test_a_check_says_what_is_wrong_with_a_near_miss(right, wrong, hint):
    names = {}
    for source in solved("13"):
        if right in source:
            feedback = execute(source.replace(right, wrong), names)
            assert not feedback.passed and hint in feedback.message
            return
        execute(source, names)
    pytest.fail("no solution has that line")


@pytest.mark.parametrize(
    ("right", "other"),
    [
        ("[SYSTEM, *history, asked]", "[dict(SYSTEM)] + history + [asked]"),
        ("(read * 2 + written * 8) / 1_000_000", "read / 1e6 * 2 + written * 8e-6"),
        ("(read * 2 + written * 8) / 1_000_000", "round((read * 2 + written * 8) / 1e6, 6)"),
        ("history = history[2:]", "_, _, *history = history"),
        ('"".join(f"{fact}\\n" for fact in facts.values())', '"\\n".join(facts.values())'),
        ('f"{fact}\\n" for fact in facts.values()', 'f"- {x}\\n" for x in sorted(facts.values())'),
        ("budget - size([SYSTEM, *facts, asked])", "budget - size([SYSTEM, asked]) - size(facts)"),
    ],
)
def test_an_answer_written_another_way_passes_its_own_step_and_the_last(right, other):
    names = {}
    sources = list(solved("13"))
    assert any(right in source for source in sources)
    results = [execute(source.replace(right, other), names) for source in sources]
    checks = [result for result in results if hasattr(result, "passed")][1::2]
    assert [check.passed for check in checks] == [True] * 7, checks
    assert ("exactly those" in checks[-1].message) == ("facts.values()" not in right)


@pytest.mark.parametrize(
    ("instructions", "hint"),
    [
        ("Summarise. {limit}", 'in "words"'),
        ("Summarise this. Keep the names.", "how long"),
        ("Summarise this in {words} words.", "should keep"),
        ("Summarise this. Keep it short, and keep it under {words} words.", "should keep"),
        ("Summarise this, and keep the number of words below {words}.", "should keep"),
        ("Use {words} words. Keep the names.", "asks for a summary"),
        ("Summarise this in {words} words. Keep the names.", None),
        ("Write a {words}-word summary that preserves who said what.", None),
        ("Condense this to 1 paragraph of {words}.0 words. Names and dates matter most.", None),
        ("Summarize in {words} words ({limit} tokens). Don't lose what the user likes.", None),
        ("Recap in 10 to {words} words, focusing on open questions.", None),
    ],
)
def test_a_summary_prompt_must_say_what_to_keep_and_how_long_to_be(instructions, hint):
    def summarise(model, old, limit):
        asked = user(instructions.format(limit=limit, words=limit * 2 // 3))
        return model([*old, asked]).choices[0].message.content

    feedback = check_summarise(summarise)
    assert feedback.passed == (hint is None) and (hint or "") in feedback.message, feedback


@pytest.mark.parametrize(("tokenizer", "lines"), [(Tokenizer("words", len), 1), (FRAMED, 0)])
def test_with_no_vocabulary_one_line_says_that_words_are_not_priced(
    monkeypatch, capsys, tokenizer, lines
):
    monkeypatch.setattr("memsim.models.stand_in.get_tokenizer", lambda: tokenizer)
    names = {}
    for source in list(solved("13"))[:2]:
        execute(source, names)
    assert capsys.readouterr().out.count("count words, which cannot be priced") == lines


def test_watch_shows_a_mistake_in_place_of_a_traceback():
    assert "not called the model" in watch(lambda model: None, stand_in)
    assert "Give a list of messages" in watch(lambda model: model("Hello"), stand_in)


@pytest.mark.slow
def test_the_one_cell_swaps_in_a_server_and_the_checks_do_not_call_it(serve):
    status, body, headers = says("Hello from a server.")
    body["usage"] = {"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 14}
    server, names, results = serve((status, body, headers)), {}, []
    for source in solved("13"):
        source = source.replace('SERVER = ""', f'SERVER = "{server.url}"')
        results.append(execute(source.replace('MODEL = ""', 'MODEL = "small"'), names))
    assert [result.passed for result in results if hasattr(result, "passed")] == [False, True] * 7
    assert len(server.bodies) == 12 and "Hello from a server." in results[-2].shown[0]
    assert {body["model"] for body in server.bodies} == {"small"}
    assert {body["max_tokens"] for body in server.bodies} == {1000}


@pytest.mark.parametrize(
    ("response", "cause"),
    [(fails(401, "Bad key"), "401"), (says("Not", "length"), "cut off"), (says(None), "no text")],
)
def test_a_server_that_fails_gives_one_sentence(serve, response, cause):
    server, names = serve(response), {}
    _, first, *_ = solved("13")
    execute(first.replace('SERVER = ""', f'SERVER = "{server.url}"'), names)
    with pytest.raises(memsim.MemsimError, match=cause) as refusal:
        names["model"]([user("Hello")])
    assert len(refusal.value._render_traceback_()) == 1


def lab():
    """The solved lab's names, and what its cells show."""
    names = {}
    return names, [execute(source, names) for source in solved("13")]


def test_a_stand_ins_reply_is_labelled_once():
    names, (*_, watched, box) = lab()
    assert watched.shown[0].partition("The reply")[2].count("stand-in") == 1
    assert box.pane.submit("<b>Hi</b>")
    assert box.pane.slots["log"].count("stand-in") == 1 and "<b>" not in str(box.pane.slots)


def test_the_box_shows_the_apps_request_and_the_bay_leaves_it():
    pane = lab()[1][-1].pane
    for message in ["Hi, I'm Tom", "I parked in bay 218", *["It rained all day."] * 9]:
        assert pane.submit(message)
    pane.submit("whats my name")
    assert "says: I&#x27;m Tom" in pane.slots["log"] and "218" not in pane.slots["side"]
    pane.press("request", 1)
    assert "218" in pane.slots["side"]


def counting(asked):
    def model(messages):
        asked.append(messages[-1]["content"])
        response = stand_in(messages)
        response.choices[0].message.content = f"Reply {len(asked)}"
        return response

    return model


def test_no_reply_is_asked_for_twice_even_if_the_app_crashes_or_changes():
    names, asked = lab()[0], []
    box = OwnApp(names["app"], counting(asked), 150)
    assert box.pane.submit("Go on") and box.pane.submit("Go on")
    names["SYSTEM"], working = system("Be brief."), names["app"]
    names["working"] = working
    execute("def app(*given):\n    working(*given)\n    1 / 0", names)
    assert not box.pane.submit("Stop")  # which puts it back in the box
    assert "ZeroDivisionError" in box.pane.slots["side"] and "Line 3" in box.pane.slots["side"]
    names["app"] = working
    assert box.pane.submit("Stop") and asked == ["Go on", "Go on", "Stop"]
    assert [turn.reply for turn in box.turns] == ["Reply 1", "Reply 2", "Reply 3"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return questions", "did not call the model"),
        ("model([SYSTEM])", "Yours returned None"),
        ("model('Hello')", "Give a list of messages"),
        ("while True: model([SYSTEM])", f"over {MOST_CALLS} calls"),
    ],
)
def test_an_unfinished_app_is_told_what_is_wrong(body, said):
    names = {"SYSTEM": system("Be brief.")}
    execute(f"def app(model, questions, budget):\n    {body}", names)
    box = OwnApp(names["app"], counting([]), 150)
    assert not box.pane.submit("Hello") and said in box.pane.slots["side"] and not box.turns


def test_the_chosen_model_is_asked_only_when_the_learner_wants_it(serve, monkeypatch):
    server = serve(streams("Real."), streams("Real."), fails(401, "Bad key"))
    monkeypatch.setattr("memsim.client.chosen._choices", [ServerModel("small", server.url)])
    names, results = lab()
    assert not server.bodies
    watched = watch(names["chat"], names["model"], ["Hello"]).set(real=True)
    assert "<small>small</small>Real." in watched.shown[0]
    box = results[-1]
    assert box.pane.submit("I live in Porto.") and box.turns[0].reply == "Real."
    assert box.pane.submit("Hello") and box.pane.submit("Hello again")
    (call,) = box.turns[1].calls.values()
    assert "Lives in Porto" in server.bodies[-1]["messages"][0]["content"]
    assert server.bodies[-1]["messages"][1:] == call.request[2:] and len(server.bodies) == 3
    assert "401" in box.pane.slots["note"] and box.turns[1].reply == "[stand-in] Noted."


@pytest.mark.slow
def test_the_box_in_a_browser(page):
    with jupyter_lab() as address:
        open_notebook(page, address("13_build_a_chat_app.ipynb"))
        run_all(page)
        box = page.get_by_placeholder("Type a message")
        chat = page.locator(".memsim", has=box)
        for message in ("Hi, I'm Tom", "whats my name"):
            box.fill(message)
            box.press("Enter")
            expect(chat.locator(".m-side")).to_contain_text(message)
        expect(chat.locator(".m-log")).to_contain_text("This request says: Hi, I'm Tom")
        page.evaluate(
            """code => jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({code}).done.then(() => {})""",
            "def app(model, questions, budget):\n    return 1 / 0",
        )
        box.fill("Still there?")
        box.press("Enter")
        expect(chat.locator(".m-side")).to_contain_text("Line 2, in app: return 1 / 0")
        expect(box).to_have_value("Still there?")
        assert errors(page) == []
