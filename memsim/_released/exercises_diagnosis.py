"""Names that `memsim.exercises.diagnosis` once defined, and still answers to."""

from typing import TYPE_CHECKING

from memsim._released.diagnosis_verdict import CANT_TELL, Diagnosis
from memsim.diagnosis import Mystery
from memsim.diagnosis.setups import hideable
from memsim.widgets.predict import Question

if TYPE_CHECKING:
    import pandas as pd


OLD_BUT_NOT_NEW = Question(
    "Which can recall something from 300 turns ago, yet without a hint cannot tell you what you "
    "have just said?",
    choices=["Window and summary", "Summary and facts", "Facts and search", "None of them"],
    answer="Facts and search",
    why="On their own they send no recent turns. With a budget of 600 no two columns are alike, so "
    "the pattern of failures names the mechanism. Little else is said in these chats, which leaves "
    "the summary room for old details. In a busy chat it may drop them, and look like a window.",
)


def what_is_hidden(mystery: Mystery) -> Question:
    hidden = mystery.reveal().name
    return Question(
        "From those replies, what would you say is hidden?",
        choices=list(dict.fromkeys([*hideable("+" in hidden), hidden])),
        answer=hidden,
        why="Two replies rarely settle it. A statement that outlasts the remark beside it suggests "
        "facts, though a summary can favour statements too. Recent turns take a test of their own. "
        "Below are the tests that `diagnose` ran, and then the reveal, with the size of each part "
        "of the requests.",
    )


def its_verdict(found: Diagnosis) -> Question:
    why = "The experiment was long enough to show how this memory fails."
    if found.name == CANT_TELL:
        why = (
            "A test shows only what it reaches. A window that never fills behaves exactly as "
            "`full` would, so naming either would be a guess. Real budgets are so large that a "
            "short test of a real app often ends here."
        )
    choices = list(dict.fromkeys(["window", "full", CANT_TELL, found.name]))
    return Question("What will `diagnose` say?", found.name, why, choices)


def how_many_right(results: "pd.DataFrame") -> Question:
    return Question(
        f"Of {len(results)} assistants, how many does it name correctly?",
        answer=int(results["right"].sum()),
        why="A row is what was hidden and a column is the verdict, so the diagonal is right. This "
        "is the easy case: our assistant never overlooks what it is sent, never guesses, and has "
        "one of the mechanisms that `diagnose` was written for. `docs/figures.md` has a larger "
        "trial, with pairs reported apart.",
    )
