"""The chat on the screen beside the request, with only the messages that matter shown."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from memsim.analysis.fate import Fate
from memsim.charts.style import look
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.passage import is_note
from memsim.core.request import Entry, Request
from memsim.widgets.markup import Html, marked, text, unit
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.cards import SIGNS, excerpt, meter
from memsim.widgets.talk.pane import styled

STYLE = f"<style>{Path(__file__).with_suffix('.css').read_text(encoding='utf-8')}</style>"
LONGEST = 220  # characters shown of one message
MOST_PASSAGES = 3  # whose first message is shown, such as a search's best matches


def seen_and_sent(request: Request, probe: Probe, fate: Fate, writer: str = "") -> Html:
    """`probe` has its evidence. `writer` says who wrote any summary or facts."""
    chat = request.chat
    asked = chat.length_after(request.turn - 1)
    words = [*probe.answers, *probe.outdated]
    answers = [place for place in probe.evidence if place < asked]
    old = [place for place in probe.outdated_evidence if place < asked]
    matter = {*answers[:1], *answers[-1:], *old[:1]}
    verbatim = [p.start for p in request.passages if not is_note(p) and p.sources]
    sent = {entry.place for entry in request.entries}
    also = {*verbatim[:MOST_PASSAGES], *[n for n in answers if n in sent][:1]}
    also |= {*[n for n in old if n in sent][:1]}
    is_test = request.question.content == probe.question
    by = "Test question" if is_test else "The new message"
    by += f", after turn {request.turn - 1}" if is_test else f", turn {request.turn}"
    question = _bubble(request.question, words, by)
    columns = {
        "What the user sees": [*_seen(request, sorted(matter), words), question],
        "What the model is sent": [*_sent(request, matter | also, words, writer), question],
    }
    cards = "".join(
        f'<section class="mc-card"><h3>{title}</h3>{"".join(pieces)}</section>'
        for title, pieces in columns.items()
    )
    verdict = text(f"{SIGNS[fate.sent]} {fate.sentence}".strip())
    size = f"{request.size:,} of {request.limits.budget or request.size:,} {unit(request)}"
    label = Html(f"<span>{size}</span><u>Read the whole request</u>")
    whole = bubbles.fold(label, bubbles.request(request.messages, words), "request")
    colour = look(next((p.mechanism for p in request.passages), "window")).colour
    body = (
        f'<div class="ms-view" style="--colour:{colour}">'
        f'<p class="mc-verdict mc-{fate.sent or "quiet"}">{verdict}</p>'
        f'<div class="mc-cards">{cards}</div>{meter(request)}{whole}</div>'
    )
    return Html(STYLE + styled(body))


def _seen(request: Request, places: Sequence[int], words: Sequence[str]) -> Iterator[str]:
    chat = request.chat
    sent = {entry.place for entry in request.entries}
    shown_to = 0  # the last turn that is accounted for
    for place in (n for n in places if n >= chat.system_length):
        turn = chat.turn_of(place)
        yield _gap(turn - shown_to - 1, "turn")
        yield _bubble(chat.messages[place], words, _said_by(request, place), place not in sent)
        shown_to = turn
    yield _gap(request.turn - shown_to - 1, "turn")


def _sent(request: Request, shown: set[int], words: Sequence[str], writer: str) -> Iterator[str]:
    past = [entry for entry in request.entries if entry.part != "question"]
    if all(entry.part == "system" for entry in past) and request.turn > 1:
        yield from (_added(entry, words, writer) for entry in past)
        yield bubbles.gap("nothing from earlier in the chat")
        return
    opening = next((entry for entry in past if entry.part == "window"), None)

    def is_shown(entry: Entry) -> bool:
        return entry.place is None or entry.part == "system" or entry.place in shown

    for on_show, entries in groupby(past, is_shown):
        if not on_show:
            yield _more(list(entries))
            continue
        for entry in entries:
            if entry.place is None or entry.part == "system":
                yield _added(entry, words, writer)
                continue
            if entry is opening and (lost := request.chat.turn_of(entry.place) - 1) > 0:
                turns = f"turns 1 to {lost} are" if lost > 1 else "turn 1 is"
                yield bubbles.gap(f"{turns} left out")
            yield _bubble(entry.message, words, _said_by(request, entry.place))


def _more(entries: Sequence[Entry]) -> str:
    """A search sends single messages, and the other memories whole turns."""
    if entries[0].part == "search":
        return _gap(len(entries), "message", ", also sent")
    return _gap(sum(entry.message.role == "user" for entry in entries), "turn", ", also sent")


def _added(entry: Entry, words: Sequence[str], writer: str) -> str:
    """The system prompt, a summary or the facts."""
    content = entry.message.content.strip()
    if entry.part == "system":
        by, body = "System prompt", excerpt(content, words, 90)
    else:
        by, body = f"Written by {writer}" if writer else "Added by the app", marked(content, words)
    return f'<div class="mc-held"><small>{by}</small>\n{body}</div>'


def _said_by(request: Request, place: int) -> str:
    speaker = request.chat.messages[place].role.capitalize()
    turn = request.chat.turn_of(place)
    return f"{speaker}, turn {turn}" if turn else speaker


def _bubble(message: Message, words: Sequence[str], by: str, left_out: bool = False) -> str:
    shown = bubbles.bubble(excerpt(message.shown, words, LONGEST), message.role == "user", by)
    return f'<div class="ms-left-out">{shown}</div>' if left_out else shown


def _gap(count: int, what: str, note: str = "") -> str:
    return bubbles.gap(f"{count:,} more {what}{'s' * (count > 1)}{note}") if count > 0 else ""
