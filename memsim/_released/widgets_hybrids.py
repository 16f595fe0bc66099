"""Names that `memsim.widgets.hybrids` once defined, and still answers to."""

from functools import cache
from typing import Any

from memsim.chat.conversation import Conversation
from memsim.pricing import get_price
from memsim.pricing.comparison import compare
from memsim.widgets.losses import named
from memsim.widgets.markup import (
    paragraph,
    table,
    unit,
)
from memsim.widgets.view import Shown, View, slider

USERS = 10_000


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
