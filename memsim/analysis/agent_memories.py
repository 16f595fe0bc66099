"""The memories that are compared on an agent's run, wherever that is done.

Each is a name and a budget, with no other setting. So a figure in a lesson, in the app and from
`memsim compare` is the same figure.
"""

from functools import partial

from memsim.analysis.comparison import refusing_none
from memsim.analysis.losses import suited_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation

AGENT_MEMORIES = {  # each name, and the part of its share that fills up before it acts
    "window": 1,
    "window (drop=0.5)": 1,
    "clear": 1 / 2,
    "clear (in_steps)": 1 / 2,
    "compact": 3 / 4,
}
THOUSANDS = (1, 2, 4, 6, 8, 12, 16, 20, 30, 40, 60, 80, 120, 160, 240, 400, 600, 800)
ROUND_BUDGETS = (100, 250, 500, *(1000 * n for n in THOUSANDS))


def is_an_agents(chat: Conversation) -> bool:
    """A chat product's export is a chat, even if the assistant searched the web in it."""
    return bool(chat.log) or (chat.has_tools and not chat.product)


def acts_at(memory: str, run: Run) -> float:
    """The size of request at which the memory of this run starts to cut."""
    return run.settings.fixed + run.settings.share * AGENT_MEMORIES[memory]


def agent_budget(chat: Conversation) -> int:
    """The first round budget, from the `suited_budget` up, at which no memory refuses a call."""
    runs = [partial(simulate, chat, memory) for memory in AGENT_MEMORIES]
    budget = suited_budget(simulate(chat))
    while True:
        rounded = next((one for one in ROUND_BUDGETS if one >= budget), budget)
        budget = refusing_none(runs, rounded)
        if budget == rounded:
            return budget
