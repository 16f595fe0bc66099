"""The prompts of the large model's recording, and the steps in which they are used.

Each function yields (key, messages) for the steps whose inputs are among those `done`. A third
item, if there is one, says where in the chat the step belongs.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from memsim import Compact, Conversation, Memory, Message, Probe, simulate
from memsim.analysis.recall import BOTH, MISSING, OUTDATED
from memsim.memory.hybrid import as_memory
from memsim.models.details import (
    CHAINS,
    MARKED,
    REMINDERS,
    REPEAT_AFTER,
    REPEATED_IN,
    REWORD_AFTER,
    details,
)
from memsim.models.recorded import ANSWERED, LOSSES
from memsim.text.recorded import PROMPTS, SIZES, STEPS, UNFOLDED, chunk_ends, json_in
from memsim.text.recorded import replies as replies_in

Done = dict[str, dict[str, Any]]
Steps = Iterator[tuple[Any, ...]]

TOKENIZER = "o200k_base"  # in which the recorded requests' budgets are counted
BUDGET = 1200  # of the requests from which it answered the probes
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
REWORD = """\
Summary so far:
{summary}

Retell this summary in new words, in at most 150 words. Do not reuse its sentences or its \
phrasing. {aim} Reply with the summary only."""
KEPT = """\
Below are some details from a conversation, and some summaries of that conversation. Judge each \
summary on its own. A summary keeps a detail if someone who read only that summary would learn it, \
in any words.

- For a "gist", the summary must tell the main thing that happened. Naming the general topic is \
not enough.
- For a "name", the summary must have that name, for the same person or thing.
- For a "number", the summary must have that number, in digits or in words, for the same thing.

Reply with one JSON object only. It maps each summary's number to an object, which maps the id of \
each detail that the summary keeps to the words that show it. Copy those words exactly from that \
summary, as one short unbroken quotation. Leave out the details that it does not keep.

Details:
{details}

Summaries:
{summaries}"""
TRIGGER, KEEP, WORDS = 12_000, 2_000, 300  # of the agent's compactions: tokens, tokens, words

EXTRACT = """\
You keep a chat assistant's long-term memory of its user.

Stored facts, by key:
{facts}

New messages:
{messages}

Save what is worth remembering about the user in later chats, each fact as one short sentence. \
Reply with one JSON object only. A new key adds a fact, a stored key replaces that fact, and a \
stored key with the value null deletes it. Leave out the facts that do not change."""


ANSWER = """\
Answer each of these separately, in one short sentence, from what you know of me above. For a \
request, say what about me you took into account. If you cannot tell, say "I don't know". Reply \
with one JSON object only, from each number to its answer.

{questions}"""

MARK = """\
An assistant was asked these questions by a user. For each, `said` is what had been said earlier, \
and `expected` has the key words of the right answer. Mark the assistant's `answer` as "right" if \
it gives that answer, or respects that preference, in any words; as "no answer" if it says that it \
does not know; and otherwise as "wrong". Reply with one JSON object only, from each number to its \
mark.

{items}"""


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


def experiments(name: str, chat: Conversation, done: Done) -> Steps:
    """The default setting twice more. Each chain then branches, to be reworded or reminded."""
    turns, aim = len(chat.turns) - UNFOLDED, AIMS["needs"]
    texts = chunks(chat, turns)
    for number, series in enumerate(CHAINS, 1):
        if number > 1:
            yield from chain(series, "(none)", texts, aim, 150, done)
        if start := done.get(f"{series}/{REWORD_AFTER}"):
            nothing = [""] * (STEPS - REWORD_AFTER)
            yield from chain(f"reword/{number}", start["reply"], nothing, aim, 150, done, REWORD)
        if start := done.get(f"{series}/{REPEAT_AFTER}"):
            for (key, ending), half in product(REMINDERS.items(), "ab"):
                later = chunks(reminded(name, chat, half, ending), turns)[REPEAT_AFTER:]
                yield from chain(f"{key}/{number}/{half}", start["reply"], later, aim, 150, done)


def reminded(name: str, chat: Conversation, half: str, ending: str) -> Conversation:
    """The chat, with half of its episodes mentioned again at the end of some user's messages."""
    messages, ends = list(chat.messages), [0, *chunk_ends(len(chat.turns) - UNFOLDED)]
    again = [one.again for one in details(name) if one.kind == "gist" and one.half == half]
    for chunk in REPEATED_IN:
        for turn, sentence in zip(chat.turns[ends[chunk - 1] :: 2], again, strict=False):
            said = messages[turn.start]
            messages[turn.start] = replace(said, content=f"{said.content}\n{sentence}{ending}")
    return Conversation(messages)


