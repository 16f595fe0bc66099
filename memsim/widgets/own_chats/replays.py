"""One chat, replayed under each memory. A replay is made once, when a page first needs it."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Self

from memsim.analysis.agent_memories import agent_budget, is_an_agents
from memsim.analysis.losses import largest_request, suited_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import not_english, simulate
from memsim.chat.conversation import Conversation
from memsim.memory.names import NEED_THE_MODEL
from memsim.pricing import Price
from memsim.pricing.own_terms import with_hidden_prompt
from memsim.pricing.saving import sweep
from memsim.pricing.suited import Suited, suited_price
from memsim.support.errors import MemsimError
from memsim.text.embeddings import has_embedding_model
from memsim.widgets.losses import A_RECORDING, FOR_CHATS, RECORDED, least_budget, rivals, titled
from memsim.widgets.markup import quiet, unit

ROOM_TO_ASK = 60  # tokens
ANY_APP_KEEPS = 8000  # tokens, or about a dozen pages


class Replays:
    """`report` is told how far a long job has got."""

    def __init__(self, chat: Conversation, report: Callable[[str], object]) -> None:
        self.chat = chat
        self.whole = simulate(chat, "full")
        self.is_agent = is_an_agents(chat)
        self.run = lru_cache(24)(lambda memory, budget: simulate(chat, memory, budget))
        self.sweep = lru_cache(4)(lambda price: sweep(self.whole, price, report))

    def on_terms(self, budget: int, price: Price | None, more: bool) -> Self:
        """With no budget or no price, one is chosen to suit the chat."""
        self.picked_budget = budget
        self.picked_price = price or None
        self.more = more
        return self

    @cached_property
    def _suited_budget(self) -> int:
        if self.is_agent:
            return agent_budget(self.chat)
        return max(suited_budget(self.whole), ROOM_TO_ASK)

    @property
    def budget(self) -> int:
        return least_budget(self.run, "window", self.picked_budget or self._suited_budget, 50)

    @property
    def at_budget(self) -> str:
        return f"With a budget of {self.budget:,} {unit(self.whole)}"

    @property
    def price(self) -> Suited:
        """A log's price also pays for the prompt that the log does not show."""
        price, assumed = Suited(self.picked_price) if self.picked_price else suited_price(self.chat)
        return Suited(with_hidden_prompt(price, self.whole) if self.chat.log else price, assumed)

    def runs(self) -> tuple[dict[str, Run], list[str]]:
        """Each memory at the budget, and in HTML, what must be said about that."""
        memories = rivals(self.chat)
        said = not_english(self.chat) if self.more or not self.is_agent else []
        if self.more and has_embedding_model():
            memories += [*FOR_CHATS, "window+facts", *NEED_THE_MODEL]
        elif self.more:
            memories += [*FOR_CHATS, "window+facts"]
            said.append("Search by meaning is left out: run `memsim fetch` to get its model.")
        budget = self.budget
        size = largest_request(self.whole)
        if budget > self.picked_budget > 0:
            said.append(f"This chat needs more room to start, so its budget is {budget:,}.")
        elif not self.picked_budget and budget < size <= ANY_APP_KEEPS:
            said.append(
                "The budget starts small on purpose, to show what would be lost. This chat needs "
                f"only {size:,} {unit(self.whole)}, so a real app would keep all of it."
            )
        runs = {}
        too_large = []
        for memory in dict.fromkeys(memories):
            try:
                runs[memory] = self.run(memory, budget)
            except MemsimError:
                too_large.append(titled(memory))
        if runs.keys() & {*RECORDED.values()}:
            said.append(A_RECORDING)
        if too_large:
            said.append(f"Left out, for lack of room in this budget: {', '.join(too_large)}.")
        return runs, list(map(quiet, said))
