"""The large model's recorded answers, replies and summaries, for the lessons to show.

text/recorded.py reads the files, and memory/recorded.py replays them as memories.
"""

from functools import cache
from typing import Any, NamedTuple, Protocol, runtime_checkable

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.probe import Probe
from memsim.core.request import Request
from memsim.memory.recorded import ModelSummary
from memsim.memory.summary import Generation
from memsim.memory.window import Window
from memsim.support.errors import MemsimError
from memsim.support.progress import progress
from memsim.text import recorded
from memsim.text.answers import says

ANSWERED = ("window", "model_summary", "model_facts")
OUTCOMES = RIGHT, DECLINED, WRONG = "right", "no answer", "wrong"
# Each lesson's headline loss: the example, the memory, the budget and the question.
LOSSES = {
    "snack": ("riya", "window", 600, "Suggest a snack for the train."),
    "booking": ("riya", "model_summary", 1200, "What is my booking number?"),
    "sister": ("riya", "window+facts", 600, "What is my sister called?"),
    "address": ("riya", "search", 250, "Where do I live?"),
}


class Reply(NamedTuple):
    """What the model replied to `messages`, the request that `memory` built after `turn`."""

    turn: int
    memory: str
    budget: int
    messages: list[dict[str, Any]]
    text: str
    date: str


@runtime_checkable
class Reader(Protocol):
    """What `answers` needs of a `memsim.Model`."""

    def answer(self, request: Request) -> str: ...


def replies(loss: str) -> tuple[Reply, Reply]:
    """Its replies just before and just after one of the LOSSES."""
    if loss not in LOSSES:
        raise MemsimError(f"No replies were recorded for {loss!r}, only for {', '.join(LOSSES)}.")
    name, memory, budget, _ = LOSSES[loss]
    before, after = (
        Reply(step["turn"], memory, budget, step["messages"], step["reply"], step["date"])
        for step in (recorded.steps(name)[f"reply/{loss}/{when}"] for when in ("before", "after"))
    )
    return before, after


def generations(name: str, prompt: str = "needs", words: int = 150) -> list[Generation]:
    """Its running summary of an example."""
    run = simulate(example(name), ModelSummary(prompt, words), tokenizer="words")
    return list(run.state(ModelSummary.name).generations)


def history(name: str, memory: str) -> list[dict[str, Any]]:
    """The stored request from which it answered an example's probes, less the questions."""
    return list(recorded.steps(name)[f"answers/{memory}"]["messages"][:-1])


def answers(model: Reader | None = None) -> pd.DataFrame:
    """Its answer to every probe under each of the ANSWERED memories, from the final request.

    `recall` is whether the stored request has the answer's words, and `matches` whether the reply
    has. `mark` is "right", "no answer" or "wrong", as the model labelled it in a fresh context.

    Your own `model` gets the same requests, one question a call. Its answers are marked by their
    words, so the probes that are requests ("Suggest a snack") are left out.
    """
    if model is not None and not isinstance(model, Reader):
        raise MemsimError(f"model is a memsim.Model(name, base_url), not {model!r:.40}.")
    table = _answers().copy()
    if not model:
        return table
    table = table[table["question"].str.endswith("?")].reset_index(drop=True)
    given = []
    marks = []
    for row in progress(table.to_dict("records"), "Asking", unit=" questions"):
        name = row["conversation"]
        asked = {"role": "user", "content": row["question"]}
        chat = Conversation.from_messages([*history(name, row["memory"]), asked])
        given.append(model.answer(simulate(chat, tokenizer="words").request(len(chat.turns))))
        marks.append(outcome(given[-1], example(name).probes[row["probe"]]))
    return table.assign(answer=given, matches=[mark == "right" for mark in marks], mark=marks)


def outcome(answer: str, probe: Probe) -> str:
    """An answer's mark, by its words alone."""
    if says(answer, probe.answers):
        return RIGHT
    return DECLINED if says(answer, ["unanswerable", "don't know"]) else WRONG


@cache
def _answers() -> pd.DataFrame:
    rows = []
    for name in EXAMPLES:
        chat = example(name)
        steps = recorded.steps(name)
        for memory in ANSWERED:
            given, marks = (
                recorded.json_in(steps[f"{kind}/{memory}"]["reply"])
                for kind in ("answers", "marks")
            )
            recall = _recall(name, memory)
            for n, probe in enumerate(chat.probes):
                answer = given[str(n + 1)]
                mark = marks[str(n + 1)]
                row = (probe.question, probe.kind, recall[n], answer, says(answer, probe.answers))
                rows.append((name, memory, n, *row, mark))
    columns = "conversation memory probe question kind recall answer matches mark".split()
    return pd.DataFrame(rows, columns=columns)


def _recall(name: str, memory: str) -> list[float]:
    """Recall in a stored request, whichever tokenizer is at hand."""
    kept = sum(message["role"] != "system" for message in history(name, memory))
    # The recorded memories send the same with no budget.
    replayed = Window(messages=kept) if memory == "window" else memory
    return list(simulate(example(name), replayed, tokenizer="words").scores()["recall"])
