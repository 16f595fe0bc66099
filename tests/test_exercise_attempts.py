"""Each lesson's check, on answers that are nearly right and on right ones written another way."""

import re

import pytest
from lesson_runner import LESSONS, cells_of, execute, tags

from memsim import simple
from memsim.exercises.basics import check_window_total
from memsim.exercises.build import (
    check_first_and_latest,
    check_only_user,
    check_sparing,
    check_with_last_turn,
)
from memsim.exercises.diagnosis import check_identify


def changed(lesson, old, new):
    """What the check says of a lesson's solution, with `new` in place of `old`."""
    cells = cells_of(next(path for path in LESSONS if path.name.startswith(f"{lesson}_")))
    place = next(n for n, cell in enumerate(cells) if "exercise" in tags(cell))
    solution = re.findall(r"```python\n(.*?)```", cells[place + 1].source, re.DOTALL)[0]
    imports = re.findall(r"^(?:from|import) .*", cells[place].source, re.MULTILINE)
    assert old in solution
    return execute("\n".join([*imports, solution.replace(old, new)]), {})


USERS = '[message for message in messages if message["role"] == "user"]'
PINS = '[message for message in old if message["content"].startswith("Remember")]'
STORE = "if fact is not None:\n                    store[key] = fact"
LONG = "size([messages[n]]) > 100"
ANY_MESSAGE = "any(word in message.content for message in chat.messages)"
PIER = 'assistant.ask("Which pier did the ferry leave from?", "19").answered'

WRONG = [
    ("01", USERS, "messages[::2]", "Do not go by position"),
    ("01", '== "user"', '!= "assistant"', "more than two roles"),
    ("01", USERS, f"{USERS}[-3:]", "Keep every one"),
    ("01", "[message for", '[message["content"] for', "A message is a dict"),
    ("01", "[message for", '[{**message, "content": message["content"] + " "} for', "'I am Sam. '"),
    ("01", "[message for", '[{**message, "kept": True} for', "'kept': True"),
    ("01", "return [", "[", "returned None"),
    ("02", "min(turn - 1, kept)", "kept", "not yet full"),
    ("02", "min(turn - 1, kept)", "min(turn, kept)", "t - 1 earlier turns"),
    ("02", "min(turn - 1, kept)", "(min(turn, kept) - 1)", "not one of the `kept`"),
    ("02", "sum(", "max(", "last request alone"),
    ("02", "sum(", "list(", "Return a number"),
    ("03", "        first = []", "        return []", "The latest turns get the room"),
    ("03", "size(first) > room", "size(first) >= room", "exactly fills"),
    ("03", "size(first) > room", "False", "leave it out"),
    ("03", "    room -= size(first)\n", "", "takes up room too"),
    ("03", "room -= size(first)", "room -= 4", "latest turns get the room"),
    ("03", "messages[len(first) :]", "messages", "only once"),
    ("03", "messages[len(first) :]", "[m for m in messages if m not in first]", "positions"),
    ("03", "break ", "room += size(turn)\n            continue ", "Stop at the first turn"),
    ("03", "room < 0", "room <= 0", "exactly fills"),
    ("03", "first + kept", "kept + first", "goes first"),
    ("03", "size(first) > room", "size(first[0]) > room", "size([message])"),
    ("04", PINS, f"{PINS}[:1]", "5526.' is not sent"),
    ("04", PINS, f"{PINS}[-1:]", "14C.' is not sent"),
    ("04", PINS, f"{PINS}[::-1]", "in the order"),
    ("04", "message in old", "message in messages", "sent twice"),
    ("04", 'message["content"].startswith("Remember")', '"Remember" in str(message)', "only the"),
    ("04", '"Remember")]', '"Remember that")]', "14C.' is not sent"),
    ("04", '"Remember")]', '"Remember") and message["role"] == "user"]', "assistant's message"),
    ("04", "note, *pinned, *recent", "*pinned, note, *recent", "first message"),
    ("04", "note, *pinned, *recent", "note, *recent, *pinned", "come last"),
    ("04", "note, *pinned, *recent", "note, pinned, *recent", "Put a star"),
    ("04", "summarise(old,", "summarise(pinned := [],", "neither sent nor summarised"),
    ("04", "size(messages) <= room", "False", "nothing to summarise"),
    ("05", STORE, 'store[key] = fact or ""', "Return an empty list"),
    ("05", STORE, "if fact is None:\n" + " " * 20 + "break\n" + " " * 16 + STORE, "other facts"),
    ("05", STORE, f"{STORE}\n                else:\n                    store.clear()", "its key"),
    ("05", "store.pop(key, None)", "pass", "remove its key"),
    ("05", 'message["role"] == "user"', "True", "only the user's"),
    ("05", "size([note]) <= room", "True", "does not fit"),
    ("06", "        last = []", "        return []", "the matches get the room"),
    ("06", "size(last) > room", "size(last) >= room", "exactly fills"),
    ("06", "size(last) > room", "False", "leave it all out"),
    ("06", "    room -= size(last)\n", "", "takes up room"),
    ("06", "len(messages) - len(last)", "-1", "Search only"),
    ("06", "sorted(chosen)]", "chosen[:1]]", "every match"),
    ("08", "wait(200)", "wait(120)", "wait of 200 turns"),
    ("08", PIER, 'assistant.ask("What is my dog called?", "Pepper").answered', "Both keep"),
    ("08", PIER, 'assistant.ask("Where was that?", "19").answered', "uses its words"),
    ("08", PIER, 'assistant.guess("search")', "Use only tell"),
    ("08", 'assistant.tell("My dog', 'return assistant.reveal().name  # ("', "Use only tell"),
    ("09", ANY_MESSAGE, "word in chat.title", "A chat still says"),
    ("09", "in chat.messages", 'in chat.messages if message.role == "user"', "How about Leeds?"),
    ("09", ANY_MESSAGE, "len(chat.messages) > 2 or " + ANY_MESSAGE, "deleted too much"),
    ("09", "delete_chat(chat)", "delete_chat(chat)\n            break", "A chat still says"),
    ("09", "memory.text])", "memory.text][:1])", "Delete every memory"),
    ("09", "word in memory.text", 'word in memory.text or "dog" in memory.text', "too much"),
    ("12", LONG, "size([messages[n]]) >= 100", "exactly 100"),
    ("12", LONG, 'len(messages[n]["content"]) > 100', "only if `size`"),
    ("12", LONG, "size(messages) > 100", "only if `size`"),
    ("12", LONG, "size(messages[n]) > 100", "size([message])"),
    ("12", '== "tool"]', '== "tool" and size([message]) > 100]', "short ones included"),
    ("12", '== "tool"]', '!= "assistant"]', 'role is "tool"'),
    ("12", "{**messages[n], ", '{"role": "tool", ', "tool_call_id"),
    ("12", "size(messages) <= room", "False", "everything fits"),
    ("12", "max(len(results) - keep, 0)", "len(results) - keep", "never cleared"),
]

