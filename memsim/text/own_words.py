"""Statements that are kept in the user's own words, and what each of them corrects."""

import re
from dataclasses import replace

from memsim.text import fact_rules as rules
from memsim.text.fact import UNSURE, Fact
from memsim.text.statements import in_full, pattern, without_filler

# A statement and its denial get the same key, so that the later one replaces the other.
DENIAL = pattern(r"(?: do(?:es)?)? (?:not|no longer|never|no)\b|(?<=\bcan)not\b")
PADDING = pattern(rf" (?:{rules.ADVERB}|any ?(?:more|longer)|these days|(?<=have )got|do(?= ))\b")
SLIP = pattern(r"^\W*(?:sorry|actually|correction|oops|no,)|\bi meant?\b")
CHANGE = pattern(rf"{SLIP.pattern}|(?<!from )\b(?:now|these days)\b")
ADDS = pattern(r"^\W*(?:and|plus)\b|\b(?:also|as well)\b|\btoo\W*$")
MEANT = pattern(r"i meant? (?:to say )?(\w[\w' -]{0,40}?),? not (\w[\w' -]{0,40})")
MOVED = pattern(
    r"(?:i|we|my(?: \w+){1,2}?) (?:\w+ ){0,2}(?:moved|relocated) (?:back )?(?:to|from) "
)
MOVED_FROM = pattern(
    rf"(?:i|we)\S* (?:\w+ ){{0,2}}moved from (.+) to {rules.PLACE}{rules.LATELY}\W*"
)
DWELLING = pattern(rf"(?:i|we) (?:now )?live (?:in|with) .+ (?:in|near) {rules.PLACE}(?: now)?")
# The start of a key for something of which people have one at a time.
ONE_AT_A_TIME = pattern(r"(?:works in|lives in|drives|studies) ")
NOT_THAT = pattern(r"(?:,| [-–]| ?—) ?not ((?:to |in |at |for |an? )?)(\w[\w'-]*(?: \w+){0,2})")
ASIDE = pattern(r"[, –—-]*(?:but|although|except|because|so|if|near|in|at|with|just|\w+ly)\b")
SINGLE_KEYS = [rule.key for rule in rules.RULES if "{" not in rule.key]


def note(words: str, said: str, stated: str = "") -> list[Fact]:
    """Keep `words` from the sentence `said`, under a key made of all that was `stated`."""
    plain, denied = DENIAL.subn("", in_full(stated or words))
    key = rules.key_of(rules.as_note(PADDING.sub("", plain)))
    kind = "plan" if re.match("is (?:planning|moving|going|flying) ", key) else "note"
    ends = [outdated(said, key, bool(denied)), "" if denied else _corrected(words, said, key)]
    fact = Fact(f"{kind}:{key}", words.strip(" ,"), ends="|".join(filter(None, ends)))
    return [fact] if " " in words.strip() else []


def outdated(said: str, key: str, denied: bool) -> str:
    """A pattern for the other notes that a statement with this key ends, as in `Fact.ends`."""
    few = r"(?:(?!and |or )[^ =]+ ){1,3}"
    verb, _, value = key.partition(" ")
    if denied:  # "I don't have diabetes" ends "I have type 2 diabetes"
        return rf"note:{verb} (?:{few})?{re.escape(value)} = " if value and verb.isalpha() else ""
    found = CHANGE.search(said) and ONE_AT_A_TIME.match(key)
    return rf"note:{re.escape(found[0])}(?![^=]* (?:in|near) ){few}= " if found else ""


def is_move(clause: str) -> bool:
    return bool(MOVED.match(in_full(clause)))


