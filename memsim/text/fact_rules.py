"""The few forms that are sure enough to have a key, and so to replace what was stored before.

A rule reads what a clause says of its subject, put in the third person: both "I live in Bern"
and "my sister lives in Bern" reach the table as "lives in Bern". It must match the whole clause.
"""

import re
from typing import NamedTuple

from memsim.text.statements import pattern


def any_of(words: str) -> str:
    """A pattern for any one of these words. An underscore stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


def one_or_more(words: str) -> str:
    return words.removesuffix(r"\b") + r"s?\b"


ADVERB = any_of("really also still just now currently actually recently absolutely severely very")
ONLY_ONE = any_of("wife husband partner spouse girlfriend boyfriend fianc[eé]e? mother father boss")
KIN = any_of(f"""{ONLY_ONE} (?:grand)?(?:son|daughter|mother|father|parent|child|children) sister
    brother mum mom dad kid twin aunt uncle cousin niece nephew friend""")
PET = any_of("""dog puppy cat kitten rabbit hamster guinea_pig rat parrot budgie bird (?:gold)?fish
    tortoise turtle snake lizard horse pony chicken labrador beagle poodle terrier spaniel pet""")
BEING = rf"(?P<being>{one_or_more(KIN)}|{one_or_more(PET)})"
WHICH = any_of("(?:old|young|eld)e(?:r|st) little big baby twin best other new")
COUNT = any_of(r"\d+ one two three four five six seven eight nine ten")
MONTH = any_of("""january february march april may june july august september october november
    december""")
DATE = any_of(f"{MONTH} (?:mon|tues|wednes|thurs|fri|satur|sun)days? christmas easter")
# Jobs that are nobody's hobby, unlike cook or driver, and the words that may come before them.
JOB = any_of("""teacher nurse doctor chef engineer developer programmer designer manager lawyer vet
    accountant professor lecturer analyst architect plumber electrician mechanic paramedic midwife
    surgeon dentist pharmacist scientist librarian journalist firefighter welder pilot""")
FIELD = any_of("""maths? science english history music school primary secondary software web data
    product project civil mechanical graphic senior junior head""")
FOOD = any_of(r"\w*nut egg dairy milk \w*fish soy sesame wheat gluten penicillin pollen latex")
# Words that point at the conversation or start a new thought, and so are no part of a value.
VAGUE = any_of("""it this that these those them you your him her what how when where why which who
    here there i my me we not no so too as if am is are was have has do can will""")
# What people work at, live in and move to, other than firms and places.
NO_FIRM = DATE + "|" + any_of(r"home nights? weekends? free fun money myself \S+_(?:year|hour)s")
NO_PLACE = any_of(r"""fear hope denial constant bed marketing sales postgres\w* \w*sql\w* mongo\w*
    aws azure linux ubuntu windows mac\w*os mac android iphone google excel slack teams notion
    git\w* python rust \w+script react gmail chrome firefox""")
# Verbs that are surely in the present tense, and verbs that are the same for "I" and "she".
PRESENT = any_of("""am have do need want like love hate prefer take use work live go get keep drive
    eat drink wear write speak run walk play own study teach""")
UNCHANGING = any_of(
    r"(?:wou|shou|cou)ld might may must shall will can cannot did had was \w\w+[^e]ed"
)
SAME = {
    "mum": "mother",
    "mom": "mother",
    "dad": "father",
    "kid": "child",
    "puppy": "dog",
    "kitten": "cat",
    "favorite": "favourite",
    "neighbor": "neighbour",
    "gray": "grey",
    "color": "colour",
    "peanut": "peanuts",
    "nut": "nuts",
    "egg": "eggs",
}

# A name is told by its capitals.
WORD = rf"(?!{VAGUE}|(?:an?|the|for|with|in|on|at|to|from|since|during|last|every)\b)[^\W\d][^\s,]*"
PROPER = rf"(?=(?-i:[^\Wa-z])){WORD}"
NAME = rf"(?P<x>{PROPER}(?:(?: of| and| &| de| van| upon)? {PROPER}){{0,3}})"
PLACE = rf"(?P<x>(?:the (?=U[KS]\b|United|Neth)|(?!{NO_FIRM}|{NO_PLACE})){PROPER}(?:(?:,| de| upon)? {PROPER}){{0,3}})"
THING = rf"(?P<x>(?!{VAGUE})[^\s,]+(?: (?!{VAGUE}|and |or |but )[^\s,]+){{0,4}})"
SINCE = r"(?: (?:since .+|for \S+ (?:year|month)s?|with my \w+))?"
LATELY = rf"(?: (?:recently|yesterday|today|(?:last|this) (?:week|month|year|spring|summer|autumn|winter)|(?:in|on|last) {DATE}|\w+ (?:day|week|month)s? ago))?"
SOME = rf"(?:an?|any|{COUNT}) (?:{WHICH} )?"


class Rule(NamedTuple):
    """`key` and `text` are filled from the match. `then` is a further claim inside this one."""

    name: str  # its wording, as a learner is shown it
    key: str
    says: re.Pattern[str]
    text: str
    then: str


def rule(name: str, key: str, says: str, text: str = "{stem}{x}", then: str = "") -> Rule:
    """By default the text is the user's own words, up to the end of the value `x`."""
    return Rule(name, key, pattern(says), text, then)