RIGHT = [
    ("01", USERS, 'filter(lambda message: message["role"] == "user", messages)'),
    ("01", "[message for", "[dict(message) for"),
    ("02", "20 + 20 * min(turn - 1, kept)", "20.0 * min(turn, kept + 1)"),
    ("03", "turns(messages)[0] if messages else []", "messages[:2]"),
    ("04", "room // 4", "room // 8"),
    ("04", 'message["content"].startswith("Remember")', 'message["content"][:8] == "Remember"'),
    ("04", "summarise(old,", f"summarise([one for one in old if one not in {PINS}],"),
    ("05", "is not None", ""),
    ("05", "store.pop(key, None)", "fact or store.pop(key, None)"),
    ("05", '"".join(lines)', '"".join(lines).strip()'),
    ("06", "turns(messages)[-1] if messages else []", "messages[-2:]"),
    ("08", "wait(200)", "wait(300)"),
    ("08", 'return "window"', 'return "Window "'),
    ("09", "word in message.content", "word.lower() in message.content.lower()"),
    ("09", "in account.chats", "in reversed(account.chats)"),
    ("12", ": max(len(results) - keep, 0)", ":-keep"),
]


@pytest.mark.parametrize(("lesson", "old", "new", "hint"), WRONG)
def test_a_near_miss_is_rejected_with_a_hint_that_fits(lesson, old, new, hint):
    feedback = changed(lesson, old, new)
    assert not feedback.passed and hint in feedback.message, feedback


@pytest.mark.parametrize(("lesson", "old", "new"), RIGHT)
def test_a_solution_written_another_way_is_accepted(lesson, old, new):
    feedback = changed(lesson, old, new)
    assert feedback.passed, feedback


def users_by_loop(messages, room):
    for message in messages:
        if message["role"] == "user":
            yield message


def total_by_formula(turns, kept):
    filling = min(turns, kept + 1)
    return 10 * filling * (filling + 1) + (turns - filling) * 20 * (kept + 1)


def first_by_window(messages, room, size):
    first = messages[:2] if size(messages[:2]) <= room else []
    return first + simple.window(messages[len(first) :], room - size(first), size)


def last_by_search(messages, room, question, size):
    last = simple.window(messages[-2:], room, size)
    return simple.search(messages[:-2], room - size(last), question, size) + last


def sparing_by_clear(messages, room, size):
    pairs = zip(messages, simple.clear(messages, room, size), strict=True)
    return [cleared if size([whole]) > 100 else whole for whole, cleared in pairs]


def identify_by_quoting(assistant):
    assistant.tell("The ferry left from pier 19.")
    assistant.tell("My name is Oona.")
    assistant.wait(250)
    if not assistant.ask("What is my name?", "Oona").answered:
        return "window"
    return "search" if assistant.ask("Which pier?", "19").answered else "facts"


@pytest.mark.parametrize(
    ("check", "answer"),
    [
        (check_only_user, users_by_loop),
        (check_window_total, total_by_formula),
        (check_first_and_latest, first_by_window),
        (check_with_last_turn, last_by_search),
        (check_sparing, sparing_by_clear),
        (check_identify, identify_by_quoting),
    ],
)
def test_an_answer_of_another_design_is_accepted(check, answer):
    feedback = check(answer)
    assert feedback.passed, feedback


def test_matches_that_are_dropped_as_repeats_must_not_have_taken_up_room():
    def wasteful(messages, room, question, size):
        last = simple.window(messages[-2:], room, size)
        found = simple.search(messages, room - size(last), question, size)
        return [message for message in found if message not in last] + last

    assert "must not use up room again" in check_with_last_turn(wasteful).message
