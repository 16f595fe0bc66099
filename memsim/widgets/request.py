"""The chat on the screen beside the request, with only the messages that matter shown."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from memsim.analysis.answer_fate import fate_of_answer, reason
from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import BOTH, IN_REQUEST, MISSING, OUTDATED
from memsim.charts.style import spoken
from memsim.chat.message import Message
from memsim.core.request import Entry, Request
from memsim.widgets.bars import Bar, bars, meter, sizes_of
from memsim.widgets.markup import (
    Html,
    card,
    columns,
    counted,
    excerpt,
    fold,
    held,
    joined,
    lead,
    paragraph,
    quiet,
    text,
    unit,
    verdict,
)
from memsim.widgets.talk import bubbles

FEW = 7  # messages, which are all shown
MOST_PASSAGES = 3  # whose first message is shown, such as a search's best matches
WHOLE, BRIEF, NOTE = 500, 110, 700  # characters of a message that matters, another, and a summary
REFUSED = "Refused. The request does not fit in the budget, so there is no reply."
HEADLINES = {
    IN_REQUEST: "The answer is in the request.",
    MISSING: "The answer is on the screen, but not in the request.",
    OUTDATED: "Only the old answer is in the request.",
    BOTH: "The old answer and the new one are both in the request.",
}


def side_by_side(
    request: Request,
    height: int = 520,
    focus: Sequence[int] = (),
    words: Sequence[str] = (),
    opening: str = "",
    writer: str = "",
) -> Html:
    """`focus` has the places in the chat of the messages that matter, in which `words` are marked.

    `opening` is HTML for the first lines, which otherwise say what is left out. `writer` says who
    wrote any summary or facts. `height` is that of the whole request, once it is opened.
    """
    shown = _Shown(request, focus, words)
    sent = "What would have been sent" if request.overflow else "What the model is sent"
    both = {"What the user sees": joined(shown.seen()), sent: joined(shown.sent(writer))}
    whole = whole_request(request, words, height)
    return joined([opening or what_is_left_out(request), columns(both, level=True), whole])


def whole_request(request: Request, words: Sequence[str] = (), height: int = 520) -> Html:
    """The request's size, over a fold that has the size of each part and then every message."""
    limits, sizes = request.limits, sizes_of(request)
    size = f"{sum(sizes.values()):,}{f' of {limits.budget:,}' if limits.budget else ''}"
    reserve = f", and {limits.reserve:,} more are kept for the reply" if limits.reserve else ""
    size = f"Turn {request.turn}, call {request.call}: {size}" if request.call > 1 else size
    title = Html(f"<span>{size} {unit(request)}{reserve}</span> <u>Read the whole request</u>")
    parts = bars([Bar(spoken(p).capitalize(), p, n, f"{n:,}") for p, n in sizes.items()])
    messages = bubbles.request(request.messages, words)
    inside = f'{parts}<div style="--height:{height:d}px">{messages}</div>'
    return joined([meter(request), fold(title, inside, "request")])


def what_is_left_out(request: Request) -> Html:
    if request.overflow:
        return lead(REFUSED, "no")
    chat = request.chat
    sent = {entry.place for entry in request.entries}
    lost = [n for n in range(chat.length_after(request.turn - 1)) if n not in sent]
    messages = counted(len(request.entries), "message")
    if not lost:
        return lead(f"On turn {request.turn} the model is sent {messages}. Nothing is left out.")
    others = sum(n >= chat.system_length for n in lost)
    what = ["the system prompt"] * (others < len(lost))
    what += [counted(others, "earlier message")] * bool(others)
    said = f"On turn {request.turn} the model is sent {messages}."
    return lead(f"{said} The app leaves out {' and '.join(what)}.")


def explained(explanation: Explanation, writer: str = "") -> Html:
    """Whether an answer is sent, and why, over the request that it is about."""
    probe, request = explanation.probe, explanation.request
    answers = [n for n in probe.evidence if n < _reach(request) and not _is_test(request, n)]
    old = [n for n in probe.outdated_evidence if n < _reach(request)]
    sent = {entry.place for entry in request.entries}
    # An answer may be given many times. Its first and last are enough, with one that is sent.
    focus = [*answers[:1], *answers[-1:], *old[:1]]
    focus += [n for places in (answers, old) for n in [n for n in places if n in sent][:1]]
    words = [*probe.answers, *probe.outdated]
    opening = joined([lead(*_headline(explanation)), *_reasons(explanation, writer)])
    return side_by_side(request, focus=focus, words=words, opening=opening, writer=writer)


def explanation_card(explanation: Explanation) -> Html:
    """A question, whether its answer is sent, and each memory's part in that."""
    said = joined([verdict(*_headline(explanation)), *_reasons(explanation, "")])
    return card(f"“{explanation.probe.question}”", said)


def _headline(found: Explanation) -> tuple[str, str]:
    if found.request.overflow:
        return REFUSED, "no"
    fate = fate_of_answer(found)
    in_part = found.verdict == MISSING and found.recall
    return fate.sentence if in_part else HEADLINES.get(found.verdict, fate.sentence), fate.sent