MOVE = "I have moved to…"

# A key with {x} in it accumulates; any other holds one value. One rule a line reads best.
# ruff: noqa: E501
# fmt: off
RULES = [
    rule("My name is…", "name", rf"is (?:called|named) {NAME}", "Name is {x}"),
    rule("I am … years old", "age", rf"(?:is|(?:has )?turned) (?P<x>\d\d?(?=$| y)|(?:{COUNT}|\w+t(?:y|een)(?:-\w+)?)(?= y))(?: years? old)?{LATELY}", "Is {x} years old"),
    rule("I live in…", "home", rf"(?:lives|is living(?!.* for )|is based) (?P<at>in|near) {PLACE}{SINCE}", "Lives {at} {x}"),
    rule(MOVE, "home", rf"(?:has )?(?:moved|relocated)(?: back)?(?: from {WORD})? to {PLACE}{LATELY}(?: with my \w+)?", "Lives in {x}"),
    rule("I am from…", "origin", rf"(?:is|comes) from {PLACE}", "Is from {x}"),
    rule("I am married, single…", "status", r"is (?P<x>married|single|engaged|divorced|widowed)"),
    rule("I am vegetarian, vegan…", "diet", r"(?:is|became|(?:has )?(?:went|gone)) (?:an? )?(?P<x>vegetarian|vegan|pesc[ae]tarian)" + SINCE, "Is {x}"),
    rule("I am allergic to…", "allergy:{x}", rf"(?:is allergic|has an allergy) to {THING}", "{how}allergic to {x}"),
    rule("I have a … allergy", "allergy:{x}", rf"has an? (?P<x>{FOOD}) allergy", "Allergic to {x}"),
    rule("I have a … allergy", "allergy:{x}", rf"has a (?:severe|mild) (?P<x>{FOOD}) allergy", "{stem}{x} allergy"),
    rule("I work as…", "job", rf"(?:works|is working) as (?P<x>an? {WORD}(?: {WORD}){{0,2}})(?: (?P<more>(?:at|for) {PROPER}.*)|{SINCE})", "Works as {x}", "works {more}"),
    rule("I am a teacher, a nurse…", "job", rf"is (?P<x>an? (?:{FIELD} )*{JOB})(?: (?P<more>(?:at|for) {PROPER}.*)|{SINCE})", "Works as {x}", "works {more}"),
    rule("I am retired or unemployed", "job", r"is (?P<x>retired|unemployed)"),
    rule("I work at…", "employer", rf"works (?P<at>at|for) (?!{NO_FIRM}){NAME}(?: (?P<more>as .+)|{SINCE})", "Works {at} {x}", "works {more}"),
    rule("I drive a…", "car", rf"drives (?P<x>an? {PROPER}(?: {PROPER})?)"),
    rule("I have a … called…", "{being}", rf"has (?P<kind>{SOME}{BEING}) (?:called|named) (?P<x>{WORD}(?: {PROPER})?)", "Has {kind} called {x}"),
    rule("I have a sister, two cats…", "{being}", rf"has (?P<x>{SOME}{BEING})"),
    rule("I like or hate…", "likes:{x}", rf"(?:likes|loves|enjoys|hates|dislikes) {THING}"),
    rule("I speak…", "speaks:{x}", rf"speaks (?P<x>{PROPER})"),
    rule("I use…", "uses:{x}", rf"uses {THING}"),
    rule("I play…", "does:{x}", rf"plays {THING}"),
    rule("I eat or drink…", "eats:{x}", rf"(?:eats|drinks) {THING}"),
]
# "My X is Y" has a key if X can have one value only, or if Y is a bare amount, day, name or colour.
# A birthday must be a date, and a number must have a digit: "tomorrow" and "private" are remarks.
_ONE_VALUE = "|".join([
    rf"birthday(?= is .*(?:\d.*{MONTH}|{MONTH}.*\d|\d[/.-]\d))",
    any_of("number address email code") + r"(?= is .*[\d@])",
    any_of(r"\w+_name size type major pronouns time_?zone"),
])
_COLOUR = any_of("black white gr[ae]y silver red orange yellow green blue purple pink brown blonde?")
_PEOPLES = any_of(r"\w{2,}(?:ish|ese) \w{3,}[ci]an French German Dutch Greek Welsh Swiss Sikh Muslim Hindu Catholic Buddhist")
_SEVERAL = any_of(r"colleague co-?worker neighbou?r client customer student patient \w*mate")
MY = pattern(
    rf"(?:my|our) (?:new )?(?!{_SEVERAL} is)(?P<what>(?:fav\w+(?: \w+){{1,3}}?|(?:[\w']+ ){{0,2}}(?:{_ONE_VALUE})|\w+'s name)(?= (?:is|are) (?!{VAGUE}|\w+ing \w|wrong|always|never|on (?:the|my) \D))"
    rf"|\w+(?: \w+)?(?= is (?:(?:number |at )?[$£€₹]?\d\S*(?: (?:an?|per) \w+| [ap]m| \w+s)?|(?P<day>on {DATE})|(?P<colour>{_COLOUR})"
    rf"|(?P<name>called \w+|(?:an? )?(?!{_PEOPLES}$){PROPER}(?: {PROPER}){{0,2}}))$)) (?P<x>(?:is|are) .+)"
)
# fmt: on
NAMING = (
    "name",
    "home",
    "origin",
    "employer",
    "speaks:{x}",
)  # tried even with no capitals to go by
TASTES = ("likes:{x}", "uses:{x}", "does:{x}", "eats:{x}")  # a remark on the task can look so too

