"""Cut a message into the statements that its writer asserts.

Code, quotations, pasted text, questions and suppositions are set aside here, each with a reason.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memsim.text import words

LONGEST = 500  # characters in a sentence; with this bound no pattern can be slow


class Sentence(NamedTuple):
    text: str
    asked: bool  # it ends in a question
    requested: bool  # it followed "remember that" or the like


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


CODE = re.compile(r"(?s:```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z))|^(?:>|    |\t).*", re.MULTILINE)
QUOTED = re.compile(r"""["“„«`]([^"“”„«»`]*+)["“”»`]|(?<!\w)'((?:[^'\n]|\b'\b){1,300}+)'(?!\w)""")
FIRST_PERSON = pattern(r"\b(?:i|im|ive|my|me|we|our)\b")
FILLER = pattern(
    r"(?:[\W_]++|\d\d?[.)] |(?:hi|hello|hey|there(?=[,!])|oh|ok|okay|well|so|and|but|also|plus|now"
    r"|actually|anyway|by the way|btw|fyi|ps|yes|yeah|no(?=,)|sorry|thanks|honestly|personally"
    r"|just so you know|for (?:context|the record)|these days|currently|unfortunately|correction|um"
    r"|(?:it )?turns out|update|please|(?:since|because|as|i meant?)(?= i\b| im | my ))\b(?!-))*+"
)
REQUEST = pattern(
    r"(?:^|, )(?:(?P<politely>can|could|will|would) you |i(?: want| need|'d like) you to )?"
    r"(?:please |also |just |always |so )*(?:remember|do(?: no|n'?)t forget|(?:keep|bear) in mind"
    r"|(?:make a )?note(?= that|:)|(?:save|store|add)(?: this| that)? (?:to|in) (?:your )?memory"
    r"|(?:save|store)(?= this:| that (?:i|my) ))"
    r"(?:(?: this| that)?: | that,? |(?: to)?+,? (?!(?:when|what|how|where|who|why|if|me)\b))"
)
ASKING = (
    r"(?:what|which|where|when|why|how)(?:'s| (?:is|are|do|does|should|can|could|would|about))"
    r"|(?:do|did|can|could|should|would|will|have|are|am) (?:you|i|we)|any (?:ideas|tips|advice)"
)
QUESTION = pattern(rf"(?:{ASKING}|what|which|where|why|how|(?:is|does) (?:that|this|it|my))\b")
# After one of these, the rest of the message is make-believe or someone else's text.
EDIT = r"\b(?:translate|rewrite|reword|proofread|correct|fix|edit|check|summari[sz]e|improve|reply)"
SENT = r"\b(?:wrote|writes|said|says|sent|letter|e-?mail|message|text|post|review|essay|draft)"
WORK_ON = pattern(rf"{EDIT}\b[\w ]{{0,30}}\b(?:this|following|above|below)\b")
PRETENCE = pattern(
    r"(?:let's )?(?:suppose|imagine|pretend|assume|role-?play|say i|act as)\b(?! that\W*$)"
    r"|(?:dear (?!chat|claude|assistant)|to whom it|(?:from|subject): |forwarded message)"
    rf"|(?!my \w+:|.*\b(?:remember|about me)\b).*(?:{EDIT}|{SENT})\b.*:(?: |$)"
)
GREETING = pattern(r"(?:hi|hello|hey) \w+,?\s*$")  # on a later line, it opens a pasted letter
# After one of these, the rest of the sentence is not asserted.
UNREAL = pattern(
    r"\b(?:if|unless|suppose|imagine|pretend|wish|might|maybe|perhaps|whether|said|says|told|wrote"
    r"|claims?|thinks|asked|translate|dreamt|in (?:my|the|this) (?:dream|story|game)|for example)\b"
)
JOINT = pattern(
    r"((?:,? (?:and|but|or|so(?! much)|because|although|&|[-–]+"
    rf"|(?=(?:{ASKING})\b))|[,;:](?= )| ?—)(?:(?<=\W)|\b) ?)(?<=[ ,—])"
)
# A sentence is cut only where a new subject plainly starts, or "salt and vinegar" would be.
_SUBJECT = pattern(
    r"(?:i(?! are| were| both)|im|ive|we|s?he|its?|they|you|please|call me|th(?:at|ere)'s)\b"
    r"|(?:my|our|his|her|this|that|there)(?: \S+){0,3} (?:is|are|was|has|isn't)\b"
)
_VERB = pattern(r"(?:also |still )?(?:am|have|live|work|like|love|hate|speak|don'?t|moved)\b")
_BARE = pattern(
    r"(?:my )?\w+ (?:am|is|are|was|do|does|did|ha(?:ve|s))(?: not)?(?: now| any ?more)?"
)
_REFERS_BACK = pattern(r"\b(?:it|them|they|one$)\b")
_UNFINISHED = pattern(r"(?:on|in|at|every|since|during|after|when|as|last|most)\b|my( \w+){1,2}$")
SHORT_FORMS = [
    (pattern(r"\bi'?m\b"), "I am"),
    (pattern(r"\b(i|we)'?ve\b"), r"\1 have"),
    (pattern(r"\b(we|they)'re\b"), r"\1 are"),
    (pattern(r"\b(i|we)'d\b"), r"\1 would"),
    (pattern(r"\b(i|we)'ll\b"), r"\1 will"),
    (pattern(r"\bcan'?t\b"), "cannot"),
    (pattern(r"\b(do|does|did|is|are|have|has)n'?t\b"), r"\1 not"),
    (pattern(r"\b(s?he|it|name|birthday|\w+(?='s (?:called|named) ))'s\b"), r"\1 is"),
]


def own_voice(message: str) -> Iterator[tuple[str, Sentence | None]]:
    """Each sentence, and what it says in the writer's own voice, if anything."""
    message = QUOTED.sub(_unquote, CODE.sub("\n", re.sub("[’‘ʼ]", "'", message))).strip()
    # A last paragraph such as "Now translate this" makes all before it the text to work on.
    earlier, _, last = message.rpartition("\n\n")
    pasted = bool(earlier and WORK_ON.search(last) and len(words.sentences(last)) == 1)
    for number, line in enumerate(message.splitlines()):
        pasted = pasted or bool(number and GREETING.match(line))
        for said in words.sentences(line):
            text = without_filler(" ".join(said.split()))
            if pasted := pasted or bool(PRETENCE.match(text[:LONGEST])):
                yield said, None
                continue
            pasted = bool(WORK_ON.search(text))  # from the next sentence on
            asked = "?" in text[-3:]
            text = text.rstrip(".!?… ")
            order = REQUEST.search(text)
            if not order or order.start():
                yield said, Sentence(text[: order.start()] if order else text, asked, False)
            if order:
                yield said, Sentence(text[order.end() :], asked and not order["politely"], True)