def _corrected(words: str, said: str, key: str) -> str:
    """A pattern for the facts that these words plainly put right, as in `Fact.ends`."""
    if move := MOVED_FROM.fullmatch(without_filler(said)):
        return rf"home = (?i:.* (?:in|near) {re.escape(move[1])})$"
    if CHANGE.search(said) and (home := DWELLING.fullmatch(words)):
        return rf"home = (?!.*{re.escape(home['x'])})|{other_homes(home['x'])}"
    if not SLIP.search(said):
        return ""
    # "Sorry, I was born in 1991" ends the same words with another number, and not "born in Leeds".
    parts = re.split(r"\d+", key)
    if len(parts) == 2:
        return "note:" + r"\d+".join(map(re.escape, parts)) + " = "
    # "Actually, I have been to Rome" may well add to the places, so a name needs an apology.
    named = re.fullmatch(r"(.+ [a-z]+)(?: [A-Z]\w+)+", words)
    if named and not re.match(r"(?i)\W*(?:actually|no)\b", said):
        return rf"note:[^=]+= (?i:{re.escape(named[1])})(?: [A-Z]\w+)+$"
    return ""


def other_homes(place: str) -> str:
    """A pattern for notes such as "I live in a small flat in Leeds" that name another place."""
    name = r"\w" if place.islower() else "[A-Z]"
    spared = rf"(?i:.*\b(?:and|also|too|as well|{re.escape(place)})\b)"
    return rf"note:lives [^=]+= (?!{spared}).*[Ll]ives? \w+ .+ (?:in|near) {name}"


def swap(text: str) -> list[Fact]:
    """What "I meant Liverpool, not Manchester" asks for, which only the store can do."""
    found = MEANT.fullmatch(text)
    if not found or _shape(found[1]) != _shape(found[2]):
        return []
    pair = (found[2], found[1])
    return [Fact(f"note:{rules.key_of(text)}", text, swap=pair, rule="I meant …, not…")]


def _shape(value: str) -> str:
    """What two values share if one can stand for the other: both are names, or both numbers."""
    if value.istitle() and value[0].isalpha():
        return "name"
    return re.sub(r"[^\d ]+", "word", re.sub(r"\d+", "0", value))


def hedged(fact: Fact, words: str, keep: bool) -> Fact:
    """A doubtful fact, which replaces nothing. With `keep`, its words stand beside a rival."""
    instead = Fact(UNSURE + fact.key, words) if keep else None
    return replace(fact, guess=True, alias="", ends="", instead=instead)


def added(fact: Fact, words: str) -> Fact:
    """A fact that adds to what is stored. If its key is taken, it is kept as it was said."""
    return replace(fact, guess=True, alias="", instead=next(iter(note(words, "")), None))


def wrong_versions(head: str, rest: str) -> list[str]:
    """What "my cat is called Miso, not Milo" or "my hair is not brown" may say is untrue."""
    head = in_full(head)
    if found := NOT_THAT.fullmatch(rest):
        starts = [head.rsplit(" ", n)[0] for n in (1, 2, 3)]
        return [f"{start} {value}" for start in starts for value in (found[2], found[1] + found[2])]
    plain, denied = DENIAL.subn("", head)
    return [plain] if denied and not rest and head.lower().startswith("my ") else []


def ending(new: list[Fact], old: list[Fact], any_value: bool = False) -> list[Fact]:
    """The new facts, of which the last also ends the old ones, or whatever has their keys."""
    ends = [fact.ends for fact in new[-1:] if fact.ends]
    for fact in old:
        value = "" if any_value else f"(?i:.*{re.escape(fact.text.split()[-1])})"
        ends.append(f"{re.escape(fact.key)} = {value}")
    return new[:-1] + [replace(fact, ends="|".join(ends)) for fact in new[-1:]]


def whole(opening: list[Fact], head: str, rest: str, said: str) -> list[Fact]:
    """A statement that opens with a sure claim, and then goes on."""
    *others, last = opening
    if ASIDE.match(rest) and not re.search(r" (?:and|or|&) ", rest):  # it can take the claim's key
        denies = () if re.match(r",? but (?:in|at|for|as) ", rest) else last.denies
        return [*others, replace(last, text=head + rest, denies=denies)]
    # A list must not be replaced for the sake of one item, but it can still replace an old claim.
    replaces = not last.denies and not re.match(r" or |\D{1,6}(?:\d|a half)", rest)
    old = [fact for fact in opening if replaces and fact.key.split(":")[-1] in SINGLE_KEYS]
    return ending(note(head + rest, said), old, any_value=True)
