"""The lab "Build a chat app": its stand-in, its checks, and its cell for a server."""

import re

import nbformat
import pytest
from lesson_runner import execute
from model_server import fails, says, serve_fixture  # noqa: F401

import memsim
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
        ("read * 2 + written * 8", "read * 8 + written * 2", "its own price"),
        ("history = history[2:]", "history = history[1:]", "together"),
        ("history = history[2:]", "history = history[:-2]", "Keep the latest"),
        ("history = history[2:]", "del history[:2]", "changed the list"),
        ("size(history) > room", "size(history) >= room", "There is room for 2"),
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


def test_a_server_that_refuses_the_key_gives_one_sentence(serve):
    server, names = serve(fails(401, "Bad key")), {}
    first, call, *_ = solved("13")
    execute(first.replace('SERVER = ""', f'SERVER = "{server.url}"'), names)
    with pytest.raises(memsim.MemsimError, match="401") as refusal:
        execute(call, names)
    assert len(refusal.value._render_traceback_()) == 1
