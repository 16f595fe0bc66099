"""Finding the rows of a table in JSON, to read them by the columns that the caller has named."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from memsim.readers import openai
from memsim.readers.choices import Choices
from memsim.readers.fields import keys_by_field
from memsim.readers.notices import Notices
from memsim.readers.records import Record


def from_columns(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The rows of a table that is written by columns, as pandas does. Empty for others."""
    if not all(isinstance(x, dict | list) for x in record.values()):
        return []
    columns = [list(x.values()) if isinstance(x, dict) else x for x in record.values()]
    if len(set(map(len, columns))) != 1:
        return []
    return [dict(zip(record, cells, strict=True)) for cells in zip_longest(*columns)]


def as_chosen(found: Sequence[Record], choices: Choices, notices: Notices) -> Sequence[Record]:
    """The records, with each row in them rewritten as `choices` say."""
    if found and isinstance(first := found[0][1], dict) and len(first) > 1:
        by_columns = [] if openai.messages_of(first) else from_columns(first)
        found = [(found[0][0], by_columns or first), *found[1:]]
    rows = [row for _, value in found for row in _rows_in(value, choices)]
    if rows:
        names = choices.checked(list(dict.fromkeys(key for row in rows for key in row)))
        # A row may omit a key. Each needs the named ones, or it could be taken for something else.
        named = dict.fromkeys(choices.found_in(names).values())
        for row in rows:
            rewritten = choices.row(named | row, names, notices)
            row.clear()
            row |= rewritten
    choices.end_file()
    return found


def _rows_in(value: Any, choices: Choices, depth: int = 0) -> Iterator[dict[str, Any]]:
    """The record itself, unless it only holds a list of rows, as a chat holds its messages."""
    if isinstance(value, list) and depth < 5:
        for item in value:
            yield from _rows_in(item, choices, depth + 1)
    if not isinstance(value, dict):
        return
    lists = [x for x in value.values() if isinstance(x, list) and x and isinstance(x[0], dict)]
    is_row = lists and choices.can_read(choices.renamed(list(value)))
    if not lists or (is_row and not openai.messages_of(value)):
        yield value
        return
    holds_text = [x for x in lists if "text" in keys_by_field(tuple(choices.renamed(list(x[0]))))]
    rows = list(_rows_in(openai.messages_of(value) or holds_text or lists, choices, depth + 1))
    if chat := choices.found_in(value).get("chat"):
        value["title"] = value[chat]
        for row in rows:
            row[chat] = value[chat]
    yield from rows
