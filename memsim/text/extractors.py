"""Find lasting facts in one user message, by rules.

A clause that is one simple claim in a sure form is reworded and gets a key: "I live in Bern"
becomes "Lives in Bern", and replaces the last home. Any other lasting statement about oneself is
kept whole, in the user's words, because splitting or shortening it could change what it says.

A claim replaces nothing if the rest of the message leaves it in doubt: see `_Reader.weighed`.

It misses what is said in passing ("Anna rang, you know how sisters are"), believes jokes and reads
only English. Real products ask a language model, and show it the facts already stored.
"""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from memsim.text import fact_rules as rules
from memsim.text import own_words
from memsim.text.fact import UNSURE, Fact
from memsim.text.fact_rules import ADVERB, BEING, PROPER, WHICH, key_of
from memsim.text.fact_store import settled
from memsim.text.lasting import TASK, why_not_lasting
from memsim.text.own_words import is_move, note
from memsim.text.statements import (
    LONGEST,
    QUESTION,
    Sentence,
    governs,
    in_full,
    own_voice,
    pattern,
    statements,
)
from memsim.text.subjects import PLURAL, USER, Subject
from memsim.text.words import is_english

NOT_ENGLISH = "it does not seem to be English, which is all that the rules read"
OWN_WORDS = ("note:", "plan:", UNSURE)  # how the key starts, if a statement is kept as it was said
NOT_OWN = "the rules take it for quoted, pasted or make-believe text"
_NO_FACT = "the rules found no lasting fact about the user in it"  # wording alone cannot say why

# After "not", most adverbs change the sense: "I am not just a teacher".
HEAD = pattern(
    rf"(?:(?:{ADVERB}|am|is|are|do|does|have|has) )*+(?:(?:not|no longer) )?+"
    r"(?:(?:really|actually|currently|have|got|been(?=.* (?:since|for) )) )*+"
)
TAIL = pattern(
    r"(?: (?:now|these days|too|as well|though|actually|btw|by the way|after all|lol))*\W*$"
)
OWN_NAME = pattern(r"^my (?:first |full )?name is ")
CALL_ME = pattern(rf"(?:you can )?call me {PROPER}")  # a name, or a time: it is kept as it was said
RELATIVE = pattern(
    rf"(?:my|our) (?P<kind>(?:{WHICH} )*{BEING})"
    rf"(?:(?:'?s name is| is called| is named|(?= {PROPER})) (?P<name>{rules.WORD}))?"
    r"(?: (?P<says>.+))?"
)
_APPOSITION = pattern(rf"(\bmy (?:\w+ )?{BEING}), (?P<name>(?-i:[A-Z])\w+)(?:,|$)")
PRONOUN = pattern(r"(s?he|his|her)\b(?= (name)?)")
# "Write a bio", "Help me practise" and "You are a pirate" may each set a scene.
ORDER = pattern(r"(?!(?:i|we|my|our|i?t|s?he|the)\b|\w+ed )\w+ (?:an?|the|me|my)\b|let's |you\b")


class Reading(NamedTuple):
    """A sentence, the facts taken from it, and the reason if there are none."""

    sentence: str
    facts: list[Fact]
    reason: str
    sign: str = ""  # what in its wording made the rules pass it over, if they can tell


def extract_facts(text: str) -> list[Fact]:
    """The facts that one user message states, in order, with each key at most once."""
    return list(_facts_in(text))


@lru_cache(maxsize=1024)  # a slider replays the same chat at each new budget
def _facts_in(text: str) -> tuple[Fact, ...]:
    found: dict[str, Fact] = {}
    for fact in (fact for reading in read_message(text) for fact in reading.facts):
        if fact.guess and fact.key in found:
            fact = settled(fact, {key: one.text for key, one in found.items()}, ())
        # In "I live in Graz, not in Paris", the denial must not take the place of Graz.
        if fact.key not in found or not (fact.denies or fact.guess):
            found[fact.key] = fact
    return tuple(found.values())


def read_message(text: str) -> list[Reading]:
    """What is made of each sentence of a message. Blocks of code and of quotation are left out."""
    text = text.lower() if text.isupper() else text
    read = []
    sentences = list(own_voice(text))
    spoken = [sentence.text if sentence else said for said, sentence in sentences]
    reader = _Reader(text.islower(), ". ".join(filter(None, spoken))[: 4 * LONGEST])
    for said, sentence in sentences:
        reader.facts = []
        reader.said = said
        reader.sign = ""
        reason = NOT_ENGLISH if not is_english(said) else reader.read(sentence)
        facts = [_capitalised(fact) for fact in reader.facts]
        read.append(Reading(said, facts, "") if facts else Reading(said, [], reason, reader.sign))
    return read


def _capitalised(fact: Fact) -> Fact:
    instead = fact.instead and _capitalised(fact.instead)
    return replace(fact, text=fact.text[0].upper() + fact.text[1:], instead=instead)


