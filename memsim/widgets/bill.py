"""The views of the lesson on the bill."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import pandas as pd

from memsim.analysis.cost import uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.bill import CHARGES, bills_chart, totals_chart
from memsim.charts.style import Picture, with_writer
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.memory.window import Window
from memsim.pricing import Price, bill, caveats, crossover, get_price, presets, why_no_dollars
from memsim.pricing.billing import MILLION, priced_upkeep
from memsim.pricing.logged import money
from memsim.pricing.price import PriceLike
from memsim.pricing.suited import USUAL_PRICE
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, fold, paragraph, table, text, unit
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider, switch

# Where the controls start, and so what the lesson's questions ask about.
TURNS, BUDGET = 150, 2000
TIERS_MEMORY = "window+facts"
FREE = 500
PAID = 4000
PAYING = 5


def named_prices() -> dict[str, Price]:
    """The presets by their labels in a menu, which mark the retired ones."""
    return {
        f"{name} (retired from {price.retires})" if price.retires else name: price
        for name, price in presets().items()
    }


def _price_choice() -> Any:
    """A lesson offers only the models whose caching rules are published."""
    named = {name: price for name, price in named_prices().items() if not price.is_best_case}
    return choice("Prices", named, presets()[USUAL_PRICE])


def small_print(sentences: Iterable[str]) -> Html:
    """A bill's caveats, each said once."""
    said = text(" ".join(dict.fromkeys(sentences)))
    return Html(f'<div style="font-size:85%;opacity:0.8;max-width:860px">{said}</div>')


def _folded(sentences: Iterable[str]) -> Html:
    return fold("An estimate, not an invoice: see its terms", small_print(sentences))


def price_list() -> Html:
    """The current presets whose caching terms are published, with those terms."""
    prices = [price for price in presets(retired=False).values() if not price.is_best_case]
    header = ["model", "input", "output", "cached read", "cache write", "fewest tokens cached"]
    rows = []
    for price in prices:
        rates = price.input, price.output, price.cache_read, price.cache_write
        charges = ["as input" if rate is None else f"{rate:g}" for rate in rates]
        terms = [f"{price.cache_minimum:,}", f"{price.cache_lifetime / 60:g}"]
        rows.append([price.name, *charges, *terms])
    origin = ", ".join(dict.fromkeys(f"{price.source} on {price.date}" for price in prices))
    said = (
        f"Dollars for a million tokens, from a public price list ({origin}). "
        "A cache may last for longer than its minutes."
    )
    return Html(table([*header, "minutes cached"], rows) + paragraph(said))


def as_a_sum(run: Run, price: PriceLike) -> Html:
    """A run's whole bill, as one line of arithmetic for each charge and each rate."""
    if missing := why_no_dollars(run.limits.tokenizer):
        return paragraph(missing)
    terms = get_price(price)
    billed = bill(run, terms, by="call")
    counts = Counter[tuple[str, float]]()
    for call in billed.to_dict("records"):
        for charge, rate in terms.rates_at(call["request"]).items():
            counts[CHARGES[f"{charge}_dollars"][0], rate] += call[charge]
    upkeep = with_writer("upkeep", run.by_rules)
    for turn in priced_upkeep(run, terms, list(billed["request"])).to_dict("records"):
        counts[f"{upkeep}, read", turn["read_rate"]] += turn["upkeep_read"]
        counts[f"{upkeep}, written", turn["written_rate"]] += turn["upkeep_written"]
    rows = []
    total = 0.0
    for (name, rate), count in (+counts).items():
        total += (dollars := count * rate / MILLION)
        rows.append([name, f"{count:,.0f} × ${rate:g} ÷ 1,000,000", f"${dollars:.9f}".rstrip("0")])
    if run.unknown_upkeep:
        rows.append(["in all", f"at least {money(total)}, with unknown upkeep", "unknown"])
    else:
        rows.append(["in all", f"about {money(total)}", f"${total:.9f}".rstrip("0")])
    return table(["Charge", f"{unit(run).capitalize()} × the price of a million", "Cost"], rows)


def money_multiple() -> View:
    """The ten-word chat's multiple in input, beside its multiple in money."""
    figure = Picture()

    def draw(ratio: int, turns: int) -> list[Shown]:
        price = Price(input=1, output=ratio, name="made-up")
        resent = simulate(uniform_chat(turns), "full", tokenizer="words")
        bare = uniform_chat(turns, system=0)
        naive = simulate(bare, Window(messages=0), tokenizer="words")
        small, large = bill(naive, price), bill(resent, price)
        sent, paid = (large[column].sum() / small[column].sum() for column in ("input", "dollars"))
        title = f"{sent:.1f} times the input, {paid:.1f} times the money"
        bills = {"only new messages": small, "full history": large}
        return [totals_chart(bills, title, figure, sizes=True)]

    return View(
        draw,
        turns=slider("Turns", 20, 1, 200),
        ratio=slider("Output price ÷ input price", 4, 1, 10),
    )


