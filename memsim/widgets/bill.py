"""The views of the lesson on the bill."""

import math
from functools import lru_cache
from typing import Any

import pandas as pd

from memsim.analysis.cost import uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.bill import bills_chart
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import get_tokenizer
from memsim.memory.window import Window
from memsim.pricing import Price, bill, caveats, crossover, presets, why_no_dollars
from memsim.pricing.logged import money
from memsim.pricing.suited import USUAL_PRICE
from memsim.pricing.totals import ROUNDING
from memsim.support.errors import MemsimError
from memsim.widgets.bars import Bar, bars
from memsim.widgets.charges import as_a_sum as as_a_sum
from memsim.widgets.charges import worked_out
from memsim.widgets.markup import (
    Html,
    fold,
    joined,
    lead,
    paragraph,
    quiet,
    table,
    unit,
)
from memsim.widgets.screen import Shown
from memsim.widgets.small_print import small_print
from memsim.widgets.view import View, choice, slider, switch

# Where the controls start, and so what the lesson's questions ask about.
TURNS, BUDGET = 150, 2000
TIERS_MEMORY = "window+facts"
FREE = 500
PAID = 4000
PAYING = 5
TERMS = "An estimate, not an invoice: see its terms"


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


def price_list() -> Html:
    """The current presets whose caching terms are published, with those terms."""
    prices = [price for price in presets(retired=False).values() if not price.is_best_case]
    header = ["Model", "Input", "Output", "Cached read", "Cache write", "Fewest tokens cached"]
    rows = []
    for price in prices:
        rates = price.input, price.output, price.cache_read, price.cache_write
        charges = ["as input" if rate is None else f"{rate:g}" for rate in rates]
        terms = [f"{price.cache_minimum:,}", f"{price.cache_lifetime / 60:g}"]
        rows.append([price.name, *charges, *terms])
    dates = " and ".join(dict.fromkeys(str(price.date) for price in prices))
    said = (
        f"Prices are in dollars for a million tokens, from a public list dated {dates}. "
        "A cache may last for longer than its minutes."
    )
    return Html(table([*header, "Minutes cached"], rows) + quiet(said))


def money_multiple() -> View:
    """The ten-word chat's multiple in input, beside its multiple in money."""

    def draw(ratio: int, turns: int) -> Html:
        resent = simulate(uniform_chat(turns), "full", tokenizer="words").turns
        naive, whole, replies = (resent[column].sum() for column in ("question", "sent", "reply"))
        output = replies * ratio
        said = (
            f"The full history takes {whole / naive:.1f} times the input, but costs "
            f"{(whole + output) / (naive + output):.1f} times the money."
        )
        lanes = []
        for name, colour, read in (
            ("Only new messages", "question", naive),
            ("Full history", "full", whole),
        ):
            lanes.append(Bar(f"{name}: input", colour, read, f"{read:,} × 1 = {read:,}"))
            lanes.append(
                Bar(f"{name}: output", colour, output, f"{replies:,} × {ratio} = {output:,}")
            )
        return joined(
            [lead(said), bars(lanes), quiet("Each sum is words, times the price of a word.")]
        )

    return View(
        draw,
        turns=slider("Turns", 20, 1, 200),
        ratio=slider("Output price ÷ input price", 4, 1, 10),
    ).tuck_away("ratio")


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
        extra = sliding["total"].iloc[-1] - everything["total"].iloc[-1]
        more = "the same" if abs(extra) < ROUNDING else "more" if extra > 0 else "less"
        share = sliding["request"].sum() / everything["request"].sum()
        result = (
            f"In {len(sliding):,} turns, the sliding window sends {share:.0%} as much as the full "
            f"history, and costs {more}."
        )
        span = ""
        if dearer and dearer[1] < len(sliding):
            span = f"The sliding window had the larger bill from turn {dearer[0]} to {dearer[1]:,}."
        said = [s for run in runs.values() for s in caveats(run, price, caching=caching)]
        sums = fold("Check these bills by hand", worked_out(bills))
        return [
            lead(result),
            bills_chart(bills, figure),
            paragraph(span),
            sums,
            small_print(TERMS, said),
        ]

    return View(
        draw,
        turns=slider("Turns", turns, 1, len(chat.turns)),
        budget=slider("Budget of the windows", BUDGET, 500, 8000, 250),
        drop=slider("Dropped at once (%)", 25, 0, 100, 5),
        pause=slider("Minutes between turns", 1, 0, 60),
        price=_price_choice(),
        caching=switch("Caching", True),
    ).tuck_away("budget", "drop", "pause", "price", "caching")


def tiers_explorer(chat: Conversation, memory: Any = TIERS_MEMORY) -> View | Html:
    """A free and a paid tier as two budgets, scaled from one chat to a month of users."""
    if missing := why_no_dollars():
        return paragraph(missing)

    @lru_cache(maxsize=64)
    def measured(budget: int, price: Price) -> tuple[float, float, list[str]]:
        run = simulate(chat, memory, budget)
        return (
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
        for budget, people in (free, users - payers), (paid, payers):
            recall, each, notes = measured(budget, price)
            costs = [each, each * turns, each * turns * people]
            share = f"{recall:.0%}" if chat.probes else "no test questions"
            rows.append([f"{budget:,}", share, f"{people:,}", *map(money, costs)])
            said += notes
            total += costs[-1]
        measures = [
            f"Budget, in {unit(get_tokenizer())}",
            "Answers sent",
            "Users",
            "One turn costs",
        ]
        measures += [f"A user's month of {turns:,} turns costs", "All its users cost"]
        result = f"It all costs {money(total)} a month. " + (
            f"To cover that, each paying user must pay {money(total / payers)}."
            if payers
            else "Nobody pays for it."
        )
        if math.isnan(total):
            result = "What that comes to in a month is unknown."
        return [
            lead(result),
            table(["", "Free tier", "Paid tier"], zip(measures, *rows, strict=True)),
            small_print(TERMS, said),
        ]

    return View(
        draw,
        free=slider("Budget of the free tier", FREE, 250, 8000, 250, live=False),
        paid=slider("Budget of the paid tier", PAID, 250, 8000, 250, live=False),
        users=choice("Users", {f"{10**n:,}": 10**n for n in range(2, 8)}, 100_000),
        paying=slider("Users who pay (%)", PAYING, 0, 100),
        turns=slider("Turns a month for each user", 300, 10, 3000, 10),
        price=_price_choice(),
    ).tuck_away("paid", "users", "paying", "turns", "price")
