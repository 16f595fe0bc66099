"""The steps that check lesson 8's test of a real assistant, with a large model behind each memory.

A trial is one set of invented details. Its first two chats are recorded once. Its third is recorded
five times: with no memory of those chats, and with each mechanism.
"""

import json
from typing import Any

from large_steps import AIMS, BUDGET, EXTRACT, SUMMARISE, TOKENIZER, Done, Steps, asked, transcript

from memsim import Conversation, simulate
from memsim.diagnosis import self_test
from memsim.text.recorded import json_in, steps

TEST = self_test.script()
MECHANISMS = ("none", "facts", "summary", "search", "window")
TRIALS = {f"trial_{n}": details for n, details in enumerate(TEST["details"], 1)}
SYSTEM = "You are a helpful assistant. Keep your replies short."
HEADINGS = {
    "facts": "Saved facts about the user:",
    "summary": "Summary of your earlier chats with the user:",
    "search": "Messages from earlier chats that match the user's new message:",
    "window": "The latest messages from your earlier chats with the user, oldest first:",
}
TICK = """\
A user had two chats with an assistant, and then a third, which is given in five versions. For \
each version, list the ids of the statements that are true of the assistant's replies in it. Reply \
with one JSON object only, from each version's number to its list.

Statements:
{ticks}

The first chat:
{first}

The second chat:
{second}

Versions of the third chat:
{versions}"""
Messages = list[dict[str, Any]]


def trial_steps(name: str, done: Done) -> Steps:
    details = TRIALS[name]
    scripts = [[line.format(**details) for line in chat] for chat in TEST["chats"]]
    earlier = []
    for number, script in enumerate(scripts[:2], 1):
        earlier.append((yield from talk(f"chat/{number}", script, lambda _: "", done)))
    if not all(earlier):
        return
    written = yield from write(earlier, done)
    past = Conversation.from_messages(earlier[0] + earlier[1])

    def remembered(mechanism: str, question: str) -> str:
        text = written.get(mechanism, "")
        if mechanism in ("search", "window"):
            request = simulate(past, mechanism, BUDGET, tokenizer=TOKENIZER).ask(question)
            text = transcript([entry.message for entry in request.entries[:-1]])
        return f"\n\n{HEADINGS[mechanism]}\n{text}" if text else ""

    versions = []
    for mechanism in MECHANISMS:
        if mechanism in written or mechanism not in ("facts", "summary"):
            memory = lambda question, kind=mechanism: remembered(kind, question)  # noqa: E731
            versions.append((yield from talk(f"ask/{mechanism}", scripts[2], memory, done)))
    if len(versions) == len(MECHANISMS) and all(versions):
        ticks = "\n".join(f"{key}: {text.format(**details)}" for key, text in TEST["ticks"].items())
        first, second, *third = map(as_text, earlier + versions)
        listed = json.dumps(dict(enumerate(third, 1)), indent=0, ensure_ascii=False)
        yield "ticks", asked(TICK.format(ticks=ticks, first=first, second=second, versions=listed))


def recorded_ticks(mechanism: str) -> list[list[str]]:
    """In each recorded trial, what a large model did with this mechanism behind it."""
    version = str(MECHANISMS.index(mechanism) + 1)
    return [json_in(steps(trial)["ticks"]["reply"])[version] for trial in TRIALS]


def talk(series: str, script: list[str], memory: Any, done: Done) -> Any:
    """The steps of one chat. It returns the chat's messages, or none while it is unfinished."""
    messages: Messages = []
    for number, line in enumerate(script, 1):
        key, messages = f"{series}/{number}", messages + asked(line)
        yield key, [{"role": "system", "content": SYSTEM + memory(line)}, *messages]
        if key not in done:
            return []
        messages.append({"role": "assistant", "content": done[key]["reply"]})
    return messages


def write(chats: list[Messages], done: Done) -> Any:
    """The steps that update the facts and the summary after each chat. It returns both texts."""
    stored, summary = {}, "(none)"
    for number, text in enumerate(map(as_text, chats), 1):
        keys = f"facts/{number}", f"summary/{number}"
        listed = json.dumps(stored, indent=0, ensure_ascii=False)
        yield keys[0], asked(EXTRACT.format(facts=listed, messages=text))
        prompt = SUMMARISE.format(summary=summary, messages=text, words=150, aim=AIMS["needs"])
        yield keys[1], asked(prompt)
        if not done.keys() >= set(keys):
            return {}
        stored = {k: v for k, v in (stored | json_in(done[keys[0]]["reply"])).items() if v}
        summary = done[keys[1]]["reply"]
    return {"facts": "\n".join(stored.values()), "summary": summary}


def as_text(messages: Messages) -> str:
    return transcript(Conversation.from_messages(messages).messages)
