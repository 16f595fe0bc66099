"""What the checks share: small chats, and comparing a learner's messages with the right ones."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from typing import Any

from memsim.exercises import NotYet, expect
from memsim.simple import Messages


def sample_chat(*texts: str) -> Messages:
    """The user and the assistant say these in turn."""
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def word_count(messages: Messages) -> int:
    """The `size` that a check gives a learner's function, which is easy to verify by eye."""
    is_one = isinstance(messages, str | Mapping)
    expect(not is_one, "size takes a list of messages. For just one, write size([message]).")
    return sum(len(message["content"].split()) for message in as_messages(messages))


def as_messages(given: Any) -> Messages:
    """What the learner's code made, as a list, provided that it is made of messages."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    expect(is_many, f"A list of messages is needed, and yours gave {given!r:.100}.")
    messages = list(given)
    for one in messages:
        nested = "Your list of messages has a list inside it. Put a star before that list's name."
        expect(not isinstance(one, list), nested)
        expect(
            isinstance(one, dict) and "role" in one and isinstance(one.get("content"), str),
            f'A message is a dict with a "role", and text as its "content", not {one!r:.80}.',
        )
    return messages


def what_is_sent(memory: Callable[..., Any], history: Messages, *arguments: Any) -> Messages:
    """What a memory returns, which must be messages, and must leave the history as it was."""
    given = deepcopy(history)
    returned = memory(given, *arguments)
    expect(returned is not None, "Your function returned None. Return a list of messages.")
    sent = as_messages(returned)
    expect(given == history, "Your function changed the list that it was given. Build a new one.")
    return sent


def expect_sent(sent: Messages, wanted: Messages, when: str, hint: str) -> None:
    """Show both lists if they differ. Where that would not show how, spell the difference out."""
    if sent == wanted:
        return
    yours, right = _listed(sent), _listed(wanted)
    if len(sent) != len(wanted) or _visible(yours) != _visible(right):
        raise NotYet(f"{when}, yours sent {yours}\nIt should send {right}\n{hint}")
    mine, theirs = next(pair for pair in zip(sent, wanted, strict=True) if pair[0] != pair[1])
    raise NotYet(
        f"{when}, yours sent {mine!a} in place of {theirs!a}. They look alike when printed, but "
        "the message should be sent exactly as it was."
    )


def facts_in(sent: Messages, when: str) -> list[str]:
    """The facts in a note, sorted, since neither their order nor their spacing matters."""
    if not sent:
        return []
    expect(
        len(sent) == 1 and sent[0]["role"] == "system",
        f"{when}, yours sent {_listed(sent)}\nThe note should be one system message.",
    )
    lines = [" ".join(line.split()) for line in sent[0]["content"].splitlines()]
    heading, *facts = [line for line in lines if line] or [""]
    expect(
        heading.endswith(":"),
        f'{when}, your note starts {heading!r:.80}. Keep "Facts about the user:" as its first '
        "line, and put each fact on a line of its own.",
    )
    expect(facts, f"{when}, yours sent a note with no facts in it. Return an empty list instead.")
    return sorted(fact.lstrip("-*• ") for fact in facts)


def _listed(messages: Messages) -> str:
    lines = [f"{one['role']}: {one['content']}".rstrip("\n") for one in messages]
    return "".join(["these messages:", *(f"\n  {line}" for line in lines)]) if lines else "nothing."


def _visible(text: str) -> str:
    return "".join(letter for letter in text if letter.isprintable() and not letter.isspace())
