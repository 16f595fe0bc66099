"""The views of the lesson on the bill."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import memsim
from memsim.analysis.run import Run
from memsim.charts.bill import bills_chart, money, totals_chart
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.pricing import Price, bill, caveats, crossover, presets
from memsim.widgets.markup import Html, paragraph, table, text
from memsim.widgets.view import Shown, View, choice, slider, switch

if TYPE_CHECKING:
    import pandas as pd

USUAL_PRICE = "gpt-5.2"


def price_choice() -> Any:
    """A drop-down list of the presets."""
    return choice("Prices", presets(), presets()[USUAL_PRICE])


def small_print(sentences: Iterable[str]) -> Html:
    """A bill's caveats, each said once."""
    said = text(" ".join(dict.fromkeys(sentences)))
    return Html(f'<div style="font-size:85%;opacity:0.8;max-width:860px">{said}</div>')


def money_multiple() -> View:
    """The ten-word chat's multiple in input, beside its multiple in money."""
    figure = Picture()

    def draw(ratio: int, turns: int) -> list[Shown]:
        price = Price(input=1, output=ratio, name="made-up")
        resent = memsim.simulate(memsim.uniform_chat(turns), "full", tokenizer="words")
        bare = memsim.uniform_chat(turns, system=0)
        naive = memsim.simulate(bare, memsim.Window(messages=0), tokenizer="words")
        small, large = bill(naive, price), bill(resent, price)
        sent, paid = (large[column].sum() / small[column].sum() for column in ("input", "dollars"))
        title = f"{sent:.1f} times the input, {paid:.1f} times the money"
        bills = {"only the question sent": small, "everything re-sent": large}
        return [totals_chart(bills, title, figure)]

    return View(
        draw,
        ratio=slider("Output price ÷ input price", 4, 1, 10),
        turns=slider("Turns", 20, 1, 200),
    )


def caching_explorer(chat: Conversation, turns: int = 150) -> View:
    """Re-sending everything, against a window that slides and one that drops in steps."""
    figure = Picture()

    @lru_cache(maxsize=64)
    def simulated(budget: int | None, drop: int) -> Run:
        memory = "full" if budget is None else memsim.Window(drop=drop / 100)
        return memsim.simulate(chat, memory, budget)

    @lru_cache(maxsize=64)
    def billed(run: Run, price: Price, caching: bool, pause: int) -> "pd.DataFrame":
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
        verdict = "The sliding window's total is never above that of re-sending everything."
        if dearer:
            end = "the end" if dearer[1] == turns else f"turn {dearer[1]}"
            verdict = (
                "The sliding window's total is above that of re-sending everything "
                f"from turn {dearer[0]} to {end}."
            )
        said = [s for run in runs.values() for s in caveats(run, price, caching=caching)]
        return [bills_chart(bills, figure), paragraph(verdict), small_print(said)]

    return View(
        draw,
        turns=slider("Turns", turns, 1, len(chat.turns)),
        budget=slider("Budget of the windows", 2000, 500, 8000, 250),
        drop=slider("Dropped at once (%)", 25, 0, 100, 5),
        pause=slider("Minutes between turns", 1, 0, 60),
        price=price_choice(),
        caching=switch("Prompt caching", True),
    )


def tiers_explorer(chat: Conversation, memory: Any = "window+facts") -> View:
    """A free and a paid tier as two budgets, scaled from one chat to a month of users."""

    @lru_cache(maxsize=64)
    def measured(budget: int, price: Price) -> tuple[float, float, list[str]]:
        run = memsim.simulate(chat, memory, budget)
        return (
            run.scores()["recall"].mean(),
            bill(run, price)["dollars"].mean(),
            caveats(run, price),
        )

    def draw(
        free: int, paid: int, users: int, paying: int, turns: int, price: Price
    ) -> list[Shown]:
        payers = users * paying // 100
        rows, said, total = [], [], 0.0
        for tier, budget, people in ("free", free, users - payers), ("paid", paid, payers):
            recall, each, notes = measured(budget, price)
            costs = [each, each * turns, each * turns * people]
            rows.append([tier, f"{budget:,}", f"{recall:.0%}", f"{people:,}", *map(money, costs)])
            said += notes
            total += costs[-1]
        header = ["tier", f"budget ({memsim.get_tokenizer().unit})", "evidence in the request"]
        header += ["users", "a turn", "a user a month", "the tier a month"]
        verdict = f"In all, {money(total)} a month. " + (
            f"To cover that, each paying user must pay {money(total / payers)}."
            if payers
            else "Nobody pays for it."
        )
        return [table(header, rows), paragraph(verdict), small_print(said)]

    return View(
        draw,
        free=slider("Budget of the free tier", 500, 250, 8000, 250, live=False),
        paid=slider("Budget of the paid tier", 4000, 250, 8000, 250, live=False),
        users=choice("Users", {f"{10**n:,}": 10**n for n in range(2, 8)}, 100_000),
        paying=slider("Users who pay (%)", 5, 0, 100),
        turns=slider("Turns a user a month", 300, 10, 3000, 10),
        price=price_choice(),
    )
