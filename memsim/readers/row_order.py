"""Which way a table's rows run. The file's order holds unless its times say otherwise."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from memsim.chat.message import Message
from memsim.readers.branches import Link
from memsim.readers.times import Dates, seconds_of


class Row(NamedTuple):
    stamp: Any  # seconds; or text, if it takes the whole column to read it
    said: Sequence[Message]
    speaker: str | None = None
    link: Link | None = None


def is_newest_first(chats: Sequence[Sequence[Row]], dates: Dates, is_copilot: bool) -> bool:
    """Whether the times mostly fall, however their dates may be read."""
    # One exchange proves nothing, since a reply can be stamped earlier than its question.
    telling = [x for x in chats if [row.said[-1].role for row in x[:3]] != ["user", "assistant"]]
    directions = set()
    for day_first in dates.orders:
        times = ([seconds_of(row.stamp, day_first) for row in rows] for rows in telling)
        falls = sum(_sign(a - b) for chat in times for a, b in pairwise(filter(None, chat)))
        directions.add(_sign(falls))
    if directions in ({1}, {-1}):
        return directions == {1}
    # Copilot writes each reply above its question, and gives both the same time.
    pairs = ([row.said[0].role for row in tied] for rows in chats for tied in _ties(rows))
    return is_copilot and bool(chats) and all(pair == ["assistant", "user"] for pair in pairs)


def oldest_first(rows: Sequence[Row]) -> Sequence[Row]:
    """Reverse the rows: sorting would leave a reply ahead of a question with the same time."""
    groups = _ties(rows)
    ends = {(tied[0].said[0].role, tied[-1].said[0].role) for tied in groups if len(tied) > 1}
    if ends == {("user", "assistant")}:  # a spreadsheet's sort keeps ties in order
        return [row for tied in reversed(groups) for row in tied]
    return rows[::-1]


def _ties(rows: Sequence[Row]) -> list[list[Row]]:
    """The runs of rows that have the same time."""
    return [list(tied) for _, tied in groupby(rows, lambda row: row.stamp or id(row))]


def _sign(number: float) -> int:
    if number == 0:
        return 0
    return 1 if number > 0 else -1
