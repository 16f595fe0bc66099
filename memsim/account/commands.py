"""What a user can say to the memory itself: remember, forget, and what do you remember?"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memsim.text.extractors import extract_facts
from memsim.text.fact_rules import BEING, WHICH, key_of
from memsim.text.statements import CODE, QUOTED, pattern, sentences
from memsim.text.words import keywords

RECITE = pattern(
    r"\bwhat (?:all |else )?(?:do|can|have) you (?:\w+ )?(?:remember|know|recall|saved?|stored?)"
    r"(?:ed)?(?: (?:about|of) me\b|[?.! ]*$)"
    r"|\b(?:what|everything|all) you (?:remember|know) about me"
    r"|\b(?:show|list)(?: me)? (?:my|your) (?:saved )?memories"
)
# An order that opens a sentence or plainly follows a comma: not "I rush out, and forget my keys".
FORGET = pattern(
    r"(?:^|(?<=[.!?;\n])|(?<=,)(?= (?:please|so|\w+ you|forget that) )) {0,3}"
    r"(?:(?:please|pls|ok|okay|now|also|and|so|oh|hey|hi|sorry|actually|just|you can"
    r"|(?:can|could|would|will) you|(?:i want|i need|i would like|i'd like) you to),? ){0,4}"
    r"(?:forget|stop remembering|i (?:don't|do not) want you to remember"
    r"|(?:delete|remove|erase)(?= [^.!?]{1,200} from your memory\b)"
    r"|(?:delete|remove|erase) (?:the|your|that|my) (?:saved )?memory(?= that| about| of))"
    r"\b(?![- ]me[- ]not)(?P<what>.{0,500}?)"
    r"(?:[.!?;](?!\w)|$|\n|(?:,| and| but| [-–—]|—)(?= ?(?:i|we|it|let|what|remember)\b))"
)
SET_ASIDE = pattern(r"\bfor (?:now|today|a (?:moment|minute|second|bit)|the moment|this)\b")
RELATIVE = pattern(rf"(?:{WHICH} )*{BEING}")
BROAD = pattern(r"\b(?:everything|anything|all)\b")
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


def read_commands(message: str) -> Commands:
    plain = message.replace("’", "'")
    forget: list[str] = []
    rest, end = "", 0
    own_words = QUOTED.sub(_blank, CODE.sub(_blank, plain))
    for found in FORGET.finditer(plain):
        what = found["what"].strip()
        meant = (_wanted(what) or BROAD.search(what)) and not SET_ASIDE.search(what)
        if meant and own_words[found.start("what") - 1].isalpha():  # not "forget it", nor quoted
            forget += what.split(" and that ")
            rest, end = rest + message[end : found.start()], found.end()
    rest = (rest + message[end:]).strip()
    remember = any(sentence.requested for sentence in sentences(rest))
    return Commands(remember, bool(RECITE.search(plain)), forget, rest)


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
    stubs = [word[:3] for word in wanted]  # a quick first sieve
    matches = {
        n: text
        for n, key, text in memories
        if any(stub in f"{key} {text}".casefold() for stub in stubs)
        and wanted <= set(keywords(f"{key} {text}"))
    }
    if {"i", "my"} & set(what.lower().split()) and not RELATIVE.search(what):
        # "Where I live" means "Lives in Pune", and not "Sister lives in Bern".
        matches = {n: text for n, text in matches.items() if not RELATIVE.match(text)}
    if not matches:
        return [], "no saved memory has those words"
    if len(matches) == 1 or BROAD.search(what):
        return list(matches), ""
    return [], f"{len(matches)} saved memories match, so say which one, or use the memory screen"


def _blank(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _wanted(what: str) -> set[str]:
    what = re.sub(r"(?i)\baddress\b", "home", re.sub(r"(?i)'s name\b", "", what))
    return set(keywords(key_of(re.sub(r"'\w+", "", what)))) - FRAMING
