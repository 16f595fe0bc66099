"""The check for the contest."""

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
from memsim.core.hybrid import as_memory
from memsim.exercises import Feedback, exercise
from memsim.support.errors import MemsimError
from memsim.widgets.hybrids import CHECKED


@exercise
def check_contest(memory: Any, budget: int = BUDGET, chats: Any = None) -> Feedback:
    """Score an entry. `chats` are an instructor's own conversations, with their probes."""
    CHECKED[:] = [(memory, budget, chats)]
    try:
        scored_chats(chats)
        refuse_built_in(memory)
    except MemsimError as refusal:
        return Feedback(False, str(refusal))
    scores = contest(memory, budget, chats)["score"]
    mine = float(scores[YOURS])
    rivals = scores.drop(YOURS)
    best = str(scores[list(TO_BEAT)].idxmax())
    name = as_memory(memory).name
    said = f"On the unseen chats, {name} recalls {mine:.0%} and {best} recalls {scores[best]:.0%}."
    if mine - scores[best] < LEAD:
        hint = "Who says most of what is worth keeping? Could the question tell you what to send?"
        return Feedback(False, f"{said} You need a lead of {100 * LEAD:.0f} points. {hint}", mine)
    if unbeaten := ", ".join(map(str, rivals.index[mine - rivals < LEAD])):
        return Feedback(True, f"{said} To win, get as clear a lead over {unbeaten}.", mine)
    return Feedback(True, f"{said} You win, with a clear lead over every rival.", mine)
