"""The checks for "Build it", where a learner changes one of the functions in simple.py."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from memsim.analysis.simulation import simulate
from memsim.chat.examples import example
from memsim.exercises import exercise, expect
from memsim.simple import Messages, clear

_Memory = Callable[..., Messages]


def sample_chat(*texts: str) -> Messages:
    """The user and the assistant say these in turn."""
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def _words(messages: Messages) -> int:
    return sum(len(message["content"].split()) for message in messages)


def what_is_sent(memory: _Memory, history: Messages, *arguments: Any) -> Messages:
    """What a memory returns, which must be messages, and must leave the history as it was."""
    given = deepcopy(history)
    sent = memory(given, *arguments)
    are_messages = isinstance(sent, list) and all(isinstance(one, dict) for one in sent)
    expect(are_messages, f"Return a list of messages, each a dict. Yours returned {sent!r:.100}.")
    expect(given == history, "Your function changed the list that it was given. Build a new one.")
    return sent


def expect_sent(sent: Messages, wanted: Messages, when: str, hint: str) -> None:
    yours, right = map(_listed, (sent, wanted))
    expect(sent == wanted, f"{when}, yours sent {yours}\nIt should send {right}\n{hint}")


def _listed(messages: Messages) -> str:
    lines = [f"{one.get('role')}: {one.get('content')}".rstrip("\n") for one in messages]
    return "".join(["these messages:", *(f"\n  {line}" for line in lines)]) if lines else "nothing."


@exercise
def check_only_user(memory: _Memory) -> str:
    history = sample_chat("I am Sam.", "Hello, Sam.", "Name a fruit.", "Mango.")
    hint = 'Keep each message whose "role" is "user", in order.'
    expect_sent(what_is_sent(memory, history, 100), history[::2], "After two turns", hint)
    yours, whole = (simulate(example("riya"), one).turns["sent"].sum() for one in (memory, "full"))
    return (
        f"On Riya's chat, yours sends {1 - yours / whole:.0%} less than full. But the model never "
        'sees its own replies, so it could not answer "Make that shorter, please."'
    )


@exercise
def check_first_and_latest(memory: _Memory) -> str:
    history = sample_chat(
        *(f"{kind} {turn}" for turn in range(1, 6) for kind in ("Question", "Reply"))
    )
    for length, room, wanted, hint in [
        (10, 12, history[:2] + history[6:], "The first turn goes first, and takes up room too."),
        (10, 11, history[:2] + history[8:], "Send whole turns, and stay within the room."),
        (6, 50, history[:6], "When everything fits, the first turn is still sent only once."),
        (0, 50, [], "At the start of a chat there is no first turn yet."),
        (10, 3, [], "If the first turn does not fit, leave it out."),
    ]:
        when = f"With {length // 2} turns of four words each, and room for {room} words"
        expect_sent(what_is_sent(memory, history[:length], room, _words), wanted, when, hint)
    return "The first turn now lasts. Riya's allergy comes on turn 6, so it is still forgotten."


@exercise
def check_pinned(memory: _Memory) -> str:
    pinned = sample_chat("Remember that my code is 5526.", "I will.")
    small_talk = sample_chat("Hi", "Hello")
    history = small_talk + pinned
    for which in ("first", "second"):
        history = what_is_sent(
            memory, history + small_talk * 30, 40, _words, lambda *_: "They chatted."
        )
        texts = [message["content"] for message in history]
        when = f"After the {which} summary"
        times = history.count(pinned[0])
        expect(
            times == 1,
            f"{when}, {pinned[0]['content']!r} is sent {times} times, and should be sent once. "
            'Find the messages in `old` that start with "Remember", and return them too.',
        )
        expect("They chatted." in texts[0], f"{when}, the summary should be the first message.")
        expect(history[-2:] == small_talk, f"{when}, the recent turns should come last.")
        expect(_words(history) <= 40, f"{when}, yours sent {_words(history)} words in room for 40.")
    return "No summary can lose those messages now. But each one takes up room for good."


@exercise
def check_deleting(memory: _Memory) -> str:
    found: dict[str, dict[str, str | None]] = {
        "I have a dog.": {"pet": "Has a dog"},
        "I ride a scooter.": {"vehicle": "Rides a scooter"},
        "I sold the scooter.": {"vehicle": None},
        "I bought a bicycle.": {"vehicle": "Rides a bicycle"},
    }
    dog, scooter, sold, bicycle = found
    for said, wanted in [
        ([dog, scooter], ["Has a dog", "Rides a scooter"]),
        ([dog, scooter, sold], ["Has a dog"]),
        ([dog, sold], ["Has a dog"]),
        ([dog, scooter, sold, bicycle], ["Has a dog", "Rides a bicycle"]),
    ]:
        history = [{"role": "user", "content": text} for text in said]
        sent = what_is_sent(memory, history, 100, _words, found.__getitem__)
        lines = [line for message in sent for line in message["content"].splitlines()[1:]]
        expect(
            lines == wanted,
            f"After {said}, your note lists {lines}.\nIt should list {wanted}.\n"
            "When a fact is None, remove its key from the store, and store nothing in its place.",
        )
    return "A fact can now be deleted. It is still up to the extractor to notice that it should be."


@exercise
def check_with_last_turn(memory: _Memory) -> str:
    history = sample_chat(
        "My dog is Pip.", "Nice name.", "Any news?", "None.", "Write a poem.", "Roses."
    )
    dog, last = history[:1], history[4:]
    for question, room, wanted, hint in [
        ("Make that shorter.", 50, last, "Send the last turn even when nothing matches."),
        ("Who is my dog?", 50, dog + last, "The matches come first, and then the last turn."),
        ("Another poem?", 50, last, "Search only the messages that come before the last turn."),
        ("Who is my dog?", 7, last, "The last turn takes up room, which leaves less for matches."),
        ("Make that shorter.", 3, [], "If the last turn does not fit, leave it out."),
    ]:
        when = f"Asked {question!r} with room for {room} words"
        expect_sent(what_is_sent(memory, history, room, question, _words), wanted, when, hint)
    expect_sent(
        what_is_sent(memory, [], 50, "Hello?", _words), [], "On turn 1", "There is no last turn."
    )
    return "You have built a hybrid of a search and a very small window. Lesson 7 is about those."


@exercise
def check_sparing(memory: _Memory) -> str:
    results = ["line " * 200, "Order 4417", "line " * 100, "line " * 101, *["line " * 200] * 3]
    history: Messages = []
    for n, result in enumerate(results):
        call = {"id": str(n), "type": "function", "function": {"name": "read", "arguments": "{}"}}
        history.append({"role": "assistant", "content": "", "tool_calls": [call]})
        history.append({"role": "tool", "content": result, "tool_call_id": str(n)})
    sent = what_is_sent(memory, history, 900, _words)
    expect(len(sent) == len(history), "Keep every message. Clearing changes only a result's text.")
    cleared = [n for n, message in enumerate(sent[1::2], 1) if message["content"] == "[cleared]"]
    expect(
        cleared == [1, 4],
        f"Given results of sizes {[len(result.split()) for result in results]}, yours cleared "
        f"numbers {cleared}. It should clear 1 and 4: the old ones whose size is over 100.",
    )
    agent = example("agent")
    budget = int(simulate(agent, "full").calls["sent"].max()) * 3 // 4
    yours, plain = (simulate(agent, one, budget) for one in (memory, clear))
    kept = [int(run.reused["kept"].sum()) for run in (yours, plain)]
    more = yours.calls["sent"].sum() / plain.calls["sent"].sum() - 1
    return (
        f"Of the {len(plain.reused)} values that Odile's agent went on to use, yours keeps "
        f"{kept[0]} and plain clearing keeps {kept[1]}. Yours sends {more:.0%} more."
    )
