"""The check for the contest."""

from typing import Any

from memsim.analysis.contest import TO_BEAT, YOURS, contest
from memsim.exercises import exercise, expect


@exercise
def check_contest(memory: Any) -> str:
    scores = contest(memory)["score"]
    mine, best = scores[YOURS], str(scores[list(TO_BEAT)].idxmax())
    expect(
        mine > scores[best],
        f"On the unseen chats yours recalls {mine:.0%}, and {best} {scores[best]:.0%}. Who says "
        "most of what is worth keeping? And could the question tell you what to offer first?",
    )
    ahead = [str(name) for name in scores.index[scores > mine]]
    rest = f"Still ahead of you: {', '.join(ahead)}." if ahead else "No rival here does better."
    return f"On the unseen chats yours recalls {mine:.0%}, more than {best}. {rest}"
