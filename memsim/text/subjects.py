"""Whom a clause is about: the user, a relative or a pet."""

import re
from typing import NamedTuple

from memsim.text.fact_rules import COUNT, ONLY_ONE, PET, WHICH, key_of

PLURAL = re.compile(r"(?i)(?<=[^s])s$|(?<=child)ren$")
FEMALE = re.compile("(?i)wife|girl|mother|m[uo]m|sister|daughter|aunt|niece")
MALE = re.compile("(?i)husband|boy|father|dad|brother|son|uncle|nephew")


class Subject(NamedTuple):
    """The user, or "my older sister Anna"."""

    kind: str = ""
    being: str = ""
    name: str = ""

    def group(self) -> str:
        """The start of the key, which every sister shares."""
        being = key_of(PLURAL.sub("", self.being))
        return f"pet:{being}" if re.fullmatch(PET, being) else being

    def key(self) -> str:
        """The prefix that keeps this subject's facts apart from everyone else's."""
        which = key_of(self.name or "".join(re.findall(rf"\b{WHICH}(?= )", self.kind)[:1]))
        only = re.fullmatch(ONLY_ONE, self.group()) or which in ("", "best")
        return self.group() if only else f"{self.group()}:{which}"

    def alias(self, topic: str) -> str:
        """A pattern for this topic's key had the name been left out, or had it been given."""
        name = "[^:]+:" if self.key() == self.group() else ""
        anyone = self.group() in ("friend", "cousin") or "other" in self.kind.split()
        return "" if anyone else f"{re.escape(self.group())}:{name}{re.escape(topic)}"

    def is_anyone(self) -> bool:
        """Whether the same words could well mean somebody else the next time."""
        return self.kind in ("friend", "cousin") and not self.name

    def answers_to(self, pronoun: str) -> bool:
        """Whether the pronoun agrees in number and gender."""
        female, male, plural = (bool(one.search(self.being)) for one in (FEMALE, MALE, PLURAL))
        if pronoun.lower() in ("they", "their"):
            return plural or not (female or male)
        return not plural and not (female if pronoun.lower() in ("he", "his") else male)

    def named(self) -> str:
        """The fact that the user has such a relative, with this name."""
        kind = PLURAL.sub("", re.sub(rf"^(?:other|{COUNT}) ", "", self.kind))
        return f"Has {'an' if kind[0] in 'aeiou' else 'a'} {kind} called {self.name}"


USER = Subject()
