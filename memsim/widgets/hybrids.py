"""The views of the lesson on hybrids and budgets."""

from dataclasses import replace
from functools import cache
from itertools import cycle, islice
from typing import Any

import memsim
from memsim._support.errors import MemsimError
from memsim.analysis.contest import BUDGET, PRACTICE, UNSEEN, YOURS, contest
from memsim.analysis.run import Run
from memsim.charts.cost import parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.pricing import get_price
from memsim.widgets.markup import Html, paragraph, table, text
from memsim.widgets.view import Shown, View, choice, slider, switch

MECHANISMS = ("window", "summary", "facts", "search")
USERS = 10_000


def hybrid_map(chat: Conversation, budget: int = 800) -> View:
    """The probe-by-turn map of any mixture of the four mechanisms."""
    figure = Picture()

    def draw(budget: int, **ticked: bool) -> list[Shown]:
        if not any(ticked.values()):
            return [paragraph("With no memory, only the question is sent. Tick at least one.")]
        run = memsim.simulate(chat, "+".join(name for name in ticked if ticked[name]), budget)
        return [probe_map(run, None, figure), paragraph(_recalled(run))]

    switches = {name: switch(name, True) for name in MECHANISMS}
    return View(draw, **switches, budget=slider("Budget", budget, 200, 3000, 100, live=False))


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
        memory = memsim.Hybrid("window", "facts+search", shares=[recent, 100 - recent])
        run = memsim.simulate(with_persona(chat, words), memory, budget)
        parts = run.parts.iloc[-1]
        sizes = ", ".join(f"{name} {size:,}" for name, size in parts.items())
        last = f"The last request, in {run.unit}: {sizes}."
        return [parts_chart(run, figure), paragraph(f"{last}\n{_recalled(run)}")]

    return View(
        draw,
        words=slider("Words in the persona", 300, 20, 560, 20, live=False),
        recent=slider("Share for the window (%)", 50, 10, 90, 10, live=False),
    )


def tiers(chats: list[Conversation], memory: Any, price: Any = "gpt-4o-mini") -> View:
    """One memory at two budgets: what each tier recalls, and what it costs the provider."""
    model = get_price(price)

    def describe(tier: str, budget: int) -> list[str]:
        runs = memsim.compare(chats, [memory], budget, price=model)
        recall = runs["recall"]
        return [
            tier,
            f"{budget:,}",
            f"{recall.mean():.0%} ({recall.min():.0%} to {recall.max():.0%})",
            f"{runs['sent'].mean():,.0f} {runs.attrs['unit']}",
            f"${runs['dollars'].mean() * USERS:,.0f}",
        ]

    def draw(free: int, paid: int) -> list[Shown]:
        header = [
            "Tier",
            "Budget",
            "Recall: mean (range)",
            "Sent a turn",
            f"Bill for {USERS:,} chats",
        ]
        note = f"At the price of {model.name} on {model.date}, with replies and upkeep."
        return [table(header, [describe("free", free), describe("paid", paid)]), paragraph(note)]

    return View(
        draw,
        free=slider("Budget of the free tier", 400, 200, 4000, 100, live=False),
        paid=slider("Budget of the paid tier", 2000, 200, 4000, 100, live=False),
    )


def update_explorer(chat: Conversation, turn: int = 40, budget: int = 800) -> View:
    """An app update that replaces the memory in mid-conversation."""
    figure = Picture()
    probes = sorted(
        {*chat.probes[:5], *some_probes(chat, 4)}, key=lambda p: (p.evidence, p.question)
    )
    memories = ["window", "window+summary", "window+facts", "window+search"]

    @cache
    def recall_without_update(memory: str) -> float:
        return float(memsim.simulate(chat, memory, budget).scores()["recall"].mean())

    def draw(before: str, after: str, turn: int) -> list[Shown]:
        run = memsim.simulate(chat, before, budget, update=(turn, after))
        probe_map(run, probes, figure)
        figure.axes[0].axvline(turn - 1.5, color="black", linewidth=1)
        figure.axes[0].set_title(
            f"Is the answer in the request? Updated at turn {turn}",
            loc="left",
            fontweight="bold",
            y=1.0,
        )
        without = recall_without_update(before)
        return [figure, paragraph(f"{_recalled(run)} With no update: {without:.0%}.")]

    return View(
        draw,
        before=choice("Before the update", memories, "window+facts"),
        after=choice("After the update", memories, "window+search"),
        turn=slider("Update at turn", turn, 1, len(chat.turns), live=False),
    )


def leaderboard(memory: Any, budget: int = BUDGET) -> Html:
    """The contest's table, with the learner's row in bold."""
    results = contest(memory, budget)
    header = ["Memory", f"Practice: {PRACTICE}", *UNSEEN, "Score", "Outdated", "Cost a turn"]
    rows = []
    for name, result in results.iterrows():
        shares = [f"{result[column]:.0%}" for column in (PRACTICE, *UNSEEN, "score", "outdated")]
        cells = [str(name), *shares, f"{result['cost']:,.0f}"]
        rows.append([Html(f"<b>{text(cell)}</b>") for cell in cells] if name == YOURS else cells)
    note = (
        f"Recall in a budget of {budget:,} {results.attrs['unit']}. The score is the mean of "
        f"{' and '.join(UNSEEN)}, as are the cost and the share of probes sent an outdated answer."
    )
    return Html(table(header, rows) + paragraph(note))


def _recalled(run: Run) -> str:
    recall = run.scores()["recall"]
    return f"Recall at the end, over all {len(recall)} probes: {recall.mean():.0%}."
