"""What a run loses, on a chat with no probes, and at what budget that is worth asking."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

from memsim.analysis.evidence import with_evidence
from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import score
from memsim.analysis.run import Run
from memsim.chat.conversation import Probe
from memsim.core.memory import Cause
from memsim.core.passage import Passage, is_note
from memsim.core.request import Request
from memsim.text.words import keywords

SENT, LOST, REFUSED = "sent", "lost", "refused"


def largest_request(run: Run) -> int:
    return max((packed.size for _, packed in run.call_record), default=0)


def suited_budget(full: Run) -> int:
    """Room for what is pinned and a third of the rest, from a run that re-sent everything."""
    size, whole = full.settings.size, largest_request(full)
    pinned = [
        full.settings.fixed + size(call.question, call.question + 1) + size(call.newest, call.stop)
        for call, _ in full.call_record
    ] or [full.settings.fixed]
    # To make room for one huge message would hide every other loss, so that call is refused.
    needed = max(pinned) if max(pinned) < whole * 0.75 else int(median(pinned))
    budget = max(needed + (whole - needed) // 3, 1)
    return budget + -budget % int(10 ** max(len(str(budget)) - 2, 0))  # up, to two figures


def evictions(run: Run) -> dict[int, int]:
    """For each turn whose message a window lost, the turn from which no request carried it."""
    starts = [turn.start for turn in run.chat.turns]
    gone: dict[int, int] = {}
    oldest, following = len(starts) + 1, 0  # the oldest turn that a later call carries
    for call, packed in reversed(run.call_record):
        first = min([call.turn, *(bisect_left(starts, p.start) + 1 for p in packed.passages)])
        gone.update(dict.fromkeys(range(first, oldest), following))
        oldest, following = min(oldest, first), call.turn
    gone.update(dict.fromkeys(range(1, oldest), following))
    return {turn: when for turn, when in sorted(gone.items()) if when}


def fates(request: Request, places: Iterable[int]) -> list[str]:
    """What a request has of each of these messages: SENT, LOST, REFUSED, or what is left of it."""
    sent = {entry.place for entry in request.entries}
    notes = [(p, set(keywords(p.text or ""))) for p in request.passages if is_note(p)]

    def fate(place: int) -> str:
        if request.overflow or place in sent:
            return REFUSED if request.overflow else SENT
        if own := [p.text or "" for p, _ in notes if p.sources == range(place, place + 1)]:
            return f"noted: {'; '.join(own)}"
        # A summary does not say which message a line came from, so all we can show is overlap.
        stems = set[str]().union(*(stems for p, stems in notes if place in p.sources))
        said = re.findall(r"\w[\w'’]*", request.chat.messages[place].content) if stems else []
        left = dict.fromkeys(word for word in said if not stems.isdisjoint(keywords(word)))
        return f"words left: {', '.join(left)}" if left else LOST

    return list(map(fate, places))


def look_into(run: Run, probe: Probe, turn: int, call: int) -> Explanation:
    """Whether a probe's answer is in a request that the chat itself made."""
    request = run.request(turn, call)
    made = [one for one, _ in run.call_record if one.turn == turn][call - 1]
    probe = with_evidence(probe, run.chat)
    said = replace(probe, evidence=[place for place in probe.evidence if place < made.stop])
    # `score` reads finished turns, so present this one as finished at the call.
    question = Passage(made.question, made.question + 1, mechanism="the question")
    found = score(said, replace(request, turn=turn + 1, passages=[*request.passages, question]))
    causes = tuple(Cause("sent", "sent it", part) for part in found.via)
    return Explanation(probe, request, found.verdict, found.recall, causes)
