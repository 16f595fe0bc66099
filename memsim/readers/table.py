"""CSV: a row for each message, or a row for each exchange. Every cell stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers import limits
from memsim.readers.fields import role_of, time_of, title_of
from memsim.readers.notices import Notices, quoted
from memsim.readers.tool_calls import Placed, pair_calls

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
# The headings of each column, best first, without case, spaces or punctuation.
HEADINGS = {
    "role": "role speaker author sender from authorrole who",
    "text": "content text message messagetext messagecontent body value utterance",
    "prompt": "prompt question user human input instruction query usermessage userprompt",
    "response": "response answer assistant completion reply output ai bot assistantmessage "
    "assistantresponse airesponse",
    "system": "system systemprompt",
    "chat": "conversationid chatid threadid sessionid conversation chat thread session",
    "title": "title conversationtitle chattitle conversationname conversation chat",
    "time": "timestamp datetime createdat createtime created sentat time timeutc timestamputc",
    "date": "date",
}
DAYS_TO_1970 = 25_569  # from the day that spreadsheets count from
NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    columns: Mapping[str, int]
    cells: Sequence[str]


class Row(NamedTuple):
    line: int  # from 1
    stamp: str
    said: Sequence[tuple[str, str]]  # role and text


def find_header(lines: Sequence[str]) -> Header | None:
    """The first line that names the columns of either shape. A title may stand above it."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in DELIMITERS:
            cells = _cells(line[:10_000], delimiter)
            names = [re.sub(r"\(.*\)|[\W_]", "", cell[:100].lower()) for cell in cells]
            columns = {
                column: names.index(found[0])
                for column, headings in HEADINGS.items()
                if (found := [heading for heading in headings.split() if heading in names])
            }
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


