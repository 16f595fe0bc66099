"""Small pieces of HTML, which style.css dresses.

Arguments are plain text, and are shown as themselves, unless they are `Html` or are named `body`.
"""

import html
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from memsim.charts.style import look
from memsim.support.errors import MemsimError
from memsim.widgets.assets import STYLE
from memsim.widgets.notebook import RUN_ALL, their_line

LONGEST = 1500  # characters shown of one text
FRAME = "memsim mathjax_ignore tex2jax_ignore"  # the classes of whatever holds our HTML
SIGNS = {"yes": "✓", "no": "✗", "partly": "◐", "": ""}


class Html(str):
    """A string that a notebook shows as HTML."""

    def _repr_html_(self) -> str:
        return f'{STYLE}<div class="{FRAME}">{self}</div>'

    def __add__(self, other: str) -> str:
        joined = super().__add__(other)
        return Html(joined) if isinstance(other, Html) else joined

    def __repr__(self) -> str:
        return "<HTML view>"


def text(value: object, longest: int = LONGEST) -> Html:
    """Any text as itself: never markup, and never mathematics. `Html` is left as it is."""
    if isinstance(value, Html):
        return value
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


def excerpt(message: str, words: Sequence[str], longest: int = 90) -> Html:
    """The start of a message, or else the part that has the first of these words, marked."""
    found = any_of(words).search(message)
    if found and found.start() > 30 and found.end() > longest:
        lead_in = message[found.start() - 30 : found.start()].split(" ", 1)[-1]
        message = f"…{lead_in}{message[found.start() :]}"
    return marked(shortened(message, longest), words)


def shortened(message: str, longest: int) -> str:
    """Cut between two words, if that loses little."""
    if len(message) <= longest:
        return message
    return re.sub(r"\s+\S{0,15}$", "", message[:longest]) + "…"


def unit(counted: Any) -> str:
    """What a run, request or tokenizer counts in: "tokens" or "words"."""
    return str(counted.unit).split()[-1]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def colour(name: str) -> str:
    """That of a memory, or of a part of a request. All hybrids share one."""
    return look("tuned" if "+" in name else name).colour


def colour_of(name: str) -> str:
    """An attribute that gives an element that colour."""
    return f'style="--colour:{colour(name)}"'


def joined(pieces: Iterable[str]) -> Html:
    """Pieces of HTML, one under another."""
    return Html("".join(pieces))


def lead(words: str, outcome: str = "") -> Html:
    """A view's first line, which says what happened. An `outcome` is "yes", "no" or "partly"."""
    return _signed("m-lead", words, outcome)


def verdict(words: str, outcome: str) -> Html:
    """The same, within a card or a table."""
    return _signed("m-verdict", words, outcome)


def _signed(kind: str, words: str, outcome: str) -> Html:
    sign = f"{SIGNS[outcome]} " if outcome else ""
    return Html(f'<p class="{kind}{f" m-{outcome}" * bool(outcome)}">{sign}{text(words)}</p>')


def paragraph(words: str) -> Html:
    return Html(f"<p>{text(words)}</p>" if words else "")


def quiet(words: str) -> Html:
    """A paragraph of small print."""
    return Html(f'<p class="m-quiet">{text(words)}</p>' if words else "")


def prose(words: str) -> Html:
    """Our own text, with paragraphs, **bold** and `code` as in Markdown."""
    bold = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", text(words, len(words)), flags=re.DOTALL)
    return joined(f"<p>{part}</p>" for part in with_code(Html(bold)).split("\n\n"))


def with_code(words: str) -> Html:
    """Text in which whatever is between backticks is code."""
    return Html(re.sub(r"`(.+?)`", r"<code>\1</code>", text(words)))


def held(words: str, by: str = "", part: str = "") -> Html:
    """A text that the app holds, such as a summary. It has the colour of any `part`."""
    kind = f'class="m-held m-edged" {colour_of(part)}' if part else 'class="m-held"'
    writer = f'<small class="m-by">{text(by)}</small>' if by else ""
    return Html(f"<div {kind}>{writer}{text(words)}</div>")


def notice(title: str, words: str, outcome: str) -> Html:
    """A box that says whether something went right or wrong."""
    said = verdict(title, outcome) + paragraph(words)
    return Html(f'<div class="m-held m-edged m-{outcome}">{said}</div>')


def problem(message: str) -> Html:
    """A refusal, shown in place of a result."""
    return Html(f'<div role="alert">{notice("That does not work", message, "no")}</div>')


def mistake(error: Exception) -> Html:
    """A learner's code may fail in any way. Show their line in place of our traceback."""
    said = str(error) if isinstance(error, MemsimError) else f"{type(error).__name__}: {error}"
    line = their_line(error)
    said = said if line in said else f"{said}\n{line}"
    return problem(said + (f"\n{RUN_ALL}" if isinstance(error, NameError) else ""))


def fold(title: str, body: str, key: str = "", opened: bool = False) -> Html:
    """One that the reader has opened stays open for as long as its `key`, or else its title."""
    named = f'data-key="{html.escape(key or title)}"'
    inside = f'<summary {named}>{text(title)}</summary><div class="m-stack">{body}</div>'
    return Html(f"<details {named}{' open' * opened}>{inside}</details>")


def card(title: str, body: str) -> Html:
    heading = f"<h3>{text(title)}</h3>" if title else ""
    return Html(f'<section class="m-card">{heading}{body}</section>')


def columns(bodies: Mapping[str, str], level: bool = False) -> Html:
    """A card for each title, two to a row. With `level`, their last lines are side by side."""
    cards = "".join(card(title, body) for title, body in bodies.items())
    return Html(f'<div class="m-cards{" m-level" * level}">{cards}</div>')


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """On a phone, one with many columns becomes a list for each row."""

    def row(cells: Sequence[object]) -> str:
        pairs = zip(header, cells, strict=True)
        shown = (f'<td data-heading="{html.escape(h)}"><div>{text(c)}</div></td>' for h, c in pairs)
        return f"<tr>{''.join(shown)}</tr>"

    head = "".join(f"<th>{text(heading)}</th>" for heading in header)
    return Html(
        f'<table class="m-table{" m-many" * (len(header) > 3)}">'
        f"<thead><tr>{head}</tr></thead><tbody>{''.join(map(row, rows))}</tbody></table>"
    )
