"""Why an answer was or was not in a request, read from the record and from each mechanism."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memsim.analysis.recall import BOTH, IN_REQUEST, MISSING, NOT_SAID, OUTDATED, Score, score
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import evidence_note, with_evidence
from memsim.chat.probe import Probe
from memsim.core.call import Call, Packed
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Rewritten
from memsim.core.request import ROUNDS, Request
from memsim.loop.session import Session
from memsim.memory.agents.clear import ClearTools
from memsim.memory.own.function import FunctionMemory

Record = Sequence[tuple[Call, Packed]]

HEADLINES = {
    IN_REQUEST: "The answer is in the request.",
    MISSING: "The answer is missing from the request.",
    OUTDATED: "The request has an outdated answer, and not the new one.",
    BOTH: "The request has both the old answer and the new one.",
    NOT_SAID: "The answer has not been said, in those words, by this turn.",
}


@dataclass(frozen=True, repr=False)
class Explanation:
    """A `verdict`, and one cause for each mechanism. Printed, it is plain sentences."""

    probe: Probe
    request: Request
    verdict: str
    recall: float | None
    causes: tuple[Cause, ...]
    guessed: str = ""  # which messages were taken for the evidence, if the probe named none

    @property
    def headline(self) -> str:
        if self.verdict == MISSING and self.recall:
            return f"Only {self.recall:.0%} of the evidence is in the request."
        return HEADLINES[self.verdict]

    def __repr__(self) -> str:
        causes = [f"- {cause.mechanism} {cause.text}." for cause in self.causes]
        return "\n".join(filter(None, [self.headline, *causes, self.guessed]))


def explain(probe: Probe, chat: Conversation, session: Session, record: Record) -> Explanation:
    """Ask the probe's question where the session stands. `record` has each call's request."""
    named = bool(probe.evidence)
    probe = with_evidence(probe, chat)
    request = session.ask(probe.question)
    found = score(probe, request)
    causes = []
    if "system" in found.via:
        causes.append(Cause("sent", "prompt has it, and is pinned", "system"))
    for member in session.memory.members if found.verdict != NOT_SAID else []:
        cause = _cause(member, probe, found, request, session, record)
        if member.name in found.outdated_via:
            cause = replace(cause, text=f"{cause.text}, and sent the outdated answer")
        causes.append(replace(cause, mechanism=member.name))
    guessed = "" if named else evidence_note(probe, chat, session.stop)
    return Explanation(probe, request, found.verdict, found.recall, tuple(causes), guessed)


def _cause(
    member: Memory,
    probe: Probe,
    found: Score,
    request: Request,
    session: Session,
    record: Record,
) -> Cause:
    if request.overflow:
        if isinstance(member, FunctionMemory) and any(
            p.mechanism == member.name for p in request.passages
        ):
            return Cause("too much", "returned more than fits, so the request is refused")
        return Cause("refused", "sent nothing, as the request is over the budget and is refused")
    if member.name in found.via and found.recall == 1:
        return Cause("sent", "sent it")
    said = [place for place in probe.evidence if session.settings.first <= place < session.stop]
    lacking = sorted(set(said) & set(found.unsent)) if found.recall != 1 else said
    if not lacking:
        return Cause("not needed", "was not needed")
    if (update := session.update) and lacking[-1] < member.first_seen:
        text = f"never saw it, as it was said before the update at turn {update.turn}"
        return Cause("update", text, turn=update.turn)

    clearings = (one for one in session.memory.members if isinstance(one, ClearTools))
    by_clearing = (clearing.why_not_sent_by(member, lacking[-1]) for clearing in clearings)
    cause = next(filter(None, by_clearing), None) or member.why(replace(probe, evidence=lacking))
    if isinstance(cause, str):
        return Cause("not sent", cause)
    verbatim = {n for p in request.passages if p.text is None for n in p.sources}
    sent_by_another = not verbatim.isdisjoint(lacking)
    if cause.code in ("evicted", "crowded out"):
        for other in session.memory.members:
            recent = other.sends_recent and other.name != member.name
            if recent and _covers(request, lacking[-1], other.name):
                return Cause("not needed", f"was not needed, as {other.name} sent it")
    if cause.code == "evicted":
        turn = _eviction_turn(member.name, lacking[-1], session, record)
        now = ", to make room for this question" if turn >= request.turn else ""
        return replace(cause, text=f"evicted it at turn {turn}{now}", turn=turn)
    if cause.rank is not None and not cause.text:
        fitted = sum(passage.mechanism == member.name for passage in request.passages)
        if sent_by_another and member.takes_spare and not member.sends_recent:
            outcome = "and it was in the request already"
        elif any(isinstance(p, Rewritten) and p.start in lacking for p in request.passages):
            outcome = "but a changed copy, such as a placeholder, had its place"
        elif cause.rank <= fitted:
            outcome = "but it was too long for the room left"
        else:
            outcome = f"where {fitted} fitted"
        return replace(cause, text=f"ranked it {_ordinal(cause.rank)}, {outcome}", fitted=fitted)
    return cause


def _covers(packed: Packed | Request, place: int, mechanism: str | None = None) -> bool:
    return not packed.overflow and any(
        p.text is None and p.start <= place < p.stop and mechanism in (None, p.mechanism)
        for p in packed.passages
    )


def _eviction_turn(name: str, place: int, session: Session, record: Record) -> int:
    """The turn of the call after the last one on which this mechanism sent that message."""
    update = session.update
    evicted = session.finished + 1
    updated = update.turn if update and update.turn <= evicted else 0
    made = bisect_right(record, session.finished, key=lambda one: one[0].turn)
    for call, packed in reversed(record[:made]):
        pinned = call.question == place or _covers(packed, place, ROUNDS)
        if (
            call.stop <= place
            or pinned
            or _covers(packed, place, name if call.turn >= updated else None)
        ):
            break
        evicted = call.turn
    return evicted


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{ending or 'th'}"
