"""Printing. Data goes to standard output and notices to standard error, and a chat's text can
neither steer the terminal nor become a formula in a spreadsheet."""

import csv
import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from wcwidth import wcswidth

if TYPE_CHECKING:
    import pandas as pd

FORMATS = ("table", "csv", "json")
DOLLARS = ("dollars", "total_dollars", "dollars_at_least", "dollars_if_coarse")
DECIMALS = {"recall": 2, "outdated": 2, "values_kept": 2} | dict.fromkeys(DOLLARS, 6)
COSTS = (*DOLLARS, "upkeep", "with upkeep", "against full")  # where a missing value is unknown
WIDEST = 60  # characters of text in one cell of a table

Row = Mapping[str, Any]

# Control characters other than tab and newline, and those that reverse the direction of text.
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
# Where a cell can start: spreadsheets in many countries split on semicolons, whatever the quotes.
FORMULA = re.compile(r"""(^|[;\t\n])(?=[\s"]*[=+\-@＝＋－＠])""")


def visible(text: str) -> str:
    """The text with each control character spelled out, as in `\\x1b`."""
    return CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return visible(re.sub(r"[\t\r\n]+", " ", text))


def note(message: str) -> None:
    """One line on standard error."""
    print(f"memsim: {one_line(message)}", file=sys.stderr, flush=True)


def remarks(lines: Iterable[str], form: str) -> None:
    """Sentences that go with the data: under a table, and out of the way of CSV and JSON."""
    text = "\n".join(map(one_line, lines))
    if form == "table":
        print(f"\n{text}")
    else:
        print(text, file=sys.stderr)


def rows_of(table: "pd.DataFrame") -> list[dict[str, Any]]:
    """Plain Python values, with None for what is missing."""
    plain = table.astype(object).where(table.notna(), None)
    names = [str(name) for name in plain.columns]
    return [dict(zip(names, row, strict=True)) for row in plain.to_numpy().tolist()]


def show(rows: Sequence[Row], columns: Sequence[str], form: str, widest: int = WIDEST) -> None:
    """Print these columns of the rows, in one of FORMATS."""
    if form == "json":
        show_json([{name: row[name] for name in columns} for row in rows])
    elif form == "csv":
        _show_csv(rows, columns)
    else:
        named = [name for name in columns if name != "written_by"]
        _show_table([with_writer(row) for row in rows], named, widest)


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))  # all ASCII, so any encoding can hold it


def with_writer(row: Row) -> Row:
    """A table has "summary (rules)", where CSV and JSON have a column for each part of that."""
    if "memory" in row and row.get("written_by"):
        return {**row, "memory": f"{row['memory']} ({row['written_by']})"}
    return row


def _show_csv(rows: Sequence[Row], columns: Sequence[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(columns)
    for row in rows:
        values = (row[name] for name in columns)
        writer.writerow(
            FORMULA.sub(r"\1'", visible(v)) if isinstance(v, str) else v for v in values
        )


def _show_table(rows: Sequence[Row], columns: Sequence[str], limit: int) -> None:
    padded = []
    for name in columns:
        cells = [name, *(_cell(name, row[name], limit) for row in rows)]
        widths = [wcswidth(cell) for cell in cells]
        widest = max(widths)
        is_text = any(isinstance(row[name], str) for row in rows)
        gaps = [" " * (widest - width) for width in widths]
        padded.append([c + gap if is_text else gap + c for c, gap in zip(cells, gaps, strict=True)])
    for line in zip(*padded, strict=True):
        print("  ".join(line).rstrip())


def _cell(column: str, value: Any, limit: int) -> str:
    if value is None:
        return "unknown" if column in COSTS else "-"
    if isinstance(value, str):
        return one_line(value if len(value) <= limit else f"{value[: limit - 3]}...")
    return f"{value:.{DECIMALS.get(column, 0)}f}" if isinstance(value, float) else str(value)
