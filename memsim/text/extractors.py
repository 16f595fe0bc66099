"""Find lasting facts in one user message, by rules.

It finds plain statements: name, age, home, work, family, pets, diet, allergies, likes, languages,
tools, plans, "my X is Y", and whatever follows "remember that". It leaves alone questions,
hypotheticals, quotations, code, the past and passing states.

It fails wherever the wording is not in its table, and on anything said in passing: "Anna rang,
you know how sisters are" gives nothing. It believes jokes, reads only English, and leans on
capitals to tell "I'm Sam" from "I'm tired". It sees one message and never the store, so it cannot
tell a second dog from a corrected name.

Real products ask a language model to extract facts, and show it the facts already stored. That
catches far more, costs a further request, and can store things that were never said.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from memsim.text import fact_rules as words
from memsim.text import statements
from memsim.text.fact import Fact
from memsim.text.fact_rules import key_of
from memsim.text.statements import LONGEST, Clause, Sentence, pattern

ADVERB = words.any_of("""really also still just now currently actually recently finally always only
    absolutely totally quite mostly mainly usually originally severely very highly both definitely
    much strictly happily generally already deathly seriously mildly fully""")
HEAD = pattern(
    rf"(?:(?:{ADVERB}|am|is|are|do|does|have|has|been|got(?= )|not|no longer|never|no) )*+"
)
VERB = words.any_of("""am is are was do does have has cannot lives? works? loves? likes? hates? got
    enjoys? speaks? uses? plays? owns? drives? eats? prefers? teach(?:es)? stud(?:y|ies) moved grew
    relocated turned no_longer never""")
STARTS_WITH_VERB = pattern(rf"(?:{ADVERB} )*{VERB}")
RELATIVE = pattern(
    rf"(?:my|our) (?P<kind>(?:{words.WHICH} )*{words.BEING})"
    rf"(?:'?s?'? names? (?:is|are) (?P<called>.+)| (?:is|are) (?:called|named) (?P<named>.+)"
    rf"|(?: (?!{VERB}|{ADVERB})(?P<name>{words.NAME}))?(?: (?P<says>.+))?)"
)
APPOSITION = pattern(rf"(\bmy (?:\w+ )?(?:{words.KIN}|{words.PET})), (\w+)(?:,|$)")
NAME_FIRST = pattern(rf"({words.NAME}) is ((?:my|our) (?:{words.WHICH} )*{words.BEING})")
FAVOURITE_LAST = pattern(rf"(?!{words.VAGUE})(.+) (?:is|are) (my fav\w* .+)")
MY = pattern(r"(?:my|our) (?:new |current )?(?P<what>\S+(?: \S+){0,3}?) (?P<is>is|are) (?P<x>.+)")
OWN_NAME = pattern(
    r"(?:my (?:first |full )?name is|(?:you can |just |\w+ )?calls? me) (?!back|an? )"
)
BARE_NAME = pattern(rf"{words.NAME}(?: {words.NAME})?")
NOT_A_NOUN = pattern(
    rf"\b(?!(?<=at )work)(?:{VERB}|{words.VAGUE}|they|s?he|need|want|thank|help|give|tell)\b"
)
DANGLING = pattern(r"\b(?:to|for|of|with|an|the|it|you|your)$")
ANY_MORE = pattern(r" (?:any ?more|any longer)$")
INTRODUCTION = pattern(
    r"\W*(?:hi|hello|hey)\b|i\W?a?m \w+(?:, (?:\d|an? )| from |,? (?:and )?i (?:live|work) )"
)
FLEETING = pattern(rf"{words.STATE}|{words.VAGUE}|(?:{ADVERB}|my)\b")
PRONOUN = pattern(r"(?:s?he|who|they)(?: (?P<says>.+))|(?:his|her|its|their) names? (?P<name>.+)")
ASIDE = pattern(rf"(?:{ADVERB}|especially|like|with|in|at|on|for|to|from)\b")
ACTIVITY = pattern(r"\w+ing\b")
PLURAL = pattern(r"(?<=[^s])s$|(?<=child)ren$")


def extract_facts(text: str) -> list[Fact]:
    """The facts that one user message states, in order, with each key at most once."""
    if not statements.FIRST_PERSON.search(text):
        return []
    caseless = text.islower() or text.isupper()
    reader = _Reader(introducing=caseless and bool(INTRODUCTION.match(text)))
    for sentence in statements.sentences(text):
        reader.read(sentence)
    return list(reader.facts.values())


class _Subject(NamedTuple):
    """Whom a clause is about: the user, or "my older sister Anna"."""

    kind: str = ""
    being: str = ""
    name: str = ""

    def key(self) -> str:
        """The prefix that keeps this subject's facts apart from the user's own."""
        being = key_of(PLURAL.sub("", self.being))
        if re.fullmatch(words.ONLY_ONE, being):
            return being
        parts = ["pet" if re.fullmatch(words.PET, being) else "", being, key_of(self.name)]
        return ":".join(filter(None, parts))


USER = _Subject()


@dataclass
class _Reader:
    """Reads clause by clause, and keeps what the next clause may lean on."""

    introducing: bool  # the message has no capitals to go by, and opens like an introduction
    facts: dict[str, Fact] = field(default_factory=dict)
    subject: _Subject = USER
    relative: _Subject | None = None  # whom "she" or "he" would mean
    unnamed: bool = False  # the last clause brought in a relative, but no name
    stem: str = ""  # the last clause up to its value, to which a list may add more values

    def read(self, sentence: Sentence) -> None:
        last, missed, found = "", [], False
        self.subject, self.stem, self.unnamed = USER, "", False
        text = APPOSITION.sub(r"\1 \2", sentence.text)
        for clause in statements.clauses(sentence._replace(text=text)):
            if self.statement(clause.text):
                last, found = clause.text, True
            elif not (last and self.continuation(clause, last)):
                last = ""
                missed.append(clause.text)
        if sentence.requested:
            for note in missed if found or sentence.asked else [sentence.text]:
                self.note(note)

    def statement(self, text: str) -> bool:
        """Read a clause that has a subject of its own."""
        if found := OWN_NAME.match(text):
            return self.claim(USER, "is called " + text[found.end() :])
        first, _, rest = text.partition(" ")
        if first.lower() in ("i", "we"):
            return self.claim(USER, rest) or self.introduction(USER, rest)
        if found := NAME_FIRST.fullmatch(text):
            text = f"{found[2]} is called {found[1]}"
        elif found := FAVOURITE_LAST.fullmatch(text):
            text = f"{found[2]} is {found[1]}"
        if found := RELATIVE.fullmatch(re.sub(r"(?i)'s (?=called |named |an? )", " is ", text)):
            who = self.relative = _Subject(
                found["kind"].lower(), found["being"], found["name"] or ""
            )
            if name := found["called"] or found["named"]:
                return self.claim(who, f"is called {name}")
            # Without a capital, only what follows can tell "my mum ann" from "my mum rang".
            said = self.claim(who, found["says"] or "")
            if who.name.istitle() or (who.name and said):
                return self.claim(who, f"is called {who.name}")
            self.relative = who._replace(name="")
            return said or (not who.name and self.introduction(who, found["says"] or ""))
        if self.relative and (found := PRONOUN.fullmatch(text)):
            called = re.sub(r"^\S+", "is called", found["name"] or "")
            return self.claim(self.relative, found["says"] or called)
        found = MY.fullmatch(text)
        return found is not None and self.attribute(*found.groups())

    def continuation(self, clause: Clause, last: str) -> bool:
        """Read a clause that borrows its subject, or its verb too, from the last."""
        text, who, stem = clause.text, self.subject, self.stem
        if STARTS_WITH_VERB.match(text):
            return self.claim(who, text)
        if stem and text.lower().startswith("not "):
            return self.claim(who, f"not {stem}{text[4:]}")
        noun = len(text.split()) <= 4 and not NOT_A_NOUN.search(text)
        # "I love hiking, cooking" is a list; "I love hiking, so good" is not.
        alike = not FLEETING.fullmatch(text) or bool(ACTIVITY.match(text))
        if stem and noun and alike and not ASIDE.match(text) and self.claim(who, stem + text):
            return True
        owned = noun and re.match(words.SOME, text.lower())
        if (owned and self.claim(who, f"has {text}")) or self.claim(who, f"is {text}"):
            return True
        if self.relative and self.unnamed and BARE_NAME.fullmatch(text) and len(text.split()) == 1:
            return self.claim(self.relative, f"is called {text}")  # "two cats, Pip and Milo"
        # One value with a joint inside it: "Portland, Oregon" or "fish and chips".
        joins = clause.joint in (" and ", " & ", ", ") and (
            text.istitle() or text[0].isdigit() or (" " not in text and clause.joint != ", ")
        )
        return (
            noun
            and joins
            and not FLEETING.match(text)
            and self.statement(last + clause.joint + text)
        )

    def claim(self, who: _Subject, says: str) -> bool:
        """Apply the first rule that matches what is said of `who`."""
        says, ended = ANY_MORE.subn("", says)
        head = HEAD.match(says)
        assert head  # the pattern matches the empty string
        before = head[0].lower().split()
        denied = not {"not", "no", "never"}.isdisjoint(before)
        denial = "" if not denied else "no longer" if ended or "longer" in before else "not"
        says = words.third_person(before, says[head.end() :])
        for rule in words.RULES:
            if (found := rule.says.fullmatch(says)) and not DANGLING.search(found["x"]):
                return self.keep(who, rule, found, denial)
        return False

    def keep(self, who: _Subject, rule: words.Rule, found: re.Match[str], denial: str) -> bool:
        """Word the fact that a rule found, and store it unless it is an idle denial."""
        slots = found.groupdict("") | {"all": found[0], "stem": found[0][: found.start("x")]}
        key = rule.key.format(x=key_of(slots["x"]), being="")
        text = rule.text.format_map(slots | {"at": slots.get("at", "").lower()})
        self.subject = who
        self.stem = f"{denial} {slots['stem']}".lstrip() if "{x}" in rule.key else ""
        self.unnamed = rule.key == "{being}" and not denial
        if "being" in slots:
            name = slots["x"] if "kind" in slots else ""
            self.relative = _Subject(slots["being"].lower(), slots["being"], name)
            key = self.relative.key()
        if who.kind and key == "name":
            self.relative = self.subject = who._replace(name=slots["x"])
            self.stem = "is called " if PLURAL.search(who.being) else ""
            key, text = self.subject.key(), _has(self.subject)
        elif who.kind:
            key = f"{who.key()}:{key}"
        denies: tuple[str, ...] = ()
        if denial:
            if "{" not in rule.key:
                if key in self.facts:
                    return False
                # "I'm not vegetarian" rules out vegan too.
                denies = (
                    (slots["x"], "vegan") if key_of(slots["x"]) == "vegetarian" else (slots["x"],)
                )
            text = words.deny(text, denial)
        if who.kind and rule.key != "name":
            text = f"{who.kind} {who.name}".strip() + " " + words.with_verb(text)
        self.add(key, text, denies)
        if rule.then and slots["more"] and not denial:
            _ = self.claim(who, rule.then.format_map(slots)) or self.claim(
                who, f"is {slots['more']}"
            )
        return True

    def introduction(self, who: _Subject, says: str) -> bool:
        """ "I am Sam" is a name if it has a capital, or opens an introduction."""
        verb, _, name = says.partition(" ")
        name, _, origin = name.partition(" from ")
        if verb.lower() not in ("am", "is") or not BARE_NAME.fullmatch(name):
            return False
        if not (name.istitle() or (self.introducing and " " not in name)):
            return False
        return self.claim(who, f"is called {name}") | self.claim(who, f"is from {origin}")

    def attribute(self, what: str, verb: str, value: str) -> bool:
        """ "My X is Y", unless X belongs to the conversation or Y will soon pass."""
        thing = key_of(what)
        favourite = re.match(r"fav\w* (.+)", thing)
        if thing in ("age", "job", "home"):
            return self.claim(USER, f"is {value}") or self.claim(USER, f"is a {value}")
        if NOT_A_NOUN.search(what) or re.search(rf"\b{words.PASSING}$", thing) and not favourite:
            return False
        dated = re.match(rf"(?i)(?:on|in|at) (?:the )?(?:\d|{words.DATE})", value)
        if FLEETING.match(value) and not (dated or re.search(rf"\b{words.LASTING}", thing)):
            return False
        self.subject, self.stem, self.unnamed = USER, "", False
        key = f"favourite:{favourite[1]}" if favourite else f"my:{thing}"
        self.add(thing if thing == "birthday" else key, f"{what} {verb.lower()} {value}")
        return True

    def note(self, text: str) -> None:
        """Keep what the user asked to have kept, although no rule knows it."""
        first, _, rest = text.partition(" ")
        if first.lower() in ("i", "my"):
            text = words.third_person([], rest) if first.lower() == "i" else rest
        if rest and len(text) <= LONGEST:
            self.add(f"note:{key_of(text)}", text)

    def add(self, key: str, text: str, denies: tuple[str, ...] = ()) -> None:
        self.facts[key] = Fact(key, text[0].upper() + text[1:], denies)


def _has(who: _Subject) -> str:
    kind = PLURAL.sub("", re.sub(r"^(?:other|two) ", "", who.kind))
    return f"Has {'an' if kind[0] in 'aeiou' else 'a'} {kind} called {who.name}"
