"""Names that `memsim.widgets.facts` once defined, and still answers to."""

from collections.abc import Iterable
from functools import cache

from memsim.analysis.comparison import tabulate
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.style import look
from memsim.chat.conversation import Conversation
from memsim.memory.facts import Change
from memsim.text.extractors import OWN_WORDS
from memsim.text.recorded import STEPS, chunk_ends
from memsim.widgets.facts import said_and_stored
from memsim.widgets.losses import named
from memsim.widgets.markup import Html, card, columns, fold, paragraph, scrolling, table, unit
from memsim.widgets.view import View, slider

EXTRACTORS = {"facts": "Our rules", "model_facts": "A large model, recorded"}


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


def _key(key: str) -> str:
    return "own words" if key.startswith(OWN_WORDS) else key


def _changed(change: Change, memory: str) -> Html:
    key, colour = _key(change.key), look(memory).colour
    if not change.text:
        return card(f"DELETED · {key}", change.replaced or "", colour, faded=True)
    if change.replaced:
        return card(f"UPDATED · {key} · was “{change.replaced}”", change.text, colour)
    return card(f"Added · {key}", change.text, colour)
