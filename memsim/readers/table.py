"""Tables, as CSV or as JSON rows: a row for each message or each exchange. Cells stay text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice, pairwise
from typing import Any, NamedTuple

from memsim.chat.blocks import kind_of
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers import limits, records
from memsim.readers.branches import Link, branch, link_of
from memsim.readers.fields import (
    as_dict,
    as_list,
    as_text,
    fields_of,
    keys_by_field,
    parsed,
    plain_label,
    report_unread,
    time_of,
    title_of,
)
from memsim.readers.notices import Notices, quoted
from memsim.readers.openai import messages_in
from memsim.readers.tool_calls import pair_calls
from memsim.support.errors import MemsimError

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
DAYS_TO_1970 = 25_569  # from the day that spreadsheets count from
NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")
PRODUCT = "memsim_product"  # in a row made from an export: the product that wrote it
ONE_CHAT = "Took the rows as one chat: if they are separate chats, add a conversation column"
STRICT: dict[str, Any] = {"skipinitialspace": True, "strict": True}


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    columns: Mapping[str, int]
    cells: Sequence[str]


class Row(NamedTuple):
    line: int  # from 1, if the stamp is text
    stamp: Any  # seconds; or text, if it takes the whole column to read it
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


def read(text: Iterable[str], header: Header, notices: Notices) -> Iterator[Conversation]:
    """Read CSV that comes in chunks."""
    names = [f"{x} {n + 1}" if x in header.cells[:n] else x for n, x in enumerate(header.cells)]
    table = Table(notices, "line")
    for line, cells in _rows(text, header, notices):
        fields = fields_of(dict(zip(names, map(str.strip, cells), strict=True)))
        if _holds_blocks(fields.get("text")):
            notices.add("Took the JSON in # cell(s) as blocks of content", f"line {line}")
            fields["text"] = parsed(fields["text"])
            fields["raw"][names[header.columns["text"]]] = fields["text"]
        table.add(fields, line)
    if not table.rows:
        raise MemsimError("its table has no rows with a message")
    yield from table.chats()


class Table:
    """Gathers rows into chats, in the order in which those first appear."""

    def __init__(self, notices: Notices, unit: str = "row") -> None:
        self.notices = notices
        self.unit = unit
        self.rows: dict[str, list[Row]] = {}
        self.heads: dict[str, tuple[str, str]] = {}  # each chat's title and first system prompt
        self.systems: dict[str, str] = {}  # and its latest
        self.key = ""
        self.line = 0
        self.timed = False
        self.product = ""
        self.above: list[dict[str, str]] = []  # the other columns of the last three rows

    def add(self, fields: dict[str, Any], line: int = 0) -> None:
        self.line = line or self.line + 1
        self.product = as_text(fields["raw"].get(PRODUCT)) or self.product
        time, date, system = map(as_text, map(fields.get, ("time", "date", "system")))
        stamp = time if len(time) > 12 or not date else f"{date} {time}".strip()
        self.timed |= "time" in fields or "date" in fields
        seconds = _time(stamp, None) if stamp else time_of(fields.get("time"))
        said = self._said(fields | {"time": seconds, "date": None}, f"{self.unit} {self.line}")
        if not said:
            return
        used = "text tool_calls" if "role" in fields and "text" in fields else "prompt context"
        report_unread(fields, f"system {used}", self.notices, *(m.content for m in said))
        self.key = self._chat(fields, said, system)
        if self.key not in self.heads:
            self.heads[self.key] = title_of(fields.get("title"), self.key), system
        elif system and system != self.systems[self.key]:
            said.insert(0, Message("system", system))
        self.systems[self.key] = system or self.systems.get(self.key, "")
        # A JSON row may omit the key that links the others.
        linked = self.unit == "row" or fields.keys() & {"parent", "children", "number"}
        link = link_of(fields) if linked else None
        unsure = stamp and (seconds is None or NUMERIC_DATE.match(stamp))
        row = Row(self.line, stamp, said, link) if unsure else Row(0, seconds, tuple(said), link)
        self.rows.setdefault(self.key, []).append(row)

    def _said(self, fields: dict[str, Any], place: str) -> list[Message]:
        if fields.keys() >= {"prompt", "response"} and not fields.keys() >= {"role", "text"}:
            asked = dict.fromkeys(as_text(fields.get(name)) for name in ("prompt", "context"))
            question = "\n\n".join(filter(None, asked))
            pair = {"user": question, "assistant": as_text(fields["response"])}
            said = [Message(role, text, time=fields["time"]) for role, text in pair.items() if text]
        elif not (said := messages_in(fields, place, self.notices)):
            return []
        # A plain list of messages may hold an empty one, as an API takes it.
        is_list = self.unit == "row" and "chat" not in fields
        if is_list or any(m.content or m.tool_calls or m.role == "tool" for m in said):
            return said
        self.notices.add("Skipped # row(s) with no text", place)
        return []

    def _chat(self, fields: dict[str, Any], said: list[Message], system: str) -> str:
        """The chat that a row belongs to."""
        place = f"{self.unit} {self.line}"
        raw = fields["raw"]
        if "chat" in fields or "title" in fields:
            named = as_text(fields.get("chat", fields.get("title"))).strip()
            if self.key and not named:
                self.notices.add("Added # row(s) with no chat named to the chat above", place)
            return unicodedata.normalize("NFC", named) or self.key
        is_training = "response" in fields and "instruction" in map(plain_label, raw)
        if is_training or (self.rows and system not in ("", self.systems[self.key])):
            return f"Chat {len(self.rows) + 1}"
        # A second prompt, or a column that changes only between exchanges, hints at a new chat.
        own = [fields.get(name) for name in ("role", "text", "time", "date", "parent")]
        self.above = [*self.above[-2:], {k: as_text(x) for k, x in raw.items() if x not in own}]
        old, last, new = [{}, {}, *self.above][-3:]
        changed = any(old.get(key) == text != new.get(key, text) for key, text in last.items())
        hints = {"system": len(self.above) > 2, "user": changed or len(said) > 1}
        if self.rows and hints.get(said[0].role):
            self.notices.add(ONE_CHAT)
        return self.key

    def chats(self) -> Iterator[Conversation]:
        times = _times(chain.from_iterable(self.rows.values()), self.unit, self.notices)
        if backwards := self.timed and _newest_first(list(self.rows.values())):
            self.notices.add("The rows are newest first, and were reversed")
        for key, (title, system) in self.heads.items():
            rows = _oldest_first(self.rows.pop(key)) if backwards else self.rows.pop(key)
            links = [
                (row.link or Link())._replace(
                    speaker=row.said[0].role, time=times[row.stamp] if row.line else row.stamp
                )
                for row in rows
            ]
            said = [Message("system", system)] if system else []
            for row in (rows[place] for place in branch(links, "", self.notices)):
                said += [replace(m, time=times[row.stamp]) if row.line else m for m in row.said]
            paired = pair_calls([(None, message) for message in said], self.notices)
            yield Conversation([message for _, message in paired], title, product=self.product)


def _holds_blocks(cell: str | None) -> bool:
    """Whether a cell is an API's list of text, pictures and tool calls, saved as JSON."""
    blocks = parsed(cell) if cell and cell.startswith("[") else None
    typed = isinstance(blocks, list) and all("type" in as_dict(block) for block in blocks)
    return typed and any(kind_of(block) != "unknown" for block in as_list(blocks))


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def _rows(text: Iterable[str], header: Header, notices: Notices) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, as wide as the header. A stray quote costs no other row."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.PIECE_CHARACTERS))
    lines = islice(records.lines_of(text), header.line + 1, None)
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # those that a stray quote swallowed, last first

    def take() -> Iterator[str]:
        while (text := again.pop() if again else next(lines, None)) is not None:
            taken.append(text + "\n")
            yield taken[-1]

    line = header.line + 2
    width = len(header.cells)
    bad = 0
    while True:
        try:
            cells = next(csv.reader(take(), delimiter=header.delimiter, **STRICT))
        except StopIteration:
            return
        except csv.Error:
            again += [text[:-1] for text in taken[:0:-1]]
            del taken[1:]
            cells = _cells(taken[0], header.delimiter)
            notices.add("Kept only the first line of # row(s) with unpaired quotes", f"line {line}")
            bad += 1
            limits.check_bad_records(bad)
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
    stamps = {row.stamp: row.line for row in rows if row.line}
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


