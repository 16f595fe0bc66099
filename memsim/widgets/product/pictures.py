"""An exchange and its layered request, as HTML."""

from collections.abc import Iterable, Sequence

from memsim.account import Exchange, SavedMemory
from memsim.account.chat import PLACEHOLDER
from memsim.account.commands import read_commands
from memsim.account.layers import lines
from memsim.account.schema import GLOBAL
from memsim.charts.style import spoken
from memsim.core.request import Entry, Request
from memsim.widgets.bars import meter
from memsim.widgets.markup import (
    Html,
    card,
    columns,
    counted,
    fold,
    held,
    joined,
    paragraph,
    quiet,
    shortened,
    text,
    unit,
    verdict,
)
from memsim.widgets.talk import bubbles

LOOKS = {"search": "search", "decline": "system", "notice": "system"}  # by the kind of a step
OLD = (
    "Your memories or chats have changed since this was sent. A new request would lack some of it."
)
RECENT = 6  # messages of the open chat, before the earlier ones are folded


def conversation(exchange: Exchange) -> Html:
    """A message, and what came of it."""
    return Html(bubbles.bubble(exchange.question) + outcome(exchange))


def outcome(exchange: Exchange, undoable: bool = False) -> Html:
    """A model's reply, if there was one, and then what the app itself did."""
    shown = [bubbles.bubble(exchange.reply, user=False)] if exchange.from_model else []
    for step in exchange.steps:
        undo = bubbles.button("Undo", "undo", step.id) if undoable and step.can_undo else ""
        shown.append(bubbles.step(text(step.text) + undo, LOOKS.get(step.kind, "facts")))
    saved = lines(exchange.request, "saved memories") if exchange.request else []
    if saved and not exchange.from_model and read_commands(exchange.question).recite:
        listed = "\n• ".join(["The app's own list, and not a model's reply:", *saved])
        shown.append(bubbles.step(text(listed), "facts"))
    return Html("".join(shown))


def request_card(request: Request | None, out_of_date: bool = False) -> Html:
    """The request beside the open chat, under the message that it was sent with."""
    if not request:
        return card("What the model is sent", quiet("Send a message to see its request here."))
    size = f"{request.size:,} {unit(request)}"
    size += f", in a budget of {request.limits.budget:,}" if request.limits.budget else ""
    warning = verdict(OLD, "partly") if out_of_date else ""
    title = f"What the model was sent with “{shortened(request.question.content, 40)}”"
    return card(title, joined([warning, _layers(request), meter(request), quiet(size)]))


def _layers(request: Request) -> Html:
    added = [entry for entry in request.entries if entry.message.role == "system"]
    said = [_layer(entry) for entry in request.entries if entry.message.role != "system"]
    if (earlier := len(said) - RECENT) > 0:
        inside = bubbles.column(said[:earlier])
        said[:earlier] = [fold(counted(earlier, "earlier message"), inside, "earlier")]
    return joined([*map(_layer, added), *said])


def _layer(entry: Entry) -> str:
    part, message, _ = entry
    if message.role == "system":
        return held(text(message.content.strip(), 10_000), spoken(part).capitalize(), part)
    if message.role == "assistant" and message.content == PLACEHOLDER:
        return quiet(PLACEHOLDER)
    return bubbles.bubble(message.content, message.role == "user")


def listing(memories: Iterable[SavedMemory]) -> Html:
    """Saved memories, each with whatever has been noted about it."""
    notes = [held(memory.text, about(memory), "facts") for memory in memories]
    return card("Saved memories", joined(notes) or paragraph("There are none."))


def about(memory: SavedMemory) -> str:
    details = [f"only in {memory.scope}" * (memory.scope != GLOBAL), memory.category]
    details += [*(f"#{tag}" for tag in memory.tags), "verified" * memory.verified]
    return ", ".join(filter(None, details))


def show(*exchanges: Exchange, when: Sequence[str] = ()) -> Html:
    """Each exchange as the user sees it, beside its request. `when` can name each one's day."""
    return joined(
        columns(
            {
                f"What the user sees {day}".strip(): conversation(exchange),
                "What the model is sent": _layers(exchange.request) if exchange.request else "",
            }
        )
        for exchange, day in zip(exchanges, when or [""] * len(exchanges), strict=True)
    )