def sentences(message: str) -> Iterator[Sentence]:
    """Each sentence in the writer's own voice, spelt out. One about nobody comes with no text."""
    for _, one in own_voice(message):
        if one:
            stated = one.requested or (
                FIRST_PERSON.search(one.text) and not QUESTION.match(one.text)
            )
            yield one._replace(text=in_full(one.text)) if stated else Sentence("", False, False)


def statements(sentence: Sentence, is_sure: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Each statement's first clause and the rest of it, up to the first that asks or supposes."""
    parts = ["", *JOINT.split(sentence.text)]
    if sentence.asked and parts[-2].strip() not in ("and", "or", "&"):
        del parts[-2:]
    found: list[tuple[str, str]] = []
    for joint, part in zip(parts[::2], parts[1::2], strict=True):
        text = without_filler(part)
        (head, rest) = found[-1] if found else ("", "")
        if QUESTION.match(text):
            break
        subject = re.match(r"(?i)i(?=m?\b)|we\b", head)
        complete = not rest and is_sure(head)
        is_closed = complete or part.startswith("now ")
        if subject and not rest and "or" not in joint and _VERB.match(text) and is_closed:
            text = f"{subject[0]} {text}"  # "I live in Leeds and have a dog"
        starts = _SUBJECT.match(text) or joint.startswith((", so", ";")) or is_sure(text)
        qualifies = "but" in joint and FIRST_PERSON.match(head) and _REFERS_BACK.search(text)
        leans = qualifies or "or" in joint or _BARE.fullmatch(in_full(text))
        # "In summer, I live in Nice" is one statement, and so is "My wife and I sail".
        unfinished = not rest and _UNFINISHED.match(head) and not complete
        if found and (unfinished or leans or not starts or UNREAL.search(rest)):
            found[-1] = head, rest + (joint + part if text else "")
        elif UNREAL.search(text):
            break
        elif text:
            found.append((text, ""))
    return found


def governs(opening: str, sentence: str) -> bool:
    """Whether a sentence opens with a phrase that bears on the rest: "Ideally," or "For fun,"."""
    joint = JOINT.match(sentence.removeprefix(opening))
    if not joint or joint[0].strip() not in (",", ":") or _SUBJECT.match(opening):
        return False
    first = opening.split()[0].lower()
    return ":" in joint[0] or first.endswith("ly") or first in words.STOP_WORDS


def without_filler(text: str) -> str:
    return FILLER.sub("", text, count=1)


def in_full(text: str) -> str:
    for short, full in SHORT_FORMS:
        text = short.sub(full, text)
    return text


def _unquote(found: re.Match[str]) -> str:
    """Keep a quoted name or title; blank a quotation in which someone speaks."""
    inside = found[1] or found[2] or ""
    return '"..."' if FIRST_PERSON.search(inside) or len(inside) > 60 else inside
