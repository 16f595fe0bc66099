"""The pages of the app for your own chats: each takes chats or runs, and gives what to show."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from memsim._support.errors import MemsimError
from memsim.analysis.run import Run
from memsim.charts.bill import costliest_chart, money, totals_chart
from memsim.charts.style import Picture
from memsim.chat.tokens import get_tokenizer
from memsim.pricing import Price, bill, caveats
from memsim.pricing.small_print import price_caveats
from memsim.widgets.bill import small_print
from memsim.widgets.markup import paragraph, scrolling, table, text
from memsim.widgets.request import explanation_card, side_by_side
from memsim.widgets.view import Shown

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 300


def overview_page(chats: "pd.DataFrame", price: Price, top: int, figure: Picture) -> list[Shown]:
    """A whole export, from `memsim.pricing.overview`."""
    total, unit = chats["dollars"].sum(), chats.attrs["unit"]
    said = (
        f"Re-sending everything, {chats['turns'].sum():,} turns send {chats['sent'].sum():,} "
        f"{unit} and come to {money(total)}."
    )
    if total and len(chats) > 1:
        few = max(len(chats) // 10, 1)
        share = chats["dollars"].head(few).sum() / total
        costliest = "chat makes" if few == 1 else f"{few:,} chats make"
        said += f" The costliest {costliest} up {share:.0%} of that."
    notes = price_caveats(price, get_tokenizer().name)
    notes.append("Cached reads follow the timestamps. Turns without one follow at once.")
    if price.context_window and (over := (chats["largest"] > price.context_window).sum()):
        notes.append(f"Chats too long for {price.name}, and priced as if accepted: {over:,}.")
    rows = [
        [text(title, 80), f"{turns:,}", f"{sent:,}", money(dollars)]
        for title, turns, sent, dollars in chats[["title", "turns", "sent", "dollars"]].to_numpy()
    ]
    listing = _listing(["chat", "turns", f"{unit} sent", "cost"], rows, height=170)
    return [paragraph(said), costliest_chart(chats, top, figure), listing, small_print(notes)]


def cost_page(
    memories: Sequence[str], run: Callable[[str], Run], price: Price, figure: Picture
) -> list[Shown]:
    """One chat's bill under each memory. A budget that leaves no room loses only those bars."""
    bills, notes, problems = {}, [], set()
    for memory in memories:
        try:
            bills[memory] = bill(run(memory), price)
            notes += caveats(run(memory), price)
        except MemsimError as error:
            problems.add(str(error))
    shown: list[Shown] = [paragraph(f"Some memories are left out. {p}") for p in sorted(problems)]
    chart = totals_chart(bills, "This chat under each memory", figure)
    warning = "Only full has no budget. Cheaper is not better: try what each forgets under Ask."
    return [*shown, chart, paragraph(warning), small_print(notes)]


def evictions(run: Run) -> dict[int, int]:
    """For each turn that a window lost, the turn from which no request carried it again."""
    last_carried: dict[int, int] = {}
    oldest = count = len(run.record)  # the oldest turn that any later request carries
    for turn in range(count, 0, -1):
        for passage in run.record[turn - 1].passages:
            first = max(run.chat.turn_of(passage.start), 1)
            last_carried.update(dict.fromkeys(range(first, min(oldest, turn)), turn))
            oldest = min(oldest, first)
    gone = {turn: last_carried.get(turn, turn) + 1 for turn in range(1, count + 1)}
    return {turn: when for turn, when in gone.items() if when <= count}


def evicted_page(run: Run) -> list[Shown]:
    """What a window would have left out, and from when."""
    gone, turns = evictions(run), run.chat.turns
    limit = f"A window of {run.limits.budget:,} {run.unit}"
    said = f"{limit} evicts {len(gone):,} of the {len(turns):,} turns."
    if not gone:
        said = f"{limit} evicts nothing from this chat. Try a smaller budget."
    if refused := [str(turn) for turn in run.turns.index[run.turns["overflow"]]]:
        more = ", and more" * (len(refused) > 10)
        said += (
            " A message that is too large for the budget by itself gets its request refused: "
            f"turn {', '.join(refused[:10])}{more}."
        )
    rows = [[turn, when, text(turns[turn - 1].question, 200)] for turn, when in gone.items()]
    return [paragraph(said), _listing(["turn", "evicted at turn", "what you wrote"], rows)]


def facts_page(run: Run) -> list[Shown]:
    """What the extractor would have stored, and what the export shows the product storing."""
    facts = run.state("facts")
    latest = {change.key: change for change in facts.changes}
    rows = [
        [
            change.turn,
            change.text + ("" if latest[change.key] is change else " (later replaced)"),
            text(run.chat.messages[change.place].content, 200),
        ]
        for change in facts.changes
    ]
    said = (
        f"Facts stored from this chat: {len(facts.stored):,}. The extractor is a set of rules for "
        "plain English statements. A product's language model would catch far more."
    )
    saved = _listing(["what the product itself saved"], [[s] for s in run.chat.saved_memories])
    return [paragraph(said), _listing(["turn", "fact", "from your message"], rows), saved]


def ask_page(run: Run, question: str, answer: str) -> list[Shown]:
    """The request for a new question, and whether and why the answer is in it."""
    if not question.strip():
        return [paragraph("Type a question about this chat, and press Enter.")]
    if not answer.strip():
        hint = "Add the answer, in a word or two from the chat, to have this request explained."
        return [paragraph(hint), side_by_side(run.ask(question), height=200)]
    explanation = run.explain(question, answer)
    return [explanation_card(explanation), side_by_side(explanation.request, height=200)]


def _listing(header: Sequence[str], rows: Sequence[Sequence[object]], height: int = 280) -> str:
    if not rows:
        return ""
    more = [paragraph(f"[{len(rows) - MOST_ROWS:,} more are not shown]")] * (len(rows) > MOST_ROWS)
    return scrolling([table(header, rows[:MOST_ROWS]), *more], height)
