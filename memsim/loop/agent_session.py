"""The loop for an agent, whose turn makes a call after each round of tools.

To a window, a round is one more piece that it can evict, and to a summary one more that it can
fold. This file hands them each round as it ends, so that they need know nothing of tools.
"""

from bisect import bisect_right
from collections.abc import Iterator

from memsim.chat.conversation import Turn
from memsim.chat.message import Message
from memsim.core.call import Call, Packed
from memsim.core.memory import Memory
from memsim.core.packer import Packer
from memsim.core.request import Limits, Request
from memsim.core.settings import Settings
from memsim.loop.session import Session, Update
from memsim.memory.agents.clear import ClearTools
from memsim.memory.agents.cleared import cleared_sizes, spelt_out
from memsim.memory.agents.packer import AgentPacker
from memsim.memory.agents.rounds import calls_in
from memsim.memory.agents.settings import AgentSettings, change_settings
from memsim.memory.full import Full
from memsim.memory.hybrid import parts_of
from memsim.memory.own.function import FunctionMemory
from memsim.memory.summary import Summary
from memsim.memory.window import Window

# These decide which of the turn's earlier rounds to send. With none of them, all are sent.
SEE_ROUNDS = Full, Window, Summary, ClearTools, FunctionMemory


class AgentSession(Session):
    """`billed` has the positions of the billed replies, if the chat is an agent's log."""

    def __init__(
        self,
        settings: Settings,
        limits: Limits,
        memory: Memory,
        update: Update | None,
        billed: set[int] | None,
    ) -> None:
        self.billed = billed
        totals = cleared_sizes(settings.chat, settings.tokenizer)
        settings = AgentSettings(**vars(settings), cleared_totals=totals)
        super().__init__(settings, limits, memory, update)

    def calls_in(self, turn: Turn) -> list[Call]:
        return calls_in(turn, self.billed) if self.limits.rounds else super().calls_in(turn)

    def prepare(self, call: Call, size: int) -> None:
        if call.in_rounds:
            self._after_round(call, size + self.settings.size(call.newest, call.stop))
        else:
            super().prepare(call, size)

    def _after_round(self, call: Call, pinned: int) -> None:
        """The newest round is pinned, and the one before it joins the history."""
        layers = [layer for part, _ in parts_of(self.memory) for layer in _layers(part)]
        for layer in layers:
            if isinstance(layer, Full):
                layer.stop = call.newest
            elif isinstance(layer, Window) and call.newest > call.question + 1:
                layer.extend_to(call.newest)
        change_settings([layer for layer in layers if _measures_rounds(layer)], call=call)
        self.memory.before_call(call, pinned)
        for layer in layers:
            if isinstance(layer, Summary):
                layer.fold_if_full(call.turn, pinned)
            elif isinstance(layer, Window) and layer.drop:
                layer.evict_before(layer.first_kept(layer.settings.share - pinned, layer.drop))

    def new_packer(self, call: Call | None) -> Packer:
        packer = AgentPacker(self.settings, self.stop)
        if call and call.in_rounds:
            sees_rounds = any(isinstance(part, SEE_ROUNDS) for part in self.memory.members)
            packer.pin(call, call.newest if sees_rounds else call.question + 1)
        return packer

    def finish(self, turn: Turn) -> None:
        """A window evicts a finished turn whole, so it forgets where that turn's rounds start."""
        for part, _ in parts_of(self.memory):
            window = part.sender if isinstance(part, ClearTools) else part
            if isinstance(window, Window) and not window.split_turns:
                del window.edges[max(bisect_right(window.edges, turn.start), 1) :]
        super().finish(turn)

    def request(self, question: Message, packed: Packed) -> Request:
        passages = tuple(spelt_out(packed.passages, self.chat))
        return super().request(question, packed._replace(passages=passages))


def _layers(memory: Memory) -> Iterator[Memory]:
    """A memory and those inside it, in the order in which they act."""
    yield memory
    if isinstance(memory, ClearTools):
        yield from _layers(memory.sender)
    elif isinstance(memory, Summary):
        yield memory.window


def _measures_rounds(memory: Memory) -> bool:
    return isinstance(memory, Window | Summary | ClearTools)
