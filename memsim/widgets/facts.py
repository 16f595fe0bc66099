"""The views of the lesson on facts."""

from collections.abc import Sequence

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture, look
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.message import Message
from memsim.memory.facts import Change, Facts
from memsim.support.errors import as_list
from memsim.text.extractors import extract_facts, read_message
from memsim.text.fact import Extractor
from memsim.widgets.losses import named
from memsim.widgets.markup import Html, card, columns, paragraph, scrolling
from memsim.widgets.screen import Shown
from memsim.widgets.view import TypedView, button, row, text_box

HEIGHT = 280  # of each column, in pixels


def say_rules(figure: Picture) -> Picture:
    """Make a chart's legend say which of its mechanisms run on rules."""
    for entry in (entry for legend in figure.legends for entry in legend.texts):
        *before, name = entry.get_text().split(" ")
        entry.set_text(" ".join([*before, named(name)]))
    return figure


def facts_map(run: Run, probes: Sequence[Probe]) -> Picture:
    """The probe map of a run with a built-in memory."""
    return say_rules(probe_map(run, probes))


def said_and_stored(run: Run) -> Html:
    """Each user message with what it changed, beside the facts that are stored."""
    facts, colour = run.state("facts"), look("facts").colour
    by_rules = facts.extractor is extract_facts
    said = []
    for number, _, _, messages in run.chat.turns:
        changes = [_described(change) for change in facts.changes if change.turn == number]
        notes = changes + (_left_out(messages[0].content) if by_rules else [])
        title = f"Turn {number} · " + ("; ".join(notes) or "nothing new stored")
        said.append(card(title, messages[0].shown, colour, faded=not changes))
    stored = [
        card(f"From turn {run.chat.turn_of(passage.start)}", passage.text, colour)
        for passage in facts.stored.values()
    ]
    title = f"Facts in the store: {len(stored)}" + (" (rules)" if by_rules else "")
    return columns(
        {
            "What the user said": scrolling(said, HEIGHT, at_end=True),
            title: scrolling(stored, HEIGHT, at_end=True),
        }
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
        return said_and_stored(simulate(chat, self.memory))


def _left_out(message: str) -> list[str]:
    """Why the rules stored nothing from each sentence, which is quoted if there are several."""
    if not (readings := read_message(message)):
        return ["not stored, as it has no sentence in the user's own voice"]
    return [
        (f"“{_start(reading.sentence)}” " if len(readings) > 1 else "")
        + f"not stored, as {reading.reason}"
        for reading in readings
        if reading.reason
    ]


def _start(sentence: str) -> str:
    return sentence if len(sentence) <= 28 else sentence[:25].rstrip() + "…"


def _described(change: Change) -> str:
    if change.replaced is None:
        return f"stored “{change.text}”"
    return f"replaced “{change.replaced}” with “{change.text}”"