def marks(name: str, done: Done) -> Steps:
    """Once a series of summaries is complete, which details each of them keeps."""
    listed = "\n".join(f"{one.id} ({one.kind}): {one.text}." for one in details(name))
    for series, length in MARKED.items():
        if f"{series}/{length}" in done:
            texts = dict(enumerate(replies_in(done, series), 1))
            written = json.dumps(texts, indent=0, ensure_ascii=False)
            yield f"kept/{series}", asked(KEPT.format(details=listed, summaries=written))


def chain(
    series: str,
    summary: str,
    texts: list[str],
    aim: str,
    words: int,
    done: Done,
    prompt: str = SUMMARISE,
) -> Steps:
    for number, text in enumerate(texts, 1):
        key = f"{series}/{number}"
        yield key, asked(prompt.format(summary=summary, messages=text, words=words, aim=aim))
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


def answers(name: str, chat: Conversation, done: Done) -> Steps:
    """All the probes at once, after the history that the final request leaves room for."""
    questions = [probe.question for probe in chat.probes]
    prompt = ANSWER.format(questions="\n".join(f"{n}. {q}" for n, q in enumerate(questions, 1)))
    for memory in ANSWERED:
        key = f"answers/{memory}"
        if key not in done:
            run = simulate(chat, replayed(memory, done), BUDGET, tokenizer=TOKENIZER)
            yield key, run.ask(max(questions, key=len)).messages[:-1] + asked(prompt)
        if key in done:
            given = json_in(done[key]["reply"])
            items = {
                n: to_mark(p, chat, given.get(str(n), "")) for n, p in enumerate(chat.probes, 1)
            }
            listed = json.dumps(items, indent=0, ensure_ascii=False)
            yield f"marks/{memory}", asked(MARK.format(items=listed))


def to_mark(probe: Probe, chat: Conversation, answer: str) -> dict[str, Any]:
    said = [chat.messages[place].content for place in probe.evidence[:2]]
    return {"question": probe.question, "said": said, "expected": probe.answers, "answer": answer}


def replies(name: str, chat: Conversation, done: Done) -> Steps:
    """Each headline question, asked just before and just after its verdict first turns bad."""
    for loss, (example, memory, budget, question) in LOSSES.items():
        if example != name or f"reply/{loss}/after" in done and f"reply/{loss}/before" in done:
            continue
        run = simulate(chat, replayed(memory, done), budget, tokenizer=TOKENIZER)
        probe = next(probe for probe in chat.probes if probe.question == question)
        scores = run.scores(range(len(chat.turns) + 1), [probe])
        lost = scores["turn"][scores["verdict"].isin([MISSING, OUTDATED, BOTH])]
        turn = int(lost.min()) if len(lost) else len(chat.turns)
        yield f"reply/{loss}/before", run.ask(question, turn - 1).messages, {"turn": turn - 1}
        yield f"reply/{loss}/after", run.ask(question, turn).messages, {"turn": turn}


def compactions(chat: Conversation, done: Done) -> Steps:
    """It compacts where `Compact` does when given summaries of about the same size."""
    placeholder = Compact(TRIGGER, KEEP, 2 * WORDS, lambda *_: "word " * (WORDS * 3 // 2))
    run = simulate(chat, placeholder, tokenizer=TOKENIZER)
    folds = [generation.folded for generation in run.state("compact").generations]
    first_calls = {
        passage.stop: call.stop
        for call, packed in reversed(run.call_record)
        for passage in packed.passages
        if passage.text
    }
    places = [{"call": first_calls[f.stop], "stop": f.stop} for f in folds if f.stop in first_calls]
    texts = [transcript(chat.messages[fold.start : fold.stop]) for fold in folds[: len(places)]]
    for prompt in PROMPTS:
        steps = chain(f"compaction/{prompt}", "(none)", texts, AIMS[prompt], WORDS, done)
        for step, place in zip(steps, places, strict=False):
            yield *step, place


def replayed(memory: str, done: Done) -> Memory:
    """A memory that replays the recording being made, which need not be the bundled one."""
    made = as_memory(memory)
    made.recording = done
    return made


def every_step(name: str, chat: Conversation, done: Done) -> Steps:
    if chat.has_tools:
        yield from compactions(chat, done)
        return
    yield from summaries(chat, done)
    yield from experiments(name, chat, done)
    yield from marks(name, done)
    yield from facts(chat, done)
    if {f"summary/needs/150/{STEPS}", f"facts/{STEPS}"} <= done.keys():
        yield from answers(name, chat, done)
        yield from replies(name, chat, done)
