"""What the pages are made of, in the look of the chat. Arguments are plain text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from memsim.charts.style import look
from memsim.widgets.markup import Html, fold, scrolling, table, text
from memsim.widgets.talk.pane import styled

STYLE = (Path(__file__).parent / "style.css").read_text(encoding="utf-8")
MOST_ROWS = 300
VOCABULARY = r"(?:gpt2|\w+k_base)"


class Bar(NamedTuple):
    """It has the colour of its `memory`, and may go on in a `faint` part."""

    name: str
    memory: str
    length: float
    figure: str
    faint: float = 0


def page_of(pieces: Iterable[str]) -> Html:
    """Pieces of HTML, one under another."""
    return styled(f'<style>{STYLE}</style><div class="own-page">{"".join(pieces)}</div>')


def lead(conclusion: str) -> Html:
    return Html(f'<p class="own-lead"><b>{text(conclusion)}</b></p>')


def plain(words: str) -> Html:
    return Html(f"<p>{text(words)}</p>" if words else "")


def quiet(words: str) -> Html:
    return Html(f'<p class="mc-quiet">{text(words)}</p>' if words else "")


def bars(rows: Sequence[Bar], whole: float = 0) -> Html:
    """A bar that is `whole` long fills its row. By default, the longest does."""
    most = whole or max((row.length for row in rows if row.length > 0), default=1)
    drawn = []
    for name, memory, length, figure, faint in rows:
        parts = "".join(
            f'<i style="width:{part / most:.1%};opacity:{opacity}"></i>'
            for part, opacity in ((length, 1), (faint, 0.4))
            if part > 0
        )
        meter = f'<div class="mc-meter" style="--colour:{look(memory).colour}">{parts}</div>'
        drawn.append(f"<span>{text(name)}</span>{meter}<span>{text(figure)}</span>")
    return Html(f'<div class="own-bars{" own-of-whole" * bool(whole)}">{"".join(drawn)}</div>')


def listing(
    title: str, header: Sequence[str], rows: Sequence[Sequence[object]], note: str = ""
) -> Html:
    """A folded table that scrolls, cut short if it is very long. With no rows, it is left out."""
    if not rows:
        return Html("")
    more = f"{len(rows) - MOST_ROWS:,} more are not shown." if len(rows) > MOST_ROWS else ""
    return fold(title, quiet(note) + scrolling([table(header, rows[:MOST_ROWS]), quiet(more)]))


def small_print(title: str, sentences: Iterable[str]) -> Html:
    said = (without_code_names(sentence) for sentence in dict.fromkeys(sentences))
    return fold(title, "".join(map(quiet, said)))


def shortened(words: str, longest: int = 200) -> str:
    line = " ".join(words[: longest * 2].split())
    return line[:longest] + "…" * (len(line) > longest)


def without_code_names(words: str) -> str:
    """The names of tokenizers mean something only in Python."""
    return re.sub(f"{VOCABULARY} ", "", re.sub(f"uses {VOCABULARY}", "uses another", words))
