"""How facts replace one another, and a store of them that can be searched by keyword."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Reversible
from dataclasses import replace
from itertools import islice
from typing import Any

from memsim.support.errors import MemsimError
from memsim.text.fact import UNSURE, Extractor, Fact, as_fact, has_value
from memsim.text.fact_rules import key_of, singular
from memsim.text.words import keywords

MATCHES = 50  # the most facts looked at for one keyword, so that long runs stay linear


def facts_from(extractor: Extractor, message: str) -> list[Fact]:
    """Whatever an extractor returns, as a list of facts that each say something."""
    found: Any = extractor(message)
    found = [found] if isinstance(found, str | Fact) else found or []
    if isinstance(found, Mapping) or not isinstance(found, Iterable):
        raise MemsimError(f"An extractor must return a list of Fact, not {found!r:.60}.")
    return [fact for fact in map(as_fact, found) if fact.text]


def settled(
    fact: Fact, stored: Mapping[str, str], recent: Iterable[str], previous: str = ""
) -> Fact:
    """The form in which to store a fact, given the texts that are `stored` by key.

    `recent` are the keys of the facts in the user's `previous` message.
    """
    if fact.swap:
        # After "I have 2 kids. Book a table for 2.", we cannot tell which 2 was the slip.
        mentions = re.findall(rf"(?i)\b{re.escape(fact.swap[0])}\b", previous)
        return _swapped(fact, *fact.swap, stored, recent if len(mentions) < 2 else [])
    same = stored.get(fact.key)
    if same is None or fact.repeats(same) or fact.replaces(same):
        return fact
    if fact.instead:
        return fact.instead
    # "I no longer work at Oxfam" leaves Tesco alone, but it ends "I also work at Oxfam".
    ended = fact.outdates(stored.items()) if fact.denies else []
    return replace(fact, key=ended[0]) if ended else fact


def _swapped(
    fact: Fact, wrong: str, right: str, stored: Mapping[str, str], recent: Iterable[str]
) -> Fact:
    """Mend the one fact just stated that has the wrong word. An older one may not be meant."""
    word = re.compile(rf"(?i)\b{re.escape(wrong)}\b")
    found = [key for key, text in stored.items() if word.search(text) and has_value(text, wrong)]
    meant = set(found).intersection(recent)
    if len(meant) != 1:
        return replace(fact, swap=None) if found else fact
    key = old_key = meant.pop()
    for old, new in [(wrong, right), (singular(wrong), singular(right))]:
        key = key.replace(key_of(old), key_of(new)) if key == old_key and ":" in key else key
    text = right.join(word.split(stored[old_key]))
    return Fact(key, text, ends=f"{re.escape(old_key)} = ", rule=fact.rule)


def superseded(fact: Fact, same: str | None, others: Iterable[tuple[str, str]]) -> list[str] | None:
    """The keys of the stored facts that `fact` replaces, or None if it should not be stored.

    `same` is the text under its own key, if any. `others` are keys and texts, read only if needed.
    """
    repeats = same is not None and fact.repeats(same)
    if fact.swap or (same is not None and not repeats and not fact.replaces(same)):
        return None
    ended = fact.outdates(others)
    return None if repeats and not ended else ([fact.key] if same is not None else []) + ended


class FactStore:
    """Texts by key, oldest first, with an index of their keywords."""

    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self._keys_by_word: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._recent: list[str] = []  # the keys of the facts in the last message
        self._previous = ""  # that message

    def settle(self, message: str, facts: Iterable[Fact]) -> list[Fact]:
        """The facts of the next message, each in the form in which it should be added."""
        ready = [settled(fact, self.texts, self._recent, self._previous) for fact in facts]
        self._recent = [fact.key for fact in ready]
        self._previous = message
        return ready

    def add(self, fact: Fact) -> dict[str, str] | None:
        """Store a fact, and return those that it replaced. None means that it was not stored."""
        keys = superseded(fact, self.texts.get(fact.key), self._related(fact))
        if keys is None:
            return None
        replaced = {key: self.remove(key) for key in keys}
        self.texts[fact.key] = fact.text
        for word in keywords(fact.text):
            self._keys_by_word[word][fact.key] = None
        return replaced

    def remove(self, key: str) -> str:
        text = self.texts.pop(key)
        for word in keywords(text):
            self._keys_by_word[word].pop(key, None)
        return text

    def ranked(self, question: str, keys: Reversible[str]) -> Iterator[str]:
        """The keys of the facts that share most keywords with the question, then the newest."""
        shared = self._sharing_words(question)
        yield from (key for key, _ in shared.most_common())
        yield from (key for key in reversed(keys) if key not in shared)

    def _related(self, fact: Fact) -> Iterator[tuple[str, str]]:
        """The facts that share a word with this one, and those whose keys its `ends` names."""
        named = (one.partition(" = ")[0] for one in fact.ends.replace("\\", "").split("|"))
        for key in dict.fromkeys([*self._sharing_words(fact.text), *named, UNSURE + fact.key]):
            if key in self.texts:
                yield key, self.texts[key]

    def _sharing_words(self, text: str) -> Counter[str]:
        shared: Counter[str] = Counter()
        for word in dict.fromkeys(keywords(text)):
            shared.update(islice(reversed(self._keys_by_word.get(word, {})), MATCHES))
        return shared
