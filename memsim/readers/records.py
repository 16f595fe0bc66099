"""JSON text to records, one at a time, carrying on after a record that is broken.

Python's own parser reads each record. This module only finds where the next one starts, which a
streaming parser such as ijson cannot do once it has met an error. For ijson, a NaN, a raw tab or
half an emoji is an error too, so any of those would cost all the later chats in an export.
"""

import json
import re
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from memsim.readers import limits
from memsim.readers.notices import Notices

Record = tuple[str, Any]  # where it is, and its value
END = object()  # follows the last item of a list

DECODER = json.JSONDecoder(strict=False)  # a raw tab or line break in a string is harmless
TOKEN = re.compile(r"[^\s,\ufeff\0\x1a\x1e]")
OBJECT = re.compile(r'\{\s*"')
NEW_VALUE = re.compile(r"\n[\[{]")
CHAT_KEYS = ("mapping", "chat_messages", "conversation", "conversations", "messages", "speaker_a")
TELLING_KEYS = (*CHAT_KEYS, "role", "from", "sender")
MARKER = re.compile(rf'"(?:({"|".join(TELLING_KEYS)})|parent|current_node)"\s*:')
LISTS = ("conversations", "messages", "chat_messages")
MARGIN = 32  # an error this near the end of the buffer may only mean that more text is needed
TOO_DEEP = 500  # a value that is nested too deeply is longer than this
BROKEN = "Skipped # piece(s) of broken JSON"


def is_json_lines(head: str) -> bool:
    """Whether an unindented line is a whole value, followed by what one document could not hold."""
    lines = [line for line in head.split("\n", 200)[:200] if line.strip()]
    return len(lines) > 1 and any(
        (line[0] in "[{" or line is lines[0])
        and not after.lstrip().startswith(("]", "}", ","))
        and lines[0].strip() not in ("[", "{")
        and _parses(line)
        for line, after in zip(lines, [*lines[1:], ""], strict=True)
    )


def _parses(line: str) -> bool:
    try:
        return isinstance(DECODER.decode(line), dict | list)
    except (ValueError, RecursionError):
        return False


def line_records(chunks: Iterable[str], notices: Notices) -> Iterator[Record]:
    """The records of a JSONL file. Only a line feed ends a line."""
    bad = 0
    for number, line in enumerate(lines_of(chunks), 1):
        if (first := TOKEN.search(line)) and not line.startswith("```"):
            try:
                value = DECODER.decode(line[first.start() :].rstrip(", \t\0\x1a"))
            except (ValueError, RecursionError) as error:
                notices.add("Skipped # line(s) of broken JSON", f"line {number}: {_why(error)}")
                bad += 1
                limits.check_bad_records(bad)
            else:
                bad = 0
                yield f"line {number}", value


def lines_of(chunks: Iterable[str]) -> Iterator[str]:
    pieces: list[str] = []
    for chunk in chunks:
        *ended, rest = chunk.split("\n")
        for piece in ended:
            yield "".join([*pieces, piece])
            pieces = []
        pieces.append(rest)
        limits.check_piece(sum(map(len, pieces)), "a line")
    yield "".join(pieces)


