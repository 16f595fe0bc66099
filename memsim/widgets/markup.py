"""Small pieces of HTML. Styles are inline and translucent, so they suit both of Jupyter's themes.

Whatever a user wrote goes through `text`. The other functions take HTML unless they say otherwise.
"""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memsim.charts.style import WARNING
from memsim.support.errors import MemsimError
from memsim.widgets.notebook import RUN_ALL, their_line

LONGEST = 1500  # characters shown of one text
FADED = "opacity:0.75"  # any fainter, and grey text nears the least legible contrast, 4.5:1


class Html(str):
    """A string that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return f'<div class="mathjax_ignore tex2jax_ignore" style="line-height:1.4">{self}</div>'

    def __add__(self, other: str) -> str:
        joined = super().__add__(other)
        return Html(joined) if isinstance(other, Html) else joined

    def __repr__(self) -> str:
        return "<HTML view>"


def text(value: object, longest: int = LONGEST) -> Html:
    """Any text as itself: never markup, and never mathematics."""
    shown = str(value)
    if len(shown) > longest:
        shown = f"{shown[:longest]}… [{len(shown) - longest:,} more characters not shown]"
    # MathJax cannot pair up two delimiters that are in different elements.
    return Html(html.escape(shown).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>"))


def any_of(words: Sequence[str]) -> re.Pattern[str]:
    """A pattern for any of these words or phrases, whole, and in any letter case."""
    spelt = sorted((re.escape(word) for word in words if word.strip()), key=len, reverse=True)
    return re.compile(f"(?<![a-z0-9])({'|'.join(spelt) or '(?!)'})(?![a-z0-9])", re.IGNORECASE)


def marked(value: str, words: Sequence[str]) -> Html:
    """A text with any of `words` marked. A long one is cut so that the first of them shows."""
    pattern = any_of(words)
    if (first := pattern.search(value)) and first.end() > LONGEST:
        value = "…" + value[max(first.start() - 200, 0) :]
    pieces = enumerate(map(text, pattern.split(value[:LONGEST])))
    shown = "".join(f"<mark>{piece}</mark>" if n % 2 else piece for n, piece in pieces)
    return Html(shown + text(value[LONGEST:], 0))


def unit(counted: Any) -> str:
    """What a run, request or tokenizer counts in: "tokens" or "words"."""
    return str(counted.unit).split()[-1]


def fold(title: str, body: str) -> Html:
    """HTML that stays out of sight until its plain-text title is clicked."""
    return Html(f'<details><summary style="cursor:pointer">{text(title)}</summary>{body}</details>')


def card(title: str, body: str, colour: str, faded: bool = False) -> Html:
    """A box with a coloured edge. `title` and `body` are plain text."""
    edge = "dashed #888888" if faded else f"solid {colour}"
    fill = FADED if faded else f"background:{colour}22"
    return Html(
        f'<div style="border-left:5px {edge};{fill};margin:3px 0;padding:2px 8px">'
        f'<div style="font-size:85%;font-weight:bold">{text(title)}</div>'
        f'<div style="white-space:pre-wrap;overflow-wrap:anywhere">{text(body)}</div></div>'
    )


def problem(message: str) -> Html:
    """A refusal, in plain text, shown in place of a result."""
    return Html(f'<div role="alert">{card("That does not work", message, WARNING)}</div>')


def mistake(error: Exception) -> Html:
    """A learner's code may fail in any way. Show their line in place of our traceback."""
    said = str(error) if isinstance(error, MemsimError) else f"{type(error).__name__}: {error}"
    line = their_line(error)
    said = said if line in said else f"{said}\n{line}"
    return problem(said + (f"\n{RUN_ALL}" if isinstance(error, NameError) else ""))


def scrolling(
    items: Iterable[str], height: int = 300, at_end: bool = False, about: str = ""
) -> Html:
    """A box that scrolls, opening at its start or, like a chat, at its end.

    When it is redrawn it keeps the reader's place, unless what it is `about` has changed.
    """
    direction = "column-reverse" if at_end else "column"
    return Html(
        f'<div data-scroll="{"end" if at_end else "start"}" data-subject="{html.escape(about)}" '
        f'style="display:flex;flex-direction:{direction};max-height:{height}px;'
        f'overflow-y:auto"><div>{"".join(items)}</div></div>'
    )


def columns(titled: Mapping[str, str]) -> Html:
    """Equal columns, each under its plain-text title."""
    cells = "".join(
        f'<div style="flex:1 1 150px;min-width:0"><b>{text(title)}</b>{body}</div>'
        for title, body in titled.items()
    )
    return Html(f'<div style="display:flex;gap:14px">{cells}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """A table. A cell is plain text unless it is `Html`."""

    def row(cells: Sequence[object], tag: str) -> str:
        style = "text-align:left;padding:2px 10px;border-bottom:1px solid #88888844"
        shown = (cell if isinstance(cell, Html) else text(cell) for cell in cells)
        return (
            "<tr>" + "".join(f'<{tag} style="{style}">{cell}</{tag}>' for cell in shown) + "</tr>"
        )

    body = row(header, "th") + "".join(row(cells, "td") for cells in rows)
    return Html(f'<table style="border-collapse:collapse;table-layout:auto">{body}</table>')


def paragraph(words: str) -> Html:
    """Plain text on a line of its own."""
    return Html(f'<div style="margin:4px 0;white-space:pre-wrap">{text(words)}</div>')


def prose(words: str) -> Html:
    """A lesson's own text, with paragraphs, **bold** and `code` as in Markdown."""
    marked = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text(words, len(words)), flags=re.DOTALL)
    parts = re.sub(r"`(.+?)`", r"<code>\1</code>", marked).split("\n\n")
    return Html("".join(f'<div style="margin:4px 0;font-size:14px">{p}</div>' for p in parts))
