"""What two small models wrote about the example conversations, as recorded by scripts/record.py.

recorded.py has the large model.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memsim._support.errors import MemsimError
from memsim._support.paths import bundled
from memsim._support.progress import progress
from memsim.analysis.recall import score
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.core.passage import Passage
from memsim.core.request import Limits, Request
from memsim.models.model import Model
from memsim.models.reply_cache import digest
from memsim.text.words import says

FORMAT = 1
ORDERS = SUMMARY_FIRST, NEW_FIRST = "summary first", "new turns first"
OUTCOMES = RIGHT, DECLINED, WRONG = "right", "no answer", "wrong"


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


def outcome(answer: str, probe: Probe) -> str:
    """An answer's mark, by its words alone."""
    if says(answer, probe.answers):
        return RIGHT
    return DECLINED if says(answer, ["unanswerable", "don't know"]) else WRONG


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


def check_model(model: object) -> None:
    if model is not None and not isinstance(model, Model):
        raise MemsimError(f"model is a memsim.Model(name, base_url), not {model!r:.40}.")
