"""The prompts of the large model's recording, and the steps in which they are used.

Each function yields (key, messages) for the steps whose inputs are among those `done`.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from memsim import Conversation, Message
from memsim.text.recorded import PROMPTS, SIZES, UNFOLDED, chunk_ends, json_in

Done = dict[str, dict[str, Any]]
Steps = Iterator[tuple[str, list[dict[str, Any]]]]

SUMMARISE = """\
Summary so far:
{summary}

New messages:
{messages}

Write a new summary to replace both, in at most {words} words. {aim} Reply with the summary only."""
AIMS = {
    "story": "Tell the story of the conversation so far.",
    "needs": "Keep what an assistant that continues this chat will need.",
}
CONTROLS = [("needs", 150), ("story", 60)]

EXTRACT = """\
You keep a chat assistant's long-term memory of its user.

Stored facts, by key:
{facts}

New messages:
{messages}

Save what is worth remembering about the user in later chats, each fact as one short sentence. \
Reply with one JSON object only. A new key adds a fact, a stored key replaces that fact, and a \
stored key with the value null deletes it. Leave out the facts that do not change."""


def asked(prompt: str) -> list[dict[str, Any]]:
    return [{"role": "user", "content": prompt}]


def transcript(messages: Sequence[Message]) -> str:
    return "\n".join(f"{m.role.capitalize()}: {m.shown}" for m in messages)


def chunks(chat: Conversation, turns: int) -> list[str]:
    stops = [chat.length_after(turn) for turn in chunk_ends(turns)]
    spans = zip([chat.system_length, *stops], stops, strict=False)
    return [transcript(chat.messages[start:stop]) for start, stop in spans]


def summaries(chat: Conversation, done: Done) -> Steps:
    texts = chunks(chat, len(chat.turns) - UNFOLDED)
    for prompt in PROMPTS:
        for words in SIZES:
            name = f"{prompt}/{words}"
            yield from chain(f"summary/{name}", "(none)", texts, AIMS[prompt], words, done)
            # The control rewrites the first generation as often, with no new text.
            if (prompt, words) in CONTROLS and (first := done.get(f"summary/{name}/1")):
                nothing = ["(none)"] * (len(texts) - 1)
                aim = AIMS[prompt]
                yield from chain(f"control/{name}", first["reply"], nothing, aim, words, done)


def chain(series: str, summary: str, texts: list[str], aim: str, words: int, done: Done) -> Steps:
    for number, text in enumerate(texts, 1):
        key = f"{series}/{number}"
        yield key, asked(SUMMARISE.format(summary=summary, messages=text, words=words, aim=aim))
        if key not in done:
            return
        summary = done[key]["reply"]


def facts(chat: Conversation, done: Done) -> Steps:
    stored: dict[str, str] = {}
    for number, text in enumerate(chunks(chat, len(chat.turns)), 1):
        key = f"facts/{number}"
        listed = json.dumps(stored, indent=0, ensure_ascii=False)
        yield key, asked(EXTRACT.format(facts=listed, messages=text))
        if key not in done:
            return
        stored = {k: v for k, v in (stored | json_in(done[key]["reply"])).items() if v}


def every_step(name: str, chat: Conversation, done: Done) -> Steps:
    yield from summaries(chat, done)
    yield from facts(chat, done)
