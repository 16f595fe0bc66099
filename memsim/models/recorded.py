"""The large model's recorded answers, replies and summaries, for the lessons to show.

text/recorded.py reads the files, and memory/recorded.py replays them as memories.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

from memsim._support.errors import MemsimError
from memsim.analysis.simulation import simulate
from memsim.chat.examples import EXAMPLES, example
from memsim.memory.recorded import ModelSummary
from memsim.memory.summary import Generation
from memsim.memory.window import Window
from memsim.text import recorded
from memsim.text.words import says

if TYPE_CHECKING:
    import pandas as pd

TOKENIZER = "o200k_base"  # in which the recorded requests' budgets are counted
BUDGET = 1200  # of the requests from which it answered the probes
ANSWERED = ("window", "model_summary", "model_facts")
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


def control(name: str, prompt: str = "needs", words: int = 150) -> list[Generation]:
    """The first generation, and then its rewrites with no new text. Two settings have them."""
    first = generations(name, prompt, words)[0]
    texts = recorded.replies(recorded.steps(name), f"control/{prompt}/{words}")
    if not texts:
        raise MemsimError(f"No control was recorded for {prompt!r} at {words} words.")
    return [first, *(Generation(n, first.turn, range(0), t) for n, t in enumerate(texts, 2))]


def answers() -> "pd.DataFrame":
    """Its answer to every probe under each of the ANSWERED memories, from the final request.

    `recall` is whether the stored request has the answer's words, and `matches` whether the reply
    has. `mark` is "right", "no answer" or "wrong", as the model labelled it in a fresh context.
    """
    import pandas as pd

    rows = []
    for name in EXAMPLES:
        chat, steps = example(name), recorded.steps(name)
        for memory in ANSWERED:
            given, marks = (
                recorded.json_in(steps[f"{kind}/{memory}"]["reply"])
                for kind in ("answers", "marks")
            )
            recall = _recall(name, memory, steps[f"answers/{memory}"]["messages"][:-1])
            for n, probe in enumerate(chat.probes):
                answer, mark = given[str(n + 1)], marks[str(n + 1)]
                row = (probe.question, probe.kind, recall[n], answer, says(answer, probe.answers))
                rows.append((name, memory, *row, mark))
    columns = "conversation memory question kind recall answer matches mark".split()
    return pd.DataFrame(rows, columns=columns)


def _recall(name: str, memory: str, history: list[dict[str, Any]]) -> list[float]:
    """Recall in a stored request, whichever tokenizer is at hand."""
    if memory == "window":  # the recorded memories send the same with no budget
        kept = sum(message["role"] != "system" for message in history)
        return list(
            simulate(example(name), Window(messages=kept), None, 0, "words").scores().recall
        )
    return list(simulate(example(name), memory, tokenizer="words").scores()["recall"])
