"""Names that `memsim.models.recordings` once defined, and still answers to."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean
from typing import Any

from memsim._released.analysis_survival import refold
from memsim._released.text_condenser import Condenser, gist, specifics
from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation
from memsim.memory.summary import Generation
from memsim.models.model import Model
from memsim.models.recordings import (
    NEW_FIRST,
    ORDERS,
    SUMMARY_FIRST,
    _load,
    check_model,
)
from memsim.text.summarisers import Summariser

BUILT_IN = {"built-in (gist)": Condenser(gist), "built-in (specifics)": Condenser(specifics)}


@dataclass(frozen=True)
class Series:
    """One summariser's work. `control` is its first summary, then rewrites with no new text."""

    generations: list[Generation]
    control: list[Generation]
    note: str


def summaries(
    chat_name: str = "riya", order: str = SUMMARY_FIRST, model: Model | None = None
) -> dict[str, Series]:
    """Each summariser's series on the same chunks of an example: built-in, recorded, and `model`.

    `order` is how the recorded models were given their last summary and the new turns.
    """
    if order not in ORDERS:
        raise MemsimError(f"order is {SUMMARY_FIRST!r} or {NEW_FIRST!r}, not {order!r}.")
    check_model(model)
    chat, recording = _load("summaries", chat_name)
    chunks = tuple(range(start, stop) for start, stop in recording["chunks"])
    limit = round(mean(len(t.split()) for one in recording["series"] for t in one["generations"]))
    found = {}
    for one in recording["series"]:
        if one["order"] == order:
            name, note = one["model"].rpartition("/")[2], f"{_note(one)}; input: {order}."
            found[name] = _series(chat, chunks, one["generations"], one["control"], note)
    like = next(iter(found.values()))

    def live(summariser: Summariser, who: str) -> Series:
        made = [refold(chat, each, summariser, limit) for each in (like.generations, like.control)]
        return Series(made[0], made[1], f"{who} At most {limit} words, the recordings' mean.")

    rules = {name: live(one, "Rules, with no model.") for name, one in BUILT_IN.items()}
    yours = {f"yours ({model.name})": live(model.summarise, f"{model.name}.")} if model else {}
    return rules | found | yours


def _series(
    chat: Conversation, chunks: Sequence[range], texts: list[str], control: list[str], note: str
) -> Series:
    generations = [
        Generation(number, chat.turn_of(chunk.stop - 1), chunk, text)
        for number, (chunk, text) in enumerate(zip(chunks, texts, strict=True), 1)
    ]
    first, nothing = generations[0], range(chunks[0].stop, chunks[0].stop)
    rewrites = [Generation(n, first.turn, nothing, text) for n, text in enumerate(control[1:], 2)]
    return Series(generations, [first, *rewrites], note)


def _note(recorded: dict[str, Any]) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in recorded["settings"].items())
    model = f"{recorded['model']} at {recorded['revision'][:7]}"
    return f"{model}; prompt {recorded['prompt']!r}; {settings}"
