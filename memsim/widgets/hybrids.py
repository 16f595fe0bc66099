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
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture, in_order, spoken
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.memory.hybrid import Hybrid, as_memory
from memsim.support.errors import MemsimError
from memsim.widgets.bars import Bar, bars
from memsim.widgets.losses import RECORDED, titled
from memsim.widgets.markup import (
    Html,
    fold,
    joined,
    lead,
    mistake,
    paragraph,
    quiet,
    table,
    text,
    unit,
)
from memsim.widgets.screen import Shown
from memsim.widgets.talk import bubbles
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
        return [lead(_recalled(run)), probe_map(run, probes, figure)]

    switches = {name: switch(name.capitalize(), True) for name in MECHANISMS}
    return View(
        draw,
        **switches,
        recorded=switch("Use what a large model wrote, in place of our rules"),
        budget=room,
    ).tuck_away("recorded")


def with_persona(chat: Conversation, words: int) -> Conversation:
    """The same chat, with its system prompt cut or repeated until it is `words` long."""
    if not chat.system_length or not (persona := chat.messages[0].content.split()):
        raise MemsimError("This conversation has no system prompt to lengthen.")
    resized = Message("system", " ".join(islice(cycle(persona), words)))
    return replace(chat, messages=[resized, *chat.messages[1:]])


def persona_explorer(chat: Conversation, budget: int = 800) -> View:
    """A persona, recent turns and long-term memory, competing for one budget."""

    def draw(words: int, recent: int) -> Html:
        memory = Hybrid("window", "facts+search", shares=[recent, 100 - recent])
        run = simulate(with_persona(chat, words), memory, budget)
        parts = run.parts.iloc[-1]
        lanes = [
            Bar(spoken(run.label(name)).capitalize(), name, parts[name], f"{parts[name]:,}")
            for name in in_order(map(str, parts.index))
        ]
        said = f"The persona takes {parts['system'] / budget:.0%} of the budget. {_recalled(run)}"
        what = (
            f"These are the parts of the last request, in {unit(run)}. A whole lane is {budget:,}."
        )
        return joined([lead(said), bars(lanes, budget), quiet(what)])

    return View(
        draw,
        words=slider("Words in the persona", 300, 20, 560, 20, live=False),
        recent=slider("Share for the window (%)", 50, 10, 90, 10, live=False),
    ).tuck_away("recent")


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
    memories = {
        titled(one): one for one in ("window", "window+summary", "window+facts", "window+search")
    }

    @cache
    def recall_without_update(memory: str) -> int:
        return int((simulate(chat, memory, budget).scores()["recall"] == 1).sum())

    def draw(before: str, after: str, turn: int) -> list[Shown]:
        run = simulate(chat, before, budget, update=(turn, after))
        probe_map(run, probes, figure, turn=turn)
        without = recall_without_update(before)
        return [lead(f"{_recalled(run)} With no update, it would be {without}."), figure]

    return View(
        draw,
        before=choice("Before the update", memories, "window+facts"),
        after=choice("After the update", memories, "window+search"),
        turn=slider("Update at turn", chat.checked_turn(turn), 1, last, live=False),
    ).tuck_away("before", "after")


def practice(chat: Conversation, memory: Any = None, budget: int = BUDGET) -> Html:
    """The probes that a memory misses, and the chat to read.

    With no `memory`, this shows the entry that `check_contest` was last given.
    """
    try:
        if memory is None:
            memory, budget, _ = _last_entry()
        recall = simulate(chat, memory, budget).scores()["recall"]
    except Exception as error:
        return mistake(error)
    missed = [probe for got, probe in zip(recall, chat.probes, strict=True) if got != 1]
    said = f"Your entry sends {len(recall) - len(missed)} of the {len(recall)} practice answers."
    rows = [
        [
            one.question,
            " ".join(one.answers[:1]),
            ", ".join(str(chat.turn_of(n)) for n in one.evidence),
        ]
        for one in missed
    ]
    misses = fold(
        "The questions that it misses", table(["Question", "Answer", "Said on turn"], rows)
    )
    whole = fold("Read the practice chat", bubbles.whole_chat(chat))
    return joined([lead(said), misses if missed else "", whole])


def leaderboard(memory: Any = None, budget: int = BUDGET, chats: Any = None) -> Html:
    """The contest's table, with an entry's row in bold: by default, the last one to be checked."""
    try:
        if memory is None:
            memory, budget, chats = _last_entry()
        results = contest(memory, budget, chats)
    except Exception as error:
        return mistake(error)
    unseen = results.columns[1:-3]
    header = ["Memory", "Practice chat", *map(str, unseen)]
    header += ["Score", "Old answers sent", f"{unit(get_tokenizer()).capitalize()} for each turn"]
    rows: list[Sequence[str]] = []
    for name, result in results.iterrows():
        *shares, cost = result
        cells = [f"{share:.0%}" for share in shares]
        cells.append("upkeep not known" if math.isnan(cost) else f"{cost:,.0f}")
        if name == YOURS:
            entry = Html(f"<b>{YOURS}</b>: {text(as_memory(memory).name)}")
            rows.append([entry, *(Html(f"<b>{cell}</b>") for cell in cells)])
        else:
            rows.append([titled(str(name)), *cells])
    note = (
        f"Each share is of the answers that are sent, in a budget of {budget:,} "
        f"{unit(get_tokenizer())}. The last three columns are averages over the unseen chats. An "
        "old answer is one that is no longer true. The last column includes the work of writing "
        "summaries and facts, which is not part of a request, so it can be over the budget."
    )
    return Html(table(header, rows) + quiet(note))


def _last_entry() -> tuple[Any, int, Any]:
    if not CHECKED:
        raise MemsimError("No entry has been checked yet. Run check_contest(...) first.")
    refuse_built_in(CHECKED[-1][0])
    return CHECKED[-1]


def _recalled(run: Run) -> str:
    recall = run.scores()["recall"]
    sent = f"{(recall == 1).sum()} of our {len(recall)} test questions"
    return f"At the end of the chat, the answers to {sent} are sent."
