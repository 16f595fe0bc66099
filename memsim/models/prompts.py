"""What a real model is asked when it summarises, extracts or reads, and how its facts are read."""

import json
from collections.abc import Sequence
from typing import Any

import regex

from memsim.chat.blocks import valid_text
from memsim.chat.message import Message
from memsim.text.fact import Fact, as_fact
from memsim.text.words import words

SUMMARISE = """\
Summary so far:
{summary}

New messages:
{messages}

Rewrite the summary so that it covers the new messages too, in at most {words} words. Keep what \
matters about the user, with names and numbers. Add nothing that was not said. Reply with the \
summary only."""

EXTRACT = """\
Do not answer the user's message. List the lasting facts that it states about the user, one to a \
line, as "topic: fact". A fact replaces an earlier one on the same topic. So use the topics name, \
age, home, job, employer and diet where they fit, and otherwise a narrow topic. Leave out \
questions, guesses and passing remarks. If there is no such fact, reply NONE."""

# Small models follow examples far better than instructions.
EXTRACT_EXAMPLES = [
    ("I'm Wanjiru, and I have just moved to Ghent.", "name: Wanjiru\nhome: Ghent"),
    ("How long does rice take to cook?", "NONE"),
    ("Long day. I'm a welder, and my parrot Kiwi hates it.", "job: welder\nparrot: called Kiwi"),
    ("Thanks, that helps.", "NONE"),
]
EXAMPLE_WORDS = {"wanjiru", "ghent", "welder", "parrot", "kiwi"}  # and they copy from them

ANSWER = """\
{question}

Answer in a few words, from the conversation above. If it is not there, say "I don't know"."""

NO_FACTS = "NONE"
NOTHING = regex.compile(r"\W*(?:none|n/a|no facts?)?\W*", regex.IGNORECASE)
BULLET_OR_FENCE = regex.compile(r"^[ \t]*(?:[-*•] |\d+[.)] |```\w*)|\*\*", regex.MULTILINE)
FACT_LINE = regex.compile(r"(\w[\w '’:/-]{0,60}?)(?::\s+|：)(\S.*)")
LONGEST_FACT = 300  # characters


def transcript(messages: Sequence[Message]) -> str:
    """Messages as plain text, each after the name of its speaker."""
    return "\n".join(f"{m.name or m.role.capitalize()}: {m.shown}" for m in messages)


def extraction(message: str) -> list[dict[str, Any]]:
    """The messages that ask for the facts in one user message."""
    messages = [Message("system", EXTRACT)]
    for said, facts in EXTRACT_EXAMPLES:
        messages += [Message("user", said), Message("assistant", facts)]
    return [m.to_dict() for m in [*messages, Message("user", valid_text(message))]]


def read_facts(reply: str, message: str) -> tuple[list[Fact], int]:
    """The facts in a reply to `extraction(message)`, and how many of its lines were not facts."""
    reply = BULLET_OR_FENCE.sub("", reply)
    try:
        found = _from_json(json.loads(reply))  # some models answer in JSON whatever is asked
    except (ValueError, RecursionError):
        found = [_from_line(line) for line in reply.splitlines() if not NOTHING.fullmatch(line)]
    facts = [fact for fact in found if fact and len(fact.text) <= LONGEST_FACT]
    unsaid = {word for word in EXAMPLE_WORDS if word not in message.casefold()}
    facts = [fact for fact in facts if unsaid.isdisjoint(words(fact.text))]
    stated = [fact for fact in facts if not NOTHING.fullmatch(fact.text.rpartition(": ")[2])]
    return _one_for_each_topic(stated), len(found) - len(facts)


def _one_for_each_topic(facts: list[Fact]) -> list[Fact]:
    """Join one reply's facts on a topic, such as two allergies, or the last would replace all."""
    texts: dict[str, list[str]] = {}
    for fact in dict.fromkeys(facts):
        texts.setdefault(fact.key, []).append(fact.text)
    return [Fact(key, "; ".join(said)) for key, said in texts.items()]


def _from_line(line: str) -> Fact | None:
    match = FACT_LINE.fullmatch(line.strip())
    return _fact(*match.groups()) if match else None


def _from_json(value: Any) -> list[Fact | None]:
    if isinstance(value, list):
        return [fact for item in value for fact in _from_json(item)]
    if isinstance(value, str):
        return [_from_line(_tidy(value)) or as_fact(_tidy(value))]
    if not isinstance(value, dict):
        return [None]
    if isinstance(value.get("facts"), list | dict):
        return _from_json(value["facts"])
    topic = value.get("topic") or value.get("key")
    said = [text for name, text in value.items() if name not in ("topic", "key")]
    pairs = [(topic, said[0])] if topic and len(said) == 1 else value.items()
    return [_fact(str(k), str(v)) if isinstance(v, str | int | float) else None for k, v in pairs]


def _fact(topic: str, text: str) -> Fact:
    """The topic stays in the text, since a model may write no more than "home: Pune"."""
    topic, text = _tidy(topic), _tidy(text)
    if topic.casefold() == "topic":  # the form was copied, and these must not replace each other
        return _from_line(text) or as_fact(text)
    return Fact(topic.casefold(), f"{topic}: {text}")


def _tidy(text: str) -> str:
    return " ".join(valid_text(text).split())
