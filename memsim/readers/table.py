"""Tables, as CSV or as JSON rows: a row for each message or each exchange. Cells stay text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice, pairwise
from typing import Any, NamedTuple

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers import limits, records
from memsim.readers.branches import Link, branch, link_of
from memsim.readers.fields import (
    as_text,
    fields_of,
    keys_by_field,
    report_unread,
    time_of,
    title_of,
)
from memsim.readers.notices import Notices, quoted
from memsim.readers.openai import messages_in
from memsim.readers.tool_calls import pair_calls

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
DAYS_TO_1970 = 25_569  # from the day that spreadsheets count from
NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")
ONE_CHAT = (
    "Read rows that name no chat as one chat: if they are separate, add a conversation column"
)


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    columns: Mapping[str, int]
    cells: Sequence[str]


class Row(NamedTuple):
    line: int  # from 1
    stamp: float | str | None  # text, if it takes the whole column to read it
    said: Sequence[Message]
    link: Link | None = None


def find_header(lines: Sequence[str]) -> Header | None:
    """The first line that names the columns of either shape. A title may stand above it."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in DELIMITERS:
            cells = _cells(line[:10_000], delimiter)
            columns = {f: cells.index(keys[0]) for f, keys in keys_by_field(tuple(cells)).items()}
            if columns.keys() >= {"role", "text"} or columns.keys() >= {"prompt", "response"}:
                return Header(number, delimiter, columns, cells)
    return None


def columns_found(lines: Sequence[str]) -> list[str]:
    """The headings of what looks like a table, for saying that none of them is known."""
    filled = [line[:10_000] for line in lines[:HEADER_WITHIN] if line.strip()]
    for delimiter in DELIMITERS:
        for cells, below in pairwise([*(_cells(line, delimiter) for line in filled), []]):
            short = all(len(cell.split()) < 5 for cell in cells)
            if short and sum(map(bool, cells)) > 1 and len(below) in (0, len(cells)):
                return cells
    return filled[:1] if len(filled) > 1 and re.fullmatch(r"\w{1,30}", filled[0]) else []


def read(text: str | Iterable[str], header: Header, notices: Notices) -> Iterator[Conversation]:
    """Read CSV, whole or in chunks."""
    names = [
        f"{name} {n + 1}" if name in header.cells[:n] else name
        for n, name in enumerate(header.cells)
    ]
    table = Table(notices, "line")
    for line, cells in _rows([text] if isinstance(text, str) else text, header, notices):
        table.add(line, fields_of(dict(zip(names, map(str.strip, cells), strict=True))))
    if not table.rows:
        raise MemsimError("its table has no rows with a message")
    yield from table.chats()


