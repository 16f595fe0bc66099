"""Find the evidence for a probe that names none, such as a user's own question and answer."""

from collections.abc import Sequence
from dataclasses import replace

import regex

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation, Probe
from memsim.text.words import NEGATION, keywords, says

CLAUSE_END = regex.compile(r"[.,;:!?]\s|\n| but | and ")


def with_evidence(probe: Probe, chat: Conversation) -> Probe:
    """The probe, with any evidence that it lacks taken from the messages that have its answers."""
    if not probe.evidence:
        if not any(answer.strip() for answer in probe.answers):
            raise MemsimError(f"Give the answer that you expect to {probe.question!r}.")
        probe = replace(probe, evidence=_saying(chat, probe.answers))
    if probe.outdated and not probe.outdated_evidence:
        old = set(_saying(chat, probe.outdated)) - set(probe.evidence)
        probe = replace(probe, outdated_evidence=sorted(old))
    return probe


def _saying(chat: Conversation, answers: Sequence[str]) -> list[int]:
    """The best matches there are: the very phrase, the phrase after a "not", or just its words."""
    phrase = regex.compile(
        "|".join(_phrase(answer) for answer in answers if answer.strip()) or "(?!)"
    )
    texts = [message.content.replace("’", "'") for message in chat.messages]
    exact = [n for n, text in enumerate(texts) if phrase.search(text)]
    affirmed = [n for n in exact if any(not _negated(match) for match in phrase.finditer(texts[n]))]
    loose = [answer for answer in answers if keywords(answer)]
    return affirmed or exact or [n for n, text in enumerate(texts) if says(text, loose)]


def _phrase(answer: str) -> str:
    """Letter case matters only where it is all that tells Will from will."""
    spelt = r"\s+".join(map(regex.escape, answer.replace("’", "'").split()))
    return rf"(?<!\w|\d[.,:])(?{'i' if keywords(answer) else ''}:{spelt})(?![\w+#]|[.,:]\d)"


def _negated(match: "regex.Match[str]") -> bool:
    before = match.string[max(match.start() - 80, 0) : match.start()]
    return bool(NEGATION.search(CLAUSE_END.split(before.lower())[-1]))
