"""The book-keeping of a summary that replaces older messages, whatever decides when it does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from memsim.chat.conversation import Probe, Turn
from memsim.chat.message import Message
from memsim.chat.tokens import cut
from memsim.core.memory import Cause, Settings
from memsim.core.passage import Passage, heading_size, text_size
from memsim.core.sizes import cleared
from memsim.core.transcript import Recent, Transcript
from memsim.support.errors import MemsimError, function_of
from memsim.text.answers import has_answer
from memsim.text.shortening import whole_sentences
from memsim.text.summarisers import TOPICS, condense

HEADING = "Summary of the earlier conversation:"


@dataclass(frozen=True)
class Generation:
    """One summary. It was written in or after `turn`, on taking in the messages at `folded`."""

    number: int
    turn: int
    folded: range
    text: str


class Folding(Recent):
    """Sends the last generation of a summary, and the messages that have not been folded in."""

    stage = 2
    not_copied: tuple[str, ...] = ("summariser",)
    generations: list[Generation]
    _folded: int  # how many pieces of the transcript the summary has taken in
    _cleared: list[int]  # for each generation, how far tool results had been cleared
    heading_size: int

    def __init__(self, summariser: Callable[..., str]) -> None:
        expected = "A summariser takes (summary, messages, limit, count)"
        self.summariser = function_of(4, summariser, expected)

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.generations = []
        fresh._cleared = []
        fresh._folded = 0
        fresh.heading_size = heading_size(settings.tokenizer, HEADING)
        return fresh

    def use(self, transcript: Transcript) -> None:
        super().use(transcript)
        transcript.whole_turns = False

    @property
    def by_rules(self) -> bool:
        return type(self).write is Folding.write and self.summariser is condense

    def write(self, last: str, messages: Sequence[Message], limit: int) -> str:
        """The next summary, from the last one and the messages being folded in."""
        return self.summariser(last, messages, limit, self.settings.count)

    def fold(self, oldest: int, room: int) -> None:
        """Summarise the pieces before index `oldest`. The summary and its heading fit `room`."""
        recent = self.transcript
        count = self.settings.count
        if oldest <= self._folded:
            return
        span = range(recent.start_of(self._folded), recent.start_of(oldest))
        last = self.generations[-1].text if self.generations else ""
        chat = self.settings.chat.messages
        messages = [cleared(chat[n]) if n < recent.cleared else chat[n] for n in span]
        # One token is kept for the line break that ends the summary.
        written = self.write(last, messages, max(room - self.heading_size - 1, 0))
        if not isinstance(written, str):
            raise MemsimError(f"A summariser must return text, not {type(written).__name__}.")
        self.upkeep_read += count(last) + recent.sent_size(span.start, span.stop)
        self.upkeep_written += count(written)
        now = recent.call.turn if recent.call else recent.turns[-1].number
        text = self._cut(written.strip(), room)
        self.generations.append(Generation(len(self.generations) + 1, now, span, text))
        self._cleared.append(recent.cleared)
        recent.oldest = self._folded = oldest

    def last_summary(self, room: int) -> list[Passage]:
        """The last generation, cut short if a long question leaves too little room."""
        if not self.generations:
            return []
        first, last = self.generations[0], self.generations[-1]
        passage = Passage(first.folded.start, last.folded.stop, last.text, HEADING, self.name)
        if self.settings.size_of(passage) + self.heading_size > room:
            passage = passage._replace(text=self._cut(last.text, room))
        return [passage] if passage.text else []

    def _cut(self, text: str, room: int) -> str:
        """Half a sentence can mislead, so only a bare list of words is cut between words."""
        limit = room - self.heading_size
        size = partial(text_size, self.settings.tokenizer)
        by_words = cut(text, limit, size)
        in_topics = by_words.rpartition("\n")[2].startswith(TOPICS)
        has_sentences = "\n" in text or any(stop in text for stop in ".!?。！？")
        return whole_sentences(text, limit, size) if has_sentences and not in_topics else by_words

    def why(self, probe: Probe) -> Cause:
        place = probe.evidence[-1]
        since = [one for one in self.generations if one.folded.stop > place]
        if not since:
            if not self.sends_transcript or self.is_cleared(place):
                return Cause("not folded", "has not folded it in yet")
            return Cause("crowded out", "had no room for it beside so long a question")
        if place < self._cleared[since[0].number - 1] and self.is_cleared(place):
            return Cause("cleared", "was given only its placeholder")
        has_it = [has_answer(one.text, probe, self.settings.chat) for one in since]
        if has_it[-1]:
            return Cause("crowded out", "has it, but was cut short to fit the question")
        last_with_it = max((n for n, has in enumerate(has_it) if has), default=-1)
        lost = since[last_with_it + 1]
        when = "at" if self.never_trims else "after"  # compaction comes in the middle of a turn
        text = f"dropped it in generation {lost.number}, {when} turn {lost.turn}"
        return Cause("dropped", text, turn=lost.turn, generation=lost.number)

    def take_over(self, turns: Sequence[Turn]) -> None:
        """After an app update, keep the recent turns. The older ones are never summarised."""
        for turn in turns:
            self.transcript.add(turn)
        self.transcript.oldest = self._folded = self.oldest_unfolded()
        self.first_seen = self.transcript.start_of(self._folded) if self._folded else 0

    def oldest_unfolded(self) -> int:
        """The oldest piece of the transcript that should still be sent word for word."""
        raise NotImplementedError
