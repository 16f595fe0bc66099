"""What a user can say to the memory itself: remember, forget, and what do you remember?"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memsim.text.extractors import extract_facts
from memsim.text.fact_rules import BEING, WHICH, key_of
from memsim.text.statements import CODE, QUOTED, pattern, sentences, without_filler
from memsim.text.words import keywords

RECITE = pattern(
    r"\bwhat (?:all |else )?(?:do|can|have) you (?:\w+ )?(?:remember|know|recall|saved?|stored?)"
    r"(?:ed)?(?: (?:about|of) me\b|[?.! ]*$)"
    r"|\b(?:what|everything|all) you (?:remember|know) about me"
    r"|\b(?:do|can|have) you (?:\w+ )?(?:remember|know|recall|saved?|stored?|have)(?:ed)?"
    r" (?:any\w*|something|much)(?: \w+){0,2} (?:about|of|on) me\b|\bdo you remember me[?.! ]*$"
    r"|\b(?:show|list)(?: me)? (?:my|your) (?:saved )?memories"
)
# An order that opens a sentence or plainly follows a comma: not "I rush out, and forget my keys".
FORGET = pattern(
    r"(?:^|(?<=[.!?;\n])|(?<=,)(?= (?:please|so|\w+ you|forget that) )) {0,3}"
    r"(?:(?:please|pls|ok|okay|now|also|and|so|oh|hey|hi|sorry|actually|just|you can"
    r"|(?:can|could|would|will) you|(?:i want|i need|i would like|i'd like) you to),? ){0,4}"
    r"(?:forget|stop remembering|i (?:don't|do not) want you to remember"
    r"|(?:delete|remove|erase)(?= [^.!?]{1,200} from your memory\b| the fact that)"
    r"|(?:delete|remove|erase) (?:the|your|that|my) (?:saved )?memory(?= that| about| of))"
    r"\b(?![- ]me[- ]not)(?P<what>.{0,500}?)"
    r"(?:[.!?;](?!\w)|$|\n|(?:,| and| but| [-–—]|—)(?= ?(?:i|we|it|let|what|remember)\b))"
)
# Anything else that sounds like such an order deletes nothing, but must get an answer.
LIKE_FORGET = pattern(
    r"(?:^|[.!?;,\n]|\b(?:you(?: \w+)?|please|pls|kindly|just|now|so|ok|okay) ) ?"
    r"(?:forget\b(?![- ]me[- ]not)|unlearn|un-?remember|stop (?:saving|storing|keeping)"
    r"|(?:don't|do not|never|shouldn't|not) (?:remember|save|store|keep)\b"
    r"|(?:delete|remove|erase|wipe|clear|purge|scrub|drop|discard|get rid of)"
    r" (?:that|this|it|my|your|what\w*|where|every\w+|any\w+|all|the (?:fact|note|memor))\w*)"
    r"|\b(?:from|out of) your memor|\b(?:want|like|be)\b[^.!?]{0,80} forgotten\b"
)
SET_ASIDE = pattern(r"\bfor (?:now|today|a (?:moment|minute|second|bit)|the moment|this)\b")
# Wording that can only be about the memory. "Forget about Python" may just change the subject.
EXPLICIT = pattern(
    r"remember|memory|forget (?:about )?(?:that|the fact|where|what|when|who|how|everything"
    r"|anything|all)\b[^,]*\b(?:i|my|me|we|our)\b|forget that \w+ (?:is|are|has|you|\w+s)\b"
    r"|forget that you\b"
)
RELATIVE = pattern(rf"(?:my |our )?(?:{WHICH} )*{BEING}")
UNWANTED = pattern(r"(?<!i )(?<!we )\b(?:don[’']?t|do not|never) (?:remember|save|store) (?:th|it)")
IMPLIED = {"i live": "home", "i work": "job"}  # what a statement with no key is about
BROAD = pattern(r"\b(?:everything|anything|all)\b")
SPELLINGS = [("our", "or"), ("is(?=e|ing|ation)", "iz"), (r"tre(?=s?\b)", "ter")]
FRAMING = frozenset(
    keywords(
        "please now everything anything fact thing told said say tell know remember memory mention"
    )
)


class Commands(NamedTuple):
    """`rest` is the message without its requests to forget, which must not be saved or indexed."""

    remember: bool
    recite: bool
    forget: list[str]
    rest: str
    unclear: bool = False  # something else in it sounds like a request to forget


def read_commands(message: str) -> Commands:
    plain = message.replace("’", "'")
    own_words = plain
    for borrowed in (CODE, QUOTED):
        own_words = borrowed.sub(lambda found: " " * len(found[0]), own_words)
    orders = [
        found
        for found in FORGET.finditer(plain)
        if (_wanted(found["what"]) or BROAD.search(found["what"]))  # not "forget it"
        and not SET_ASIDE.search(found["what"])
        and own_words[found.start("what") - 1].isalpha()
    ]
    besides = without_filler(_without(plain, orders))
    meant = [found for found in orders if _is_meant(found, besides, orders[-1].end())]
    forget = [what for found in meant for what in found["what"].strip().split(" and that ")]
    set_aside = any(found not in meant for found in orders)  # it may be only a figure of speech
    rest = _without(message, meant)
    remember = any(sentence.requested for sentence in sentences(rest))
    unclear = bool(set_aside or LIKE_FORGET.search(_without(own_words, meant)))
    return Commands(remember, bool(RECITE.search(plain)), forget, rest, unclear)


def _is_meant(order: re.Match[str], besides: str, end: int) -> bool:
    """An order that could be the idiom counts only alone, or as the upshot of a new fact."""
    if not besides or EXPLICIT.search(order[0]):
        return True
    closes = not without_filler(order.string[end:]) and "?" not in besides
    return closes and order["what"].lower().startswith(" my ") and bool(extract_facts(besides))


def _without(message: str, orders: Sequence[re.Match[str]]) -> str:
    starts = [*(x.start() for x in orders), len(message)]
    ends = [0, *(x.end() for x in orders)]
    return "".join(message[end:start] for end, start in zip(ends, starts, strict=True)).strip()


def to_forget(what: str, memories: Sequence[tuple[int, str, str]]) -> tuple[list[int], str]:
    """Which of these (id, key, text) "forget `what`" means, or else why none.

    Deleting cannot be undone, so this goes by words and never by a near meaning.
    """
    wanted = _wanted(what)
    if not wanted:
        return [], "to delete everything, use the memory screen"
    facts = extract_facts(what.removeprefix("about ").removeprefix("that "))
    stated = {fact.key: set(keywords(fact.text)) for fact in facts}
    same = [n for n, key, text in memories if key in stated and stated[key] <= set(keywords(text))]
    if same:
        return same, ""
    # "Where I live" means "Lives in Pune", and not "Sister lives in Bern" or "Tutor lives in Graz".
    people = {"i", "my"} & set(re.findall(r"\w+", what.lower()))
    own = people and not RELATIVE.search(what)
    verb = re.search(r"(?i)\bi (\w+)", what) if people == {"i"} else None
    theirs = pattern(rf"my |our |\w+ {verb[1]}e?s\b") if verb else RELATIVE
    stubs = [word[:3] for word in wanted]  # a quick first sieve
    matches = []
    for n, key, text in memories:
        words = f"{key.removeprefix('note:')} {text} {IMPLIED.get(text[:6].lower(), '')}"
        if any(stub in words.casefold() for stub in stubs) and wanted <= _keywords(words):
            matches += [] if own and (RELATIVE.match(text) or theirs.match(text)) else [n]
    if not matches:
        return [], "no saved memory has those words"
    if len(matches) == 1 or BROAD.search(what):
        return matches, ""
    return [], f"{len(matches)} saved memories match, so say which one, or use the memory screen"


def _wanted(what: str) -> set[str]:
    what = re.sub(r"(?i)\baddress\b", "home", re.sub(r"(?i)'s name\b", "", what))
    return _keywords(what) - FRAMING


def _keywords(text: str) -> set[str]:
    """Keywords, with British and American spellings made alike."""
    text = key_of(re.sub(r"'\w+", "", text))
    for british, american in SPELLINGS:
        text = re.sub(rf"(?<=\w{{3}}){british}", american, text)
    return set(keywords(text))
