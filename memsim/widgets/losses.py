"""The memories that suit a chat, their names on the screen, and which are only rules."""

import math
from collections.abc import Callable, Iterable
from contextlib import suppress

from memsim.analysis.agent_memories import AGENT_MEMORIES, is_an_agents
from memsim.analysis.run import Run
from memsim.charts.style import spoken, with_writer
from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.memory.names import MEMORIES
from memsim.support.errors import MemsimError

RECORDED = {"summary": "model_summary", "facts": "model_facts", "compact": "model_compact"}
A_RECORDING = "What the large model wrote is a recording, made at the same moments at any budget."
FOR_CHATS = ("window", "summary", "facts", "search")


def has_rules(memory: str) -> bool:
    """Whether rules stand in for a model in any part of a memory."""
    return any(part in RECORDED for part in memory.split("+"))


def titled(memory: str) -> str:
    """A memory's name on the screen, such as "clearing in batches" or "summary (rules)"."""
    return with_writer(" and ".join(map(spoken, memory.split("+"))), has_rules(memory))


def with_recorded(memories: Iterable[str], chat: Conversation) -> list[str]:
    """After each memory made of rules, put the large model's, if it was recorded on this chat."""
    name = next((name for name in ALL_EXAMPLES if example(name).messages == chat.messages), None)
    here = {kind for kind in MEMORIES if name in getattr(MEMORIES[kind], "examples", ())}
    return [m for memory in memories for m in (memory, *({RECORDED.get(memory, "")} & here))]


def rivals(chat: Conversation) -> list[str]:
    """The memories that are worth comparing on a chat."""
    return with_recorded(AGENT_MEMORIES if is_an_agents(chat) else FOR_CHATS, chat)


def least_budget(run: Callable[[str, int], Run], memory: str, budget: int, step: int) -> int:
    """The first budget, from this one up, that has room for the memory to start."""
    for enough in range(budget, budget + 2000 * step, step):
        with suppress(MemsimError):
            run(memory, enough)
            return enough
    return budget  # something else is wrong, which running it will report


def sent_with_upkeep(run: Run) -> float:
    """All that a model read and wrote for a run's requests and its upkeep. NaN if unknown."""
    upkeep = math.nan if run.unknown_upkeep else float(run.known_upkeep.to_numpy().sum())
    return sum(packed.size for packed in run.billed_requests) + upkeep


def count_or_unknown(count: float) -> str:
    return "unknown" if math.isnan(count) else f"{count:,.0f}"
