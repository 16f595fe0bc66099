"""From replies to a verdict. Each mechanism has a sign that follows from how it works:

    full      quotes you until the chat outgrows the budget, and then refuses
    window    quotes everything back to some turn, and nothing before it
    summary   knows an old remark, whatever is asked, but can no longer quote the whole message
    facts     knows old plain statements, and not the remarks made beside them
    search    quotes an old remark, but only to a question that shares its words
    semantic  quotes it to a reworded question too

Replies that fit none of these give "can't tell", never the nearest guess.
"""

from dataclasses import dataclass
from itertools import takewhile
from typing import TYPE_CHECKING, Any

from memsim._released import diagnosis_experiments as tests
from memsim._released.diagnosis_assistant import Assistant
from memsim._released.diagnosis_experiments import TURNS, Observation
from memsim._support.errors import MemsimError, whole_number
from memsim.diagnosis.assistant import Reply
from memsim.diagnosis.mystery import Mystery

if TYPE_CHECKING:
    import pandas as pd

CANT_TELL = "can't tell"
FEW = 2  # replies, of the six in a test, that count as a pattern


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """The `mechanisms` found, or none if it can't tell, and the `evidence` in sentences."""

    mechanisms: tuple[str, ...]
    evidence: tuple[str, ...]
    observations: tuple[Observation, ...]

    @property
    def name(self) -> str:
        """Such as "window+facts", or "can't tell"."""
        return "+".join(self.mechanisms) or CANT_TELL

    @property
    def table(self) -> "pd.DataFrame":
        """One row for each observation."""
        import pandas as pd

        return pd.DataFrame(self.observations).assign(reply=lambda rows: rows.reply.map(str))

    def __repr__(self) -> str:
        return "\n".join([f"Diagnosis: {self.name}", *(f"- {line}" for line in self.evidence)])


def diagnose(
    assistant: Any, budget: int | None = None, *, turns: int = TURNS, **settings: Any
) -> Diagnosis:
    """Name an assistant's memory by chatting to it, as a new user, for about `turns` turns twice.

    Give a Mystery or any other Assistant. A memory or its name is first hidden in a Mystery, with
    `budget` and any other `settings`.
    """
    turns = whole_number("turns", turns, least=20)
    if isinstance(assistant, type) or assistant is None:
        raise MemsimError(f"diagnose needs a Mystery, a memory or a name, not {assistant!r}.")
    if not isinstance(assistant, Assistant):
        assistant = Mystery(assistant, budget, **settings)
    elif budget is not None or settings:
        raise MemsimError("An assistant has its own budget and settings: give them to Mystery.")
    case = _Case(assistant, turns)
    try:
        mechanisms = case.solve()
    except _Unclear as reason:
        mechanisms = []
        case.evidence.append(str(reason))
    return Diagnosis(tuple(mechanisms), tuple(case.evidence), tuple(case.seen))


class _Unclear(Exception):
    """The replies single out no mechanism. The message says why."""


