"""Find lasting facts in one user message, by rules.

It finds plain statements: name, age, home, work, family, pets, diet, allergies, likes, languages,
tools, plans, "my X is Y", and whatever follows "remember that". It leaves alone questions,
hypotheticals, quotations, code, the past and passing states.

It fails wherever the wording is not in its table, and on anything said in passing: "Anna rang,
you know how sisters are" gives nothing. It believes jokes, reads only English, and leans on
capitals to tell "I'm Sam" from "I'm tired".

It cannot know every place, people or product. "I live in Excel" is believed. "We moved to X" sets
the home unless X is a well-known product or department, or is not written like a place name. A bare
"I'm X" is taken for a name unless X is a well-known people, but replaces no name already known.

It sees one message and never the store, so it cannot tell a second dog from a corrected name.

Real products ask a language model to extract facts, and show it the facts already stored. That
catches far more, costs a further request, and can store things that were never said.
"""

import re
from dataclasses import dataclass, field, replace

from memsim.text import fact_rules as words
from memsim.text import fragments, statements
from memsim.text.fact import Fact
from memsim.text.fact_rules import ADVERB, VERB, key_of
from memsim.text.fragments import BARE_NAME, FLEETING, NOT_A_NOUN, Claim
from memsim.text.statements import LONGEST, Clause, Sentence, pattern
from memsim.text.subjects import NO_OBJECT, PLURAL, SOMEONE_ELSE, USER, Subject

HEAD = pattern(
    rf"(?:(?:{ADVERB}|am|is|are|do|does|have|has|been|got(?= )|not|no longer|never|no) )*+"
)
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
OWN_NAME = pattern(r"my (?:first |full )?name is (?!an? )")
CALL_ME = pattern(rf"(?:you can |just |\w+ )?calls? me (?={words.NAME})")
CALL_ME_BUT = pattern(r"^call me [\w -]{1,30},? but ")  # "Call me old-fashioned, but"
DANGLING = pattern(r"\b(?:to|for|of|with|an|the|it|you|your)$")
ANY_MORE = pattern(r" (?:any ?more|any longer)$")
INTRODUCTION = pattern(
    r"\W*(?:hi|hello|hey)\b|i\W?a?m \w+(?:, (?:\d|an? )| from |,? (?:and )?i (?:live|work) )"
)
NAMING = pattern(r"\W*(?:hi|hello|hey|actually|sorry|no|correction)\b")
PRONOUN = pattern(r"(?:s?he|who|they)(?: (?P<says>.+))|(?:his|her|its|their) names? (?P<name>.+)")
PRODUCT = pattern(rf"(?:\S+ )?{words.NOT_A_PLACE}(?: [\d.]+)?$|\S+ [\d.]+$")
LANDSCAPE = pattern(r"the (?:coast|country)|an? ")
HAS_NONE = r"(?::[^=]*)? = (?:Does not have|No longer has) (?:an? |any )?\S+$"
TASTES = ("likes:{x}", "allergy:{x}", "eats:{x}")


def extract_facts(text: str) -> list[Fact]:
    """The facts that one user message states, in order, with each key at most once."""
    if not statements.FIRST_PERSON.search(text):
        return []
    caseless = text.islower() or text.isupper()
    reader = _Reader(caseless, bool(INTRODUCTION.match(text)), bool(NAMING.match(text)))
    for sentence in statements.sentences(text):
        reader.read(sentence)
    return list(reader.facts.values())


