"""The loop: for each call, pack a request and record it. Then let the memory see the turn."""

from typing import NamedTuple

from memsim.core.call import Call
from memsim.core.session import Packed, Session
from memsim.support.progress import progress


class Record(NamedTuple):
    """Everything that a run did. Every table, chart, price and explanation is read from this."""

    calls: list[Call]
    requests: list[Packed]  # one for each call
    upkeep: list[tuple[int, int]]  # read and written so far, after each turn


def replay(session: Session, label: str) -> Record:
    """Take a new session through its whole chat."""
    record = Record(session.calls, [], [])
    for turn in progress(session.chat.turns, label, unit=" turns"):
        while call := session.next_call():
            record.requests.append(session.pack_call(call))
        session.finish(turn)
        record.upkeep.append(session.upkeep())
    return record
