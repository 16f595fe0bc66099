"""Extracted facts: short notes taken from the user's messages, and sent with every request.

What the extractor wrote down lasts, whether right or wrong, until a fact with the same key replaces
it. What it missed is gone. Real products have a language model do the extracting, which catches far
more than rules do.
"""

from collections.abc import Container
from dataclasses import dataclass
from typing import Self

from memsim.chat.conversation import Turn
from memsim.chat.evidence import has_answer
from memsim.chat.probe import Probe
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Passage, heading_size
from memsim.core.settings import Settings
from memsim.support.errors import function_of
from memsim.text.answers import says
from memsim.text.extractors import NOT_ENGLISH, extract_facts, read_message
from memsim.text.fact import Extractor, Fact
from memsim.text.fact_store import MATCHES, FactStore, facts_from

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
    """Sends all its facts while they fit.

    If they do not, it prefers those that share a word with the question, and then the newest.
    """

    not_copied: tuple[str, ...] = ("extractor",)
    fact_store: FactStore
    stored: dict[str, Passage]  # each fact as it is sent, by key, oldest first
    changes: list[Change]
    _size: int  # of them all, with their heading

    def __init__(self, extractor: Extractor = extract_facts) -> None:
        self.extractor = function_of(1, extractor, "An extractor is a function of one message")

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.fact_store = FactStore()
        fresh.stored = {}
        fresh.changes = []
        fresh._size = heading_size(settings.tokenizer, HEADING)
        return fresh

    def remember(self, turn: Turn) -> None:
        if turn.question:
            self.upkeep_read += self.settings.size(turn.start, turn.start + 1)
            found = self.settings.once(turn.start, facts_from, self.extractor, turn.question)
            # `settle` works out which stored fact a correction such as "Sorry, 3, not 2" is about.
            for fact in self.fact_store.settle(turn.question, found):
                self.upkeep_written += self.settings.count(fact.text)
                self.add_fact(fact, turn, range(turn.start, turn.start + 1))

    def recall(self, question: str, room: int) -> list[Passage]:
        if self._size <= room:
            return list(self.stored.values())
        offered = []
        for key in self.fact_store.ranked(question, self.stored):
            offered.append(self.stored[key])
            room -= self.settings.size_of(self.stored[key])
            # Stop once the room is full, but offer some spares in case a long fact does not fit.
            if room <= 0 and len(offered) > MATCHES:
                break
        return offered

    def add_fact(self, fact: Fact, turn: Turn, source: range) -> None:
        """Store a fact in place of those that it replaces."""
        if (replaced := self.fact_store.add(fact)) is None:
            return
        self._size -= sum(self.settings.size_of(self.stored.pop(key)) for key in replaced)
        self.stored[fact.key] = Passage(source.start, source.stop, fact.text, HEADING, self.name)
        self._size += self.settings.size_of(self.stored[fact.key])
        old = next(iter(replaced.values()), None)
        self.changes.append(Change(turn.number, turn.start, fact.key, fact.text, old))

    def delete_fact(self, key: str, turn: Turn) -> None:
        """Remove a fact, and put nothing in its place."""
        self._size -= self.settings.size_of(self.stored.pop(key))
        old = self.fact_store.remove(key)
        self.changes.append(Change(turn.number, turn.start, key, "", old))

    def why(self, probe: Probe) -> Cause:
        evidence = set(probe.evidence)
        if cause := self.fate_of(probe, evidence):
            return cause
        text = "never extracted it"
        if reason := self._why_the_rules_missed(probe):
            text += f", as {reason}"
        if noted := [change.text for change in self.changes if change.place in evidence]:
            text += f' (it noted "{noted[-1]}")'
        return Cause("never extracted", text)

    def fate_of(self, probe: Probe, sources: Container[int]) -> Cause | None:
        """What became of a fact from these messages that gave the answer, if there was one."""

        def gives_it(text: str | None, place: int) -> bool:
            return place in sources and has_answer(text or "", probe, self.settings.chat)

        for rank, key in enumerate(self.fact_store.ranked(probe.question, self.stored), 1):
            if gives_it(self.stored[key].text, self.stored[key].start):
                return Cause("ranked", rank=rank)
        right = {change.text for change in self.changes if gives_it(change.text, change.place)}
        for change in reversed(self.changes):
            if change.replaced in right:
                replaced = f'replaced it at turn {change.turn} with "{change.text}"'
                text = replaced if change.text else f"deleted it at turn {change.turn}"
                return Cause("replaced", text, turn=change.turn)
        return None

    def _why_the_rules_missed(self, probe: Probe) -> str:
        """Why the built-in rules stored nothing from the sentence that has the answer."""
        if not self.by_rules:
            return ""
        said = [self.settings.chat.messages[place] for place in probe.evidence]
        own = [message.content for message in said if message.role == "user"]
        if not own:
            return "it reads only the user's messages"
        readings = [reading for message in own for reading in read_message(message)]
        if readings and all(reading.reason == NOT_ENGLISH for reading in readings):
            return NOT_ENGLISH
        reasons = (one.reason for one in readings if says(one.sentence, probe.answers))
        return next(filter(None, reasons), "")

    @property
    def by_rules(self) -> bool:
        return getattr(self, "extractor", None) is extract_facts  # a subclass may have none
