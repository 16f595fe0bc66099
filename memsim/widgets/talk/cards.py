"""A card for one memory: whether it sent the followed message, what it sent, and how much."""

import html
from collections.abc import Mapping, Sequence
from itertools import islice

from memsim.analysis.fate import Fate
from memsim.charts.style import look, spoken
from memsim.core.passage import is_note
from memsim.core.request import Request
from memsim.widgets.markup import Html, any_of, marked, text, unit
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
SIGNS = {"yes": "✓", "no": "✗", "partly": "◐", "": ""}
METER = "The bar is the budget. Its grey part is the system prompt and your message."
MOST_LINES = 3  # of what a memory sent, before the reader asks for the whole request


def memory_card(
    name: str, writer: str, request: Request | None, fate: Fate | None, opened: bool = False
) -> Html:
    """With no request yet, it says what the memory does. `opened` shows the whole request."""
    title, does = TITLES.get(name, (spoken(name).capitalize(), ""))
    does = does.format(writer=writer)
    heading = f'<h3 class="mc-grow">{text(title)}</h3><small>{text(does)}</small>'
    body = f'<div class="mc-held mc-quiet">{AT_FIRST.get(name, "")}</div>'
    if request and fate:
        sentence = f"{SIGNS[fate.sent]} {fate.sentence}".strip()
        of_budget = f" of {request.limits.budget:,}" if request.limits.budget else ""
        label = Html(
            f"<span>{request.size:,}{of_budget} {unit(request)}</span><u>Read the request</u>"
        )
        whole = bubbles.request(request.messages, fate.words)
        body = (
            f'<p class="mc-verdict mc-{fate.sent or "quiet"}">{text(sentence)}</p>'
            f'<div data-slot="reply {name}"></div>'
            + f'<div class="mc-held">{_held(request, fate.words)}</div>'
            + meter(request)
            + bubbles.fold(label, whole, name, opened)
        )
    return Html(
        f'<section class="mc-card mc-memory" aria-label="{html.escape(title)}" '
        f'style="--colour:{_colour(name)}"><div class="mc-row">{heading}</div>{body}</section>'
    )


def in_brief(fates: Mapping[str, Fate]) -> Html:
    """Only each memory's name and its sign."""
    said = (
        f'<span class="mc-{fate.sent}" role="img" '
        f'aria-label="{name}: {html.escape(fate.sentence)}">'
        f"{SIGNS[fate.sent]} {TITLES[name][0]}</span>"
        for name, fate in fates.items()
    )
    return Html(" ".join(said))


def side_by_side(cards: Sequence[str]) -> Html:
    return Html(f'<div class="mc-cards">{"".join(cards)}</div>')


def running_costs(totals: Mapping[str, int], counted_in: str) -> Html:
    """A bar for all that each memory has used so far."""
    rows = "".join(
        f'<span>{TITLES[name][0]}</span><div class="mc-meter" style="--colour:{_colour(name)}">'
        f'<i style="width:{total / max(*totals.values(), 1):.1%}"></i></div><span>{total:,}</span>'
        for name, total in totals.items()
    )
    said = (
        f"These are the {counted_in} in all the requests so far, plus those that were read and "
        "written to make the summaries and facts."
    )
    bars = f'<div class="mc-costs">{rows}</div>'
    return Html(f"<div><h3>The running cost</h3>{bubbles.quiet(said)}{bars}</div>")


def _colour(name: str) -> str:
    return look("tuned" if "+" in name else name).colour


def meter(request: Request) -> str:
    if not (budget := request.limits.budget):
        return ""
    fixed = request.parts["question"] + request.parts.get("system", 0)
    return (
        f'<div class="mc-meter" role="img" title="{METER}">'
        f'<i class="mc-fixed" style="width:{fixed / budget:.1%}"></i>'
        f'<i style="width:{(request.size - fixed) / budget:.1%}"></i></div>'
    )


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


def excerpt(message: str, words: Sequence[str], longest: int = 90) -> Html:
    """The start of a message, or else the part that has the first of these words, marked."""
    found = any_of(words).search(message)
    if found and found.start() > 30 and found.end() > longest:
        lead = message[found.start() - 30 : found.start()].split(" ", 1)[-1]
        message = f"…{lead}{message[found.start() :]}"
    return marked(_shortened(message, longest), words)


def quoted(message: str, longest: int = 90) -> str:
    return f"“{_shortened(message, longest)}”"


def _shortened(message: str, longest: int) -> str:
    return message if len(message) <= longest else f"{message[:longest].rstrip()}…"
