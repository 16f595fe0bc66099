"""A run: the record of a simulation. Every table, chart, price and explanation is read from it."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memsim.analysis import tables
from memsim.analysis.explanation import Explanation, explain
from memsim.analysis.recall import score
from memsim.analysis.reuse import reused
from memsim.analysis.unknown_upkeep import turns_of_unknown_upkeep
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.probe import Probe, as_probes
from memsim.core.call import Packed
from memsim.core.request import Request
from memsim.loop.replay import Plan, advance, new_session
from memsim.loop.session import Session
from memsim.memory.agents.cleared import spelt_out
from memsim.support.errors import MemsimError, whole_number

if TYPE_CHECKING:
    import pandas as pd

SCORE_COLUMNS = ["turn", "probe", "question", "kind", "verdict", "recall", "outdated", "via"]


class Run:
    """Made by `simulate` or a `LiveChat`. A method's `turn` means once that turn has finished."""

    def __init__(self, chat: Conversation, plan: Plan, session: Session) -> None:
        self.chat = chat
        self.memory, self.limits, self.update, _ = plan
        self.unit = self.limits.tokenizer.unit
        self.settings = session.settings
        self.call_record = list(session.record)  # each call, and what it sent
        self._upkeep = list(session.upkeep)
        self._plan = plan
        self._memories = session.retired + session.memory.members
        self._latest = self._cursor = session  # a live chat's session may move on from here

    @property
    def billed_requests(self) -> list[Packed]:
        """Each call's request. A refused one counts as if accepted, so as never to look cheap."""
        return [packed.if_accepted or packed for _, packed in self.call_record]

    @cached_property
    def turns(self) -> "pd.DataFrame":
        """One row a turn, from 1, with its calls added up. See docs/reference.md."""
        table = tables.turns(self.chat, self.limits, self.call_record, self._upkeep)
        for column in ("upkeep_read", "upkeep_written") if self.unknown_upkeep else ():
            table[column] = table[column].mask(table.index.isin(self.unknown_upkeep))
        return table

    @cached_property
    def unknown_upkeep(self) -> set[int]:
        """The turns on which a user's own memory wrote new text, at a cost that we cannot see."""
        return turns_of_unknown_upkeep(self._memories, self.chat, self.call_record)

    @cached_property
    def known_upkeep(self) -> "pd.DataFrame":
        """By turn, the upkeep that was measured, which is a lower bound where some is unknown."""
        table = tables.turns(self.chat, self.limits, (), self._upkeep)
        return table[["upkeep_read", "upkeep_written"]]

    @cached_property
    def calls(self) -> "pd.DataFrame":
        """One row for each model call, from 1. `logged` is its size in an agent's own log."""
        return tables.calls(self.chat, self.limits, self.call_record)

    @cached_property
    def parts(self) -> "pd.DataFrame":
        """What each part of the requests took, by turn. A row adds up to that turn's `sent`."""
        return tables.parts(self.chat, self.limits, self.call_record, self.settings)

    @cached_property
    def reused(self) -> "pd.DataFrame":
        """Each id, path or number that a reply took from an earlier message, and if it was sent."""
        return reused(self.chat, self.limits.pinned(self.chat), self.call_record)

    @property
    def by_rules(self) -> set[str]:
        """The names of the mechanisms whose summaries or facts were written by rules."""
        return {memory.name for memory in self._memories if memory.by_rules}

    def label(self, name: str = "") -> str:
        """The memory's name, or one mechanism's, with "(rules)" if rules wrote its text."""
        name = name or self.memory.name
        return name if self.by_rules.isdisjoint(name.split("+")) else f"{name} (rules)"

    def request(self, turn: int, call: int = 1) -> Request:
        """What was sent on `turn`. In a turn that used tools, `call` picks a later request."""
        turn = self.chat.checked_turn(turn)
        first, stop = (
            bisect_left(self.call_record, n, key=lambda made: made[0].turn)
            for n in (turn, turn + 1)
        )
        if whole_number("call", call, least=1) > stop - first:
            if first == stop:
                raise MemsimError(f"Turn {turn} made no call: the log has no billed reply to it.")
            raise MemsimError(f"There is no call {call} in turn {turn}: it made {stop - first}.")
        _, packed = self.call_record[first + call - 1]
        passages = tuple(spelt_out(packed.passages, self.chat))
        question = self.chat.turns[turn - 1].messages[0]
        return Request(self.chat, turn, question, passages, self.limits, packed.overflow, call)

    def ask(self, question: str, turn: int | None = None) -> Request:
        """What a new question would be sent with, by default at the end. This changes nothing."""
        if not isinstance(question, str):
            raise MemsimError(f"A question is text, not a {type(question).__name__}.")
        return self.session_after(turn).ask(question)

    def explain(
        self, probe: Probe | str, answer: str | None = None, turn: int | None = None
    ) -> Explanation:
        """Whether the answer would be in the request, and why. Takes a probe, or your own pair."""
        if not isinstance(probe, Probe):
            probe = Probe(probe, [] if answer is None else answer)
        elif answer is not None:
            raise MemsimError("A probe has its own answer. To choose a turn, write turn=...")
        return explain(probe, self.chat, self.session_after(turn), self.call_record)

    def scores(
        self, turns: int | Iterable[int] | None = None, probes: Sequence[Probe] | None = None
    ) -> "pd.DataFrame":
        """One row for each probe at each of `turns`: by default, the chat's own, at the end."""
        import pandas as pd

        given = self.chat.probes if probes is None else as_probes(probes)
        asked = scorable(given, self.chat)
        rows = []
        for turn in sorted(turns) if isinstance(turns, Iterable) else [turns]:
            session = self.session_after(turn)
            for number, probe in enumerate(asked):
                found = score(probe, session.ask(probe.question))
                rows.append(
                    [session.finished, number, probe.question, probe.kind, found.verdict]
                    + [found.recall, bool(found.outdated_via), "+".join(found.via)]
                )
        table = pd.DataFrame(rows, columns=SCORE_COLUMNS)
        return table.astype({"recall": float, "outdated": bool})

    def state(self, name: str, turn: int | None = None) -> Any:
        """A mechanism as it stood, to look inside: `run.state("summary").generations`."""
        if turn is None:
            session = self.session_after(None)
        else:
            session = advance(new_session(self.chat, self._plan), self.chat.checked_turn(turn, 0))
        for member in session.memory.members:
            if member.name == name:
                return member
        names = ", ".join(member.name for member in session.memory.members)
        raise MemsimError(f"This run has no memory called {name!r}, only {names}.")

    def session_after(self, turn: int | None) -> Session:
        """The simulation as it stood after `turn`. It is reused, so do not hold on to it."""
        turn = len(self.chat.turns) if turn is None else self.chat.checked_turn(turn, least=0)
        if turn == len(self.chat.turns) and turn != self._latest.finished:
            self._latest = advance(new_session(self.chat, self._plan), turn)
        if turn == len(self.chat.turns):
            return self._latest
        if self._cursor.finished > turn:
            self._cursor = new_session(self.chat, self._plan)
        return advance(self._cursor, turn)

    def __repr__(self) -> str:
        total = sum(packed.size for _, packed in self.call_record if not packed.overflow)
        refused = sum(packed.overflow for _, packed in self.call_record)
        turns, calls = len(self.chat.turns), len(self.call_record)
        length = f"{turns} turns" + (f", {calls} calls" if calls != turns else "")
        length += f" ({refused} refused)" if refused else ""
        upkeep = ", upkeep not known" if self.unknown_upkeep else ""
        return f"<Run of {self.label()}: {length}, {total:,} {self.unit} sent{upkeep}>"


def as_run(run: object) -> Run:
    if not isinstance(run, Run):
        raise MemsimError(f"This needs a run from memsim.simulate, not a {type(run).__name__}.")
    return run
