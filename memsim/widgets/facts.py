"""The views of the lesson on facts."""

from collections.abc import Sequence

import memsim
from memsim._support.errors import as_list
from memsim.analysis.run import Run
from memsim.charts.style import look
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.memory.facts import Change, Facts
from memsim.text.extractors import extract_facts
from memsim.text.fact import Extractor
from memsim.widgets.markup import Html, card, columns, paragraph, scrolling
from memsim.widgets.view import Shown, TypedView, View, button, row, slider, text_box


def said_and_stored(run: Run, turn: int | None = None, height: int = 280) -> Html:
    """Each user message with what it changed, beside the facts as they stand after `turn`."""
    facts, colour = run.state("facts", turn), look("facts").colour
    said = []
    for number, _, _, messages in run.chat.turns[:turn]:
        changes = [_described(change) for change in facts.changes if change.turn == number]
        title = f"Turn {number} · " + ("; ".join(changes) or "nothing new stored")
        said.append(card(title, messages[0].shown, colour, faded=not changes))
    stored = [
        card(f"{key} · from turn {run.chat.turn_of(passage.start)}", passage.text, colour)
        for key, passage in facts.stored.items()
    ]
    return columns(
        {
            "What the user said": scrolling(said, height, at_end=True),
            f"Facts in the store: {len(stored)}": scrolling(stored, height, at_end=True),
        }
    )


def store_by_turn(run: Run, turn: int) -> View:
    """Watch a run's store of facts fill."""
    return View(
        lambda turn: said_and_stored(run, turn), turn=slider("After turn", turn, 1, len(run.turns))
    )


class FactsView(TypedView):
    """Type sentences after the given ones, and see what each does to the store."""

    def __init__(self, sentences: Sequence[str] = (), extractor: Extractor = extract_facts) -> None:
        self.memory = Facts(extractor)
        box = text_box("Say something", hint="Type a sentence and press Enter")
        box.layout.width = "620px"
        super().__init__(self._draw, as_list(sentences), box)
        self.children = [row([box, button("Empty the store", self.clear)]), self.screen]

    def _draw(self) -> Shown:
        if not self.typed:
            return paragraph("The store is empty. Type a sentence about yourself.")
        chat = Conversation([Message("user", sentence) for sentence in self.typed])
        return said_and_stored(memsim.simulate(chat, self.memory))


def _described(change: Change) -> str:
    if change.replaced is None:
        return f"stored “{change.text}”"
    return f"replaced “{change.replaced}” with “{change.text}”"