class Table:
    """Gathers rows into chats, in the order in which those first appear."""

    def __init__(self, notices: Notices, unit: str) -> None:
        self.notices, self.unit = notices, unit
        self.rows: dict[str, list[Row]] = {}
        self.heads: dict[str, tuple[str, str]] = {}  # each chat's title and first system prompt
        self.key, self.timed, self.count = "", False, 0

    def add(self, line: int, fields: dict[str, Any]) -> None:
        place, notices, self.count = f"{self.unit} {line}", self.notices, line
        time, date, system = (as_text(fields.get(name)) for name in ("time", "date", "system"))
        stamp = time if len(time) > 12 or not date else f"{date} {time}".strip()
        self.timed |= "time" in fields or "date" in fields
        fields["time"] = seconds = _time(stamp, None) if stamp else time_of(fields.get("time"))
        column = "chat" if "chat" in fields else "title"
        key = unicodedata.normalize("NFC", as_text(fields.get(column)).strip())
        if (
            "response" in fields
            and "prompt" in fields
            and not ("role" in fields and "text" in fields)
        ):
            asked = dict.fromkeys(as_text(fields.get(name)) for name in ("prompt", "context"))
            pair = (
                ("user", "\n\n".join(filter(None, asked))),
                ("assistant", as_text(fields["response"])),
            )
            said = [Message(role, text, time=seconds) for role, text in pair if text]
            report_unread(fields, "system", notices, time, *asked, pair[1][1])
            if column not in fields and "instruction" in map(str.lower, fields["raw"]):
                key = place  # a training set, whose rows have nothing to do with each other
            elif column not in fields and self.rows and system == self.heads[self.key][1]:
                notices.add(ONE_CHAT)
        elif said := messages_in(fields, place, notices):
            report_unread(fields, "system text tool_calls", notices, time, said[-1].content)
        else:
            return
        if not any(m.content or m.tool_calls or m.role == "tool" for m in said) and (
            self.unit == "line" or key or not said
        ):
            notices.add("Skipped # row(s) with no text", place)
            return
        if self.key and not key and column in fields:
            notices.add("Put # row(s) with no chat named into the chat above", place)
        key = key or self.key
        if key in self.heads and system and system != self.heads[key][1]:
            key = f"{key}, {place}" if column not in fields else key
            said = said if key not in self.heads else [Message("system", system), *said]
        self.key = key
        self.heads.setdefault(key, (title_of(fields.get("title"), key.lstrip(", ")), system))
        link = link_of(fields) if "parent" in fields else None
        row = (
            Row(line, stamp, said, link)
            if stamp and (seconds is None or NUMERIC_DATE.match(stamp))
            else Row(0, seconds, tuple(said), link)
        )
        self.rows.setdefault(key, []).append(row)

    def chats(self) -> Iterator[Conversation]:
        times = _times(
            (row for rows in self.rows.values() for row in rows), self.unit, self.notices
        )
        backwards = _newest_first(list(self.rows.values()), self.timed)
        if backwards:
            self.notices.add("The rows are newest first, and were reversed")
        for key, (title, system) in self.heads.items():
            rows = _oldest_first(self.rows.pop(key)) if backwards else self.rows.pop(key)
            if any(row.link for row in rows):
                links = [row.link or Link("", "", "", None) for row in rows]
                rows = [rows[place] for place in branch(links, "", self.notices)]
            said = [Message("system", system)] if system else []
            for row in rows:
                said += (
                    [replace(m, time=times[row.stamp]) for m in row.said]
                    if row.stamp in times
                    else row.said
                )
            paired = pair_calls([(None, message) for message in said], self.notices)
            yield Conversation([message for _, message in paired], title)


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _rows(
    chunks: Iterable[str], header: Header, notices: Notices
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, as wide as the header. A stray quote costs no other row."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.PIECE_CHARACTERS))
    lines = islice(records.lines_of(chunks), header.line + 1, None)
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # those that a stray quote swallowed, last first

    def take() -> str | None:
        if (text := again.pop() if again else next(lines, None)) is None:
            return None
        taken.append(text + "\n")
        return taken[-1]

    line, width, bad = header.line + 2, len(header.cells), 0
    while True:
        try:
            cells = next(
                csv.reader(
                    iter(take, None), delimiter=header.delimiter, skipinitialspace=True, strict=True
                )
            )
        except StopIteration:
            return
        except csv.Error:
            again += [text[:-1] for text in taken[:0:-1]]
            del taken[1:]
            cells = _cells(taken[0], header.delimiter)
            notices.add("Read only the first line of # row(s) with unpaired quotes", f"line {line}")
            limits.check_bad_records(bad := bad + 1)
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        if len(cells) > width:
            cells = _rejoined("".join(taken), line, header, notices)
        if "".join(cells).strip(" \t-:") not in ("", "```") and cells != header.cells:
            yield line, cells + [""] * (width - len(cells))
        line += len(taken)
        taken.clear()


def _rejoined(row: str, line: int, header: Header, notices: Notices) -> list[str]:
    """Extra cells come from an unquoted separator, which can be undone only in the last column."""
    last = len(header.cells) - 1
    if last == header.columns.get("text") and "role" in header.columns:
        cells = next(csv.reader([row], delimiter=header.delimiter))
        notices.add("Joined the extra cells of # row(s) to the message", f"line {line}")
        return [*cells[:last], header.delimiter.join(cells[last:])]
    notices.add("Skipped # row(s) with more cells than the header", f"line {line}")
    return []


def _times(rows: Iterable[Row], unit: str, notices: Notices) -> dict[Any, float | None]:
    """Seconds for each stamp. A day over 12 anywhere in the column settles which comes first."""
    stamps = {row.stamp: row.line for row in rows if isinstance(row.stamp, str)}
    dates = [found for stamp in stamps if (found := NUMERIC_DATE.match(stamp))]
    day_first, month_first = (any(int(date[n]) > 12 for date in dates) for n in (1, 2))
    order = day_first if day_first != month_first else None
    times = {stamp: _time(stamp, order) for stamp in stamps}
    for stamp in stamps:
        if times[stamp] is None:
            event = "Left out # time(s) that could not be read for certain: write 2025-03-31 14:05"
            notices.add(event, f"{unit} {stamps[stamp]}: {quoted(stamp)}")
    return times


def _time(stamp: str, day_first: bool | None) -> float | None:
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", stamp):  # a spreadsheet's count of days
        return float(round((float(stamp.replace(",", ".")) - DAYS_TO_1970) * 86_400))
    return time_of(stamp, day_first)


def _newest_first(chats: Sequence[Sequence[Row]], timed: bool) -> bool:
    """Times say which way the rows run. Where they are tied or unclear, who speaks first does."""
    ends = [(rows[0].said[0].role, rows[-1].said[-1].role) for rows in chats]
    steps = set()
    for day_first in (True, False) if timed else ():
        total = 0
        for rows in chats:
            if [row.said[-1].role for row in rows[:3]] != [
                "user",
                "assistant",
            ]:  # replies can be stamped early
                times = (
                    _time(r.stamp, day_first) if isinstance(r.stamp, str) else r.stamp for r in rows
                )
                total += sum((a > b) - (a < b) for a, b in pairwise(filter(None, times)))
        steps.add((total > 0) - (total < 0))
    if steps in ({1}, {-1}):
        return steps == {1}
    return timed and ends.count(("assistant", "user")) > len(ends) / 2


def _oldest_first(rows: Sequence[Row]) -> Sequence[Row]:
    """Reverse the rows: sorting would leave a reply ahead of a question with the same time."""
    groups = [list(tied) for _, tied in groupby(rows, lambda row: row.stamp or id(row))]
    ties = [(tied[0].said[0].role, tied[-1].said[0].role) for tied in groups if len(tied) > 1]
    if ties and set(ties) == {("user", "assistant")}:  # a spreadsheet's sort keeps ties in order
        return [row for tied in reversed(groups) for row in tied]
    return rows[::-1]
