"""A card for one memory: whether it sent the followed message, what it sent, and how much."""

import html
from collections.abc import Mapping, Sequence
from itertools import islice

from memsim.analysis.fate import Fate
from memsim.charts.style import spoken
from memsim.core.passage import is_note
from memsim.core.request import Request
from memsim.widgets.bars import Bar, bars, meter
from memsim.widgets.markup import (
    SIGNS,
    Html,
    any_of,
    colour_of,
    excerpt,
    fold,
    marked,
    quiet,
    shortened,
    text,
    unit,
    verdict,
)
from memsim.widgets.talk import bubbles

TITLES = {  # each memory's name on the screen, and what it sends
    "window": ("Window", "the latest turns"),
    "summary": ("Summary", "written by {writer}"),
    "facts": ("Facts", "noted by {writer}"),
    "search": ("Search", "by keyword"),
    "full": ("Full history", "with no budget"),
    "compact": ("Compaction", "written by {writer}"),
    "window+facts+search": ("Hybrid", "window, facts and search"),
}
AT_FIRST = {
    "window": "It sends the latest turns that fit. Older ones are pushed out.",
    "summary": "It shortens the older turns into a summary, and sends that with the latest ones.",
    "facts": "It notes plain facts about you, and sends only those notes.",
    "search": "It sends only the old messages that share keywords with your new one.",
    "full": "It sends the whole chat, every time.",
    "window+facts+search": "It shares the budget among three memories, as real apps often do.",
}
MOST_LINES = 3  # of what a memory sent, before the reader asks for the whole request


def memory_card(
    name: str, writer: str, request: Request | None, fate: Fate | None, opened: bool = False
) -> Html:
    """With no request yet, it says what the memory does. `opened` shows the whole request."""
    title, does = TITLES.get(name, (spoken(name).capitalize(), ""))
    does = does.format(writer=writer)
    heading = f'<h3 class="m-grow">{text(title)}</h3><small>{text(does)}</small>'
    body = f'<div class="m-held m-quiet">{AT_FIRST.get(name, "")}</div>'
    if request and fate:
        of_budget = f" of {request.limits.budget:,}" if request.limits.budget else ""
        label = Html(
            f"<span>{request.size:,}{of_budget} {unit(request)}</span><u>Read the request</u>"
        )
        whole = bubbles.request(request.messages, fate.words)
        body = (
            verdict(fate.sentence, fate.sent)
            + f'<div data-slot="reply {name}"></div>'
            + f'<div class="m-held">{_held(request, fate.words)}</div>'
            + meter(request)
            + fold(label, whole, name, opened)
        )
    return Html(
        f'<section class="m-card m-memory" aria-label="{html.escape(title)}" '
        f'{colour_of(name)}><div class="m-row">{heading}</div>{body}</section>'
    )


def in_brief(fates: Mapping[str, Fate]) -> Html:
    """Only each memory's name and its sign."""
    said = (
        f'<span class="m-{fate.sent}" role="img" '
        f'aria-label="{name}: {html.escape(fate.sentence)}">'
        f"{SIGNS[fate.sent]} {TITLES[name][0]}</span>"
        for name, fate in fates.items()
    )
    return Html(" ".join(said))


def side_by_side(cards: Sequence[str]) -> Html:
    return Html(f'<div class="m-cards">{"".join(cards)}</div>')


def running_costs(totals: Mapping[str, int], counted_in: str) -> Html:
    """A bar for all that each memory has used so far."""
    rows = [Bar(TITLES[name][0], name, total, f"{total:,}") for name, total in totals.items()]
    said = (
        f"These are the {counted_in} in all the requests so far, plus those that were read and "
        "written to make the summaries and facts."
    )
    return Html(f'<div class="m-stack"><h3>The running cost</h3>{quiet(said)}{bars(rows)}</div>')


def _held(request: Request, words: Sequence[str]) -> str:
    """What the memory put in the request, in a few lines. Any with the marked words come first."""
    chat = request.chat
    wanted = any_of(words)
    lines: list[str] = []
    recent = []
    for passage in sorted(request.passages, key=lambda passage: passage.start):
        if is_note(passage):
            lines += [marked(line, words) for line in (passage.text or "").splitlines() if line]
        elif passage.mechanism == "search":
            lines += [f"“{excerpt(chat.messages[n].content, words)}”" for n in passage.sources]
        else:
            recent += [passage.start, passage.stop - 1]
            said = (chat.messages[place].content for place in reversed(passage.sources))
            lines += islice((f"“{excerpt(one, words)}”" for one in said if wanted.search(one)), 1)
    if (more := len(lines) - MOST_LINES) > 0:
        lines = sorted(lines, key=lambda line: "<mark>" not in line)[: MOST_LINES - 1]
        lines.append(Html(f"<small>and {more + 1} more lines</small>"))
    if recent:
        first, last = chat.turn_of(min(recent)), chat.turn_of(max(recent))
        turns = f"Turns {first} to {last}" if last > first else f"Turn {first}"
        oldest = chat.messages[min(recent)].content
        opening = "" if lines else f", starting at “{excerpt(oldest, words)}”"
        lines.append(Html(f"<small>{turns}, word for word{opening}</small>"))
    return "\n".join(lines) or "<small>Nothing from earlier in the chat.</small>"


def quoted(message: str, longest: int = 90) -> str:
    return f"“{shortened(message, longest)}”"
