"""A request as HTML: the budget bar, a strip of the whole chat, and the messages beside the chat.

`focus` holds the positions in `chat.messages` that matter, such as a probe's evidence. They are
highlighted and scrolled to, and any of `words` in them are marked.
"""

import html
from collections.abc import Sequence
from itertools import groupby

from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import IN_REQUEST, NOT_SAID
from memsim.charts.style import WARNING, counted_as, look, spoken
from memsim.chat.message import Message
from memsim.core.passage import is_note
from memsim.core.request import Request
from memsim.widgets.markup import FADED, Html, card, columns, text, unit
from memsim.widgets.messages import Line, column, is_short

NOT_SENT = "not sent"
TO_COME = "still to come"
CHANGED = ", changed"
_SUBJECTS = {name: f"The {name}" for name in ("system", "window", "summary", "search")} | {
    "full": "The full history",
    "facts": "The store of facts",
    "semantic": "The search by meaning",
    "model_summary": "The large model's summary",
    "model_facts": "The large model's store of facts",
    "clear": "Clearing",
    "compact": "Compaction",
    "model_compact": "The large model's compaction",
}


def budget_bar(request: Request, title: str | None = None) -> Html:
    """The request's size by part, against the budget. `title` replaces "Turn 12"."""
    limits = request.limits
    sizes = {**request.parts, **({"extra": limits.extra} if limits.extra else {})}
    used = sum(sizes.values())
    summary = f"{used:,} {unit(request)}"
    if limits.budget is not None:
        summary = f"{used:,} {unit(request)} in a budget of {limits.budget:,}"
        sizes["unused"] = max(limits.budget - limits.reserve - used, 0)
        sizes["kept for the reply"] = limits.reserve
    parts = [(name, size) for name, size in sizes.items() if size]
    title = title or f"Turn {request.turn}" + (f", call {request.call}" if request.call > 1 else "")
    counted = text(counted_as(request.unit)) if limits.tokenizer.framed else ""
    refused = "The request does not fit, so it is refused and there is no reply."
    return Html(
        f'<b>{text(title)}: {summary}</b> &ensp;<small style="{FADED}">{counted}</small>'
        + _bar(parts, 14)
        + _key([(name, f"{spoken(name)}: {size:,}") for name, size in parts])
        + (card("Refused", refused, WARNING) if request.overflow else "")
    )


def chat_strip(request: Request, focus: Sequence[int] = ()) -> Html:
    """Every message of the chat in a row, coloured by what sends it, over what is made from it."""
    chat = request.chat
    sent = _senders(request)
    stop = _reach(request)
    length = max(len(chat.messages), stop)
    lanes = [[sent.get(place, NOT_SENT) for place in range(stop)] + [TO_COME] * (length - stop)]
    names = {name: spoken(name) for name in lanes[0]}
    notes = [] if request.overflow else [e.part for e in request.entries if e.place is None]
    for part in dict.fromkeys(notes):
        if sources := _sources(request, part):
            lanes.append([part + CHANGED if n in sources else "" for n in range(length)])
            names[part + CHANGED] = f"source of {spoken(part)}"
    marks = "".join(
        f'<span style="position:absolute;left:{(place + 0.5) / length:.2%};top:-11px;'
        'transform:translateX(-50%);font-size:11px;line-height:1">▼</span>'
        for place in focus[-50:]
        if place < stop
    )
    bars = "".join(
        _bar([(name, len(list(same))) for name, same in groupby(lane)], 7 if n else 14)
        for n, lane in enumerate(lanes)
    )
    heading = f"Which of the chat's {max(len(chat.turns), request.turn):,} turns are in it"
    if marks:
        heading += " (▼ is the message that we want)"
    return Html(
        f'<div style="font-size:12px;margin-top:4px"><b>{heading}</b></div>'
        f'<div data-jump="{length}" style="position:relative;margin-top:{12 if marks else 0}px;'
        f'cursor:pointer">{marks}{bars}</div>' + _key(list(names.items()))
    )


def request_messages(
    request: Request, height: int = 300, focus: Sequence[int] = (), words: Sequence[str] = ()
) -> Html:
    """Every message of the request, coloured and labelled by the part that sent it."""
    chat = request.chat
    asked = _asked(request)
    lines: list[Line] = []
    following = 0
    for part, message, place in request.entries:
        title = _speaker(message)
        matters = place in focus
        if part == "question":
            place = asked
            title = f"{title} · the new message"
        elif place is None or (message.role == "system" and part != "system"):
            title = spoken(part) if message.role == "system" else f"{title} · {spoken(part)}"
            matters = bool(_sources(request, part) & {*focus})
        elif part != "system":
            changed = CHANGED if message != chat.messages[place] else ""
            title = f"{title}, turn {chat.turn_of(place)} · {spoken(part)}{changed}"
        else:
            title = spoken(part)
        if place is not None and place > following:
            lost = any(following <= n < place for n in focus)
            lost &= not any(line.matters for line in lines)
            note = f"({_count(place - following)} left out here. The model is not told.)"
            lines.append(Line(following, "", note, matters=lost))
        following = following if place is None else place + 1
        lines.append(Line(following - 1, title, message.shown, look(part).colour, matters))
    if not focus and (following > asked + 1 or not any(not line.title for line in lines)):
        lines[-1] = lines[-1]._replace(matters=True)  # nothing is lost, so show what is new
    return column(lines, height, words, about=repr(focus))


