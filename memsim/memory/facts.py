"""Extracted facts: short notes taken from the user's messages, and sent with every request.

What the extractor wrote down lasts, whether right or wrong, until a fact with the same key replaces
it. What it missed is gone. Real products have a language model do the extracting, which catches far
more than rules do, and is also wrong in more ways.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Self

from memsim._support.errors import MemsimError, function_of
from memsim.chat.conversation import Probe, Turn
from memsim.core.memory import Cause, Memory, Settings
from memsim.core.passage import Passage, heading_size, text_size
from memsim.text.extractors import extract_facts
from memsim.text.fact import Extractor, Fact, as_fact
from memsim.text.words import keywords, says

HEADING = "Facts about the user:"
MATCHES = 50  # the most facts looked at for one keyword, so that long runs stay linear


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

    stored: dict[str, Passage]  # by key, oldest first
    changes: list[Change]
    _keys_by_word: defaultdict[str, dict[str, None]]
    _size: int

    def __init__(self, extractor: Extractor = extract_facts) -> None:
        self.extractor = function_of(1, extractor, "An extractor is a function of one message")

    def start(self, settings: Settings) -> Self:
        fresh = self._twin(settings)
        fresh.stored, fresh.changes, fresh._keys_by_word = {}, [], defaultdict(dict)
        fresh._size = heading_size(settings.tokenizer, HEADING)
        return fresh

    def remember(self, turn: Turn) -> None:
        if not turn.question:
            return
        self.upkeep_read += self.settings.size(turn.start, turn.start + 1)
        found = self.extractor(turn.question) or []
        found = [found] if isinstance(found, str | Fact) else found
        if isinstance(found, Mapping) or not isinstance(found, Iterable):
            raise MemsimError(f"An extractor must return a list of Fact, not {found!r:.60}.")
        for fact in map(as_fact, found):
            self.upkeep_written += self.settings.count(fact.text)
            old = self.stored.get(fact.key)
            if fact.text and (old is None or fact.replaces(_text(old))):
                self._store(fact, turn)

    def _store(self, fact: Fact, turn: Turn) -> None:
        key, text = fact.key, fact.text
        outdated = fact.outdates(self._related(text))
        replaced = [self._drop(other) for other in [key, *outdated] if other in self.stored]
        self.stored[key] = Passage(turn.start, turn.start + 1, text, HEADING, self.name)
        self._size += text_size(self.settings.tokenizer, text)
        for word in keywords(text):
            self._keys_by_word[word][key] = None
        self.changes.append(Change(turn.number, turn.start, key, text, next(iter(replaced), None)))

    def _related(self, text: str) -> Iterator[tuple[str, str]]:
        """Keys and texts, looked up only if read: most facts can outdate no other key."""
        for key in self._sharing_words(text):
            yield key, _text(self.stored[key])

    def _drop(self, key: str) -> str:
        text = _text(self.stored.pop(key))
        self._size -= text_size(self.settings.tokenizer, text)
        for word in keywords(text):
            self._keys_by_word[word].pop(key, None)
        return text

    def recall(self, question: str, room: int) -> list[Passage]:
        if self._size <= room:
            return list(self.stored.values())
        offered = []
        for passage in self._ranked(question):
            offered.append(passage)
            room -= text_size(self.settings.tokenizer, _text(passage))
            if room <= 0 and len(offered) > MATCHES:  # a few spares, in case long ones do not fit
                break
        return offered

    def _sharing_words(self, text: str) -> Counter[str]:
        """The keys of facts that have keywords of `text`, and how many each has."""
        shared: Counter[str] = Counter()
        for word in dict.fromkeys(keywords(text)):
            shared.update(islice(reversed(self._keys_by_word.get(word, {})), MATCHES))
        return shared

    def _ranked(self, question: str) -> Iterator[Passage]:
        shared = self._sharing_words(question)
        yield from (self.stored[key] for key, _ in shared.most_common())
        yield from (self.stored[key] for key in reversed(self.stored) if key not in shared)

    def why(self, probe: Probe) -> Cause:
        for rank, passage in enumerate(self._ranked(probe.question), 1):
            if passage.start in probe.evidence and says(_text(passage), probe.answers):
                return Cause("ranked", rank=rank)
        taken = [change for change in self.changes if change.place in probe.evidence]
        right = {c.text for c in taken if says(c.text, probe.answers)}
        for change in reversed(self.changes):
            if change.replaced in right:
                text = f'replaced it at turn {change.turn} with "{change.text}"'
                return Cause("replaced", text, turn=change.turn)
        instead = f' (it noted "{taken[-1].text}")' if taken else ""
        return Cause("never extracted", f"never extracted it{instead}")


def _text(passage: Passage) -> str:
    return passage.text or ""