def read(text: str, header: Header, notices: Notices) -> Iterator[Conversation]:
    """Read the chats of a table, in the order in which they first appear."""
    chats: dict[str, list[Row]] = {}
    titles: dict[str, str] = {}
    key = ""
    for line, cells in _rows(text, header, notices):
        cell = dict.fromkeys(HEADINGS, "") | {
            column: cells[index].strip() for column, index in header.columns.items()
        }
        if header.columns.keys() >= {"role", "text"}:
            role = role_of(cell["role"], notices, f"line {line}")
            said = [(role, cell["text"])] if role else []
        else:
            said = [("user", cell["prompt"]), ("assistant", cell["response"])]
        if not any(content for _, content in said):
            if said:
                notices.add("Skipped # row(s) with no text", f"line {line}")
            continue
        named = cell["chat"] if "chat" in header.columns else cell["title"]
        if key and not named:
            notices.add("Put # row(s) with no chat named into the chat above", f"line {line}")
        key = unicodedata.normalize("NFC", named) or key
        if key not in chats:
            chats[key], titles[key] = [], title_of(cell["title"], key)
            said.insert(0, ("system", cell["system"]))
        whole = len(cell["time"]) > 12 or not cell["date"]
        stamp = cell["time"] if whole else f"{cell['date']} {cell['time']}".strip()
        chats[key].append(Row(line, stamp, [pair for pair in said if pair[1]]))

    if not chats:
        raise MemsimError("its table has no rows with a message")
    times = _times([row for rows in chats.values() for row in rows], notices)
    backwards = _newest_first(list(chats.values()), header, times)
    if backwards:
        notices.add("The rows are newest first, and were reversed")
    for key, rows in chats.items():
        placed: list[Placed] = [
            (None, Message(role, content, time=times.get(row.stamp)))
            for row in (_oldest_first(rows) if backwards else rows)
            for role, content in row.said
        ]
        yield Conversation([message for _, message in pair_calls(placed, notices)], titles[key])


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _rows(text: str, header: Header, notices: Notices) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, as wide as the header. A stray quote costs no other row."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.PIECE_CHARACTERS))
    stream = io.StringIO(text)
    for _ in range(header.line + 1):
        stream.readline()
    line, width, bad = header.line + 2, len(header.cells), 0
    reader = csv.reader(stream, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    while (start := stream.tell()) < len(text):
        try:
            cells = next(reader)
        except csv.Error:
            stream.seek(start)
            cells = _cells(stream.readline(), header.delimiter)
            notices.add("Read only the first line of # row(s) with unpaired quotes", f"line {line}")
            bad += 1
            limits.check_bad_records(bad)
        while len(cells) > width and not cells[-1].strip():
            cells.pop()
        if len(cells) > width:
            cells = _rejoined(text[start : stream.tell()], line, header, notices)
        if "".join(cells).strip() not in ("", "```") and cells != header.cells:
            yield line, cells + [""] * (width - len(cells))
        line += text.count("\n", start, stream.tell())


def _rejoined(row: str, line: int, header: Header, notices: Notices) -> list[str]:
    """Extra cells come from an unquoted separator, which can be undone only in the last column."""
    last = len(header.cells) - 1
    if last == header.columns.get("text") and "role" in header.columns:
        cells = next(csv.reader([row], delimiter=header.delimiter))
        notices.add("Joined the extra cells of # row(s) to the message", f"line {line}")
        return [*cells[:last], header.delimiter.join(cells[last:])]
    notices.add("Skipped # row(s) with more cells than the header", f"line {line}")
    return []


def _times(rows: Sequence[Row], notices: Notices) -> dict[str, float | None]:
    """Seconds for each stamp. A day over 12 anywhere in the column settles which comes first."""
    stamps = {row.stamp: row.line for row in reversed(rows) if row.stamp}
    dates = [found for stamp in stamps if (found := NUMERIC_DATE.match(stamp))]
    day_first, month_first = (any(int(date[n]) > 12 for date in dates) for n in (1, 2))
    order = day_first if day_first != month_first else None
    times = {stamp: _time(stamp, order) for stamp in stamps}
    for stamp in reversed(stamps):
        if times[stamp] is None:
            event = "Left out # time(s) that could not be read for certain: write 2025-03-31 14:05"
            notices.add(event, f"line {stamps[stamp]}: {quoted(stamp)}")
    return times


def _time(stamp: str, day_first: bool | None) -> float | None:
    if re.fullmatch(r"[3-7]\d{4}([.,]\d+)?", stamp):  # a spreadsheet's count of days
        return float(round((float(stamp.replace(",", ".")) - DAYS_TO_1970) * 86_400))
    return time_of(stamp, day_first)


def _newest_first(
    chats: Sequence[Sequence[Row]], header: Header, known: Mapping[str, float | None]
) -> bool:
    """Times say which way the rows run. Where they are tied or unclear, who speaks first does."""
    steps = set()
    for day_first in (True, False):
        times = [
            [t for row in rows if (t := known.get(row.stamp) or _time(row.stamp, day_first))]
            for rows in chats
        ]
        total = sum((a > b) - (a < b) for chat in times for a, b in pairwise(chat))
        steps.add((total > 0) - (total < 0))
    if steps in ({1}, {-1}):
        return steps == {1}
    ends = [(rows[0].said[0][0], rows[-1].said[-1][0]) for rows in chats]
    timed = bool(header.columns.keys() & {"time", "date"})
    return timed and ends.count(("assistant", "user")) > len(ends) / 2


def _oldest_first(rows: Sequence[Row]) -> Sequence[Row]:
    """Reverse the rows: sorting would leave a reply ahead of a question with the same time."""
    groups = [list(tied) for _, tied in groupby(rows, lambda row: row.stamp or row.line)]
    ties = [(tied[0].said[0][0], tied[-1].said[0][0]) for tied in groups if len(tied) > 1]
    if ties and set(ties) == {("user", "assistant")}:  # a spreadsheet's sort keeps ties in order
        return [row for tied in reversed(groups) for row in tied]
    return rows[::-1]
