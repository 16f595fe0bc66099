"""Where re-sending everything stops being the cheapest choice, as a chat grows."""

from collections.abc import Mapping, Sequence

import pandas as pd

from memsim.analysis.simulation import simulate
from memsim.charts.style import spoken
from memsim.chat.conversation import Conversation
from memsim.memory.window import Window
from memsim.pricing import bill, crossover, get_price, why_no_dollars
from memsim.pricing.logged import money
from memsim.pricing.price import PriceLike
from memsim.pricing.small_print import best_case_note
from memsim.support.errors import MemsimError
from memsim.widgets.markup import (
    Html,
    columns,
    joined,
    lead,
    paragraph,
    quiet,
    table,
    text,
    unit,
)

_PAUSES = {"a minute": 60, "an hour": 3600}
_LENGTHS = (50, 100, 300, 1000)  # turns


def at_real_scale(chat: Conversation, price: PriceLike, budget: int = 4000) -> Html:
    """The bills of `full` and of two windows, with short and long pauses, while `full` fits."""
    if missing := why_no_dollars():
        return paragraph(missing)
    terms = get_price(price)
    runs = {
        "full": simulate(chat, "full"),
        "window that slides": simulate(chat, Window(), budget),
        "window that drops half": simulate(chat, Window(drop=0.5), budget),
    }
    sizes = runs["full"].turns["sent"]
    last = int((sizes <= (terms.context_window or sizes.max())).sum())
    if not last:
        raise MemsimError(f"No turn of this chat fits in the context window of {terms.name}.")

    turns = [*(n for n in _LENGTHS if n < last), last]
    asked = min(_LENGTHS[-1], last)
    tables, whole = {}, []
    for pause, seconds in _PAUSES.items():
        bills = {name: bill(run, terms, pause=seconds).loc[:last] for name, run in runs.items()}
        rows = [[f"{n:,}", *_costs([each["total"][n] for each in bills.values()])] for n in turns]
        shown = table(["Turns", *(spoken(name).capitalize() for name in bills)], rows)
        tables[f"With {pause} between turns"] = shown + quiet(_when_it_costs_more(bills))
        whole.append(money(bills["full"]["total"][asked]))
    said = (
        f"For {asked:,} turns, the full history costs {whole[0]} with a minute between turns, and "
        f"{whole[1]} with an hour."
    )
    notes = [
        "The cheapest in each row is in bold.",
        f"The windows' budget is {budget:,} {unit(runs['full'])}.",
    ]
    if last < len(sizes):
        notes.append(f"After turn {last:,}, {terms.name} refuses the full history as too long.")
    notes.append(best_case_note(terms))
    return joined([lead(said), columns(tables), quiet(" ".join(notes).strip())])


def _costs(totals: Sequence[float]) -> list[Html]:
    least = money(min(totals))
    return [Html(f"<b>{text(c)}</b>") if c == least else text(c) for c in map(money, totals)]


def _when_it_costs_more(bills: Mapping[str, pd.DataFrame]) -> str:
    spans = {name: crossover(bills[name], bills["full"]) for name in bills if name != "full"}
    said = [
        f"The {name} has cost more than the full history from turn {span[0]:,} to turn {span[1]:,}."
        for name, span in spans.items()
        if span
    ]
    return " ".join(said) or "Neither window ever costs more than the full history."
