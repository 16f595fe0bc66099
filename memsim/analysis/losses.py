"""What a run loses, on a chat with no probes, and at what budget that is worth asking."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from statistics import median

from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import score
from memsim.analysis.run import Run
from memsim.chat.evidence import with_evidence
from memsim.chat.probe import Probe
from memsim.core.memory import Cause
from memsim.core.passage import Passage, is_note
from memsim.core.request import Request
from memsim.core.sizes import pinned_size
from memsim.text.words import keywords, sentences

SENT = "sent"
LOST = "lost"
REFUSED = "refused"
NO_TRACE = "no trace found"
NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")


def largest_request(run: Run) -> int:
    return max((packed.size for _, packed in run.call_record), default=0)


def suited_budget(full: Run) -> int:
    """Room for what is pinned and a third of the rest, from a run that re-sent everything."""
    fixed = full.settings.fixed
    whole = largest_request(full)
    pinned = [fixed + pinned_size(full.settings, call) for call, _ in full.call_record] or [fixed]
    # To make room for one huge message would hide every other loss, so that call is refused.
    needed = max(pinned) if max(pinned) < whole * 0.75 else int(median(pinned))
    budget = max(needed + (whole - needed) // 3, 1)
    return budget + -budget % int(10 ** max(len(str(budget)) - 2, 0))  # up, to two figures


def evictions(run: Run) -> dict[int, int]:
    """For each turn whose message a window lost, the turn from which no request carried it."""
    starts = [turn.start for turn in run.chat.turns]
    gone: dict[int, int] = {}
    oldest = len(starts) + 1  # the oldest turn that a later call carries
    following = 0
    for call, packed in reversed(run.call_record):
        first = min([call.turn, *(bisect_left(starts, p.start) + 1 for p in packed.passages)])
        gone.update(dict.fromkeys(range(first, oldest), following))
        oldest = min(oldest, first)
        following = call.turn
    gone.update(dict.fromkeys(range(1, oldest), following))
    return {turn: when for turn, when in sorted(gone.items()) if when}


def fates(request: Request, places: Iterable[int]) -> list[str]:
    """What a request has of each of these user messages: a fate above, or what is left of it."""
    sent = {entry.place for entry in request.entries}
    notes = [passage for passage in request.passages if is_note(passage)]
    lines = [(p.sources, set(keywords(line))) for p in notes for line in sentences(p.text or "")]
    asked = (set(keywords(turn.question)) for turn in request.chat.turns if lines)
    uses = Counter(stem for stems in asked for stem in stems)

    def fate(place: int) -> str:
        if request.overflow or place in sent:
            return REFUSED if request.overflow else SENT
        if own := [p.text or "" for p in notes if p.sources == range(place, place + 1)]:
            return f"noted: {'; '.join(own)}"
        # A summary does not say which message a line came from, so all we can show is overlap.
        # Common words coincide, so each counts for less the more messages use it, names apart.
        said = request.chat.messages[place].content
        stems = set(keywords(said))
        weights = {stem: 1 / uses[stem] for stem in stems if stem in uses}
        weights |= {s: max(weights.get(s, 0), 0.7) for s in keywords(" ".join(NAME.findall(said)))}
        shared = [stems & line for sources, line in lines if place in sources]
        kept = {
            stem for both in shared if sum(map(weights.__getitem__, both)) >= 0.75 for stem in both
        }
        left = (word for word in re.findall(r"\w[\w'’]*", said) if kept & {*keywords(word)})
        if kept:
            return f"the summary has: {', '.join(dict.fromkeys(left))}"
        return NO_TRACE if shared else LOST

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
