"""What two small models wrote about the examples, as recorded by scripts/record.py."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from memsim._released.analysis_survival import refold
from memsim._released.text_condenser import Condenser, gist, specifics
from memsim._support.errors import MemsimError
from memsim._support.paths import bundled
from memsim._support.progress import progress
from memsim.analysis.recall import score
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.core.folding import Generation
from memsim.core.passage import Passage
from memsim.core.request import Limits, Request
from memsim.models.model import Model
from memsim.models.recorded import DECLINED as DECLINED
from memsim.models.recorded import OUTCOMES as OUTCOMES
from memsim.models.recorded import RIGHT as RIGHT
from memsim.models.recorded import WRONG as WRONG
from memsim.models.recorded import check_model as check_model
from memsim.models.recorded import outcome as outcome
from memsim.models.reply_cache import digest
from memsim.text.summarisers import Summariser
from memsim.text.words import says

FORMAT = 1
ORDERS = SUMMARY_FIRST, NEW_FIRST = "summary first", "new turns first"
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


@dataclass(frozen=True)
class Reading:
    """A model's `answer` to a probe, from a request that `memory` built."""

    conversation: str
    memory: str
    probe: Probe
    request: Request
    answer: str

    @property
    def present(self) -> bool:
        """Whether the evidence was in the request, which is all that recall measures."""
        return score(self.probe, self.request).recall == 1

    @property
    def right(self) -> bool:
        """Whether the answer has the words of an accepted one. A paraphrase counts as wrong."""
        return says(self.answer, self.probe.answers)

    @property
    def outcome(self) -> str:
        """RIGHT, DECLINED if it says that it cannot tell, or else WRONG."""
        return outcome(self.answer, self.probe)


def written_by(summariser: str, chat_name: str) -> list[str]:
    """The generations of a summary of an example, by "flan-t5-base" or "bart-large-cnn"."""
    for one in _load("summaries", chat_name)[1]["series"]:
        if one["order"] == SUMMARY_FIRST and one["model"].endswith(f"/{summariser}"):
            return list(one["generations"])
    raise MemsimError(f"No summaries were recorded for {summariser!r}.")


def readings(chat_name: str | None = None, model: Model | None = None) -> list[Reading]:
    """The recorded answers for one example or all of them, or `model`'s to the same requests."""
    check_model(model)
    found = []
    for name in EXAMPLES if chat_name is None else [chat_name]:
        chat, recording = _load("readings", name)
        limits = Limits(get_tokenizer("words"), recording["budget"])
        for one in progress(recording["readings"], f"Reading {name}", unit=" requests"):
            probe, passages = chat.probes[one["probe"]], [Passage(*p) for p in one["passages"]]
            request = Request(chat, one["turn"], Message("user", probe.question), passages, limits)
            answer = model.answer(request) if model else one["answer"]
            found.append(Reading(recording["conversation"], one["memory"], probe, request, answer))
    return found


def recording_path(kind: str, chat_name: str) -> Path:
    return bundled("data") / "recordings" / f"{kind}_{chat_name}.json"


def fingerprint(chat: Conversation) -> str:
    """It changes when a message or a probe does."""
    probes = [
        [p.question, p.answers, p.evidence, p.outdated, p.outdated_evidence] for p in chat.probes
    ]
    return digest([[message.to_dict() for message in chat.messages], probes])


def _load(kind: str, chat_name: str) -> tuple[Conversation, dict[str, Any]]:
    chat, name = example(chat_name), chat_name.strip().casefold()
    again = f"Record it with: python scripts/record.py {kind} {name}"
    try:
        recording = json.loads(recording_path(kind, name).read_bytes())
        current = (recording["format"], recording["fingerprint"]) == (FORMAT, fingerprint(chat))
    except (OSError, ValueError, KeyError, TypeError):
        raise MemsimError(f"There is no readable recording of {kind} for {name}. {again}") from None
    if not current:
        raise MemsimError(f"The recording of {kind} no longer matches {name}. {again}")
    return chat, recording
