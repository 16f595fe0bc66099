"""The views of the lesson on hybrids and budgets."""

import math
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

from memsim._support.errors import MemsimError, as_list
from memsim.analysis.comparison import resends_everything
from memsim.analysis.contest import BUDGET, YOURS, _refuse_built_in, contest
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.cost import parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture, look
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.core.hybrid import Hybrid, as_memory
from memsim.pricing import get_price
from memsim.pricing.comparison import compare
from memsim.widgets.facts import say_rules
from memsim.widgets.losses import RECORDED, named
from memsim.widgets.markup import (
    Html,
    _mistake,
    card,
    columns,
    paragraph,
    scrolling,
    table,
    text,
    unit,
)
from memsim.widgets.view import Shown, View, choice, slider, switch

if TYPE_CHECKING:
    import pandas as pd

MECHANISMS = ("window", "summary", "facts", "search")
USERS = 10_000
_CHECKED: list[tuple[Any, int, Any]] = []  # the last entry checked, with its budget and its chats


def hybrid_map(chat: Conversation, budget: int = 800) -> View:
    """The probe-by-turn map of any mixture of the four mechanisms."""
    figure = Picture()

    def draw(budget: int, recorded: bool, **ticked: bool) -> list[Shown]:
        if not any(ticked.values()):
            return [paragraph("With no memory, only the question is sent. Tick at least one.")]
        names = (RECORDED.get(name, name) if recorded else name for name in ticked if ticked[name])
        run = simulate(chat, "+".join(names), budget)
        return [say_rules(probe_map(run, None, figure)), paragraph(_recalled(run))]

    switches = {name: switch(name, True) for name in MECHANISMS}
    return View(
        draw,
        **switches,
        recorded=switch("large model in place of rules"),
        budget=slider("Budget", budget, min(200, budget), max(3000, budget), 100, live=False),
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
        sizes = ", ".join(f"{name} {size:,}" for name, size in parts.items())
        last = f"The last request, in {unit(run)}: {sizes}."
        return [say_rules(parts_chart(run, figure)), paragraph(f"{last}\n{_recalled(run)}")]

    return View(
        draw,
        words=slider("Words in the persona", 300, 20, 560, 20, live=False),
        recent=slider("Share for the window (%)", 50, 10, 90, 10, live=False),
    )


class Tiers(View):
    """One memory at two budgets: what each tier recalls, and what it costs the provider."""

    def __init__(self, chats: list[Conversation], memory: Any, price: Any) -> None:
        self.memory, self.price = memory, get_price(price)
        self.runs = cache(lambda budget: compare(chats, [memory], budget, price=self.price))
        super().__init__(
            self._draw,
            free=slider("Budget of the free tier", 400, 200, 4000, 100, live=False),
            paid=slider("Budget of the paid tier", 2000, 200, 4000, 100, live=False),
        )

    def _draw(self, **budgets: int) -> list[Shown]:
        header = ["Tier", "Budget", "Recall: mean (range)", "Sent a turn"]
        rows = [self._row(tier, budget) for tier, budget in budgets.items()]
        note = f"At the price of {self.price.name} on {self.price.date}, with replies and upkeep."
        memory = f"Memory: {named(self.memory)}. " if isinstance(self.memory, str) else ""
        return [table([*header, f"Bill for {USERS:,} chats"], rows), paragraph(memory + note)]

    def _row(self, tier: str, budget: int) -> list[str]:
        runs = self.runs(budget)
        recall = runs["recall"]
        return [
            tier,
            f"{budget:,}",
            f"{recall.mean():.0%} ({recall.min():.0%} to {recall.max():.0%})",
            f"{runs['sent'].mean():,.0f} {unit(runs.iloc[0])}",
            f"${runs['dollars'].mean() * USERS:,.0f}",
        ]


def tiers(chats: list[Conversation], memory: Any, price: Any = "gpt-5.4-mini") -> Tiers:
    """A free tier and a paid tier of one memory."""
    return Tiers(chats, memory, price)


def on_equal_terms(
    chats: list[Conversation], memories: Iterable[str], budgets: Iterable[int]
) -> "pd.DataFrame":
    """A comparison that labels rules as such, and leaves out the runs that a recording refuses."""
    import pandas as pd

    tables, budgets = [], as_list(budgets)
    for name in memories:
        recorded = set(name.split("+")) & set(RECORDED.values())
        for budget in budgets[:1] if resends_everything(name) else budgets:
            with suppress(MemsimError) if recorded else nullcontext():
                tables.append(compare(chats, {named(name): name}, budget))
    if not tables:
        raise MemsimError("None of these memories runs on these chats in these budgets.")
    return pd.concat(tables, ignore_index=True)


def update_explorer(chat: Conversation, turn: int = 40, budget: int = 800) -> View:
    """An app update that replaces the memory in mid-conversation."""
    figure = Picture()
    probes = sorted(
        {*chat.probes[:5], *some_probes(chat, 4)}, key=lambda p: (p.evidence, p.question)
    )
    memories = ["window", "window+summary", "window+facts", "window+search"]

    @cache
    def recall_without_update(memory: str) -> float:
        return float(simulate(chat, memory, budget).scores()["recall"].mean())

    def draw(before: str, after: str, turn: int) -> list[Shown]:
        run = simulate(chat, before, budget, update=(turn, after))
        say_rules(probe_map(run, probes, figure, turn=turn))
        without = recall_without_update(before)
        note = f"Updated at turn {turn}. {_recalled(run)} With no update: {without:.0%}."
        return [figure, paragraph(note)]

    return View(
        draw,
        before=choice("Before the update", memories, "window+facts"),
        after=choice("After the update", memories, "window+search"),
        turn=slider("Update at turn", turn, 1, len(chat.turns), live=False),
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
        return _mistake(error)
    colour = look("search").colour
    said = [
        card(f"Turn {turn.number} · {message.role}", message.shown, colour, message.role != "user")
        for turn in chat.turns
        for message in turn.messages
    ]
    probes = [
        card(f"{'Sent' if got == 1 else 'MISSED'} · {probe.answers[0]}", probe.question, colour)
        for got, probe in sorted(zip(recall, chat.probes, strict=True), key=lambda pair: pair[0])
    ]
    title = f"Its probes: {as_memory(memory).name} recalls {recall.mean():.0%}"
    return columns({"The practice chat": scrolling(said), title: scrolling(probes)})


def leaderboard(memory: Any = None, budget: int = BUDGET, chats: Any = None) -> Html:
    """The contest's table, with an entry's row in bold: by default, the last one to be checked."""
    try:
        if memory is None:
            memory, budget, chats = _last_entry()
        results = contest(memory, budget, chats)
    except Exception as error:
        return _mistake(error)
    practised, *unseen = results.columns[:-3]
    header = ["Memory", f"Practice: {practised}", *unseen, "Score", "Outdated", "Cost a turn"]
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
        f"Recall in a budget of {budget:,} {unit(get_tokenizer())}. The score, the cost and the "
        "share of probes sent an outdated answer are means over the unseen chats."
    )
    return Html(table(header, rows) + paragraph(note))


def _last_entry() -> tuple[Any, int, Any]:
    if not _CHECKED:
        raise MemsimError("No entry has been checked yet. Run check_contest(...) first.")
    _refuse_built_in(_CHECKED[-1][0])
    return _CHECKED[-1]


def _recalled(run: Run) -> str:
    recall = run.scores()["recall"]
    return f"Recall at the end, over all {len(recall)} probes: {recall.mean():.0%}."
