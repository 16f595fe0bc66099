"""An exchange and its layered request, as HTML."""

from collections.abc import Iterable

from memsim.account import Exchange, SavedMemory, Step
from memsim.charts.style import GREY, WARNING, look
from memsim.core.request import Request
from memsim.widgets.markup import Html, card, columns, paragraph, table, text
from memsim.widgets.request import budget_bar, request_messages

CHIPS = {"search": look("search").colour, "decline": WARNING, "notice": GREY}


def question_card(exchange: Exchange) -> Html:
    return card("You", exchange.question, look("question").colour)


def chip(step: Step) -> Html:
    colour = CHIPS.get(step.kind, look("facts").colour)
    return Html(
        f'<div style="border:1px solid {colour};background:{colour}22;border-radius:10px;'
        f'padding:1px 9px;margin:2px 0;width:fit-content;overflow-wrap:anywhere">'
        f"{text(step.text)}</div>"
    )


def reply_card(exchange: Exchange) -> Html:
    return card("Assistant" if exchange.from_model else "No model", exchange.reply, GREY)


def conversation(exchange: Exchange) -> Html:
    """A message, its reply and its chips."""
    return Html(question_card(exchange) + reply_card(exchange) + "".join(map(chip, exchange.steps)))


def layered(request: Request | None, height: int = 340) -> Html:
    """A request, coloured and labelled by source."""
    if request is None:
        return paragraph("Send a message to see its request. Requests are never stored.")
    return Html(budget_bar(request) + request_messages(request, height))


def listing(memories: Iterable[SavedMemory]) -> Html:
    """Saved memories as a table."""
    rows = [(m.text, m.scope, ", ".join(m.tags), ("yes" if m.verified else "")) for m in memories]
    return table(["Memory", "Belongs to", "Tags", "Verified"], rows) if rows else paragraph("None.")


def show(*exchanges: Exchange) -> Html:
    """Each exchange as the user sees it, beside the request that it was sent with."""
    shown = (
        columns(
            {
                "What the user sees": conversation(exchange),
                "What the model is sent": request_messages(exchange.request, 400)
                if exchange.request
                else layered(None),
            }
        )
        for exchange in exchanges
    )
    return Html("<hr>".join(shown))
