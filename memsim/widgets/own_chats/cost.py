"""The page on what a chat costs under each memory. An agent's starts with agent_cost.py."""

import re
from collections.abc import Mapping

from memsim.analysis.run import Run
from memsim.pricing import bill, caveats, why_no_dollars
from memsim.pricing.comparison import WORTH_IT, cheapest_row, costs_of
from memsim.pricing.logged import money, money_or_bound
from memsim.pricing.unknown import AT_LEAST
from memsim.widgets.bars import Bar, bars
from memsim.widgets.charges import worked_out
from memsim.widgets.losses import sent_with_upkeep, titled
from memsim.widgets.markup import fold, joined, lead, paragraph, quiet, unit
from memsim.widgets.own_chats.agent_cost import advice, reconciled, where_it_went
from memsim.widgets.own_chats.replays import Replays
from memsim.widgets.screen import Shown
from memsim.widgets.small_print import small_print

AGENTS_MEMORIES = (
    "A window drops the oldest turns, and clearing blanks out old tool results. Either can cost "
    "more than the full history, which has no budget, because each cut loses the cache's discount."
)
CHARGES = (
    "Input is what is sent, and output is the replies. Text that was just sent is kept in a cache, "
    "and a cached read of it costs far less. A cache write is the charge for putting it there. "
    "Upkeep is the cost of writing summaries and facts."
)


def cost_page(replays: Replays) -> list[Shown]:
    chat = replays.chat
    spent = where_it_went(replays)
    report = reconciled(replays)
    if not replays.whole.call_record:
        why = "billed reply" if chat.turns else "message from the user"
        return [*spent, joined([lead(f"This chat has no {why}, so it made no request."), report])]
    runs, notes = replays.runs()
    runs = {"full": replays.whole, **runs}
    if why_not := why_no_dollars() or chat.unclear_times:
        return [*spent, joined([*_sizes(replays, runs), paragraph(why_not), *notes, report])]
    price, assumed = replays.price
    costs = {memory: costs_of(run, price) for memory, run in runs.items()}
    refused = {memory: run.calls["overflow"].sum() for memory, run in runs.items()}
    rows = []
    for memory, cost in costs.items():
        figure = money_or_bound(cost["dollars"], cost[AT_LEAST])
        if refused[memory]:
            figure += (
                f", but {refused[memory]:,} of {len(runs[memory].calls):,} requests do not fit"
            )
        rows.append(Bar(titled(memory), memory, cost["dollars"], figure))
    if replays.is_agent:
        opening, replayed = advice(replays)
        opening.append(lead(f"{replays.at_budget}, each memory would cost this much."))
        notes.insert(0, quiet(AGENTS_MEMORIES))
    else:
        fitting = {titled(memory): cost for memory, cost in costs.items() if not refused[memory]}
        opening, replayed = [lead(_cheapest(replays, fitting))], ""
        notes.insert(0, quiet("Cheaper is not always better: see what each memory forgets."))
    bills = {titled(memory): bill(run, price) for memory, run in runs.items()}
    terms = [note for run in runs.values() for note in caveats(run, price)]
    folds = [
        fold("What each bill is made of", quiet(CHARGES) + worked_out(bills)),
        replayed,
        report,
        small_print(f"An estimate at the prices of {price.name}, and not an invoice", terms),
    ]
    return [*spent, joined([*opening, bars(rows), *notes, quiet(assumed), *folds])]


def _cheapest(replays: Replays, costs: dict[str, dict[str, float]]) -> str:
    full = costs.pop(titled("full"))
    best, verdict = cheapest_row(costs, full)
    opening = f"{replays.at_budget}, “{replays.chat.title:.60}”"
    if best:
        saving = 1 - costs[best]["dollars"] / full["dollars"]
        return f"{opening} is cheapest with {best}: {saving:.0%} less than with the full history."
    if all(cost["dollars"] >= full["dollars"] * (1 - WORTH_IT) for cost in costs.values()):
        return f"{opening} costs {money(full['dollars'])} in full, and no memory makes it cheaper."
    return re.sub(r"\bfull\b", "the full history", verdict)


def _sizes(replays: Replays, runs: Mapping[str, Run]) -> list[str]:
    """With no dollars, what each memory sends."""
    sent = {memory: sent_with_upkeep(run) for memory, run in runs.items()}
    least = titled(min(sent, key=sent.__getitem__))
    rows = [Bar(titled(m), m, n, f"{n:,.0f} {unit(replays.whole)}") for m, n in sent.items()]
    return [lead(f"{replays.at_budget}, the memory that sends least is {least}."), bars(rows)]
