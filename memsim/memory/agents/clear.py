"""Clearing: past a trigger, old tool results are replaced in place by a short placeholder.

Everything that the user and the agent said stays, and so does each tool call, so the agent can run
it again. What is lost is anything that only a result held. Each clearing rewrites the middle of the
request, which breaks the cached prefix. Real products can also spare chosen tools.
"""

from collections.abc import Sequence
from typing import Self

from memsim.chat.conversation import Turn
from memsim.chat.probe import Probe
from memsim.core.call import Call
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Passage
from memsim.core.settings import Settings
from memsim.memory.agents.cleared import Cleared
from memsim.memory.agents.compact import Compact
from memsim.memory.agents.settings import change_settings
from memsim.memory.summary import Summary
from memsim.memory.window import Window
from memsim.support.errors import optional_number, whole_number

TRIGGER = 100_000  # with no budget, as in real products


class ClearTools(Memory):
    """Once a request passes `trigger`, by default half its share, clear all but `keep` results.

    As in LangChain, it is the uncleared size that is tested, so from then on every call clears one
    more result. With `in_steps`, results build up again until the request itself passes `trigger`.
    Unlike LangChain, it never clears the newest round, however many results that has.
    """

    name = "clear"
    sends_recent = never_trims = True
    is_joined = False  # whether `sender` is another memory of the same hybrid
    sender: Window | Summary  # it holds the messages, and sees them as they are after clearing
    results: list[int]  # the positions of the tool results
    seen = 0  # the messages before this position have been looked at
    cleared_to = 0  # the results before this position are cleared
    _cleared_unfolded: list[range]  # what was cleared before a summary had taken it in
    _trigger: int

    def __init__(self, keep: int = 3, trigger: int | None = None, in_steps: bool = False) -> None:
        self.keep = whole_number("keep", keep)
        self.in_steps = in_steps
        self.trigger = optional_number("trigger", trigger)

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        default = settings.fixed + settings.share // 2 if settings.budget else TRIGGER
        fresh._trigger = default if self.trigger is None else self.trigger
        fresh.sender = Window().start(settings)
        fresh.sender.name = self.name
        fresh.results = []
        fresh._cleared_unfolded = []
        return fresh

    def join(self, sender: Window | Summary) -> None:
        """In a hybrid, clearing comes first, and then that summary or window does its work."""
        self.sender = sender
        self.is_joined = True

    @property
    def window(self) -> Window:
        return self.sender.window if isinstance(self.sender, Summary) else self.sender

    def before_call(self, call: Call, pinned_size: int) -> None:
        self.clear_if_large(call.stop, pinned_size)
        self.sender.before_call(call, pinned_size)
        if isinstance(self.sender, Summary) and not call.in_rounds:
            self.sender.fold_if_full(call.turn)  # a placeholder can be longer than its result

    def remember(self, turn: Turn) -> None:
        self.window.extend_to(turn.stop)
        self.clear_if_large(turn.stop)
        self.sender.remember(turn)
        self.clear_if_large(turn.stop)  # the request may have grown by a new summary

    def clear_if_large(self, stop: int, pinned_size: int = 0) -> None:
        """Note the results up to position `stop`, and clear if the request passes the trigger."""
        new = enumerate(self.settings.chat.messages[self.seen : stop], self.seen)
        self.results += [place for place, message in new if message.role == "tool"]
        self.seen = stop
        start, end = self.window.edges[0], self.window.edges[-1]
        size = self.settings.fixed + self.settings.extent(start, end)[0] + pinned_size
        if isinstance(self.sender, Compact):
            size += self.sender.summary_size
        if not self.in_steps:  # add back what clearing has saved
            size += self.settings.size_of(Passage(start, end)) - self.settings.size(start, end)
        if size > self._trigger and len(self.results) > self.keep:
            # The newest round is pinned, and the window ends before it.
            self._clear_to(min(self.results[-self.keep - 1] + 1, end))

    def _clear_to(self, stop: int) -> None:
        if isinstance(self.sender, Summary) and stop > self.cleared_to:
            self._cleared_unfolded.append(range(max(self.cleared_to, self.sender.folded_to), stop))
        self.cleared_to = stop
        change_settings([self, self.sender, self.window], cleared_to=stop)

    def recall(self, question: str, room: int) -> list[Passage]:
        passages: list[Passage] = []
        for passage in self.sender.recall(question, room):
            if passage.text is None and passage.start < self.cleared_to:
                middle = min(self.cleared_to, passage.stop)
                passages.append(Cleared(passage.start, middle, None, "", passage.mechanism))
                passage = passage._replace(start=middle)
            passages.append(passage)
        return passages

    def why(self, probe: Probe) -> Cause:
        if self._is_cleared(probe.evidence[-1]):
            return Cause("cleared", "replaced the tool result that held it with a placeholder")
        return Cause("not cleared", "did not clear it")

    def why_not_sent_by(self, member: Memory, place: int) -> Cause | None:
        """If clearing is why the summary or the window inside did not send a message, the cause."""
        if not self._is_cleared(place):
            return None
        if member is self.window and place >= self.window.edges[0]:
            return Cause("cleared", "could send only its placeholder")
        if member is self.sender and isinstance(member, Summary):
            if place >= member.folded_to:
                return Cause("not folded", "has not folded it in yet")
            if any(place in span for span in self._cleared_unfolded):
                return Cause("cleared", "was given only its placeholder")
        return None

    def _is_cleared(self, place: int) -> bool:
        return place < self.cleared_to and self.settings.chat.messages[place].role == "tool"

    def take_over(self, turns: Sequence[Turn]) -> None:
        for turn in turns:
            self.window.extend_to(turn.stop)
            self.clear_if_large(turn.stop)
        self.sender.take_over(turns)

    @property  # type: ignore[misc]
    def members(self) -> tuple[Memory, ...]:
        return (*self.sender.members, self) if self.is_joined else (self,)