def caching_explorer(chat: Conversation, turns: int = TURNS) -> View | Html:
    """Re-sending everything, against a window that slides and one that drops in steps."""
    if not chat.turns:
        raise MemsimError("This chat has no turns to price.")
    if missing := why_no_dollars():
        return paragraph(missing)
    figure = Picture()

    @lru_cache(maxsize=64)
    def simulated(budget: int | None, drop: int) -> Run:
        memory = "full" if budget is None else Window(drop=drop / 100)
        return simulate(chat, memory, budget)

    @lru_cache(maxsize=64)
    def billed(run: Run, price: Price, caching: bool, pause: int) -> pd.DataFrame:
        return bill(run, price, caching=caching, pause=60 * pause)

    def draw(
        turns: int, budget: int, drop: int, pause: int, price: Price, caching: bool
    ) -> list[Shown]:
        runs = {
            "full": simulated(None, 0),
            "window that slides": simulated(budget, 0),
            f"window that drops {drop}%": simulated(budget, drop),
        }
        bills = {n: billed(run, price, caching, pause).loc[:turns] for n, run in runs.items()}
        everything, sliding, _ = bills.values()
        dearer = crossover(sliding, everything)
        verdict = "The sliding window's total is never above that of the full history."
        if dearer:
            end = "the end" if dearer[1] == turns else f"turn {dearer[1]}"
            verdict = (
                "The sliding window's total is above that of the full history "
                f"from turn {dearer[0]} to {end}."
            )
        said = [s for run in runs.values() for s in caveats(run, price, caching=caching)]
        return [bills_chart(bills, figure), paragraph(verdict), _folded(said)]

    return View(
        draw,
        turns=slider("Turns", turns, 1, len(chat.turns)),
        budget=slider("Budget of the windows", BUDGET, 500, 8000, 250),
        drop=slider("Dropped at once (%)", 25, 0, 100, 5),
        pause=slider("Minutes between turns", 1, 0, 60),
        price=_price_choice(),
        caching=switch("Caching", True),
    )


def tiers_explorer(chat: Conversation, memory: Any = TIERS_MEMORY) -> View | Html:
    """A free and a paid tier as two budgets, scaled from one chat to a month of users."""
    if missing := why_no_dollars():
        return paragraph(missing)

    @lru_cache(maxsize=64)
    def measured(budget: int, price: Price) -> tuple[str, float, float, list[str]]:
        run = simulate(chat, memory, budget)
        return (
            run.label(),
            run.scores()["recall"].mean(),
            bill(run, price)["dollars"].mean(),
            caveats(run, price),
        )

    def draw(
        free: int, paid: int, users: int, paying: int, turns: int, price: Price
    ) -> list[Shown]:
        payers = users * paying // 100
        rows = []
        said = []
        total = 0.0
        for tier, budget, people in ("free", free, users - payers), ("paid", paid, payers):
            name, recall, each, notes = measured(budget, price)
            costs = [each, each * turns, each * turns * people]
            share = f"{recall:.0%}" if chat.probes else "no probes"
            rows.append([tier, name, f"{budget:,}", share, f"{people:,}", *map(money, costs)])
            said += notes
            total += costs[-1]
        header = ["tier", "memory", f"budget ({unit(get_tokenizer())})", "answers sent"]
        header += ["users", "one turn", f"one user ({turns:,} turns)", "all its users"]
        verdict = f"In all, {money(total)} a month. " + (
            f"To cover that, each paying user must pay {money(total / payers)}."
            if payers
            else "Nobody pays for it."
        )
        if math.isnan(total):
            verdict = "What that comes to in a month is unknown."
        return [table(header, rows), paragraph(verdict), _folded(said)]

    return View(
        draw,
        free=slider("Budget of the free tier", FREE, 250, 8000, 250, live=False),
        paid=slider("Budget of the paid tier", PAID, 250, 8000, 250, live=False),
        users=choice("Users", {f"{10**n:,}": 10**n for n in range(2, 8)}, 100_000),
        paying=slider("Users who pay (%)", PAYING, 0, 100),
        turns=slider("Turns a month for each user", 300, 10, 3000, 10),
        price=_price_choice(),
    )
