"""What the pages share. Arguments are plain text."""

from collections.abc import Sequence

from memsim.widgets.markup import Html, fold, joined, quiet, table

MOST_ROWS = 300


def listing(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], note: str = ""
) -> Html:
    """A folded table, cut short if it is very long. With no rows, it is left out."""
    if not rows:
        return Html("")
    more = f"{len(rows) - MOST_ROWS:,} more are not shown." if len(rows) > MOST_ROWS else ""
    return fold(title, joined([quiet(note), table(header, rows[:MOST_ROWS]), quiet(more)]))


def shortened(words: str, longest: int = 200) -> str:
    line = " ".join(words[: longest * 2].split())
    return line[:longest] + "…" * (len(line) > longest)
