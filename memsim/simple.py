"""How a chat app remembers: the whole idea, in plain Python.

A language model keeps nothing between requests, so the app chooses what goes in each one. Every
memory here is a function that takes the `messages` so far, and returns the ones to send.

- A message is a dict such as {"role": "user", "content": "Hi"}, as in OpenAI's chat API.
- `room` is how many tokens the memory may fill, and `size(messages)` counts those in a list.
- Whatever a model would do is passed in as a function: `model`, `summarise` or `extract`.

This file imports nothing from memsim, so you can copy it into your own app. To measure one of its
memories, write `memsim.simulate(memsim.example("riya"), window, budget=500)`.
docs/writing-a-memory.md says how each one differs from memsim's memory of the same name.
"""

import inspect
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

Messages = list[dict[str, Any]]
Size = Callable[[Messages], int]
Summarise = Callable[[Messages, int], str]  # from messages and a limit in tokens to their summary
Extract = Callable[[str], dict[str, str]]  # from "I live in Pune." to {"home": "Lives in Pune"}

COMMON_WORDS = """an and are at be can did do does for have how in is it me my of on or that the
this to was we what when where which who why with you your"""


def chat(
    questions: Iterable[str],
    model: Callable[[Messages], str],
    memory: Callable[..., Messages],
    size: Size,
    budget: int,
    system: str = "You are a helpful assistant.",
    stateful: bool = False,
) -> Iterator[str]:
    """A whole chat app. For each question it builds a request, and yields the model's reply.

    With `stateful`, what the memory returns replaces the history, which is what `summary` needs.
    """
    prompt = {"role": "system", "content": system}
    history: Messages = []
    for question in questions:
        asked = {"role": "user", "content": question}
        room = budget - size([prompt, asked])
        extras = {"question": question, "size": size}  # each memory gets the ones that it names
        wanted = inspect.signature(memory).parameters
        sent = memory(history, room, **{name: extras[name] for name in extras if name in wanted})
        reply = model([prompt, *sent, asked])  # this list is all that the model knows of the chat
        if stateful:
            history = sent
        history = [*history, asked, {"role": "assistant", "content": reply}]
        yield reply


def full(messages: Messages, room: int) -> Messages:
    """Send everything again, whether or not there is room for it."""
    return messages


def window(messages: Messages, room: int, size: Size) -> Messages:
    """Send the latest whole turns that fit."""
    kept: Messages = []
    for turn in reversed(turns(messages)):  # the newest turn first
        room -= size(turn)
        if room < 0:
            break  # this turn is left out, and so is every older one
        kept = turn + kept
    return kept


def summary(messages: Messages, room: int, size: Size, summarise: Summarise) -> Messages:
    """When the history no longer fits, replace its older part with a summary."""
    if size(messages) <= room:
        return messages
    recent = window(messages, room // 4, size)
    old = messages[: len(messages) - len(recent)]  # the last summary is the first of these
    text = summarise(old, room // 3)
    note = {"role": "system", "content": f"Summary of the earlier conversation:\n{text}"}
    return [note, *recent]


def facts(messages: Messages, room: int, size: Size, extract: Extract) -> Messages:
    """Send one note that lists what the user has told us, in place of the messages."""
    store: dict[str, str] = {}
    for message in messages:
        if message["role"] == "user":
            for key, fact in extract(message["content"]).items():
                store.pop(key, None)  # a new fact replaces the one with the same key
                store[key] = fact
    lines = [f"{fact}\n" for fact in store.values()]
    while lines:
        note = {"role": "system", "content": "Facts about the user:\n" + "".join(lines)}
        if size([note]) <= room:
            return [note]
        lines.pop(0)  # the note is too long, so the oldest fact is left out
    return []


def search(messages: Messages, room: int, question: str, size: Size) -> Messages:
    """Send the messages that best match the question, however old they are."""
    said = [message for message in messages if not uses_tools(message)]
    asked = keywords(question)
    shared = [asked & keywords(message["content"]) for message in said]
    counts = Counter(word for words in shared for word in words)
    # Each shared word adds to a message's score, and a rare word adds more than a common one.
    scores = [sum(len(said) // counts[word] for word in words) for words in shared]
    best_first = sorted(range(len(said)), key=lambda n: (scores[n], n), reverse=True)
    chosen = []
    for n in best_first:
        if scores[n] > 0 and size([said[n]]) <= room:
            chosen.append(n)
            room -= size([said[n]])
    return [said[n] for n in sorted(chosen)]  # back in the order in which they were said


def clear(messages: Messages, room: int, size: Size, keep: int = 3) -> Messages:
    """When an agent's history no longer fits, blank all but its last few tool results."""
    if size(messages) <= room:
        return messages
    results = [n for n, message in enumerate(messages) if message["role"] == "tool"]
    cleared = list(messages)
    for n in results[: max(len(results) - keep, 0)]:
        cleared[n] = {**messages[n], "content": "[cleared]"}
    return cleared


def turns(messages: Messages) -> list[Messages]:
    """Split the history into turns. Each starts at a user's message, and is kept or dropped whole.

    An agent's turn can outgrow the room. So until it ends in a reply, each tool call and its
    results count as a turn of their own.
    """
    finished = len(messages)
    while finished and uses_tools(messages[finished - 1]):
        finished -= 1
    found: list[Messages] = []
    for n, message in enumerate(messages):
        starts_round = n >= finished and message["role"] == "assistant"
        if message["role"] == "user" or starts_round or not found:
            found.append([])
        found[-1].append(message)
    return found


def uses_tools(message: dict[str, Any]) -> bool:
    """Whether this is a tool call or a tool's result. An API refuses one without the other."""
    return message["role"] == "tool" or bool(message.get("tool_calls"))


def keywords(text: str) -> set[str]:
    """The words of a text that are worth matching. "Sisters" and "sister" count as the same."""
    words = set(re.findall(r"\w\w+", text.lower())) - set(COMMON_WORDS.split())
    return {word.removesuffix("s") for word in words}
