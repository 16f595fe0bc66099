"""Names that `memsim.widgets.hybrids` once defined, and still answers to."""

from collections.abc import Iterable
from contextlib import nullcontext, suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from memsim._support.errors import MemsimError, as_list
from memsim.analysis.comparison import resends_everything
from memsim.chat.conversation import Conversation
from memsim.pricing.comparison import compare
from memsim.widgets.losses import RECORDED, named
from memsim.widgets.markup import paragraph, table, unit
from memsim.widgets.view import Shown, View, slider

if TYPE_CHECKING:
    import pandas as pd


from memsim.pricing import get_price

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


def on_equal_terms(
    chats: list[Conversation], memories: Iterable[str], budgets: Iterable[int], price: Any = None
) -> "pd.DataFrame":
    """A comparison that labels rules as such, and leaves out the runs that a recording refuses."""
    import pandas as pd

    tables, budgets = [], as_list(budgets)
    for name in memories:
        recorded = set(name.split("+")) & set(RECORDED.values())
        for budget in budgets[:1] if resends_everything(name) else budgets:
            with suppress(MemsimError) if recorded else nullcontext():
                tables.append(compare(chats, {named(name): name}, budget, price=price))
    if not tables:
        raise MemsimError("None of these memories runs on these chats in these budgets.")
    return pd.concat(tables, ignore_index=True)