def _why(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return error.msg[0].lower() + re.sub(r"( starting)? at$", "", error.msg[1:])
    if isinstance(error, RecursionError):
        return "nested deeper than the limit"
    return "a number is too long"


class Document:
    """The records of a JSON document: the items of a list, or an object."""

    def __init__(self, chunks: Iterable[str], notices: Notices) -> None:
        self.chunks = iter(chunks)
        self.notices = notices
        self.text = ""
        self.at = 0  # the next character of `text` to read
        self.line, self.column = 1, 1  # of `text[0]`
        self.cut = False
        self.breaks = 0

    def __iter__(self) -> Iterator[Record]:
        number = 0
        for value in self._values():
            if value is not END:
                number += 1
            yield f"record {number}", value

    def _values(self) -> Iterator[Any]:
        while first := self._peek():
            if first == "[":
                yield from self._items()
                yield END
            elif first == "{":
                yield from self._object()
            else:
                if first != "`":  # a code fence, copied along with the JSON
                    self.notices.add(BROKEN, f"{self._place(self.at)}: text outside the JSON")
                    self.breaks += 1
                    limits.check_bad_records(self.breaks)
                self._find(NEW_VALUE)

    def _object(self) -> Iterator[Any]:
        """Read key by key, so that a long list inside it streams and survives damage too."""
        record: dict[str, Any] = {}
        wrapper = False
        breaks = self.breaks
        self.at += 1
        try:
            while self._peek() != "}":
                key = self._value()
                if not isinstance(key, str) or self._peek() != ":":
                    raise json.JSONDecodeError("Expecting a name and ':'", self.text, self.at)
                self.at += 1
                if self._peek() == "[" and key in LISTS:
                    record[key] = []
                    wrapper |= yield from self._list_into(record[key], key)
                else:
                    record[key] = self._value()
            self.at += 1
        except (ValueError, RecursionError) as error:
            self._report(error)
            self._find(NEW_VALUE)
            wrapper |= not any(key in record for key in CHAT_KEYS)
        if self.breaks > breaks and record.pop("probes", None):
            self.notices.add("Skipped the probes of # damaged chat(s), as positions may have moved")
        if not wrapper:
            yield record

    def _list_into(self, kept: list[Any], key: str) -> Generator[Any, None, bool]:
        """Keep the messages of one chat. Whole chats are passed on, and then this is a wrapper."""
        wrapper = False
        for item in self._items():
            if key == "conversations" and isinstance(item, dict) and item.keys() & CHAT_KEYS:
                wrapper = True
                yield from [*kept, item]
                kept.clear()
            elif wrapper:
                yield item
            else:
                kept.append(item)
        return wrapper

    def _items(self) -> Iterator[Any]:
        self.at += 1
        key = None
        while (first := self._peek()) not in ("]", ""):
            try:
                item = self._value()
                if self._peek() == ":":  # an early `}` has left the rest of a record loose
                    raise json.JSONDecodeError("Unexpected ':'", self.text, self.at)
            except (ValueError, RecursionError) as error:
                self._report(error)
                if not self._next_item(key):
                    return
            else:
                if key is None and isinstance(item, dict):
                    key = next((name for name in TELLING_KEYS if name in item), None)
                yield item
        if first:
            self.at += 1
        else:
            self._report(json.JSONDecodeError("The list is not closed", self.text, self.at))

    def _next_item(self, key: str | None) -> bool:
        """Move to the next whole object with `key`, or with the key that the broken one shows."""
        if key is None and (marker := MARKER.search(self.text, self.at)):
            key = marker[1] or "mapping"
        failures = 0
        while key and self._find(OBJECT):
            try:
                value, end = self._decode()
            except (ValueError, RecursionError) as error:
                if isinstance(error, RecursionError):
                    self.at += TOO_DEEP
                failures += 1
                limits.check_bad_records(failures)
            else:
                if key in value:
                    return True
                if self.text.find(f'"{key}"', self.at, end) < 0:  # nor is there one inside it
                    self.at = end - 1
        self.cut = True
        self.chunks = iter(())
        self.at = len(self.text)
        return False

    def _report(self, error: Exception) -> None:
        self.breaks += 1
        limits.check_bad_records(self.breaks)
        if self.cut:
            return
        place = self._place(getattr(error, "pos", self.at))
        if self._near_end(error) and self.text.rstrip()[-1:] != "]" or self.at == len(self.text):
            self.cut = True
            self.notices.add("The file is cut short, and what was unfinished is lost", place)
        else:
            self.notices.add(BROKEN, f"{place}: {_why(error)}")

    def _value(self) -> Any:
        value, self.at = self._decode()
        return value

    def _decode(self) -> tuple[Any, int]:
        while True:
            try:
                value, end = DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                if not (self._near_end(error) and self._read_more()):
                    raise
            else:
                if end < len(self.text) - MARGIN or not self._read_more():
                    return value, end

    def _near_end(self, error: Exception) -> bool:
        return isinstance(error, json.JSONDecodeError) and (
            error.pos >= len(self.text) - MARGIN or error.msg.startswith("Unterminated")
        )

    def _peek(self) -> str:
        """The next character that is not a separator, or "" at the end."""
        while not (found := TOKEN.search(self.text, self.at)):
            self.at = len(self.text)
            if not self._read_more():
                return ""
        self.at = found.start()
        return found[0]

    def _find(self, pattern: re.Pattern[str]) -> bool:
        """Move on to the next match, or to the end."""
        if pattern is OBJECT:  # not the one that starts here
            self.at = min(self.at + 1, len(self.text))
        while not (found := pattern.search(self.text, self.at)):
            self.at = max(self.at, len(self.text) - MARGIN)
            if not self._read_more():
                self.at = len(self.text)
                return False
        self.at = found.start()
        return True

    def _read_more(self) -> bool:
        """Drop what has been read and double what has not, so that a long record stays linear."""
        held = len(self.text) - self.at
        limits.check_piece(held, "one record")
        added = []
        size = 0
        for chunk in self.chunks:
            added.append(chunk)
            size += len(chunk)
            if size > min(held, limits.PIECE_CHARACTERS - held):
                break
        if size:
            self.line, self.column = self._line_and_column(self.at)
            self.text = "".join([self.text[self.at :], *added])
            self.at = 0
        return size > 0

    def _line_and_column(self, at: int) -> tuple[int, int]:
        breaks = self.text.count("\n", 0, at)
        column = at - self.text.rfind("\n", 0, at) if breaks else self.column + at
        return self.line + breaks, column

    def _place(self, at: int) -> str:
        return "line {}, column {}".format(*self._line_and_column(at))
