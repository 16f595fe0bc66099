"""What became of the answer to a test question, in one short sentence for a newcomer."""

from memsim.analysis.explanation import Explanation
from memsim.analysis.fate import Fate
from memsim.analysis.recall import BOTH, IN_REQUEST, NOT_SAID, OUTDATED
from memsim.core.memory import Cause

MAY_BE_REWORDED = ("dropped", "never extracted")
REASONS = {  # by the code of a cause
    "sent": "Sent.",
    "not needed": "Not needed.",
    "not folded": "It is not old enough to be summarised yet.",
    "evicted": "Pushed out at turn {turn}.",
    "dropped": "Dropped when the summary was written after turn {turn}.",
    "crowded out": "The question left no room for it.",
    "never extracted": "It was never noted as a fact.",
    "replaced": "A newer fact replaced it at turn {turn}.",
    "no shared word": "It shares no keyword with the question.",
    "ranked": "There was no room left for it.",
    "refused": "The request is over the budget, and is refused.",
    "cleared": "It was in a tool's result, which has been cleared.",
}


def fate_of_answer(found: Explanation, by_a_model: bool = False) -> Fate:
    """`by_a_model` says that a model wrote the summary or the facts, perhaps in other words."""
    words = [*found.probe.answers, *found.probe.outdated]
    if found.verdict == NOT_SAID:
        return Fate("", "It has not been said yet.")
    if found.verdict == IN_REQUEST:
        return Fate("yes", f"Sent, {_how(found)}.", words)
    if found.verdict == BOTH:
        return Fate("partly", "Sent, but so is the old answer.", words)
    if found.verdict == OUTDATED:
        return Fate("no", "Only the old answer is sent.", words)
    if found.recall:
        return Fate("partly", "Only a part of the answer is sent.", words)
    if not found.causes:
        return Fate("no", "Not sent.", words)
    cause = found.causes[-1]
    unsure = by_a_model and cause.code in MAY_BE_REWORDED
    return Fate("no", f"Not {'found' if unsure else 'sent'}. {reason(cause, by_a_model)}", words)


def reason(cause: Cause, by_a_model: bool = False) -> str:
    """What one memory did with the answer."""
    if by_a_model and cause.code in MAY_BE_REWORDED:
        return "Its words are not in what the model wrote."
    if cause.code in REASONS:
        return REASONS[cause.code].format(turn=cause.turn)
    return f"This memory {cause.text}."


def _how(found: Explanation) -> str:
    evidence = set(found.probe.evidence)
    if any(entry.place in evidence for entry in found.request.entries):
        return "word for word"
    senders = [cause.mechanism for cause in found.causes if cause.code == "sent"]
    return "as a fact" if any("facts" in name for name in senders) else "in the summary"
