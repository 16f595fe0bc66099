"""The views of the lesson on hybrids and budgets."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from typing import Any

from memsim.analysis.contest import BUDGET, YOURS, contest, refuse_built_in
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.cost import parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture, look, spoken
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.memory.hybrid import Hybrid, as_memory
from memsim.support.errors import MemsimError
from memsim.widgets.losses import RECORDED, named
from memsim.widgets.markup import (
    Html,
    card,
    columns,
    mistake,
    paragraph,
    scrolling,
    table,
    text,
    unit,
)
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider, switch

MECHANISMS = ("window", "summary", "facts", "search")
_ROOM_FOR_RECORDINGS = 2400  # a recorded summary cannot be made shorter to fit its share
CHECKED: list[tuple[Any, int, Any]] = []  # the last entry checked, with its budget and its chats


def hybrid_map(
    chat: Conversation, budget: int = 800, probes: Sequence[Probe] | None = None
) -> View:
    """The probe-by-turn map of any mixture of the four mechanisms."""
    figure = Picture()
    least = min(200, budget)
    room = slider("Budget", budget, least, max(3000, budget), 100, live=False)

    def draw(budget: int, recorded: bool, **ticked: bool) -> list[Shown]:
        room.min = _ROOM_FOR_RECORDINGS if recorded else least
        if not any(ticked.values()):
            return [paragraph("With no memory, only the new message is sent. Tick at least one.")]
        names = (RECORDED.get(name, name) if recorded else name for name in ticked if ticked[name])
        run = simulate(chat, "+".join(names), room.value)
        return [probe_map(run, probes, figure), paragraph(_recalled(run))]

    switches = {name: switch(name, True) for name in MECHANISMS}
    return View(
        draw,
        **switches,
        recorded=switch("large model in place of rules"),
        budget=room,
    )


def with_persona(chat: Conversation, words: int) -> Conversation:
    """The same chat, with its system prompt cut or repeated until it is `words` long."""
    if not chat.system_length or not (persona := chat.messages[0].content.split()):
        raise MemsimError("This conversation has no system prompt to lengthen.")
    resized = Message("system", " ".join(islice(cycle(persona), words)))
    return replace(chat, messages=[resized, *chat.messages[1:]])


def persona_explorer(chat: Conversation, budget: int = 800) -> View:
    """A persona, recent turns and long-term memory, competing for one budget."""
    figure = Picture()

    def draw(words: int, recent: int) -> list[Shown]:
        memory = Hybrid("window", "facts+search", shares=[recent, 100 - recent])
        run = simulate(with_persona(chat, words), memory, budget)
        parts = run.parts.iloc[-1]
        sizes = ", ".join(
            f"{spoken(run.label(str(name)))} {size:,}" for name, size in parts.items()
        )
        last = f"The last request, in {unit(run)}: {sizes}."
        return [parts_chart(run, figure), paragraph(f"{last}\n{_recalled(run)}")]

    return View(
        draw,
        words=slider("Words in the persona", 300, 20, 560, 20, live=False),
        recent=slider("Share for the window (%)", 50, 10, 90, 10, live=False),
    )


def update_explorer(
    chat: Conversation,
    turn: int | None = None,
    budget: int = 800,
    probes: Sequence[Probe] | None = None,
) -> View:
    """An app update that replaces the memory at `turn`, which by default is half-way."""
    last = len(chat.turns)
    turn = (last + 1) // 2 if turn is None else turn
    figure = Picture()
    if not probes:
        some = {*scorable(chat.probes[:5], chat), *some_probes(chat, 4)}
        probes = sorted(some, key=lambda probe: (probe.evidence, probe.question))
    memories = ["window", "window+summary", "window+facts", "window+search"]

    @cache
    def recall_without_update(memory: str) -> int:
        return int((simulate(chat, memory, budget).scores()["recall"] == 1).sum())

    def draw(before: str, after: str, turn: int) -> list[Shown]:
        run = simulate(chat, before, budget, update=(turn, after))
        probe_map(run, probes, figure, turn=turn)
        without = recall_without_update(before)
        note = f"Updated at turn {turn}. {_recalled(run)} With no update it would be {without}."
        return [figure, paragraph(note)]

    return View(
        draw,
        before=choice("Before the update", memories, "window+facts"),
        after=choice("After the update", memories, "window+search"),
        turn=slider("Update at turn", chat.checked_turn(turn), 1, last, live=False),
    )


def practice(chat: Conversation, memory: Any = None, budget: int = BUDGET) -> Html:
    """A chat to read, beside its probes, with the missed ones first.

    With no `memory`, this shows the entry that `check_contest` was last given.
    """
    try:
        if memory is None:
            memory, budget, _ = _last_entry()
        recall = simulate(chat, memory, budget).scores()["recall"]
    except Exception as error:
        return mistake(error)
    colour = look("search").colour
    said = [
        card(f"Turn {turn.number} · {message.role}", message.shown, colour, message.role != "user")
        for turn in chat.turns
        for message in turn.messages
    ]
    probes = [
        card(
            f"{'Sent' if got == 1 else 'MISSED'} · {' '.join(probe.answers[:1])}",
            probe.question,
            colour,
        )
        for got, probe in sorted(zip(recall, chat.probes, strict=True), key=lambda pair: pair[0])
    ]
    title = f"Its test questions: {as_memory(memory).name} recalls {recall.mean():.0%}"
    return columns({"The practice chat": scrolling(said), title: scrolling(probes)})


def leaderboard(memory: Any = None, budget: int = BUDGET, chats: Any = None) -> Html:
    """The contest's table, with an entry's row in bold: by default, the last one to be checked."""
    try:
        if memory is None:
            memory, budget, chats = _last_entry()
        results = contest(memory, budget, chats)
    except Exception as error:
        return mistake(error)
    practised, *unseen = results.columns[:-3]
    sent = "Sent a turn, with upkeep"
    header = ["Memory", f"Practice: {practised}", *unseen, "Score", "Outdated", sent]
    rows: list[Sequence[str]] = []
    for name, result in results.iterrows():
        *shares, cost = result
        cells = [f"{share:.0%}" for share in shares]
        cells.append("upkeep not known" if math.isnan(cost) else f"{cost:,.0f}")
        if name == YOURS:
            entry = Html(f"<b>{YOURS}</b>: {text(as_memory(memory).name)}")
            rows.append([entry, *(Html(f"<b>{cell}</b>") for cell in cells)])
        else:
            rows.append([named(str(name)), *cells])
    note = (
        f"Recall in a budget of {budget:,} {unit(get_tokenizer())}. The last three columns are "
        "averages over the unseen chats. Outdated is the share of questions that were sent an "
        "answer which is no longer true. Upkeep is the work of writing summaries and facts. It is "
        "not part of a request, so it can take the last column over the budget."
    )
    return Html(table(header, rows) + paragraph(note))


def _last_entry() -> tuple[Any, int, Any]:
    if not CHECKED:
        raise MemsimError("No entry has been checked yet. Run check_contest(...) first.")
    refuse_built_in(CHECKED[-1][0])
    return CHECKED[-1]


def _recalled(run: Run) -> str:
    recall = run.scores()["recall"]
    found = f"At its end, the answers to {(recall == 1).sum()} of them are sent."
    return f"We have {len(recall)} test questions in all about this chat. {found}"