def _newest_first(chats: Sequence[Sequence[Row]]) -> bool:
    """Times say which way the rows run. Where they are tied or unclear, who speaks first does."""
    # One exchange proves nothing, since a reply can be stamped earlier than its question.
    telling = [x for x in chats if [row.said[-1].role for row in x[:3]] != ["user", "assistant"]]
    steps = set()
    for day_first in (True, False):
        times = ((_time(r.stamp, day_first) if r.line else r.stamp for r in x) for x in telling)
        total = sum(_sign(a - b) for chat in times for a, b in pairwise(filter(None, chat)))
        steps.add(_sign(total))
    if steps in ({1}, {-1}):
        return steps == {1}
    ends = [(rows[0].said[0].role, rows[-1].said[-1].role) for rows in chats]
    return ends.count(("assistant", "user")) > len(ends) / 2


def _sign(number: float) -> int:
    if number == 0:
        return 0
    return 1 if number > 0 else -1


def _oldest_first(rows: Sequence[Row]) -> Sequence[Row]:
    """Reverse the rows: sorting would leave a reply ahead of a question with the same time."""
    groups = [list(tied) for _, tied in groupby(rows, lambda row: row.stamp or id(row))]
    ties = [(tied[0].said[0].role, tied[-1].said[0].role) for tied in groups if len(tied) > 1]
    if ties and set(ties) == {("user", "assistant")}:  # a spreadsheet's sort keeps ties in order
        return [row for tied in reversed(groups) for row in tied]
    return rows[::-1]
