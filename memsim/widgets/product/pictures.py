"""An exchange and its layered request, as HTML."""

from collections.abc import Iterable

from memsim.account import Exchange, SavedMemory, Step
from memsim.account.chat import PLACEHOLDER
from memsim.account.commands import read_commands
from memsim.account.layers import lines
from memsim.charts.style import GREY, WARNING, look, spoken
from memsim.core.request import Entry, Request
from memsim.widgets.markup import Html, paragraph, table, text
from memsim.widgets.request import budget_bar
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.pane import still_of

STEP_COLOURS = {"search": look("search").colour, "decline": WARNING, "notice": GREY}


def conversation(exchange: Exchange) -> Html:
    """A message, and what came of it."""
    return Html(bubbles.bubble(exchange.question) + outcome(exchange))


def outcome(exchange: Exchange, undoable: bool = False) -> Html:
    """A model's reply, if there was one, and then what the app itself did."""
    shown = [bubbles.bubble(exchange.reply, user=False)] if exchange.from_model else []
    for step in exchange.steps:
        undo = bubbles.button("Undo", "undo", step.id) if undoable and step.can_undo else ""
        shown.append(_from_app(text(step.text) + undo, _colour(step)))
    saved = lines(exchange.request, "saved memories") if exchange.request else []
    if saved and not exchange.from_model and read_commands(exchange.question).recite:
        listed = "\n• ".join(["The app's own list, and not a model's reply:", *saved])
        shown.append(_from_app(text(listed), look("facts").colour))
    return Html("".join(shown))


def _colour(step: Step) -> str:
    return STEP_COLOURS.get(step.kind, look("facts").colour)


def _from_app(html: str, colour: str) -> Html:
    return Html(f'<div class="mc-step" style="--colour:{colour}">{html}</div>')


def request_card(request: Request | None, sized: bool = False) -> Html:
    """A request, labelled by layer. With `sized`, it is under a bar of the layers' sizes."""
    body: str = bubbles.quiet("Send a message to see its request. Requests are never stored.")
    if request:
        bar = f"<div>{budget_bar(request)}</div>" if sized else ""
        messages = "".join(map(_layer, request.entries))
        body = f'{bar}<div class="mc-request" tabindex="0">{messages}</div>'
    return Html(f'<div class="mc-card"><h3>What the model is sent</h3>{body}</div>')


def request_panel(request: Request | None) -> Html:
    """The card on its own. It relies on a live chat on the same page for its styles."""
    return Html(f'<div class="memsim-chat">{request_card(request, sized=True)}</div>')


def _layer(entry: Entry) -> str:
    part, message, _ = entry
    if message.role == "system":
        named = bubbles.bubble(message.content.strip(), user=False, by=spoken(part).capitalize())
        return f'<div class="mc-layer" style="--colour:{look(part).colour}">{named}</div>'
    if message.role == "assistant" and message.content == PLACEHOLDER:
        return bubbles.quiet(PLACEHOLDER)
    return bubbles.bubble(message.content, message.role == "user")


def listing(memories: Iterable[SavedMemory]) -> Html:
    """Saved memories as a table."""
    rows = [(m.text, m.scope, ", ".join(m.tags), ("yes" if m.verified else "")) for m in memories]
    return table(["Memory", "Belongs to", "Tags", "Verified"], rows) if rows else paragraph("None.")


def show(*exchanges: Exchange) -> Html:
    """Each exchange as the user sees it, beside the request that it was sent with."""
    shown = (
        still_of(
            log=f"<h3>What the user sees</h3>{conversation(exchange)}",
            side=request_card(exchange.request),
        )
        for exchange in exchanges
    )
    return Html("".join(shown))
