"""A scrolling column of messages, which opens at the one that matters."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memsim.widgets.markup import FADED, LONGEST, Html, marked, scrolling, text

MOST = 600  # messages in one column
ALL_TEXT = 150_000  # characters in one column, shared among its messages
PREVIEW = 100  # characters of a long message that show before it is opened


class Line(NamedTuple):
    """A message, or with no `title` a note between messages. `key` is its place in the chat."""

    key: int
    title: str
    body: str
    colour: str | None = None  # None for a message that is not sent
    matters: bool = False


def is_short(lines: Sequence[Line]) -> bool:
    return len(lines) <= 12 and sum(len(line.body) for line in lines) <= 1300


def column(lines: Sequence[Line], height: int, words: Sequence[str] = (), about: str = "") -> Html:
    """A short list is shown whole. A longer one opens at the last line that matters.

    `words` are marked in those lines. The reader's own place is kept until `about` changes.
    """
    whole = is_short(lines)
    target = max((n for n, line in enumerate(lines) if line.matters), default=0)
    shown: Sequence[int] = range(len(lines))
    if len(lines) > MOST:
        near = (*range(50), *range(target - 150, target + 150), *shown[-250:])
        shown = sorted({n for n in near if n in shown})
    longest = min(ALL_TEXT // max(len(shown), 1), LONGEST)
    cards = []
    for before, n in zip([-1, *shown], shown, strict=False):
        gap = Line(lines[n].key, "", f"{n - before - 1:,} more messages are not shown here")
        card = _card(lines[n], whole, longest, words, opens=n == target)
        cards.append((_card(gap, True, longest) if n > before + 1 else "") + card)
    # A still cannot scroll itself, so it folds what comes first. page.js unfolds that, and scrolls.
    first = min(shown.index(target), len(cards) - 3) if lines else 0
    if first > 1 and not whole:
        summary = '<summary style="cursor:pointer">Earlier messages</summary>'
        earlier = "".join(cards[:first])
        cards[:first] = [f"<details data-earlier>{summary}<div>{earlier}</div></details>"]
    style = "white-space:pre-wrap;overflow-wrap:anywhere;font-size:13px;line-height:1.3"
    body = f'<div style="{style}">{"".join(cards)}</div>'
    return Html(body) if whole else scrolling([body], height, about=about)


def _card(
    line: Line, whole: bool, longest: int, words: Sequence[str] = (), opens: bool = False
) -> str:
    style = (
        f"border-left:5px solid {line.colour};background:{line.colour}22"
        if line.colour
        else f"border-left:5px dashed #888;{FADED}"
    )
    title = f'<b style="font-size:85%">{text(line.title, 120)}</b> '
    if not line.title:
        style = "text-align:center;font-style:italic"
        title = ""
    if line.matters:
        style += ";box-shadow:inset 0 0 0 2px #D55E00"
        body = title + marked(line.body, words)
    elif whole or len(line.body) <= PREVIEW * 1.3 and line.body.count("\n") < 3:
        body = title + text(line.body)
    else:
        start = re.match(r".*\S(?=\s)|.*", line.body[:PREVIEW])
        cut = start.end() if start else 0
        body = (
            f'<details><summary style="cursor:pointer">{title}{text(line.body[:cut])}…</summary>'
            f"{text(line.body[cut:].lstrip(), longest)}</details>"
        )
    marks = f'data-key="{line.key}"' + (" data-focus" if opens else "")
    return f'<div {marks} style="{style};margin:2px 0;padding:3px 6px">{body}</div>'
