"""A request as HTML: the budget bar, the messages, and the chat beside them."""

import html

from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import IN_REQUEST, NOT_SAID
from memsim.charts.style import WARNING, look
from memsim.chat.message import Message
from memsim.core.request import Request
from memsim.widgets.markup import Html, card, columns, paragraph, scrolling, text

MOST = 160  # messages shown in one column


def budget_bar(request: Request) -> Html:
    """The request's size by part, against the budget."""
    limits = request.limits
    sizes = {**request.parts, **({"extra": limits.extra} if limits.extra else {})}
    used = sum(sizes.values())
    fills = {name: look(name).colour for name in sizes}
    summary = f"{used:,} {request.unit}, with no limit"
    if limits.budget is not None:
        summary = f"{used:,} {request.unit} in a budget of {limits.budget:,}"
        sizes["unused"] = max(limits.budget - limits.reserve - used, 0)
        sizes["kept for the reply"] = limits.reserve
        fills["unused"] = "transparent"
        fills["kept for the reply"] = "repeating-linear-gradient(45deg,#888 0 2px,#8880 2px 6px)"
    bar, key = "", []
    for name, size in sizes.items():
        if size:
            fill = f"background:{fills[name]};border:1px solid #888888"
            bar += f'<div title="{html.escape(name)}" style="flex:{size};{fill}"></div>'
            swatch = f'<span style="display:inline-block;width:10px;height:10px;{fill}"></span>'
            key.append(f'<span style="white-space:nowrap">{swatch} {text(name)} {size:,}</span>')
    refused = "The request does not fit, so an API would refuse it and nothing is sent."
    return Html(
        f'<b>Turn {request.turn}: {summary}</b><div style="display:flex;height:16px">{bar}</div>'
        f'<div style="margin-bottom:4px">{" &ensp; ".join(key)}</div>'
        + (card("Refused", refused, WARNING) if request.overflow else "")
    )


def request_messages(request: Request, height: int = 300) -> Html:
    """Every message of the request, coloured and labelled by the part that sent it."""
    entries = request.entries
    hidden = max(len(entries) - MOST, 0)
    cards = []
    for part, message, place in entries[: MOST // 2] + entries[MOST // 2 + hidden :]:
        turn = 0 if place is None else request.chat.turn_of(place)
        source = {"system": "", "question": " · the question"}.get(part, f" · from {part}")
        title = _speaker(message) + (f", turn {turn}" if turn else "") + source
        cards.append(card(title, message.shown, look(part).colour))
    if hidden:
        cards.insert(MOST // 2, paragraph(f"[{hidden:,} more messages are sent, not shown here]"))
    return scrolling(cards, height)


def chat_messages(request: Request, height: int = 300) -> Html:
    """The chat as the user sees it. It opens at the last turn that is not sent, which is greyed."""
    chat = request.chat
    sent = {} if request.overflow else {entry.place: entry.part for entry in request.entries}
    stop = chat.length_after(request.turn - 1)
    start = max(chat.system_length, stop - MOST)
    cards: list[Html] = []
    edge = 0
    for place in range(start, stop):
        message, gone = chat.messages[place], place not in sent
        if gone and message.role == "user":
            edge = len(cards)
        title = f"{_speaker(message)}, turn {chat.turn_of(place)}" + " · not sent" * gone
        cards.append(card(title, message.shown, look(sent.get(place, "")).colour, faded=gone))
    title = f"{_speaker(request.question)}, turn {request.turn}"
    cards.append(card(title, request.question.shown, look("question").colour))
    hidden = start - chat.system_length
    if edge + hidden:
        note = paragraph(f"[the first {hidden:,} are not shown here]") * bool(hidden)
        summary = f'<summary style="cursor:pointer">{edge + hidden:,} earlier messages</summary>'
        cards[:edge] = [Html(f"<details>{summary}{note}{''.join(cards[:edge])}</details>")]
    return scrolling(cards, height)


def side_by_side(request: Request, height: int = 300) -> Html:
    """The budget bar, over the chat as the user sees it and the request that the model gets."""
    sent = "What would have been sent" if request.overflow else "What the model is sent"
    both = {
        "What the user sees": chat_messages(request, height),
        f"{sent}: {len(request.entries):,} messages": request_messages(request, height),
    }
    return Html(budget_bar(request) + columns(both))


def explanation_card(explanation: Explanation, compact: bool = False) -> Html:
    """A verdict, and each mechanism's part in it."""
    colours = {IN_REQUEST: look("facts").colour, NOT_SAID: look("system").colour}
    between = "   " if compact else "\n"
    causes = between.join(f"• {cause.mechanism} {cause.text}" for cause in explanation.causes)
    title = f"“{explanation.probe.question}” {explanation.headline}"
    causes = between.join(filter(None, [causes, explanation.guessed]))
    return card(title, causes, colours.get(explanation.verdict, WARNING))


def _speaker(message: Message) -> str:
    return f"{message.role} ({message.name})" if message.name else message.role
