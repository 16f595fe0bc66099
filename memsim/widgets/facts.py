"""The views of the lesson on facts."""

from collections.abc import Iterable, Sequence
from functools import cache

from memsim._support.errors import as_list
from memsim.analysis.comparison import tabulate
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture, look
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.message import Message
from memsim.memory.facts import Change, Facts
from memsim.text.extractors import OWN_WORDS, extract_facts, read_message
from memsim.text.fact import Extractor
from memsim.text.recorded import STEPS, chunk_ends
from memsim.widgets.losses import named
from memsim.widgets.markup import Html, card, columns, fold, paragraph, scrolling, table, unit
from memsim.widgets.view import Shown, TypedView, View, button, row, slider, text_box

EXTRACTORS = {"facts": "Our rules", "model_facts": "A large model, recorded"}


def say_rules(figure: Picture) -> Picture:
    """Make a chart's legend say which of its mechanisms run on rules."""
    for entry in (entry for legend in figure.legends for entry in legend.texts):
        *before, name = entry.get_text().split(" ")
        entry.set_text(" ".join([*before, named(name)]))
    return figure


def facts_map(run: Run, probes: Sequence[Probe]) -> Picture:
    """The probe map of a run with a built-in memory."""
    return say_rules(probe_map(run, probes))


def said_and_stored(run: Run, turn: int | None = None, height: int = 280) -> Html:
    """Each user message with what it changed, beside the facts as they stand after `turn`."""
    facts, colour = run.state("facts", turn), look("facts").colour
    by_rules, said = facts.extractor is extract_facts, []
    for number, _, _, messages in run.chat.turns[:turn]:
        changes = [_described(change) for change in facts.changes if change.turn == number]
        notes = changes + (_left_out(messages[0].content) if by_rules else [])
        title = f"Turn {number} · " + ("; ".join(notes) or "nothing new stored")
        said.append(card(title, messages[0].shown, colour, faded=not changes))
    stored = [
        card(f"{_key(key)} · from turn {run.chat.turn_of(passage.start)}", passage.text, colour)
        for key, passage in facts.stored.items()
    ]
    title = f"Facts in the store: {len(stored)}" + " (rules)" * by_rules
    return columns(
        {
            "What the user said": scrolling(said, height, at_end=True),
            title: scrolling(stored, height, at_end=True),
        }
    )


def store_by_turn(run: Run, turn: int) -> View:
    """Watch a run's store of facts fill."""
    return View(
        lambda turn: said_and_stored(run, turn), turn=slider("After turn", turn, 1, len(run.turns))
    )


def two_extractors(chat: Conversation, chunk: int = 1) -> View:
    """What the rules and the recorded model each wrote from the same turns of an example."""
    ends = [0, *chunk_ends(len(chat.turns))]

    changes_by = cache(lambda name: simulate(chat, name).state(name).changes)

    def draw(chunk: int) -> Html:
        first, last, both = ends[chunk - 1] + 1, ends[chunk], {}
        for name, title in EXTRACTORS.items():
            cards = [_changed(c, name) for c in changes_by(name) if first <= c.turn <= last]
            about = f"{title}: turns {first} to {last}"
            both[about] = scrolling(cards or [paragraph("No change.")], 300, about=about)
        said = (paragraph(f"{t.number}. {t.question}") for t in chat.turns[first - 1 : last])
        return Html(columns(both) + fold("What the user said in these turns", "".join(said)))

    return View(draw, chunk=slider("Chunk of turns", chunk, 1, STEPS))


def kept_and_paid(chats: Iterable[Conversation | str], budget: int) -> Html:
    """Both extractors and a window in one budget: the recall in each chat, and the mean costs."""
    runs = tabulate(chats, {named(name): name for name in (*EXTRACTORS, "window")}, budget)
    rows = [
        [
            name,
            *(f"{recall:.0%}" for recall in own["recall"]),
            f"{own['sent'].mean():,.0f}",
            f"{(own['upkeep'] / own['turns']).mean():,.0f}",
        ]
        for name, own in runs.groupby("memory", sort=False)
    ]
    recalls = [f"Recall: {title}" for title in runs["conversation"].unique()]
    note = f"In a budget of {budget:,} {unit(runs.iloc[0])}. model_facts is the recording."
    return Html(table(["Memory", *recalls, "Sent a turn", "Upkeep a turn"], rows) + paragraph(note))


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
        f"“{_start(reading.sentence)}” " * (len(readings) > 1) + f"not stored, as {reading.reason}"
        for reading in readings
        if reading.reason
    ]


def _start(sentence: str) -> str:
    return sentence if len(sentence) <= 28 else sentence[:25].rstrip() + "…"


def _key(key: str) -> str:
    return "own words" if key.startswith(OWN_WORDS) else key


def _described(change: Change) -> str:
    if change.replaced is None:
        return f"stored “{change.text}”"
    return f"replaced “{change.replaced}” with “{change.text}”"


def _changed(change: Change, memory: str) -> Html:
    key, colour = _key(change.key), look(memory).colour
    if not change.text:
        return card(f"DELETED · {key}", change.replaced or "", colour, faded=True)
    if change.replaced:
        return card(f"UPDATED · {key} · was “{change.replaced}”", change.text, colour)
    return card(f"Added · {key}", change.text, colour)
