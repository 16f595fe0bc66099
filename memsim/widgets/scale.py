"""Where re-sending everything stops being the cheapest choice, as a chat grows."""

from memsim.analysis.simulation import simulate
from memsim.charts.bill import bills_chart
from memsim.charts.style import Picture, spoken
from memsim.chat.conversation import Conversation
from memsim.memory.window import Window
from memsim.pricing import bill, crossover, get_price, why_no_dollars
from memsim.pricing.logged import money
from memsim.pricing.price import PriceLike
from memsim.pricing.small_print import best_case_note
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, paragraph, table, text, unit
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice

_PAUSES = {"1 minute": 60, "10 minutes": 600, "1 hour": 3600}
_LENGTHS = (50, 100, 300, 1000)  # turns


def at_real_scale(chat: Conversation, price: PriceLike, budget: int = 4000) -> View | Html:
    """The bills of `full` and of two windows, for as long as `full` fits in the model."""
    if missing := why_no_dollars():
        return paragraph(missing)
    terms = get_price(price)
    figure = Picture()
    runs = {
        "full": simulate(chat, "full"),
        "window that slides": simulate(chat, Window(), budget),
        "window that drops half": simulate(chat, Window(drop=0.5), budget),
    }
    sizes = runs["full"].turns["sent"]
    last = int((sizes <= (terms.context_window or sizes.max())).sum())
    if not last:
        raise MemsimError(f"No turn of this chat fits in the context window of {terms.name}.")

    def draw(pause: int) -> list[Shown]:
        bills = {name: bill(run, terms, pause=pause).loc[:last] for name, run in runs.items()}
        rows = []
        for turn in [*(n for n in _LENGTHS if n < last), last]:
            totals = [each["total"][turn] for each in bills.values()]
            cheapest = (money(total) == money(min(totals)) for total in totals)
            cells = zip(map(text, map(money, totals)), cheapest, strict=True)
            costs = [Html(f"<b>{cell}</b>") if is_cheapest else cell for cell, is_cheapest in cells]
            rows.append([f"{turn:,}", f"{sizes[turn]:,} {unit(runs['full'])}", *costs])
        notes = []
        for name in list(bills)[1:]:
            if dearer := crossover(bills[name], bills["full"]):
                when = f"from turn {dearer[0]:,} to {dearer[1]:,}"
                notes.append(f"The {name} has a larger total than the full history {when}.")
            else:
                notes.append(f"The {name} never has a larger total.")
        if last < len(sizes):
            notes.append(f"After turn {last:,}, {terms.name} refuses the full history as too long.")
        notes.append(best_case_note(terms))
        totals_table = table(["After turn", "Size of the chat", *map(spoken, bills)], rows)
        return [bills_chart(bills, figure), totals_table, paragraph(" ".join(notes).strip())]

    return View(draw, pause=choice("Pause between turns", _PAUSES))
