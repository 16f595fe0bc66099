"""Cut a message into the clauses that its writer asserts.

Code, quotations, questions, hypotheticals and reported speech are dropped here, so that the
fact rules see only short, plain clauses such as "I am vegan" or "live in Leeds".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST = 500  # characters in a clause; with this bound no pattern can be slow


class Sentence(NamedTuple):
    text: str
    asked: bool  # it ends in a question
    requested: bool  # it followed "remember that" or the like


class Clause(NamedTuple):
    joint: str  # what ties it to the clause before: ", ", " and ", or "" if there is none
    text: str


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


CODE = re.compile(r"(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))|^(?:>|    |\t).*", re.MULTILINE)
QUOTED = re.compile(
    r"""["“„«`]([^"“”„«»`]*+)["“”»`]|(?<!\w)'((?:[^'\n]|\b'\b){1,300}+)'(?!\w)""",
)
FIRST_PERSON = pattern(
    r"\b(?:i|im|ive|my|me|we|our|remember|forget|note|mind|moved|relocated|name|save|memory)\b"
)
THIRD_PERSON = pattern(r"(?:s?he|her|his|they|their|its?)\b")
# The end of a sentence, but not the dot of an initial, "Dr." or "3.12".
FULL_STOP = pattern(
    r"((?:[!?;…\n]|\.(?<!\b[^\W\di]\.)(?<!\b(?:dr|mr|ms|st|mt|ft|jr|sr|vs)\.)"
    r"(?<!\b(?:mrs|apt)\.)(?<!\bprof\.)(?!\w)(?!(?<=\bno\.) \d))[.!?\s]*+)"
)
# Words before and after a clause that add nothing to it.
FILLER = pattern(
    r"(?:[\W_]++|(?:hi|hello|hey|there(?=[,!])|good (?:morning|afternoon|evening)|oh|ok|okay|well"
    r"|so|and|but|also|plus|actually|anyway|by the way|btw|fyi|ps|yes|yeah|yep|no(?=,)|nope|sorry"
    r"|um|thanks|honestly|cheers"
    r"|personally|tbh|just so you know|for (?:context|the record|reference)|now"
    r"|these days|nowadays|currently|unfortunately|sadly|correction|(?:quick )?update|please|pls"
    r"|fun fact|(?:good|big) news|guess what|as you know|i mean|(?:since|because|as"
    r"|given that)(?= i\b| im | my )|(?:last|this) (?:week|month|year)|i (?:should mention"
    r"|forgot to (?:say|mention))(?: that)?|you should know(?: that)?)\b(?!-))*+"
)
TAIL = pattern(
    r"(?: (?:right now|for now|now|nowadays|these days|at the moment|currently|too|as well|also"
    r"|though|tho|actually|again|instead|by the way|btw|lol|haha|please|thanks|a lot|so much"
    r"|very much|at all|myself|unfortunately|if that (?:helps|matters)|[:;]-?[()dp])"
    r"|[\s,:*\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]){1,8}$"
)
REQUEST = pattern(
    r"(?:(?P<politely>can|could|will|would) you (?:please |also )*"
    r"|i (?:want|need|would like) you to |just )?"
    r"(?:(?:always )?remember|do not forget|(?:keep|bear) in mind|(?:make a |take )?note"
    r"(?= that|:| i | my )|(?:save|store|add)(?: this| that)? (?:to|in) (?:your )?memory"
    r"|(?:save|store|memori[sz]e)(?= (?:this|that):|:| that (?:i|my) ))"
    # "Remember that if I ask..." is a request; "Remember when we met" is not.
    r"(?:(?: this| that)?: | that,? |(?: to)?+,? (?!(?:when|what|how|where|who|why|if|me)\b))"
)
BEFORE_REQUEST = pattern(r", (?=(?:\w+ ){0,2}(?:remember|do not forget|keep in mind|note that) )")
ASKING = (
    r"(?:what|which|where|when|why|how) (?:is|are|do|does|should|can|could|would|about|much)"
    r"|(?:do|did|can|could|should|would|will|have|are|am) (?:you|i|we)|is there"
    r"|any (?:ideas|tips|advice|suggestions)"
)
QUESTION = pattern(rf"(?:{ASKING}|what|which|where|why|how|(?:is|does) (?:that|this|it|my))\b")
# An opening after which the rest of the message is make-believe, or someone else's text.
PRETENCE = pattern(
    r"(?:let's |let us )?(?:suppose|imagine|pretend|assume|say(?= i | that | my )|role-?play"
    r"|hypothetically)\b(?! that$)|(?:translate|rewrite|proofread|correct|.* (?:wrote|said))\b.*:$"
)
# A word after which the rest of the sentence is not asserted.
UNREAL = pattern(
    r"\b(?:if|unless|suppose|supposing|imagine|pretend|wish|would|might|maybe|perhaps|hopefully"
    r"|whether|someday|one day|said|says|told|tells|wrote|claims?|thinks|asked|translate|dreamt"
    r"|in (?:my|the|this|a) (?:dream|story|novel|game)|for example)\b"
)
PREFERENCE = pattern(r"i would (?:like|prefer|rather)\b")
# Where one clause ends: a comma, a conjunction, a dash or the start of a question.
JOINT = pattern(
    r"((?:,? (?:and|but|or|so(?! much)|because|although|plus|&|[-–]+|(?:as|since)(?= i | my )"
    rf"|(?=(?:who|{ASKING})\b))|,(?!\d{{3}}\b)| ?—)(?:(?<=\W)|\b) ?)(?<=[ ,—])"
)
SHORT_FORMS = {"im": "I am", "ive": "I have", "i'd": "I would", "cant": "cannot"}
SHORT_FORMS |= {"we've": "we have", "we're": "we are", "they're": "they are"}
SHORT_FORMS |= {f"{verb}nt": f"{verb} not" for verb in ("do", "does", "is", "are", "have", "has")}
SHORT_FORMS |= {f"{word}'s": f"{word} is" for word in ("he", "she", "it", "what", "who", "name")}
SHORT_FORMS |= {"birthday's": "birthday is", "shes": "she is", "hes": "he is"}
REWORDINGS = [
    (pattern(opening), plain)
    for opening, plain in {
        r"my \w+ and i\b": "we",
        r"(?:just|recently) (?=moved |relocated )": "I ",
        r"as (?=an? [^,]{1,40}, (?:i|my) )": "I am ",
        r"the name is\b": "my name is",
        r"i (?:have )?(?:stopped|gave up) being\b": "I am no longer",
        r"i (?:have |just )*(?:quit|left|lost) my job at\b": "I no longer work at",
    }.items()
]


def sentences(message: str) -> Iterator[Sentence]:
    """Each sentence that is in the writer's own voice. Any other comes with no text."""
    message = CODE.sub("\n", message.replace("’", "'").replace("‘", "'").replace("ʼ", "'"))
    parts = FULL_STOP.split(QUOTED.sub(_unquote, message))
    for sentence, stop in zip(parts[::2], [*parts[1::2], ""], strict=True):
        sentence = without_filler(" ".join(sentence.split()))
        if PRETENCE.match(sentence[:LONGEST]):
            return
        personal = FIRST_PERSON.search(sentence) or THIRD_PERSON.match(sentence)
        if not personal or (QUESTION.match(sentence) and not REQUEST.match(sentence)):
            if sentence:
                yield Sentence("", False, False)
            continue
        sentence = " ".join(map(_in_full, sentence.split()))
        for phrase, plain in REWORDINGS:
            if found := phrase.match(sentence):
                sentence = plain + sentence[found.end() :]
        for part in BEFORE_REQUEST.split(sentence):
            part = without_filler(part)
            found = REQUEST.match(part)
            asked = "?" in stop and not (found and found["politely"])
            yield Sentence(part[found.end() :] if found else part, asked, bool(found))


