"""Find lasting facts in one user message, by rules.

A few forms are sure: "I live in Bern", "my name is Ada". They get a key, and so replace what was
stored under it. Any other lasting statement about oneself is kept in the user's own words and
replaces nothing, so it stays even when it stops being true.

It misses what is said in passing ("Anna rang, you know how sisters are"), believes jokes and reads
only English. Real products ask a language model, and show it the facts already stored.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from memsim.text import fact_rules as rules
from memsim.text.fact import Fact
from memsim.text.fact_rules import ADVERB, BEING, PROPER, WHICH, key_of
from memsim.text.fragments import Claim, extends_value, readings, with_fragments
from memsim.text.lasting import TASK, why_not_lasting
from memsim.text.statements import LONGEST, QUESTION, Clause, Sentence, in_full, own_voice, pattern
from memsim.text.subjects import PLURAL, USER, Subject
from memsim.text.words import is_english

NOT_ENGLISH = "it does not seem to be English, which is all that the rules read"
OWN_WORDS = ("note:", "plan:")  # how the key starts, for a statement that is kept as it was said
NOT_OWN = "it is quoted, pasted or make-believe"

HEAD = pattern(rf"(?:(?:{ADVERB}|am|is|are|do|does|have|has|been|got|not|no longer) )*+")
TAIL = pattern(r"(?: (?:now|these days|too|as well|though|actually|btw|by the way|a lot))*\W*$")
OWN_NAME = pattern(rf"^(?:my (?:first |full )?name is|(?:you can )?call me(?= {PROPER}$)) ")
RELATIVE = pattern(
    rf"(?:my|our) (?P<kind>(?:{WHICH} )*{BEING})"
    rf"(?:(?:'?s name is| is called| is named|(?= {PROPER})) (?P<name>{rules.WORD}))?"
    r"(?: (?P<says>.+))?"
)
PRONOUN = pattern(r"(s?he|his|her)\b(?= (name)?)")
UNSETTLED = pattern(r"\b(?:moved|relocated)\b(?:[^.!?]*\b(?:but|then|until)|.* back in)\b")


class Reading(NamedTuple):
    """A sentence, the facts taken from it, and the reason if there are none."""

    sentence: str
    facts: list[Fact]
    reason: str


def extract_facts(text: str) -> list[Fact]:
    """The facts that one user message states, in order, with each key at most once."""
    return list(_facts_in(text))


@lru_cache(maxsize=1024)  # a slider replays the same chat at each new budget
def _facts_in(text: str) -> tuple[Fact, ...]:
    found: dict[str, Fact] = {}
    for fact in (fact for reading in read_message(text) for fact in reading.facts):
        if not (fact.denies and fact.key in found):  # "I live in Graz, not in Paris"
            found[fact.key] = fact
    return tuple(found.values())


def read_message(text: str) -> list[Reading]:
    """What is made of each sentence of a message. Blocks of code and of quotation are left out."""
    text = text.lower() if text.isupper() else text
    read, reader = [], _Reader(text.islower(), bool(UNSETTLED.search(text[: 4 * LONGEST])))
    for said, sentence in own_voice(text):
        reader.facts = []
        reason = NOT_ENGLISH if not is_english(said) else reader.read(sentence)
        facts = [replace(fact, text=fact.text[0].upper() + fact.text[1:]) for fact in reader.facts]
        read.append(Reading(said, facts, "" if facts else reason))
    return read


@dataclass
class _Reader:
    """Reads statement by statement, and keeps what the next one may lean on."""

    caseless: bool  # the message has no capitals to tell a name by
    unsettled: bool = False  # it tells of a move that may have been undone
    facts: list[Fact] = field(default_factory=list)
    last: Claim = field(default_factory=Claim)
    relative: Subject | None = None  # whom "she" or "he" would mean

    def read(self, sentence: Sentence | None) -> str:
        """Take a sentence's facts, and return the reason to give if there were none."""
        if not sentence or len(sentence.text) > LONGEST:
            return f"it has more than {LONGEST} characters" if sentence else NOT_OWN
        reason = "it supposes, reports or states nothing"
        for head, *rest in with_fragments(sentence):
            if not self.sure(in_full(head.text), rest):
                words = head.text + "".join(map("".join, rest))
                reason = "" if sentence.requested else why_not_lasting(in_full(words))
                if not reason:
                    self.note(rules.as_note(in_full(words)) if sentence.requested else words)
        if sentence.asked or QUESTION.match(sentence.text):
            return "it is a question"
        if sentence.requested and not self.facts:
            self.note(sentence.text)
        return reason or "it is too short"

    def note(self, words: str) -> None:
        """Keep words under a key made of them all, so that they replace nothing."""
        key = key_of(rules.as_note(in_full(words)))
        kind = "plan" if re.match("is (?:planning|moving|going|flying) ", key) else "note"
        self.facts += [Fact(f"{kind}:{key}", words.strip(" ,"))] if " " in words.strip() else []

    def sure(self, text: str, rest: list[Clause]) -> bool:
        """Store a statement under keys, if its form is sure. False if its words must be kept."""
        before, relative, self.relative = len(self.facts), self.relative, None
        if relative and (found := PRONOUN.match(text)) and relative.answers_to(found[1]):
            whom = f"my {relative.kind}" + ("'s" if found[2] else f" {relative.name}".rstrip())
            text = whom + text[found.end() :]
        while rest and extends_value(rest[0], Claim()):
            if not _Reader(self.caseless).clause(text + "".join(rest[0])):
                break
            text, rest = text + "".join(rest[0]), rest[1:]
        if not (who := self.clause(text)):
            return False
        for one in rest:
            if any(self.claim(who, says) for says in readings(one, self.last, one is rest[-1])):
                continue
            if "{" in self.last.key:  # a list is kept whole, but an allergy always has its key
                del self.facts[len(self.facts) if "allergy" in self.last.key else before :]
                return False
            if "and" in one.joint and not why_not_lasting(f"I {one.text}"):
                self.note(one.text if who == USER else f"My {who.kind} {one.text}")
        self.relative = None if rest else self.relative
        return True

    def clause(self, text: str) -> Subject | None:
        """Whom the clause is about, if a rule took it."""
        text = OWN_NAME.sub("I am called ", TAIL.sub("", text, count=1))
        first, _, says = text.partition(" ")
        if first.lower() in ("i", "we"):
            return USER if self.claim(USER, says) else None
        if found := RELATIVE.fullmatch(text):
            who = Subject(found["kind"].lower(), found["being"], found["name"] or "")
            named, before = [Fact(who.key(), who.named())] * bool(who.name), len(self.facts)
            self.last = Claim()
            if self.claim(who, found["says"]) if found["says"] else named:
                self.facts[before:before] = named
                self.relative = None if "{" in self.last.key else who
                return who
        elif (found := rules.MY.fullmatch(text)) and why_not_lasting(text) != TASK:
            key = re.sub(r"^my:fav\w+ ", "favourite:", f"my:{key_of(found['what'])}")
            self.last = Claim("birthday" if key == "my:birthday" else key)
            self.facts.append(Fact(self.last.key, f"{found['what']} {found['x']}"))
            return USER
        return None

    def claim(self, who: Subject, says: str) -> bool:
        """Apply the first rule that matches all that is said of `who`."""
        says, ended = re.subn(r"(?i) any ?(?:more|longer)$", "", TAIL.sub("", says, count=1))
        plain = HEAD.sub("", says, count=1)
        before = says.removesuffix(plain).lower().split()
        denial = "no longer" if ended or "longer" in before else "not" if "not" in before else ""
        says = rules.third_person(before, plain)
        for rule in rules.RULES:
            by_name = self.caseless and rule.key in rules.NAMING and len(says.title()) == len(says)
            if not (found := rule.says.fullmatch(says.title() if by_name else says)):
                continue
            of_task = rule.key in rules.TASTES and why_not_lasting(f"I {plain}")
            if of_task or ((self.unsettled or denial) and re.search("moved|relocated", says)):
                return False
            slots = {name: says[slice(*found.span(name))] for name in found.groupdict()}
            self.keep(who, rule, slots | {"stem": says[: found.start("x")]}, denial)
            if slots.get("more") and not denial:
                self.claim(who, rule.then.format_map(slots))
            return True
        return False

    def keep(self, who: Subject, rule: rules.Rule, slots: dict[str, str], denial: str) -> None:
        """Word the fact that a rule found, and give it its key."""
        value, text, ends = slots["x"], rule.text.format_map(slots), ""
        counted = rule.key.startswith(("likes", "allergy", "eats"))
        key = rule.key.format(x=key_of(rules.singular(value) if counted else value), being="")
        denies: tuple[str, ...] = (value,) if denial and "{" not in rule.key else ()
        denies += ("vegan",) if denies and key_of(value) == "vegetarian" else ()
        self.last = Claim(rule.key, slots["stem"], value, denial)
        if being := slots.get("being", "").lower():
            other = Subject(being, being, value if "kind" in slots else "")
            key, self.relative = other.key(), None if denial else other
            # Having no dog ends all that is known of Max, and having one ends having none.
            ends = other.group() + (":" if denial else " = (?:Does not have|No longer has) ")
            if denial and not re.fullmatch(rf"(?i)(?:an?|any) {being}", value):
                denies, ends = (value,), ""
        text = rules.deny(text, denial) if denial else text
        if who.kind:
            says = rules.with_verb(text, bool(PLURAL.search(who.being)))
            text = f"{who.kind} {who.name}".strip() + f" {says}"
            self.facts.append(Fact(f"{who.key()}:{key}", text, denies, alias=who.alias(key)))
        else:
            self.facts.append(Fact(key, text, denies, ends=ends))