def _reasons(found: Explanation, writer: str) -> Iterator[Html]:
    is_plain = len(found.causes) == 1 and found.causes[0].code in ("sent", "refused")
    for cause in () if is_plain else found.causes:
        name = text(spoken(cause.mechanism).capitalize())
        why = text(reason(cause, by_a_model=writer == "a model"))
        yield paragraph(Html(f"<b>{name}:</b> {why}"))
    yield quiet(found.guessed)


def _reach(request: Request) -> int:
    """How many messages the chat has when the request is made, its question included."""
    asked = request.chat.length_after(request.turn - 1)
    return 1 + max([asked, *(entry.place or 0 for entry in request.entries)])


def _is_test(request: Request, place: int) -> bool:
    """Whether this place is taken by a question that is not the chat's own."""
    chat = request.chat
    if place != chat.length_after(request.turn - 1):
        return False
    return place == len(chat.messages) or chat.messages[place] != request.question


class _Shown:
    """Chooses the messages to show, which are the same on both sides, and draws them."""

    def __init__(self, request: Request, focus: Sequence[int], words: Sequence[str]) -> None:
        self.request, self.chat, self.words = request, request.chat, words
        self.asked = self.chat.length_after(request.turn - 1)
        self.places = range(self.chat.system_length, _reach(request))
        self.in_request = {self.asked, *(entry.place for entry in request.entries)}
        self.whole = {self.asked, *(self.places if len(self.places) <= FEW else focus)}
        # Where the sent messages begin shows what a memory has chosen.
        starts = [p.start for p in request.passages if p.start in self.in_request and p.sources]
        searched = any(entry.part in ("search", "semantic", "tuned") for entry in request.entries)
        edges = starts[:MOST_PASSAGES] if searched else sorted(starts)[:1]
        ends = [self.places[-1], *([] if focus else [self.places[0]])]
        self.brief = {*edges, *ends} - self.whole

    def seen(self) -> Iterator[str]:
        for on_show, places in groupby(self.places, self._is_shown):
            if on_show:
                yield from (self._bubble(self._message(place), place) for place in places)
            else:
                yield _more([self._message(place) for place in places])

    def sent(self, writer: str) -> Iterator[str]:
        if extra := self.request.limits.extra:
            yield held(f"These take {extra:,} {unit(self.request)}.", "Tool definitions")
        following = self.chat.system_length  # the place after the last that is accounted for
        entries = [
            entry._replace(place=self.asked) if entry.part == "question" else entry
            for entry in self.request.entries
        ]
        for on_show, alike in groupby(entries, lambda entry: self._is_shown(entry.place)):
            group = list(alike)
            if not on_show:
                yield _more([entry.message for entry in group])
            for entry in group:
                if entry.place is None or entry.place < self.chat.system_length:
                    yield self._added(entry, writer)
                    continue
                if on_show:
                    yield self._left_out(following, entry.place)
                    yield self._bubble(entry.message, entry.place)
                following = entry.place + 1

    def _is_shown(self, place: int | None) -> bool:
        return place not in self.places or place in self.whole or place in self.brief

    def _message(self, place: int) -> Message:
        return self.request.question if place == self.asked else self.chat.messages[place]

    def _turn(self, place: int) -> int:
        return self.request.turn if place >= self.asked else self.chat.turn_of(place)

    def _left_out(self, start: int, stop: int) -> str:
        if start >= stop:
            return ""
        if any(self._message(place).role != "user" for place in (start, stop)):
            return bubbles.gap(f"{counted(stop - start, 'message')} left out")
        first, last = self._turn(start), self._turn(stop - 1)
        turns = f"turns {first} to {last} are" if last > first else f"turn {first} is"
        return bubbles.gap(f"{turns} left out")

    def _added(self, entry: Entry, writer: str) -> str:
        """The system prompt, a summary or the facts."""
        content = entry.message.shown.strip()
        if entry.part == "system":
            return held(excerpt(content, self.words, BRIEF), "System prompt")
        by = f"Written by {writer}" if writer else "Added by the app"
        return held(excerpt(content.replace("\n\n", "\n"), self.words, NOTE), by, entry.part)

    def _bubble(self, message: Message, place: int) -> str:
        left_out = place not in self.in_request
        speaker = {"tool": "Tool's result"}.get(message.role, message.role.capitalize())
        speaker += f" ({message.name})" if message.name else ""
        by = f"{speaker}, turn {turn}" if (turn := self._turn(place)) else speaker
        by = f"Our test question, on turn {turn}" if _is_test(self.request, place) else by
        by += ", not sent" if left_out else ", changed" * (message != self._message(place))
        said, longest = message.shown, WHOLE if place in self.whole else BRIEF
        if message.role == "tool":  # often a whole file, of which one line matters
            said, longest = " ".join(said.split()), min(longest, 2 * BRIEF)
        shown = excerpt(said, self.words, longest)
        return bubbles.bubble(shown, message.role == "user", by, left_out)


def _more(messages: Sequence[Message]) -> str:
    """A gap for these messages, counted in turns if they run on as an ordinary chat does."""
    turns = sum(message.role == "user" for message in messages)
    in_turns = turns and len(messages) - 2 * turns in (0, 1)
    number, noun = (turns, "more turn") if in_turns else (len(messages), "more message")
    return bubbles.gap(counted(number, noun))
