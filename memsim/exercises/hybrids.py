"""The check for the contest."""

from collections.abc import Sequence
from typing import Any

from memsim.analysis.contest import (
    BUDGET,
    LEAD,
    TO_BEAT,
    YOURS,
    contest,
    refuse_built_in,
    scored_chats,
)
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.exercises import Feedback, exercise
from memsim.support.errors import MemsimError
from memsim.support.notices import gathered_notices
from memsim.widgets.hybrids import CHECKED
from memsim.widgets.losses import titled


@exercise
def check_contest(memory: Any, budget: int = BUDGET, chats: Any = None) -> Feedback:
    """Score an entry. `chats` are an instructor's own conversations, with their probes."""
    CHECKED[:] = [(memory, budget, chats)]
    try:
        scored = scored_chats(chats)
        refuse_built_in(memory)
        # What is refused even with a window is too large for the budget, whatever the entry does.
        unavoidable = sum(sum(_refusals(simulate(chat, "window", budget))) for chat in scored)
    except MemsimError as refusal:
        return Feedback(False, str(refusal))
    with gathered_notices():  # these may be about a rival, or about the practice chat
        scores = contest(memory, budget, chats)["score"]
    runs = [simulate(chat, memory, budget) for chat in scored]
    mine = float(scores[YOURS])
    best = str(scores[list(TO_BEAT)].idxmax())
    where = "the unseen chats" if chats is None else _titles(scored)
    said = (
        f"On {where}, your entry sends {mine:.0%} of the answers. The score to beat is "
        f"{scores[best]:.0%}, by {titled(best)}."
    )

    refusals = [refused for run in runs for refused in _refusals(run)]
    fits = sum(refusals) <= unavoidable
    unbeaten = [str(rival) for rival in scores.index.drop(YOURS) if not _leads(mine, scores[rival])]
    if not fits:
        verdict = (
            f"{sum(refusals):,} of its {len(refusals):,} requests were refused as too large for "
            f"the budget of {budget:,}, and a refused request recalls nothing. Keep `size(sent)` "
            "within `room`, where `sent` is the list that you return. To get `size`, add a "
            "parameter of that name."
        )
    elif best in unbeaten:
        hint = "Who says most of what is worth keeping? Could the question tell you what to send?"
        verdict = f"You need a lead of {100 * LEAD:.0f} points. {hint}"
    elif unbeaten:
        rivals = "; ".join(map(titled, unbeaten))
        verdict = f"To win, beat these by {100 * LEAD:.0f} points too: {rivals}."
    else:
        verdict = "You win, with a clear lead over every rival."
    message = f"{said} {verdict} {_outdated(runs)}".strip()
    return Feedback(fits and best not in unbeaten, message, mine)


def _leads(mine: float, theirs: float) -> bool:
    return round(mine - theirs, 9) >= LEAD  # in floating point, 0.35 - 0.3 is just under 0.05


def _titles(chats: Sequence[Conversation]) -> str:
    if len(chats) > 3 or not all(chat.title for chat in chats):
        return "the chat given" if len(chats) == 1 else f"the {len(chats)} chats given"
    return " and ".join(repr(chat.title) for chat in chats)


def _refusals(run: Run) -> list[bool]:
    """Whether each request was refused: those of the chat itself, and then its test questions."""
    asked = [run.ask(probe.question).overflow for probe in run.chat.probes]
    return [*run.calls["overflow"], *asked]


def _outdated(runs: Sequence[Run]) -> str:
    """A sentence on the test questions that were sent an answer which is no longer true, if any."""
    tables = [run.scores() for run in runs]
    stale = sum(int(table["outdated"].sum()) for table in tables)
    if not stale:
        return ""
    alone = sum(int((table["outdated"] & (table["recall"] == 0)).sum()) for table in tables)
    return (
        f"It sends an outdated answer for {stale} of the {sum(map(len, tables))} test questions, "
        f"and for {alone} of those it does not send the current one. When two messages disagree, "
        "prefer the later."
    )