@dataclass
class _Reader:
    """Reads statement by statement, and keeps what the next one may lean on."""

    caseless: bool  # the message has no capitals to tell a name by
    message: str  # without its greetings and other filler
    said: str = ""  # the sentence as it was typed
    facts: list[Fact] = field(default_factory=list)
    sign: str = ""  # why the last statement did not seem lasting
    relative: Subject | None = None  # whom "she" or "he" would mean
    doubt: int = 0  # 1 after anything but a sure claim, and 2 after what may set a scene

    def read(self, sentence: Sentence | None) -> str:
        """Take a sentence's facts, and return the reason to give if there were none."""
        if not sentence or len(sentence.text) > LONGEST:
            return f"it has more than {LONGEST} characters" if sentence else NOT_OWN
        self.facts += [] if sentence.asked else own_words.swap(sentence.text)
        if self.facts:
            return ""
        sentence = sentence._replace(text=_APPOSITION.sub(r"\1 \g<name>", sentence.text))
        front = ""  # a phrase such as "Hypothetically", which may govern the rest of the sentence
        for number, (head, rest) in enumerate(statements(sentence, self.is_sure)):
            head, wrong = self.resolved(head), own_words.wrong_versions(head, rest)
            old = [fact for text in wrong for fact in self.sure(text)[-1:] or note(text, "")]
            rest = "" if wrong and self.is_sure(head) else rest  # only the right value is kept
            wanted = sentence.requested or (not rest and any(map(self.sure, wrong)))
            new = self.statement(head, rest, wanted)
            new = own_words.ending(new, [fact for fact in old if fact not in new])
            insists = sentence.requested or bool(wrong)
            self.facts += [self.weighed(fact, front, head, rest, insists) for fact in new]
            if not any(fact.rule for fact in new):
                self.doubt = self.doubt or 1
            if not number and not new and governs(head + rest, sentence.text):
                front = f"{head}{rest}, "
        if sentence.text and not self.facts:
            is_order = not sentence.asked and ORDER.match(sentence.text)
            self.doubt = max(self.doubt, 2 if front or is_order else 1)
        if sentence.asked or QUESTION.match(sentence.text):
            self.sign = ""
            return "it is a question"
        if sentence.requested and not self.facts:
            self.facts += note(sentence.text, self.said)
        return _NO_FACT

    def weighed(self, fact: Fact, front: str, head: str, rest: str, insists: bool) -> Fact:
        """The fact as it is, if nothing around it leaves it in doubt, and otherwise as a guess.

        Words that the rules do not understand could mean "just suppose". With a doubt of 1, the
        claim is kept beside any rival. With 2, it only fills an empty key. A sign of a correction,
        such as "now", "sorry" or "not", takes away one.
        """
        words = front + head + rest
        doubt = 2 if front else max(self.doubt, 1 if rest else 0)
        denies = own_words.DENIAL.search(in_full(head))
        if insists or denies or own_words.CHANGE.search(self.said):
            doubt -= 1
        if front:
            fact = replace(fact, text=words, rule="")
        if own_words.ADDS.search(self.said) and not denies and not fact.key.startswith(rules.LISTS):
            return own_words.added(replace(fact, ends=""), self.said.rstrip(".!"))
        return own_words.hedged(fact, words, keep=doubt == 1) if doubt > 0 else fact

    def sure(self, text: str) -> list[Fact]:
        """The facts in a clause that is one simple claim."""
        reader = _Reader(self.caseless, self.message, self.said)
        reader.clause(in_full(text))
        return reader.facts

    def is_sure(self, text: str) -> bool:
        """Whether a clause is complete. One that could open a list is not: "I like books"."""
        return any(not f.denies and not f.key.startswith(rules.LISTS) for f in self.sure(text))

    def resolved(self, head: str) -> str:
        """With "she" or "he" spelt out, if it makes a sure claim about the relative just named."""
        relative = self.relative
        self.relative = None
        if relative and (found := PRONOUN.match(in_full(head))) and relative.answers_to(found[1]):
            whom = f"my {relative.kind}" + ("'s" if found[2] else f" {relative.name}".rstrip())
            if self.sure(spelt_out := whom + found.string[found.end() :]):
                return spelt_out
        return head

    def statement(self, head: str, rest: str, requested: bool) -> list[Fact]:
        reader = _Reader(self.caseless, self.message, self.said)
        if reader.clause(in_full(head + rest)):
            self.relative = reader.relative
            return reader.facts
        judged = head if re.search(r"(?i) but (?:i|it|they)\b", rest) else head + rest
        self.sign = why_not_lasting(in_full(judged))
        lasts = requested or not self.sign or CALL_ME.fullmatch(head + rest) or is_move(head)
        opening = self.sure(head) if rest else []
        if opening and (lasts or not opening[-1].key.startswith(rules.TASTE_PREFIXES)):
            return own_words.whole(opening, head, rest, self.said)
        words = rules.as_note(in_full(head)) if requested and not rest else head + rest
        return note(words, self.said, head + rest) if lasts else []

    def clause(self, text: str) -> bool:
        """Whether a rule took all of the clause."""
        text = OWN_NAME.sub("I am called ", TAIL.sub("", text, count=1))
        first, _, says = text.partition(" ")
        if first.lower() == "i" or (first.lower() == "we" and not re.match(r"are (\d|call)", says)):
            return bool(self.claim(USER, says))
        if found := RELATIVE.fullmatch(text):
            who = Subject(found["kind"].lower(), found["being"], found["name"] or "")
            renames = own_words.SLIP.search(self.said) and "other" not in who.kind
            alias = f"{who.group()}:(?!{WHICH})[^:]+" if renames and not found["says"] else ""
            if who.name:
                self.facts.append(Fact(who.key(), who.named(), alias=alias, rule="My … is called…"))
            if key := self.claim(who, found["says"]) if found["says"] else who.name:
                self.relative = None if "{" in key else who
                return True
            self.facts.clear()
        one = not found or re.fullmatch(rules.ONLY_ONE, found["being"].lower())
        if one and (found := rules.MY.fullmatch(text)) and why_not_lasting(text) != TASK:
            text = f"{found['what']} {found['x']}"
            self.facts.append(Fact(rules.my_key(found), text, rule="My … is…"))
        return bool(self.facts)

    def claim(self, who: Subject, says: str) -> str:
        """Apply the first rule that matches all that is said of `who`, and return its key."""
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
            if of_task or (rule.name == rules.MOVE and (denial or not self.moved_home(found["x"]))):
                return ""
            slots = {name: says[slice(*found.span(name))] for name in found.groupdict()}
            if denial and slots.get("more"):  # "I am not a nurse at Elmfield" denies neither
                return ""
            how = "severely " if "severely" in before else ""
            self.keep(who, rule, slots | {"stem": says[: found.start("x")], "how": how}, denial)
            if slots.get("more"):
                self.claim(who, rule.then.format_map(slots))
            return rule.key
        return ""

    def moved_home(self, place: str) -> bool:
        """Whether a move is to a new home. People also move to firms, teams and products.

        Only a capital marks the name, so the message must say that they live there, or be nothing
        but "I have moved to Pune".
        """
        bare = rf"(?:i have|my .+ has) (?:{ADVERB} )?\w+ (?:back )?to {re.escape(place)}(?: now)?"
        lives = re.search(rf"(?i)\blives? in {re.escape(place)}\b", self.message)
        return bool(lives or re.fullmatch(f"(?i){bare}", in_full(self.message)))

    def keep(self, who: Subject, rule: rules.Rule, slots: dict[str, str], denial: str) -> None:
        """Word the fact that a rule found, and give it its key."""
        value = slots["x"]
        text = rule.text.format_map(slots)
        ends = ""
        counted = rule.key.startswith(("likes", "allergy", "eats"))
        key = rule.key.format(x=key_of(rules.singular(value) if counted else value), being="")
        denies: tuple[str, ...] = (value,) if denial and "{" not in rule.key else ()
        denies += ("vegan",) if denies and key_of(value) == "vegetarian" else ()
        if being := slots.get("being", "").lower():
            named = "kind" in slots
            other = (
                Subject(being, being, value) if named else Subject(value.split(" ", 1)[1], being)
            )
            key = other.key()
            self.relative = None if denial else other
            # Having no dog ends all that is known of Max, and having one ends having none.
            ends = other.group() + (":" if denial else " = (?:Does not have|No longer has) ")
            if denial and not re.fullmatch(rf"(?i)(?:an?|any) {being}", value):
                denies = (value,)
                ends = ""
        text = rules.deny(text, denial) if denial else text
        ends = ends or own_words.outdated(self.said, key_of(slots["stem"] + value), bool(denial))
        has_changed = rule.name == rules.MOVE or own_words.CHANGE.search(self.said)
        if key == "home" and has_changed and not denial:
            ends = own_words.other_homes(value)
        fact = Fact(key, text, denies, ends=ends, rule=rule.name)
        if who.kind:
            says = rules.with_verb(text, bool(PLURAL.search(who.being)))
            text = f"{who.kind} {who.name}".strip() + f" {says}"
            fact = replace(fact, key=f"{who.key()}:{key}", text=text, alias=who.alias(key), ends="")
        # "A sister" is no count of sisters, and "my friend" may be another one each time.
        uncounted = being and "kind" not in slots and not re.match(rules.COUNT, value, re.I)
        if uncounted and not denial:
            fact = replace(fact, guess=True, alias="")
        elif who.is_anyone() and not denial:
            fact = own_words.added(fact, text)
        self.facts.append(fact)
