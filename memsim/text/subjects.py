"""Whom a clause is about, and whom a "he" or "she" after it may mean."""

import re
from typing import NamedTuple

from memsim.text import fact_rules as words
from memsim.text.fact_rules import any_of, key_of, one_or_more
from memsim.text.statements import pattern

PLURAL = pattern(r"(?<=[^s])s$|(?<=child)ren$")
FEMALE = pattern(r"wife|girl|mother|mum|mom|sister|daughter|aunt|niece|gran(?:ny|dma)?\b")
MALE = pattern(r"husband|boy|father|dad|brother|son|uncle|nephew|grandpa")
MANY = pattern(r"friend|colleague|\w+mate|neighbou?r|cousin")  # "my friend" could be anyone
RANK = pattern(r"\b(?:(?:old|young|eld)e(?:r|st)|other)\b")
STRANGER = any_of("man woman guy lady someone somebody person people with married engaged")
SOMEONE_ELSE = pattern(rf"\b(?:{one_or_more(words.KIN)}|{STRANGER})|(?:likes|loves|hates) ")
NO_OBJECT = pattern(rf"(?:\S+(?: (?:me|us|yesterday|today|earlier|last night|{words.WHEN}))*)?")


class Subject(NamedTuple):
    """The user, or "my older sister Anna"."""

    kind: str = ""
    being: str = ""
    name: str = ""

    def group(self) -> str:
        """The start of the key, which every sister shares."""
        being = key_of(PLURAL.sub("", self.being))
        return f"pet:{being}" if re.fullmatch(words.PET, being) else being

    def key(self) -> str:
        """The prefix that keeps this subject's facts apart from everyone else's."""
        if re.fullmatch(words.ONLY_ONE, self.group()):
            return self.group()
        rank = RANK.search(self.kind)
        return ":".join(
            filter(None, [self.group(), key_of(self.name or (rank[0] if rank else ""))])
        )

    def alias(self, topic: str) -> str:
        """A pattern for this topic's key had the name been left out, or had it been given."""
        if MANY.fullmatch(self.group()) or "other" in self.kind.split():
            return ""
        name = "[^:]+:" if self.key() == self.group() else ""
        return f"{re.escape(self.group())}:{name}{re.escape(topic)}"

    def answers_to(self, pronoun: str) -> bool:
        """Whether the pronoun agrees in number and gender."""
        pronoun, plural = pronoun.lower(), bool(PLURAL.search(self.being))
        female, male = FEMALE.search(self.being), MALE.search(self.being)
        if pronoun in ("they", "their"):
            return plural or not (female or male)
        if pronoun in ("he", "his", "she", "her"):
            return not plural and not (female if pronoun in ("he", "his") else male)
        return True

    def named(self) -> str:
        """The fact that the user has such a relative, with this name."""
        kind = PLURAL.sub("", re.sub(rf"^(?:other|{words.COUNT}) ", "", self.kind))
        return f"Has {'an' if kind[0] in 'aeiou' else 'a'} {kind} called {self.name}"


USER = Subject()