TASTE_PREFIXES = tuple(key.removesuffix("{x}") for key in TASTES)
LISTS = ("allergy:", "speaks:", *TASTE_PREFIXES)


def my_key(found: re.Match[str]) -> str:
    """A manager's name and a manager's age are two facts. A wife's name is the fact of a wife."""
    kind = "".join(f" {name}" for name in ("name", "colour", "day") if found[name])
    what = key_of(found["what"].replace("'s ", " ")) + kind
    if what == "birthday" or re.fullmatch(rf"{ONLY_ONE} name", what):
        return what.removesuffix(" name")
    return re.sub(r"^my:fav\w+ ", "favourite:", f"my:{what}")


def key_of(value: str) -> str:
    """A value without its case, articles, apostrophes and punctuation."""
    found = re.findall(r"[^\s.,:;!?\"()-]+", value.casefold().replace("'", ""))
    kept = [word for word in found if word not in ("a", "an", "the", "any")] or found
    return " ".join(SAME.get(word, word) for word in kept)


def singular(value: str) -> str:
    """A value with its regular plurals undone, so that "tomatoes" and "tomato" share a key."""
    value = re.sub(
        r"(?i)\b(cookie|movie|brownie|smoothie|veggie|pie|shoe|canoe|quiche|niche)s\b", r"\1", value
    )
    value = re.sub(r"(?i)\b(chill?i)e?s\b", r"\1", value)
    value = re.sub(r"(?i)(?<=\w\w)ies\b", "y", value)
    return re.sub(r"(?i)(?:(?<=[ox])es|(?<=[cs]h|ss)es|(?<=\w\w[^\Wsui])s)\b", "", value)


def third_person(before: list[str], says: str) -> str:
    """ "live in Bern" becomes "lives in Bern". `before` holds the auxiliaries and adverbs."""
    if not {"am", "is", "are", "been"}.isdisjoint(before):
        return f"is {says}"
    if not {"have", "has"}.isdisjoint(before):
        return f"has {says}"
    if "got" in before:
        return f"got {says}"
    verb, space, rest = says.partition(" ")
    verb = {"am": "is", "have": "has", "study": "studies"}.get(verb.lower(), verb.lower())
    if not re.search(r"(?:s|[^e]ed|ly|ever|can|cannot|will|must|grew|went|became)$", verb):
        verb += "es" if verb.endswith(("ch", "sh", "o")) else "s"
    return verb + space + rest


def as_note(text: str) -> str:
    """A sentence without its "I" or "my". If the verb's form is unsure, the user's own words."""
    if re.match(rf"(?i)i {PRESENT}", text):
        return third_person([], text[2:])
    return re.sub(rf"(?i)^(?:my |i (?={UNCHANGING}))", "", text)


def with_verb(text: str, plural: bool) -> str:
    """A note reworded to follow a subject."""
    text = re.sub(r"^(?=(?:not |no longer |severely )?allergic)", "is ", text[0].lower() + text[1:])
    verb, space, rest = text.partition(" ")
    irregular = {"is": "are", "was": "were", "has": "have", "does": "do"}
    return (irregular.get(verb) or singular(verb)) + space + rest if plural else text


def deny(text: str, denial: str) -> str:
    """ "Lives in Bern" with a `denial`, which is "not" or "no longer"."""
    verb, _, rest = (text[0].lower() + text[1:]).partition(" ")
    if verb in ("is", "was"):
        return f"{verb} {denial} {rest}"
    if verb in ("allergic", "name") or denial == "no longer":
        return f"{denial} {verb} {rest}"
    plain = "have" if verb == "has" else singular(verb)
    return f"dislikes {rest}" if verb == "likes" else f"does not {plain} {rest}"
