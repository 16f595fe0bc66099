"""Recall, which here means only that the evidence was in the request. A model can still miss it.

Messages sent word for word count if they are the probe's evidence. A summary or a fact counts only
if it comes from the evidence and one of its lines has the answer's words.
"""

from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.conversation import Probe
from memsim.core.passage import Passage
from memsim.core.request import Request
from memsim.text.words import says

IN_REQUEST = "in the request"
MISSING = "missing"
OUTDATED = "outdated"
BOTH = "both old and new"
NOT_SAID = "not said yet"


class Score(NamedTuple):
    """`recall` is from 0 to 1, and None until the answer has been said."""

    verdict: str
    recall: float | None
    via: tuple[str, ...] = ()  # the parts that sent any of the answer
    outdated_via: tuple[str, ...] = ()
    unsent: tuple[int, ...] = ()  # evidence that was said and is not in the request


def score(probe: Probe, request: Request) -> Score:
    """Look for the probe's answer, and any outdated one, in a request for its question."""
    length = request.chat.length_after(request.turn - 1)
    said = [place for place in probe.evidence if place < length]
    if not said or (probe.needs_all and len(said) < len(probe.evidence)):
        return Score(NOT_SAID, None)
    if request.overflow:
        return Score(MISSING, 0.0, unsent=tuple(said))
    pinned = Passage(0, request.limits.pinned(request.chat), mechanism="system")
    sent: set[int] = set()
    via, outdated_via = {}, {}
    for passage in (pinned, *request.passages):
        if found := _carried(passage, said, probe.answers):
            sent.update(found)
            via[passage.mechanism] = True
        if _carried(passage, probe.outdated_evidence, probe.outdated, unless=probe.answers):
            outdated_via[passage.mechanism] = True
    recall = len(sent) / len(said) if probe.needs_all else float(bool(sent))
    if outdated_via:
        verdict = BOTH if recall == 1 else OUTDATED
    else:
        verdict = IN_REQUEST if recall == 1 else MISSING
    unsent = tuple(place for place in said if place not in sent)
    return Score(verdict, recall, tuple(via), tuple(outdated_via), unsent)


def _carried(
    passage: Passage, evidence: Sequence[int], answers: Sequence[str], unless: Sequence[str] = ()
) -> Sequence[int]:
    """The evidence that a passage stands for."""
    covered = [place for place in evidence if passage.start <= place < passage.stop]
    if passage.text is None:
        return covered
    if covered or not passage.sources:
        # "Moved from Leeds to York" gives the new answer, not the old one.
        lines = passage.text.splitlines()
        if any(says(line, answers) and not says(line, unless) for line in lines):
            return evidence
    return []
