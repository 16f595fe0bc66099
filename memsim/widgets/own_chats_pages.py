"""The pages of the app for your own chats: each takes chats or runs, and gives what to show."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from memsim.analysis.losses import evictions
from memsim.analysis.run import Run
from memsim.charts.bill import totals_chart
from memsim.charts.style import Picture, spoken
from memsim.chat.conversation import Conversation
from memsim.pricing import Price, beside_log, bill, caveats
from memsim.pricing.comparison import cheapest_row, costs_of
from memsim.pricing.suited import Suited
from memsim.text.extractors import OWN_WORDS, read_message
from memsim.widgets.bill import small_print
from memsim.widgets.losses import MOST_ROWS, each_run, named, values_kept
from memsim.widgets.markup import fold, paragraph, scrolling, table, text, unit
from memsim.widgets.request import explained, side_by_side
from memsim.widgets.screen import Shown

VALUES = (
    "Where a reply used an id, a path or a number that the user or a tool gave earlier, was that "
    "in its request? “Values kept” is the share that were. It needs no test questions."
)
VALUES_LIMITS = (
    "Limits: it misses whatever has no such value in it, instructions above all. It leaves out "
    "values in pinned messages, years and round numbers. An agent that lacked a value might simply "
    "have looked it up again, which a replay cannot show. No memory ever sees this measure."
)


def cost_page(
    memories: Sequence[str], run: Callable[[str], Run], suited: Suited, figure: Picture
) -> list[Shown]:
    """One chat's bill under each memory. A budget that leaves no room loses only those bars."""
    price, assumed = suited
    runs, refusals = each_run(memories, run)
    bills = {name: bill(one, price) for name, one in runs.items()}
    notes = [note for one in runs.values() for note in caveats(one, price)]
    limited = [f"{r.limits.budget:,} {unit(r)}" for r in runs.values() if r.limits.budget]
    terms = f"The budget is {limited[0]}, which the full history ignores. " if limited else ""
    warning = f"{terms}Cheaper is not better: see what each forgets under Losses."
    chart = totals_chart(bills, "This chat under each memory", figure)
    accepted = {name: one for name, one in runs.items() if not bills[name]["overflow"].any()}
    costs = {spoken(name): costs_of(one, price) for name, one in accepted.items()}
    if (whole := costs.pop(spoken("full"), None)) and whole["dollars"]:
        verdict = re.sub(r"\bfull\b", "the full history", cheapest_row(costs, whole)[1])
        warning = f"{verdict} {warning}"
    return [*refusals, chart, paragraph(f"{assumed} {warning}".strip()), small_print(notes)]


def evicted_page(run: Run) -> list[Shown]:
    """What a window would have left out, and from when."""
    gone = evictions(run)
    turns = run.chat.turns
    limit = f"A window of {run.limits.budget:,} {unit(run)}"
    said = f"{limit} evicts {len(gone):,} of the {len(turns):,} turns."
    if not gone:
        said = f"{limit} evicts nothing from this chat. Try a smaller budget."
    if len(refused := run.calls["turn"][run.calls["overflow"]]):
        where = ", ".join(map(str, refused.unique()[:10]))
        if refused.nunique() > 10:
            where += ", and more"
        said += (
            f" {len(refused):,} of {len(run.calls):,} calls are refused, because the newest "
            f"message is too large for the budget by itself: turn {where}."
        )
    rows = [[turn, when, text(turns[turn - 1].question, 200)] for turn, when in gone.items()]
    return [paragraph(said), listing(["turn", "evicted at turn", "what you wrote"], rows)]


def facts_page(run: Run) -> list[Shown]:
    """What the extractor would store and leave out, and what the product itself stored."""
    facts = run.state("facts")
    messages = run.chat.messages
    latest = {change.key: change for change in facts.changes if change.key in facts.stored}
    rows = [
        [
            change.turn,
            change.text + ("" if latest.get(change.key) is change else " (later replaced)"),
            "your own words" if change.key.startswith(OWN_WORDS) else "a sure form",
            text(messages[change.place].content, 200),
        ]
        for change in facts.changes
    ]
    said = (
        f"Facts stored from this chat: {len(facts.stored):,}. Our extractor is rules for English, "
        "where a product uses a language model. A few sure forms, such as your name or home, "
        "replace an older fact. Other lasting statements about you are kept in your own words, "
        "and most stay until you plainly deny them."
    )
    left_out = (
        [turn.number, text(reading.sentence, 200), reading.reason]
        for turn in run.chat.turns
        for reading in read_message(turn.question)
        if reading.reason
    )
    reasons = listing(["turn", "sentence", "why not"], list(islice(left_out, MOST_ROWS)))
    return [
        paragraph(said),
        listing(["turn", "fact (rules)", "kept as", "from your message"], rows),
        reasons and fold(f"What was not stored, and why (up to {MOST_ROWS} sentences)", reasons),
        listing(["what the product itself saved"], [[s] for s in run.chat.saved_memories]),
    ]


def ask_page(run: Run, question: str, answer: str) -> list[Shown]:
    """The request for a new question, and whether and why the answer is in it."""
    if not question.strip():
        return [paragraph("Type a question about this chat and its answer, and press Ask.")]
    if not answer.strip():
        hint = "Add the answer, in a word or two from the chat, to have this request explained."
        return [paragraph(hint), side_by_side(run.ask(question), height=200)]
    return [explained(run.explain(question, answer), height=200)]


def values_page(memories: Sequence[str], run: Callable[[str], Run], picked: str) -> list[Shown]:
    """`values_kept` for each memory, and the values that the picked one lost."""
    if not len(run("full").reused):
        return [paragraph(f"{VALUES} No reply in this chat reused one, so it has no figure here.")]
    runs, refusals = each_run(dict.fromkeys([*memories, picked]), run)
    totals = {name: values_kept(one) for name, one in runs.items()}
    shown: list[Shown] = [paragraph(VALUES), *refusals]
    shown.append(table(["", *totals], [["Values kept", *totals.values()]]))
    if one := runs.get(named(picked)):
        lost = one.reused[~one.reused["kept"]].drop(columns="kept").to_numpy().tolist()
        limit = (
            f"a budget of {one.limits.budget:,} {unit(one)}" if one.limits.budget else "no limit"
        )
        shown.append(
            paragraph(f"Uses of a value that {named(picked)} lost, at {limit}: {len(lost):,}.")
        )
        header = ["used on turn", "call", "value", "kind", "given on turn", "why it was lost"]
        shown.append(listing(header, lost, height=200))
    return [*shown, small_print([VALUES_LIMITS])]


def log_page(chat: Conversation, price: Price | None) -> list[Shown]:
    """Where a log's money went, and then the simulation: at `price`, or else the log's own."""
    if not chat.log:
        hint = "Open a log from Claude Code, Codex, pi, SWE-agent or tau-bench."
        return [paragraph(f"This chat is not an agent's log, so it records no usage. {hint}")]
    report = beside_log(chat, price)
    style = "font:12.5px/1.35 monospace;white-space:pre-wrap"
    return [f'<div style="{style}">{text(report, 20_000)}</div>']


def listing(header: Sequence[str], rows: Sequence[Sequence[object]], height: int = 280) -> str:
    """A table that scrolls, cut short if it is very long."""
    if not rows:
        return ""
    shown = [table(header, rows[:MOST_ROWS])]
    if len(rows) > MOST_ROWS:
        shown.append(paragraph(f"[{len(rows) - MOST_ROWS:,} more are not shown]"))
    return scrolling(shown, height)
