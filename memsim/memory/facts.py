"""Extracted facts: short notes taken from the user's messages, and sent with every request.

What the extractor wrote down lasts, whether right or wrong, until a fact with the same key replaces
it. What it missed is gone. Real products have a language model do the extracting, which catches far
more than rules do.
"""

from dataclasses import dataclass
from typing import Self

from memsim._support.errors import function_of
from memsim.chat.conversation import Turn
from memsim.core.memory import Memory, Settings
from memsim.core.passage import Passage, enough, heading_size
from memsim.text.extractors import extract_facts
from memsim.text.fact import Extractor, Fact
from memsim.text.fact_store import MATCHES, FactStore, as_facts

HEADING = "Facts about the user:"


@dataclass(frozen=True)
class Change:
    """A fact was stored on `turn`, from the message at `place`, perhaps replacing another."""

    turn: int
    place: int
    key: str
    text: str
    replaced: str | None


class Facts(Memory):
    """All the facts while they fit. Then, those that share a word with the question, or are new."""

    not_copied: tuple[str, ...] = ("extractor",)
    fact_store: FactStore
    stored: dict[str, Passage]  # each fact as it is sent, by key, oldest first
    changes: list[Change]
    _size: int  # of them all, with their heading

    def __init__(self, extractor: Extractor = extract_facts) -> None:
        self.extractor = function_of(1, extractor, "An extractor is a function of one message")

    def remember(self, turn: Turn) -> None:
        if turn.question:
            self.upkeep_read += self.settings.size(turn.start, turn.start + 1)
            for fact in as_facts(self.extractor(turn.question)):
                self.upkeep_written += self.settings.count(fact.text)
                self.add_fact(fact, turn, range(turn.start, turn.start + 1))

    def recall(self, question: str, room: int) -> list[Passage]:
        if self._size <= room:
            return list(self.stored.values())
        ranked = (self.stored[key] for key in self.fact_store.ranked(question, self.stored))
        return enough(ranked, self.settings.size_of, room, at_least=MATCHES + 1)

    def add_fact(self, fact: Fact, turn: Turn, source: range) -> None:
        """Store a fact in place of those that it replaces."""
        if (replaced := self.fact_store.add(fact)) is None:
            return
        self._size -= sum(self.settings.size_of(self.stored.pop(key)) for key in replaced)
        self.stored[fact.key] = Passage(source.start, source.stop, fact.text, HEADING, self.name)
        self._size += self.settings.size_of(self.stored[fact.key])
        old = next(iter(replaced.values()), None)
        self.changes.append(Change(turn.number, turn.start, fact.key, fact.text, old))

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.fact_store, fresh.stored, fresh.changes = FactStore(), {}, []
        fresh._size = heading_size(settings.tokenizer, HEADING)
        return fresh
