"""Tables, as CSV or as JSON rows: a row for each message or each exchange. Cells stay text."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memsim.chat.blocks import kind_of
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.branches import Link, branch, link_of
from memsim.readers.choices import Choices
from memsim.readers.exchanges import exchange_in, history_in, is_exchange
from memsim.readers.fields import (
    as_dict,
    as_list,
    as_text,
    fields_of,
    id_of,
    parsed,
    plain_label,
    report_unread,
    title_of,
)
from memsim.readers.notices import Notices, UnusableChat
from memsim.readers.openai import messages_in, speaker_of
from memsim.readers.row_order import Row, is_newest_first, oldest_first
from memsim.readers.speakers import roles_of, side_of
from memsim.readers.times import NUMERIC_DATE, Dates, seconds_of, stamp_of
from memsim.readers.tool_calls import pair_calls
from memsim.support.errors import MemsimError

ONE_CHAT = (
    "Took the rows as one chat: if they are separate chats, add a conversation column, or name "
    "yours with chat= (in a command, --chat)"
)
PRODUCT = "memsim_product"  # in a row made from an export: the product that wrote it
COPILOT_COLUMNS = {"time", "author", "message"}


def read(
    headings: Sequence[str],
    rows: Iterable[tuple[int, list[str]]],
    choices: Choices,
    notices: Notices,
    unit: str = "line",
) -> Iterator[Conversation]:
    """Read the numbered rows of a CSV file or a DataFrame."""
    names = choices.checked(distinct(headings))
    table = Table(notices, unit)
    for line, cells in rows:
        row = dict(zip(names, map(str.strip, cells), strict=True))
        fields = fields_of(choices.row(row, names, notices) if choices else row)
        if _holds_blocks(text := fields.get("text")):
            notices.add("Took the JSON in # cell(s) as blocks of content", f"{unit} {line}")
            fields["text"] = parsed(text)
            fields["raw"] = {key: cell for key, cell in fields["raw"].items() if cell != text}
        table.add(fields, line)
    if not table.rows:
        raise MemsimError("its table has no rows with a message")
    choices.end_file()
    yield from table.chats()


def distinct(headings: Sequence[str]) -> list[str]:
    """The headings, with its column's number after any that is repeated."""
    return [f"{x} {n + 1}" if x in headings[:n] else x for n, x in enumerate(headings)]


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
        self.is_copilot = False
        self.product = ""
        self.above: list[dict[str, str]] = []  # the other columns of the last three rows

    def add(self, fields: dict[str, Any], line: int = 0) -> None:
        self.line = line or self.line + 1
        self.product = as_text(fields["raw"].get(PRODUCT)) or self.product
        place = f"{self.unit} {self.line}"
        if not self.rows:
            self.is_copilot = set(map(plain_label, fields["raw"])) >= COPILOT_COLUMNS
        system = as_text(fields.get("system"))
        stamp = as_text(written := stamp_of(fields)) or written
        seconds = seconds_of(stamp)
        speaker = None if is_exchange(fields) else speaker_of(fields)
        said = self._said(fields | {"time": seconds, "date": None}, speaker, place)
        if not said:
            return
        used = "prompt context history" if is_exchange(fields) else "text tool_calls"
        report_unread(fields, f"system {used}", self.notices, *(m.content for m in said))
        self.key = self._chat(fields, said, system)
        if is_exchange(fields) and self.key not in self.rows:
            try:
                said = history_in(fields, place, self.notices) + said
            except UnusableChat as error:
                self.notices.refuse(error, place)
                return
        if self.key not in self.heads:
            self.heads[self.key] = title_of(id_of(fields.get("title")), self.key), system
        elif system and system != self.systems[self.key]:
            said.insert(0, Message("system", system))
        self.systems[self.key] = system or self.systems.get(self.key, "")
        # A JSON row may omit the key that links the others.
        linked = self.unit == "row" or fields.keys() & {"parent", "children", "number"}
        link = link_of(fields) if linked else None
        unsure = isinstance(stamp, str) and (seconds is None or NUMERIC_DATE.search(stamp))
        row = Row(stamp if unsure else seconds, tuple(said), speaker, link)
        self.rows.setdefault(self.key, []).append(row)

    def _said(self, fields: dict[str, Any], speaker: str | None, place: str) -> list[Message]:
        if speaker is not None:  # a name counts as the user until its whole chat has been read
            fields["role"] = side_of(speaker) or "user"
        if is_exchange(fields):
            said = exchange_in(fields, fields["time"])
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
            named = id_of(fields.get("chat", fields.get("title")))
            if self.key and not named:
                self.notices.add("Added # row(s) with no chat named to the chat above", place)
            return unicodedata.normalize("NFC", named) or self.key
        is_whole = "history" in fields or "instruction" in map(plain_label, raw)
        is_training = "response" in fields and is_whole
        if is_training or (self.rows and system not in ("", self.systems.get(self.key))):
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
        """The chats. One that has to be refused costs no other."""
        for key, rows in list(self.rows.items()):
            try:
                self.rows[key] = _with_roles(rows, self.notices)
            except UnusableChat as error:
                self.notices.refuse(error, key)
                del self.rows[key]
        dates = Dates([row.stamp for rows in self.rows.values() for row in rows])
        if backwards := is_newest_first(list(self.rows.values()), dates, self.is_copilot):
            self.notices.add("The rows are newest first, and were reversed")
        for key in list(self.rows):
            rows = self.rows.pop(key)
            try:
                yield self._joined(key, oldest_first(rows) if backwards else rows, dates)
            except UnusableChat as error:
                self.notices.refuse(error, key)

    def _joined(self, key: str, rows: Sequence[Row], dates: Dates) -> Conversation:
        title, system = self.heads[key]
        links = [
            (row.link or Link())._replace(speaker=row.said[0].role, time=dates.seconds(row.stamp))
            for row in rows
        ]
        said = [Message("system", system)] if system else []
        for place in branch(links, "", self.notices):
            if isinstance(rows[place].stamp, str):
                said += [replace(m, time=links[place].time) for m in rows[place].said]
            else:
                said += rows[place].said
        paired = pair_calls([(None, message) for message in said], self.notices)
        unclear = dates.unclear((row.stamp for row in rows), self.notices)
        messages = [message for _, message in paired]
        return Conversation(messages, title, product=self.product, unclear_times=unclear)


def _with_roles(rows: list[Row], notices: Notices) -> list[Row]:
    """One chat's rows, with the role that each speaker has in that chat."""
    roles = roles_of([row.speaker for row in rows if row.speaker is not None], notices)
    placed = []
    for row in rows:
        if row.speaker is not None and (role := roles[row.speaker]) != side_of(row.speaker):
            said = [m if m.role == "tool" else replace(m, role=role) for m in row.said]
            row = row._replace(said=said)
        placed.append(row)
    return placed


def _holds_blocks(cell: str | None) -> bool:
    """Whether a cell is an API's list of text, pictures and tool calls, saved as JSON."""
    blocks = parsed(cell) if cell and cell.startswith("[") else None
    typed = isinstance(blocks, list) and all("type" in as_dict(block) for block in blocks)
    return typed and any(kind_of(block) != "unknown" for block in as_list(blocks))