@dataclass
class _Reader:
    """Reads clause by clause, and keeps what the next clause may lean on."""

    caseless: bool  # the message has no capitals to go by
    introducing: bool  # it opens like an introduction
    naming: bool  # it opens with a greeting or a correction, so "I'm Sam" is meant as a name
    facts: dict[str, Fact] = field(default_factory=dict)
    subject: Subject = USER
    relative: Subject | None = None  # whom "she" or "he" would mean
    last: Claim = field(default_factory=Claim)

    def read(self, sentence: Sentence) -> None:
        last, missed, found = "", [], False
        self.subject, self.last = USER, Claim()
        text = APPOSITION.sub(r"\1 \2", CALL_ME_BUT.sub("", sentence.text))
        clauses = list(statements.clauses(sentence._replace(text=text)))
        mentioned = set()
        for clause in clauses:
            before = self.relative
            if self.statement(clause.text):
                last, found = clause.text, True
            elif not (last and self.continuation(clause, last, clause is clauses[-1])):
                last = ""
                missed.append(clause.text)
                if self.relative is before:  # what was not understood may bring in someone new
                    self.relative = None
            if self.relative:
                mentioned.add(self.relative.being)
        if not clauses or len(mentioned) > 1:  # after "a son and a brother", "he" could be either
            self.relative = None
        if sentence.requested:
            for note in missed if found or sentence.asked else [sentence.text]:
                if " " in note and len(note) <= LONGEST:
                    self.add(Fact(f"note:{key_of(words.as_note(note))}", words.as_note(note)))

    def statement(self, text: str) -> bool:
        """Read a clause that has a subject of its own."""
        if found := OWN_NAME.match(text) or CALL_ME.match(text):
            name = text[found.end() :]
            doubtful = found.re is CALL_ME and name.islower() and not self.caseless
            return not doubtful and self.claim(USER, f"is called {name}")
        first, _, rest = text.partition(" ")
        if first.lower() in ("i", "we"):
            return self.claim(USER, rest) or self.introduction(USER, rest)
        if found := NAME_FIRST.fullmatch(text):
            text = f"{found[2]} is called {found[1]}"
        elif found := FAVOURITE_LAST.fullmatch(text):
            text = f"{found[2]} is {found[1]}"
        if found := RELATIVE.fullmatch(re.sub(r"(?i)'s (?=called |named |an? )", " is ", text)):
            return self.about_relative(found)
        if self.relative and (found := PRONOUN.fullmatch(text)):
            called = re.sub(r"^\S+", "is called", found["name"] or "")
            agrees = self.relative.answers_to(first)
            return agrees and self.claim(self.relative, found["says"] or called)
        found = MY.fullmatch(text)
        return found is not None and self.attribute(*found.groups())

    def about_relative(self, found: re.Match[str]) -> bool:
        """Read a clause that opens with "my sister" or the like."""
        who = self.relative = Subject(found["kind"].lower(), found["being"], found["name"] or "")
        if name := found["called"] or found["named"]:
            return self.claim(who, f"is called {name}")
        says = found["says"] or ""
        said = self.claim(who, says)
        # Without a capital, only what follows can tell "my mum ann" from "my mum rang".
        if who.name.istitle() or (who.name and said):
            self.add(Fact(who.key(), who.named()))
            if not said:
                self.subject, self.last = who, Claim()
                self.relative = who if NO_OBJECT.fullmatch(says) else None
            return True
        if said or (not who.name and self.introduction(who, says)):
            return True
        alone = NO_OBJECT.fullmatch(f"{who.name} {says}".strip())  # not "my wife met a man"
        self.relative = who._replace(name="") if alone else None
        return False

    def continuation(self, clause: Clause, last: str, final: bool) -> bool:
        """Read a clause that borrows its subject, or its verb too, from the last."""
        text, who, claim = clause.text, self.subject, self.last
        if STARTS_WITH_VERB.match(text):
            return self.claim(who, text)
        if any(self.claim(who, says) for says in fragments.readings(clause, claim, final)):
            return True
        unnamed = claim.key == "{being}" and not claim.denial
        if self.relative and unnamed and BARE_NAME.fullmatch(text) and " " not in text:
            return self.claim(self.relative, f"is called {text}")  # "two cats, Pip and Milo"
        return fragments.extends_value(clause, claim) and self.statement(last + clause.joint + text)

    def claim(self, who: Subject, says: str) -> bool:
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

    def keep(self, who: Subject, rule: words.Rule, found: re.Match[str], denial: str) -> bool:
        """Word the fact that a rule found, and store it unless it is an idle denial."""
        slots = found.groupdict("") | {"all": found[0], "stem": found[0][: found.start("x")]}
        value = slots["x"]
        key = rule.key.format(
            x=key_of(words.singular(value) if rule.key in TASTES else value), being=""
        )
        text = rule.text.format_map(slots | {"at": slots.get("at", "").lower()})
        if key == "moved":
            if denial:
                return False
            key, text = ("home", text) if self.is_place(value) else (key, f"Moved to {value}")
        self.subject, self.last = who, Claim(rule.key, slots["stem"], value, denial)
        alias, ends, denies = "", "", [value] if denial and "{" not in rule.key else []
        if "being" in slots:
            name = value if "kind" in slots else ""
            other = Subject(slots["being"].lower(), slots["being"], name)
            key, self.relative = other.key(), None if denial or who.kind else other
            if name and PLURAL.search(other.being):
                text, self.last = other.named(), self.last._replace(key="names")
            if denial and (name or not re.fullmatch(rf"(?i)(?:an? |any )?{other.being}", value)):
                denies = [value]  # having no big dog leaves the small one
            elif not who.kind:
                ends = re.escape(other.group()) + (":" if denial else HAS_NONE)
        elif who.kind and SOMEONE_ELSE.search(found[0]) or re.search(words.KIN, found[0].lower()):
            self.relative = None
        if who.kind and key == "name":
            self.relative = self.subject = who._replace(name=value)
            self.last = self.last._replace(key="names" if PLURAL.search(who.being) else "name")
            key, text = self.subject.key(), self.subject.named()
        elif who.kind:
            key, alias = f"{who.key()}:{key}", who.alias(key)
        if denial:
            if denies and key in self.facts:
                return False
            denies += ["vegan"] if key_of(value) == "vegetarian" else []  # which it rules out too
            text = words.deny(text, denial)
        if who.kind and rule.key != "name":
            plural = bool(PLURAL.search(who.being)) and not who.name
            text = f"{who.kind} {who.name}".strip() + " " + words.with_verb(text, plural)
        self.add(Fact(key, text, tuple(denies), alias=alias, ends=ends))
        if rule.then and slots["more"] and not denial:
            last = self.last
            if not self.claim(who, rule.then.format_map(slots)):
                self.claim(who, f"is {slots['more']}")
            self.last = last
        return True

    def is_place(self, name: str) -> bool:
        """Whether to move to this is to move house."""
        common_noun = name.islower() and not self.caseless and not LANDSCAPE.match(name)
        return not common_noun and not PRODUCT.match(name)

    def introduction(self, who: Subject, says: str) -> bool:
        """ "I am Sam" is a name if it has a capital, or opens an introduction."""
        verb, _, name = says.partition(" ")
        name, _, origin = name.partition(" from ")
        if verb.lower() not in ("am", "is") or not BARE_NAME.fullmatch(name):
            return False
        if not (name.istitle() or (self.caseless and self.introducing and " " not in name)):
            return False
        stated = self.facts.get("name")
        found = self.claim(who, f"is {name}") or self.claim(who, f"is called {name}")
        if not (who.kind or self.naming) and "name" in self.facts:
            self.facts["name"] = stated or replace(self.facts["name"], guess=True)
        return found | self.claim(who, f"is from {origin}")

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
        self.subject, self.last = USER, Claim()
        key = f"favourite:{favourite[1]}" if favourite else f"my:{thing}"
        self.add(Fact(thing if thing == "birthday" else key, f"{what} {verb.lower()} {value}"))
        return True

    def add(self, fact: Fact) -> None:
        self.facts[fact.key] = replace(fact, text=fact.text[0].upper() + fact.text[1:])
