"""What the pages share. Arguments are plain text."""

import re
from collections.abc import Iterable, Sequence

from memsim.widgets.markup import Html, fold, joined, quiet, table

MOST_ROWS = 300
VOCABULARY = r"(?:gpt2|\w+k_base)"


def listing(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], note: str = ""
) -> Html:
    """A folded table, cut short if it is very long. With no rows, it is left out."""
    if not rows:
        return Html("")
    more = f"{len(rows) - MOST_ROWS:,} more are not shown." if len(rows) > MOST_ROWS else ""
    return fold(title, joined([quiet(note), table(header, rows[:MOST_ROWS]), quiet(more)]))


def small_print(title: str, sentences: Iterable[str]) -> Html:
    said = (without_code_names(sentence) for sentence in dict.fromkeys(sentences))
    return fold(title, "".join(map(quiet, said)))


def shortened(words: str, longest: int = 200) -> str:
    line = " ".join(words[: longest * 2].split())
    return line[:longest] + "…" * (len(line) > longest)


def without_code_names(words: str) -> str:
    """The names of tokenizers mean something only in Python."""
    return re.sub(f"{VOCABULARY} ", "", re.sub(f"uses {VOCABULARY}", "uses another", words))
