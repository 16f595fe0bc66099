"""Clearing: past a trigger, old tool results are replaced in place by a short placeholder.

Everything that the user and the agent said stays, and so does each tool call, so the agent can run
it again. What is lost is anything that only a result held. Each clearing rewrites the middle of the
request, which breaks the cached prefix. Real products can also spare chosen tools.
"""

from typing import Self

from memsim.chat.conversation import Probe
from memsim.core.memory import Cause, Settings
from memsim.core.transcript import Recent
from memsim.support.errors import optional_number, whole_number

TRIGGER = 100_000  # with no budget, as in real products


class ClearTools(Recent):
    """Once a request passes `trigger`, by default half its share, clear all but `keep` results.

    As in LangChain, it is the uncleared size that is tested, so from then on every call clears one
    more result. With `in_steps`, results build up again until the request itself passes `trigger`.
    Unlike LangChain, it never clears the newest round, however many results that has.
    """

    name = "clear"
    stage = 1
    never_trims = True
    results: list[int]  # the positions of the tool results
    seen: int  # the messages before this position have been looked at
    _trigger: int

    def __init__(self, keep: int = 3, trigger: int | None = None, in_steps: bool = False) -> None:
        self.keep = whole_number("keep", keep)
        self.in_steps = in_steps
        self.trigger = optional_number("trigger", trigger)

    def tidy(self) -> None:
        recent = self.transcript
        chat = self.settings.chat.messages
        stop = recent.call.stop if recent.call else recent.stop
        self.results += [n for n in range(self.seen, stop) if chat[n].role == "tool"]
        self.seen = stop
        size = recent.request_size() + (0 if self.in_steps else recent.saved_by_clearing())
        if size > self._trigger and len(self.results) > self.keep:
            # The newest round is pinned, and the transcript stops before it.
            recent.cleared = min(self.results[-self.keep - 1] + 1, recent.stop)

    def why(self, probe: Probe) -> Cause:
        if self.is_cleared(probe.evidence[-1]):
            return Cause("cleared", "replaced the tool result that held it with a placeholder")
        return Cause("not cleared", "did not clear it")

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        default = settings.fixed + settings.share // 2 if settings.budget else TRIGGER
        fresh._trigger = default if self.trigger is None else self.trigger
        fresh.results = []
        fresh.seen = 0
        return fresh
