"""What an extractor returns."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from memsim.text.answers import says
from memsim.text.words import STOP_WORDS

UNSURE = "unsure:"  # before a key, for a doubtful claim that is kept beside the stored one
NAME_PART = re.compile(r"(?<= )(?:[A-Z][a-z]+|(?i:new)) $")


@dataclass(frozen=True, slots=True)
class Fact:
    """`text` is what the model is told. A fact replaces any earlier one with the same `key`.

    So a person has one `home`, while `likes:olive` and `likes:jazz` stand side by side.
    A denial replaces only the values that it `denies`: "I don't live in Paris" leaves Graz alone.
    A `guess` fills an empty key and replaces nothing. If its key is taken, the fact `instead` is
    stored, if there is one. A `swap` is a wrong word and the right one, to mend in a stored fact.

    Two patterns reach other keys. `alias` matches the key that the same fact may have under another
    description: "my sister" or "my sister Anna". `ends` matches "key = text" of facts that this one
    contradicts: having no dog ends all that is known of Max.
    """

    key: str
    text: str
    denies: tuple[str, ...] = ()
    guess: bool = False
    alias: str = ""
    ends: str = ""
    instead: "Fact | None" = None
    swap: tuple[str, str] | None = None
    rule: str = field(default="", compare=False)  # the wording that the built-in rules matched

    def replaces(self, stored: str) -> bool:
        """Whether this should take the place of the text stored under its key."""
        if self.repeats(stored):
            return False
        if self.guess:
            return self._ends(self.key, stored)
        return not self.denies or any(has_value(stored, value) for value in self.denies)

    def repeats(self, stored: str) -> bool:
        return stored.casefold().rstrip(".") == self.text.casefold().rstrip(".")

    def outdates(self, stored: Iterable[tuple[str, str]]) -> list[str]:
        """Of these (key, text) pairs, the other keys that should go when this fact is stored."""
        others = [(key, text) for key, text in stored if key != self.key]
        ended = [key for key, text in others if self._ends(key, text) or self._settles(key, text)]
        same = [(key, text) for key, text in others if self.alias and re.fullmatch(self.alias, key)]
        # With two sisters known, "my sister" could be either.
        ended += [key for key, text in same if len(same) == 1 and self.replaces(text)]
        return list(dict.fromkeys(ended))

    def _ends(self, key: str, text: str) -> bool:
        return bool(self.ends and re.match(self.ends, f"{key} = {text}"))

    def _settles(self, key: str, text: str) -> bool:
        """Whether this is a sure claim, and that a doubtful one on the same subject."""
        return key == UNSURE + self.key and self.replaces(text)


def has_value(stored: str, value: str) -> bool:
    """Whether a text has this value, other than as the end of a longer name: York, New York."""
    found = re.search(rf"(?i)\b{re.escape(value)}\b", stored)
    before = NAME_PART.search(stored[: found.start()]) if found else None
    if before and before[0].strip().lower() not in STOP_WORDS and not _is_role(stored):
        return False
    return says(stored, [value])


def _is_role(stored: str) -> bool:
    """A French teacher is still a teacher."""
    return " as a" in stored


# An extractor reads one user message. A plain string stands for a fact that is its own key.
Extractor = Callable[[str], Iterable[Fact | str]]


def as_fact(found: Fact | str) -> Fact:
    """Accept either form of an extractor's result."""
    return (
        found
        if isinstance(found, Fact)
        else Fact(str(found).strip().casefold(), str(found).strip())
    )
