"""A run: the record of a simulation. Every table, chart, price and explanation is read from it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from memsim._support.errors import MemsimError, whole_number
from memsim.analysis.evidence import with_evidence
from memsim.analysis.explanation import Explanation, explain
from memsim.analysis.recall import score
from memsim.chat.conversation import Probe, as_probes
from memsim.core.memory import Memory
from memsim.core.passage import heading_size, text_size
from memsim.core.request import Request
from memsim.core.session import Packed, Session

if TYPE_CHECKING:
    import pandas as pd

SCORE_COLUMNS = ["turn", "probe", "question", "kind", "verdict", "recall", "outdated", "via"]


class Run:
    """Made by `simulate`. Where a method takes `turn`, it means once that turn has finished."""

    def __init__(
        self,
        memory: Memory,
        session: Session,
        record: Sequence[Packed],
        upkeep: Sequence[tuple[int, int]],
    ) -> None:
        self.chat, self.limits, self.memory = session.chat, session.limits, memory
        self.unit = self.limits.tokenizer.unit
        self.update, self.record = session.update, record
        self._upkeep = upkeep
        self._final = self._cursor = session

    @cached_property
    def turns(self) -> "pd.DataFrame":
        """One row a turn, from 1. The columns are described in docs/reference.md."""
        import numpy as np

        totals = np.array(self._final.settings.totals)
        starts = np.array([turn.start for turn in self.chat.turns], int)
        stops = np.array([turn.stop for turn in self.chat.turns], int)
        overflow = np.array([packed.overflow for packed in self.record], bool)
        sent = np.array([packed.size for packed in self.record], int) * ~overflow
        question = totals[starts + 1] - totals[starts]
        upkeep = np.diff(np.array([(0, 0), *self._upkeep], int), axis=0)
        verbatim = np.array(
            [sum([p.stop - p.start for p in r.passages if p.text is None]) for r in self.record],
            int,
        )
        return self._by_turn(
            {
                "sent": sent,
                "total": sent.cumsum(),
                "overflow": overflow,
                "question": question,
                "naive": question.cumsum(),
                "reply": totals[stops] - totals[starts + 1],
                "left_out": starts - self._final.first - verbatim * ~overflow,
                "upkeep_read": upkeep[:, 0],
                "upkeep_written": upkeep[:, 1],
            }
        )

    @cached_property
    def parts(self) -> "pd.DataFrame":
        """What each part of the request took, by turn. A row adds up to that turn's `sent`."""
        settings, tokenizer = self._final.settings, self.limits.tokenizer
        fixed = {"system": settings.size(0, self._final.first)}
        if self.limits.extra:
            fixed["extra"] = self.limits.extra
        rows = []
        for packed in self.record:
            row, blocks = dict(fixed), set()
            for start, stop, text, heading, part in packed.passages:
                size = settings.size(start, stop) if text is None else text_size(tokenizer, text)
                if text is not None and (part, heading) not in blocks:
                    blocks.add((part, heading))
                    size += heading_size(tokenizer, heading)
                row[part] = row.get(part, 0) + size
            row["question"] = packed.size - sum(row.values())
            rows.append({} if packed.overflow else row)
        names = [
            name for name in dict.fromkeys(n for row in rows for n in row) if name != "question"
        ]
        return self._by_turn({n: [row.get(n, 0) for row in rows] for n in [*names, "question"]})

    def request(self, turn: int) -> Request:
        """What was sent on `turn`."""
        packed = self.record[self._checked(turn, least=1) - 1]
        question = self.chat.turns[turn - 1].messages[0]
        return Request(self.chat, turn, question, packed.passages, self.limits, packed.overflow)

    def ask(self, question: str, turn: int | None = None) -> Request:
        """What a new question would be sent with, by default at the end. This changes nothing."""
        if not isinstance(question, str):
            raise MemsimError(f"A question is text, not a {type(question).__name__}.")
        return self._session(turn).ask(question)

    def explain(
        self, probe: Probe | str, answer: str | None = None, turn: int | None = None
    ) -> Explanation:
        """Whether the answer would be in the request, and why. Takes a probe, or your own pair."""
        if not isinstance(probe, Probe):
            probe = Probe(probe, [] if answer is None else answer)
        elif answer is not None:
            raise MemsimError("A probe has its own answer. To choose a turn, write turn=...")
        return explain(probe, self._session(turn), self.record)

    def scores(
        self, turns: int | Iterable[int] | None = None, probes: Sequence[Probe] | None = None
    ) -> "pd.DataFrame":
        """One row for each probe at each of `turns`: by default, the chat's own, at the end."""
        import pandas as pd

        given = self.chat.probes if probes is None else as_probes(probes)
        asked = [with_evidence(probe, self.chat) for probe in given]
        rows = []
        for turn in sorted(turns) if isinstance(turns, Iterable) else [turns]:
            session = self._session(turn)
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
        session = self._final if turn is None else self._replay().advance(self._checked(turn))
        for member in sorted(session.members, key=lambda member: len(member.members), reverse=True):
            if member.name == name:
                return member
        names = ", ".join(member.name for member in session.members)
        raise MemsimError(f"This run has no memory called {name!r}, only {names}.")

    def _session(self, turn: int | None) -> Session:
        if turn is None or self._checked(turn) == len(self.record):
            return self._final
        if self._cursor.finished > turn:
            self._cursor = self._replay()
        return self._cursor.advance(turn)

    def _replay(self) -> Session:
        return Session(self.chat, self.memory, self.limits, self.update)

    def _checked(self, turn: int, least: int = 0) -> int:
        if whole_number("turn", turn, least) > len(self.record):
            raise MemsimError(f"There is no turn {turn}: the chat has {len(self.record)} turns.")
        return turn

    def _by_turn(self, columns: dict[str, Any]) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame(columns, index=pd.RangeIndex(1, len(self.record) + 1, name="turn"))
        table.attrs["unit"] = self.unit
        return table

    def __repr__(self) -> str:
        total = sum(packed.size for packed in self.record if not packed.overflow)
        refused = sum(packed.overflow for packed in self.record)
        turns = f"{len(self.record)} turns" + (f" ({refused} refused)" if refused else "")
        return f"<Run of {self.memory.name}: {turns}, {total:,} {self.unit} sent>"