def clauses(sentence: Sentence) -> Iterator[Clause]:
    """The clauses of a sentence, up to the first that asks, supposes or reports."""
    parts = ["", *JOINT.split(sentence.text)]
    if sentence.asked:
        del parts[-2:]
    joint = ""
    for before, text in zip(parts[::2], parts[1::2], strict=True):
        joint += before
        if len(text) > LONGEST:
            return
        text = without_filler(text)
        cut = max(0, len(text) - 40)
        text = text[:cut] + TAIL.sub("", text[cut:])
        wish = sentence.requested and PREFERENCE.match(text)
        if QUESTION.match(text) or (UNREAL.search(text) and not wish):
            return
        if text:
            yield Clause(joint.lower(), text)
            joint = ""


def without_filler(text: str) -> str:
    found = FILLER.match(text)
    return text[found.end() :] if found else text


def _in_full(word: str) -> str:
    """Spell out "I'm" and "don't", with or without the apostrophe."""
    short = word.lower()
    return SHORT_FORMS.get(short) or SHORT_FORMS.get(short.replace("'", ""), word)


def _unquote(found: re.Match[str]) -> str:
    """Keep a quoted name or title; blank a quotation in which someone speaks."""
    inside = found[1] or found[2] or ""
    if FIRST_PERSON.search(inside) or len(inside) > 60:
        return "that." if inside.endswith((".", "!", "?")) else "that"
    return inside
