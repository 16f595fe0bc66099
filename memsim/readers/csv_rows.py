"""CSV text to rows of cells: finding the header, and carrying on after a broken row."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from typing import Any, NamedTuple

from memsim.readers import limits, records
from memsim.readers.choices import Choices
from memsim.readers.fields import keys_by_field
from memsim.readers.notices import Notices

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
STRICT: dict[str, Any] = {"skipinitialspace": True, "strict": True}


class Header(NamedTuple):
    line: int  # from 0
    delimiter: str
    columns: Mapping[str, int]
    cells: Sequence[str]


def find_header(lines: Sequence[str], choices: Choices) -> Header | None:
    """The first line that names the columns of either shape. A title may stand above it."""
    for number, line in enumerate(lines[:HEADER_WITHIN]):
        for delimiter in DELIMITERS:
            cells = _cells(line[:10_000], delimiter)
            if choices.can_read(names := choices.renamed(cells)):
                columns = {f: names.index(x[0]) for f, x in keys_by_field(tuple(names)).items()}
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


def is_inside_a_cell(lines: Sequence[str], number: int) -> bool:
    """Whether that line lies in a quoted cell that began on an earlier one."""
    for delimiter in DELIMITERS:
        reader = csv.reader(lines, delimiter=delimiter, **STRICT)
        start = 0  # of the row that holds the line
        with suppress(csv.Error):
            while next(reader, None) is not None and reader.line_num <= number:
                start = reader.line_num
            if start < number:
                return True
    return False


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line.rstrip("\n")], delimiter=delimiter, skipinitialspace=True), [])


def allow_long_cells() -> None:
    csv.field_size_limit(max(csv.field_size_limit(), limits.PIECE_CHARACTERS))


def rows_of(
    text: Iterable[str], header: Header, notices: Notices
) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number, as wide as the header. A stray quote costs no other row."""
    allow_long_cells()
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
    if last == header.columns.get("text") and header.columns.keys() & {"role", "by_user"}:
        cells = next(csv.reader([row], delimiter=header.delimiter))
        notices.add("Joined the extra cells of # row(s) to the message", f"line {line}")
        return [*cells[:last], header.delimiter.join(cells[last:])]
    notices.add("Skipped # row(s) with more cells than the header", f"line {line}")
    return []