def chat_messages(
    request: Request, height: int = 300, focus: Sequence[int] = (), words: Sequence[str] = ()
) -> Html:
    """The chat as the user sees it, greyed where it is not sent.

    With no `focus`, it opens at the last turn that is not sent, or else at the newest message.
    """
    chat = request.chat
    sent = _senders(request)
    asked = _asked(request)
    places = range(chat.system_length, _reach(request))
    lost = [n for n in places if n < asked and n not in sent and chat.messages[n].role == "user"]
    matter = {n for n in focus if n in places} or {*(lost or places)[-1:]}
    lines = []
    for place in places:
        message = request.question if place == asked else chat.messages[place]
        turn = request.turn if place >= asked else chat.turn_of(place)
        part = sent.get(place)
        fate = (" · sent changed" if part.endswith(CHANGED) else "") if part else f" · {NOT_SENT}"
        title = f"{_speaker(message)}, turn {turn}{fate}"
        colour = look(part.removesuffix(CHANGED)).colour if part else None
        lines.append(Line(place, title, message.shown, colour, place in matter))
    if is_short(lines) and not focus:
        lines = [line._replace(matters=False) for line in lines]
    return column(lines, height, words, about=repr(focus))


def side_by_side(
    request: Request,
    height: int = 300,
    focus: Sequence[int] = (),
    title: str | None = None,
    words: Sequence[str] = (),
    strip: bool = True,
) -> Html:
    """The bar and the strip, over the chat as the user sees it and what the model gets."""
    sent = "What would have been sent" if request.overflow else "What the model is sent"
    both = {
        "What the user sees": chat_messages(request, height, focus, words),
        f"{sent}: {_count(len(request.entries))}": request_messages(request, height, focus, words),
    }
    bars = budget_bar(request, title) + (chat_strip(request, focus) if strip else "")
    return Html(bars + columns(both))


def explanation_card(explanation: Explanation, compact: bool = False) -> Html:
    """A verdict, and each mechanism's part in it."""
    colours = {IN_REQUEST: look("facts").colour, NOT_SAID: look("system").colour}
    between = "   " if compact else "\n"
    told = ((_SUBJECTS.get(one.mechanism, one.mechanism), one.text) for one in explanation.causes)
    causes = between.join(f"• {subject} {what}." for subject, what in told)
    title = f"“{explanation.probe.question}” {explanation.headline}"
    causes = between.join(filter(None, [causes, explanation.guessed]))
    return card(title, causes, colours.get(explanation.verdict, WARNING))


def explained(explanation: Explanation, height: int = 250) -> Html:
    """A verdict over the request that it is about, opened at the evidence."""
    probe, request = explanation.probe, explanation.request
    said = sorted(n for n in (*probe.evidence, *probe.outdated_evidence) if n < _asked(request))
    both = side_by_side(request, height, said, words=[*probe.answers, *probe.outdated])
    return Html(explanation_card(explanation) + both)


def _asked(request: Request) -> int:
    """The question's position in the chat."""
    return request.chat.length_after(request.turn - 1)


def _reach(request: Request) -> int:
    """How many messages the chat has when the request is made, its question included."""
    return 1 + max([_asked(request), *(entry.place or 0 for entry in request.entries)])


def _senders(request: Request) -> dict[int, str]:
    """For each message of the chat that is sent, the part that sends it."""
    if request.overflow:
        return {}
    sent = {
        place: part + (CHANGED if message != request.chat.messages[place] else "")
        for part, message, place in request.entries
        if place is not None
    }
    return {**sent, _asked(request): "question"}


def _sources(request: Request, part: str) -> set[int]:
    """The messages from which a part's summary or facts were made."""
    return {n for p in request.passages if p.mechanism == part and is_note(p) for n in p.sources}


def _fill(name: str) -> str:
    stripes = "background:repeating-linear-gradient(45deg,{0} 0 2px,#8880 2px 4px)"
    if name.endswith(CHANGED):
        return stripes.format(look(name.removesuffix(CHANGED)).colour)
    special = {
        "": "",
        "unused": "box-shadow:inset 0 0 0 1px #888",
        NOT_SENT: "box-shadow:inset 0 0 0 1px #888",
        TO_COME: "background:linear-gradient(#888,#888) center/100% 1px no-repeat",
        "kept for the reply": stripes.format("#888"),
    }
    return special.get(name, f"background:{look(name).colour}")


def _bar(parts: Sequence[tuple[str, int]], height: int) -> str:
    cells = (
        f'<div title="{html.escape(name)}" style="flex:{size};{_fill(name)}"></div>'
        for name, size in parts
    )
    return f'<div style="display:flex;height:{height}px;margin-top:1px">{"".join(cells)}</div>'


def _key(names: Sequence[tuple[str, str]]) -> str:
    swatch = '<span style="display:inline-block;width:10px;height:10px;{}"></span>'
    items = (
        f'<span style="white-space:nowrap">{swatch.format(_fill(name))} {text(words)}</span>'
        for name, words in names
    )
    return f'<div style="font-size:12px;margin-bottom:3px">{" &ensp; ".join(items)}</div>'


def _count(messages: int) -> str:
    return f"{messages:,} message" + ("s" if messages > 1 else "")


def _speaker(message: Message) -> str:
    return f"{message.role} ({message.name})" if message.name else message.role
