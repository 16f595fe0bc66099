"""The lab "Build a chat app": its stand-in, its checks, and its cell for a server."""

import re

import nbformat
import pytest
from lesson_runner import execute
from model_server import fails, says, serve_fixture  # noqa: F401

import memsim
from memsim.chat.tokens import Tokenizer
from memsim.exercises.chat_app import check_summarise
from memsim.models.stand_in import size, stand_in
from memsim.support.paths import bundled
from memsim.widgets.build import watch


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
    assert untold.choices[0].message.content.startswith("[stand-in] Nothing")
    sent = memsim.simulate(memsim.Conversation.from_messages(request)).request(1).size
    assert untold.usage.prompt_tokens == sent >= size(request)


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
    assert len(server.bodies) == 13 and "Hello from a server." in results[-1].shown[0]
    assert {body["model"] for body in server.bodies} == {"small"}
    assert {body["max_tokens"] for body in server.bodies} == {1000}


@pytest.mark.parametrize(
    ("response", "cause"),
    [(fails(401, "Bad key"), "401"), (says("Not", "length"), "cut off"), (says(None), "no text")],
)
def test_a_server_that_fails_gives_one_sentence(serve, response, cause):
    server, names = serve(response), {}
    first, call, *_ = solved("13")
    execute(first.replace('SERVER = ""', f'SERVER = "{server.url}"'), names)
    with pytest.raises(memsim.MemsimError, match=cause) as refusal:
        execute(call, names)
    assert len(refusal.value._render_traceback_()) == 1
