"""Which one change would have saved an agent most, found by replaying its run under each.

A replay is compared only with another replay, since a real cache misses and ours does not.
"""

from collections.abc import Callable
from typing import NamedTuple

from memsim.analysis.agent_memories import AGENT_MEMORIES, ROUND_BUDGETS, acts_at
from memsim.analysis.comparison import refusing_none
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.pricing.comparison import COARSE, costs_of
from memsim.pricing.gaps import roughly
from memsim.pricing.price import Price

# A smaller budget nearly always saves more and loses more, so the choice needs a rule.
LEAST_KEPT = 0.9  # of the reused values that the agent's own way sends
LEAST_SAVED = 0.05  # of its bill; a replay is too rough to promise less
LEAST_BUDGET = 4000  # no agent works in less
RANGE = 1 / 4, 2  # the budgets tried, as multiples of the largest request


class Replay(NamedTuple):
    """`costs` is as `costs_of` gives it. `lost` has a value for each use that was not sent."""

    memory: str
    budget: int | None
    acts_at: float
    costs: dict[str, float]
    refused: int
    uses: int
    lost: list[str]

    @property
    def dollars(self) -> float:
        return self.costs["dollars"]

    @property
    def kept(self) -> int:
        return self.uses - len(self.lost)


class Sweep(NamedTuple):
    """Each change that was `tried`, beside a replay of what the agent did, `as_it_was`."""

    as_it_was: Replay
    tried: list[Replay]

    def saved(self, replay: Replay) -> float:
        """The dollars saved. Where a cache's step is not published, in the worse of two cases."""
        return min(self.as_it_was.costs[case] - replay.costs[case] for case in ("dollars", COARSE))

    def best(self, least_kept: float = LEAST_KEPT) -> Replay | None:
        """The replay that saves most, of those that refuse no call, and keep and save enough."""
        allowed = [
            replay
            for replay in self.tried
            if not replay.refused
            and replay.kept >= least_kept * self.as_it_was.kept
            and self.saved(replay) >= LEAST_SAVED * self.as_it_was.dollars > 0
        ]
        return max(allowed, key=self.saved, default=None)


def sweep(whole: Run, price: Price, report: Callable[[str], object] = str) -> Sweep:
    """`whole` is a run of the full history. `report` is told how far the replays have got."""
    chat = whole.chat
    largest = _largest_stretch(whole)
    as_it_was = _replay("full", whole, price)
    if chat.log and chat.log.compactions:
        roomy = max(int(roughly(largest / AGENT_MEMORIES["compact"])), LEAST_BUDGET)
        budget = refusing_none([lambda budget: simulate(chat, "compact", budget)], roomy)
        as_it_was = _replay("compact", simulate(chat, "compact", budget), price)
    least = max(largest * RANGE[0], whole.settings.fixed * 2, LEAST_BUDGET)
    budgets = [budget for budget in ROUND_BUDGETS if least <= budget < largest * RANGE[1]]
    changes = [(memory, budget) for budget in budgets for memory in AGENT_MEMORIES]
    tried = []
    for number, (memory, budget) in enumerate(changes, 1):
        report(f"Looking for a saving: replay {number} of {len(changes)}…")
        tried.append(_replay(memory, simulate(chat, memory, budget), price))
    return Sweep(as_it_was, tried)


def _replay(memory: str, run: Run, price: Price) -> Replay:
    return Replay(
        memory,
        run.limits.budget,
        acts_at(memory, run) if run.limits.budget else 0,
        costs_of(run, price),
        int(run.calls["overflow"].sum()),
        len(run.reused),
        list(run.reused["value"][~run.reused["kept"]]),
    )


def _largest_stretch(whole: Run) -> int:
    """The most that the history held at once. Each of the log's own compactions emptied it."""
    log = whole.chat.log
    compacted = [one.place for one in log.compactions] if log else []
    largest = 0
    for call, packed in whole.call_record:
        start = max((place for place in compacted if place <= call.stop), default=0)
        emptied = whole.settings.size(min(whole.settings.first, start), start)
        largest = max(largest, packed.size - emptied)
    return largest
