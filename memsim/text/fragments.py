"""Clauses with no verb of their own: the "and jazz" of "I like folk and jazz".

A fragment borrows its verb from the claim before it, but only if the two are alike enough to be
items of one list. Any other fragment is an aside, and is dropped.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memsim.text import fact_rules as words
from memsim.text.fact_rules import ADVERB, VERB
from memsim.text.statements import Clause, pattern

NOT_A_NOUN = pattern(
    rf"\b(?!(?<=at )work)(?:{VERB}|{words.VAGUE}|they|s?he|need|want|thank|help|give|tell)\b"
)
FLEETING = pattern(rf"{words.STATE}|{words.VAGUE}|(?:{ADVERB}|my)\b")
BARE_NAME = pattern(rf"{words.NAME}(?: {words.NAME})?")
ASIDE = pattern(
    rf"(?:{ADVERB}|especially|like|with|in|at|on|for|to|from|more|less|most|\w{{4,}}ly$)\b"
    r"|the \w+er$|.*\bthe (?:better|merrier)$"
)
ACTIVITY = pattern(r"\w+ing\b")
OPENING = pattern(rf"(?:the|an?|{words.COUNT})\b(?! (?-i:[A-Z][a-z]))")
CONTRAST = pattern(r"(?:only|just) ")
OWNED = pattern(rf"{words.SOME}{words.BEING}")
SELF_PORTRAIT = ("name", "age", "job", "employer", "diet", "origin", "status", "is:{x}")


class Claim(NamedTuple):
    """What a rule last found: its key, the words before the value, the value, and any denial."""

    key: str = ""
    stem: str = ""
    value: str = ""
    denial: str = ""


def is_noun(text: str) -> bool:
    return len(text.split()) <= 4 and not NOT_A_NOUN.search(text)


def readings(clause: Clause, last: Claim, final: bool) -> Iterator[str]:
    """What a fragment may say of the last subject, the likeliest first."""
    text, denial = clause.text, last.denial
    if text.lower().startswith("not "):
        text, denial = text[4:], "not"
    elif denial and (CONTRAST.match(text) or "but" in clause.joint):
        text, denial = CONTRAST.sub("", text, 1), ""  # "not German, only English"
    elif "but" in clause.joint and not OWNED.match(text):
        return  # "but" opens a new thought, and does not go on with a list
    elif denial and final and clause.joint == ", ":
        return  # "I'm not vegan, vegetarian" could go either way
    if last.stem:  # "allergic to nuts, not to eggs"
        text = re.sub(rf"(?i)^{re.escape(last.stem.split()[-1])} ", "", text)
    verbs = []
    if last.key.startswith("{being}") and OWNED.match(text):
        verbs.append("has ")
    elif "called" in last.stem or "named" in last.stem:
        if last.key == "names" and BARE_NAME.fullmatch(text):
            verbs.append(last.stem)
    elif "{x}" in last.key and last.key != "plan:{x}" and _alike(text, clause.joint, last, final):
        verbs.append(last.stem)
    if last.key in SELF_PORTRAIT:  # "I'm Sam, 34, a nurse, two kids"
        verbs += ["has "] if OWNED.match(text) and is_noun(text) else []
        verbs += ["is "] if last.stem.startswith("is ") or last.key == "name" else []
    for verb in verbs:
        yield f"{denial} {verb}{text}".lstrip()


def extends_value(clause: Clause, last: Claim) -> bool:
    """Whether the joint is inside one value: "Portland, Oregon" or "fish and chips"."""
    text, joint = clause.text, clause.joint
    fits = text.istitle() or text[0].isdigit() or (" " not in text and joint != ", ")
    single = "{" not in last.key and last.key != "names"
    joins = single and fits and joint in (" and ", " & ", ", ")
    return joins and is_noun(text) and not FLEETING.match(text)


def _alike(text: str, joint: str, last: Claim, final: bool) -> bool:
    if not is_noun(text) or ASIDE.match(text):
        return False
    if ACTIVITY.match(text):
        return joint != ", " or " " not in text or bool(ACTIVITY.match(last.value))
    if FLEETING.fullmatch(text):
        return False
    if re.search(r"\b(?:and|or|but)\b|&", joint) or " " not in text or text.istitle():
        return True
    # After a bare comma, a phrase is more often a remark: "Goa, four nights", "Rome, great food".
    opening = OPENING.match(text)
    if opening:
        return last.value.lower().startswith(opening[0].lower() + " ") and not final
    return last.key == "allergy:{x}" or not (final or FLEETING.match(text))