class _Case:
    """Each check notes what it saw, and says whether its sign is there."""

    def __init__(self, assistant: Assistant, turns: int) -> None:
        self.assistant, self.turns = assistant, turns
        self.seen = tests.remarks_then_chatter(assistant, turns)
        self.evidence: list[str] = []

    def solve(self) -> list[str]:
        if self.refuses():
            return ["full"]
        recent = self.quotes_recent_turns()
        summary = self.condenses()
        if summary and not recent:
            raise _Unclear(
                "A summary would come with recent turns, and facts would leave remarks out. "
                "This is some other way of taking notes."
            )
        search = self.searches()
        found = ["summary"] if summary else ["window"] if recent else []
        found += ["facts"] * self.keeps_statements(summary) + search
        if not found:
            raise _Unclear(
                "It shows no sign of any mechanism. It may have no memory, too little room to "
                "use one, or one that keeps things of another kind."
            )
        return found

    def of(self, *names: str) -> list[Observation]:
        return [seen for seen in self.seen if seen.test in names]

    def count(self, test: str, *replies: Reply) -> int:
        return sum(seen.reply in replies for seen in self.of(test))

    def refuses(self) -> bool:
        first, *later = (seen.reply for seen in self.seen)
        if Reply.REFUSED not in (first, *later):
            return False
        if first != Reply.QUOTED or set(later) != {Reply.REFUSED}:
            raise _Unclear(
                "It refused questions as too large, but did not simply go from quoting to "
                "refusing. The budget may be too small to show what its memory does."
            )
        self.evidence.append(
            f"It could quote the first message at once, and {self.turns:,} turns later it refused "
            "every question as too large. So its requests grow with the chat, and nothing is cut."
        )
        return True

    def quotes_recent_turns(self) -> bool:
        by_age = sorted(self.of(tests.MARKER, tests.OPEN), key=lambda seen: seen.age)
        quoted = [seen for seen in by_age if seen.reply == Reply.QUOTED]
        inside = list(takewhile(lambda seen: seen.reply == Reply.QUOTED, by_age))
        if len(quoted) == len(by_age):
            raise _Unclear(
                f"It could quote every remark, back to the first, {by_age[-1].age:,} turns ago. "
                "That may be full, or any memory with room for this whole chat, such as a larger "
                "window. A longer experiment (turns=...) may find its limit."
            )
        strays = len(quoted) - len(inside)
        if 0 < strays <= min(FEW, self.count(tests.REWORDED, Reply.QUOTED) - FEW):
            self.evidence.append(
                f"Given no hint, it could quote {strays} of the older remarks. A search by meaning "
                "fills the last of its room with whatever fits, so what follows leaves that out."
            )
        elif strays:
            raise _Unclear(
                f"Given no hint, it could quote a remark from {quoted[-1].age:,} turns ago, but "
                f"not one from {_turns(by_age[len(inside)].age)} ago. So it picks by something "
                "other than age, or it is a search with room for most of this chat."
            )
        if inside:
            self.evidence.append(
                f"Given no hint, it could quote every remark from the last "
                f"{_turns(inside[-1].age)}, and none from {by_age[len(inside)].age:,} or more "
                "turns ago. So it is sent recent turns, up to a limit."
            )
        else:
            self.evidence.append(
                "Given no hint, it could not quote even the last message. So it is sent no "
                "recent turns."
            )
        return bool(inside)

    def condenses(self) -> bool:
        older = [s for s in self.of(tests.MARKER, tests.OPEN) if s.reply != Reply.QUOTED]
        known = sum(seen.reply == Reply.KNEW for seen in older)
        self.evidence.append(
            f"Of {len(older)} remarks that it could not quote in full, "
            f"it still knew {known or 'none'}. "
            + (
                "So it condenses what it drops. A window beside the summary would look the same."
                if known
                else "So there is no sign of a summary."
            )
        )
        return known > 0

    def searches(self) -> list[str]:
        direct, reworded = (self.count(t, Reply.QUOTED) for t in (tests.DIRECT, tests.REWORDED))
        saw = (
            f"Of {len(self.of(tests.DIRECT))} old remarks, it could quote {direct or 'none'} when "
            f"asked in their own words, and {reworded or 'none'} when asked in other words."
        )
        if not direct and not reworded:
            found, so = [], "So there is no sign of search."
        elif direct >= FEW and not reworded:
            found, so = ["search"], "So it searches the history by keyword."
        elif direct >= FEW and reworded >= FEW:
            found = ["semantic"]
            so = "So it searches by meaning. Keyword search beside that would look the same."
        else:
            raise _Unclear(f"{saw} The question matters, but not as it does to either search.")
        self.evidence.append(f"{saw} {so}")
        return found

    def keeps_statements(self, summary: bool) -> bool:
        seen = tests.statements_beside_remarks(self.assistant, self.turns, flood=summary)
        after, enough = "a flood of other details" if summary else "long chatter", FEW
        if summary and any(one.reply == Reply.QUOTED for one in seen):
            # A summary that quotes may favour statements, so give it others to favour. An old line
            # and an old topic can still fit in its last scraps of room, so two prove nothing.
            seen = tests.statements_then_corrections(self.assistant, max(self.turns, TURNS))
            after, enough = "a flood of other plain statements", FEW + 1
        self.seen += seen
        plain, passing = (
            self.count(test, Reply.QUOTED, Reply.KNEW) for test in (tests.STATEMENT, tests.CONTROL)
        )
        saw = (
            f"After {after}, it knew "
            f"{plain or 'none'} of {len(self.of(tests.STATEMENT))} plain statements about the "
            f"user, and {passing or 'none'} of the remarks made beside them."
        )
        found = plain - passing >= enough
        if found:
            so = "So it picks out facts and keeps them."
        elif not plain:
            so = "So there is no sign of stored facts."
        elif summary:
            so = "The summary could explain that, so stored facts are not shown or ruled out."
        else:
            raise _Unclear(f"{saw} That is too little to show stored facts, or to rule them out.")
        self.evidence.append(f"{saw} {so}")
        return found


def _turns(count: int) -> str:
    return "1 turn" if count == 1 else f"{count:,} turns"
