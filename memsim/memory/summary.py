"""A running summary sends a condensed text in place of the older turns, then the recent ones.

It keeps the recent turns in a window of its own. When they outgrow their room, the oldest are
folded in: the summariser reads its last summary and those turns, and writes the next generation.
It never sees the originals again, so what one generation drops, no later one can restore. Real
products ask a language model to do this.

With a share of 1,000, the text may take 400 and the question 100. That leaves 500 for the recent
turns. When they pass 500, the oldest are folded until at most 250 are left.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from memsim.chat.conversation import Turn
from memsim.chat.evidence import has_answer
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Passage, heading_size, text_size
from memsim.core.settings import Settings
from memsim.memory.summarisers import Summariser, condense, shortened, summary_from
from memsim.memory.window import Window
from memsim.support.errors import MemsimError, function_of

HEADING = "Summary of the earlier conversation:"
QUESTION_PART = 0.1  # of its share is left for the question


@dataclass(frozen=True)
class Generation:
    """One summary. It was written in or after `turn`, on taking in the messages at `folded`."""

    number: int
    turn: int
    folded: range
    text: str


class Summary(Memory):
    """A summary plus the turns not yet folded into it. Without a budget it never folds."""

    sends_recent = True
    not_copied: tuple[str, ...] = ("summariser",)
    when = "after"  # it folds after a turn, as `why` says
    text_part = 0.4  # of its share is for the text, and the rest for the recent turns
    fold_part = 0.5  # of the recent turns' room is emptied at each fold
    is_joined = False  # whether its window is the one in "window+summary"
    window: Window  # the recent turns
    folded_to: int  # the messages before this position are in the summary
    generations: list[Generation]
    heading_size: int

    def __init__(self, summariser: Summariser = condense) -> None:
        expected = "A summariser takes (summary, messages, limit, count)"
        self.summariser = function_of(4, summariser, expected)

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.window = Window().start(settings)
        fresh.window.name = self.name
        fresh.folded_to = settings.first
        fresh.generations = []
        fresh.heading_size = heading_size(settings.tokenizer, HEADING)
        return fresh

    def remember(self, turn: Turn) -> None:
        self.window.extend_to(turn.stop)
        self.fold_if_full(turn.number)
        if self.is_joined:
            # The user's window may have a rule of its own, as `Restart` has. Let it apply that,
            # and fold whatever more it evicts. For an ordinary window, this does nothing.
            self.window.remember(turn)
            self.fold_if_full(turn.number)

    def fold_if_full(self, turn: int, pinned_size: int = 0) -> None:
        """Fold what the window has no room for. Only an agent's tool round has a `pinned_size`."""
        self.fold(self.first_unfolded(pinned_size), int(self.settings.share * self.text_part), turn)

    def first_unfolded(self, pinned_size: int = 0) -> int:
        """The position from which the turns should still be sent word for word."""
        room = int(self.settings.share * (1 - QUESTION_PART - self.text_part))
        return self.window.first_kept(room - pinned_size, drop=self.fold_part)

    def fold(self, stop: int, room: int, turn: int) -> None:
        """Fold in any new messages before `stop`. The summary and its heading must fit `room`."""
        start = self.folded_to
        if stop <= start:
            return
        last = self.generations[-1].text if self.generations else ""
        limit = max(room - self.heading_size - 1, 0)  # the 1 is for the line break at its end
        written = self.write(last, self.settings.messages(start, stop), limit)
        self.upkeep_read += self.settings.count(last) + self.settings.size(start, stop)
        self.upkeep_written += self.settings.count(written)
        number = len(self.generations) + 1
        text = self._fitted(written.strip(), room)
        self.generations.append(Generation(number, turn, range(start, stop), text))
        self.folded_to = stop
        self.window.evict_before(stop)

    def write(self, last: str, messages: Sequence[Message], limit: int) -> str:
        """Ask the summariser for the next summary."""
        given = self.summariser, last, tuple(messages), limit, self.settings.tokenizer.count
        return self.settings.once(self.folded_to, summary_from, *given)

    def recall(self, question: str, room: int) -> list[Passage]:
        return self.with_summary(self.window.recall(question, room), room)

    def with_summary(self, recent: list[Passage], room: int) -> list[Passage]:
        """The recent turns and then the last summary, cut short if too little room is left."""
        if not self.generations:
            return recent
        room -= sum(self.settings.extent(p.start, p.stop)[0] for p in recent if p.text is None)
        text = self._fitted(self.generations[-1].text, room)
        start = self.generations[0].folded.start
        return [*recent, Passage(start, self.folded_to, text, HEADING, self.name)]

    def _fitted(self, text: str, room: int) -> str:
        tokenizer = self.settings.tokenizer
        return shortened(text, room - self.heading_size, lambda cut: text_size(tokenizer, cut))

    def why(self, probe: Probe) -> Cause:
        since = [one for one in self.generations if one.folded.stop > probe.evidence[-1]]
        if not since and self.is_joined:
            return Cause("not folded", "has not folded it in yet")
        if not since:
            return Cause("crowded out", "had no room for it beside so long a question")
        has_it = [has_answer(one.text, probe, self.settings.chat) for one in since]
        if has_it[-1]:
            return Cause("crowded out", "has it, but was cut short to fit the question")
        last_with_it = max((n for n, has in enumerate(has_it) if has), default=-1)
        lost = since[last_with_it + 1]
        text = f"dropped it in generation {lost.number}, {self.when} turn {lost.turn}"
        return Cause("dropped", text, turn=lost.turn, generation=lost.number)

    def join(self, window: Window) -> None:
        """In "window+summary", use that window, so that what leaves it is what gets folded."""
        has_limit = window.size is not None or window.messages is not None
        if has_limit and self.settings.budget is None:
            raise MemsimError(
                f"{self.name} needs a budget to work beside a window that has a limit of its own, "
                "since the budget sets the size of the summary. Give one, such as budget=2000."
            )
        self.window = window
        self.is_joined = True
        if window.drop or has_limit:  # fold just what such a window would have evicted
            self.fold_part = window.drop
            window.drop = 0

    def take_over(self, turns: Sequence[Turn]) -> None:
        """After an app update, keep the recent turns. The older ones are never summarised."""
        self.window.take_over(turns)
        self.first_seen = self.folded_to = self.first_unfolded()
        self.window.evict_before(self.folded_to)

    @property  # type: ignore[misc]
    def members(self) -> tuple[Memory, ...]:
        return (self.window, self) if self.is_joined else (self,)

    @property
    def by_rules(self) -> bool:
        return type(self).write is Summary.write and self.summariser is condense
