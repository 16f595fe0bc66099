"""Clauses that borrow their verb from the one before: the "and jazz" of "I like folk and jazz"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memsim._released.text_statements import Clause, clauses
from memsim.text.fact_rules import ADVERB, KIN, PET, VAGUE, WORD
from memsim.text.lasting import FRONTED
from memsim.text.statements import Sentence, pattern

SUBJECT = pattern(r"(?:i|im|ive|we|my|our|s?he|his|her|its?|they|that|this|there|you|call me)\b")
VERB = pattern(rf"(?:{ADVERB} )*(?:am|have|live|work|like|love|hate|speak|don'?t|moved)\b")
APPOSITION = pattern(rf"(\bmy (?:\w+ )?(?:{KIN}|{PET})), ((?-i:[A-Z])\w+)(?:,|$)")


class Claim(NamedTuple):
    """What a rule last found: its key, the words before the value, the value, and any denial."""

    key: str = ""
    stem: str = ""
    value: str = ""
    denial: str = ""


def with_fragments(sentence: Sentence) -> list[list[Clause]]:
    """Each clause that has a subject, with the fragments that follow it."""
    groups: list[list[Clause]] = []
    for joint, text in clauses(sentence._replace(text=APPOSITION.sub(r"\1 \2", sentence.text))):
        opening = groups[-1][0].text if groups else ""
        if VERB.match(text) and (subject := re.match(r"(?i)i(?=m?\b)|we\b", opening)):
            text = f"{subject[0]} {text}"
        # "In summer, I live in Nice" is one statement, and so is "My wife and I sail".
        unfinished = re.match(rf"(?i){FRONTED}|my \w+$", opening) and len(groups[-1]) == 1
        if not groups or (SUBJECT.match(text) and not unfinished):
            groups.append([])
        groups[-1].append(Clause(joint, text))
    return groups


def is_noun(text: str) -> bool:
    return len(text.split()) <= 4 and not re.search(
        rf"(?i)\b(?:{VAGUE}|(?:s?he|they|lives?|works?|likes?)\b)", text
    )


def readings(clause: Clause, last: Claim, final: bool) -> Iterator[str]:
    """What a fragment says of the last subject, if it is surely the next item of a list."""
    text, denied = re.subn(r"(?i)^not (?:to )?", "", clause.text)
    # After "but" or a last bare comma comes a remark: "I love Rome, great food".
    listed = re.search(r"\band|\bor|&", clause.joint) or not (final or " " in text)
    listed = listed or (last.key == "allergy:{x}" and "but" not in clause.joint)
    item = "{x}" in last.key and listed and re.fullmatch(rf"(?i){WORD}(?: {WORD})?", text)
    if last.key == "{being}" and listed:
        yield f"{last.denial} has {text}".lstrip()
    elif last.stem.startswith("is ") and not denied and not item:  # "I'm 34 and vegan"
        yield f"is {text}"
    elif item or denied:
        yield f"{'not' if denied else last.denial} {last.stem}{text}".lstrip()


def extends_value(clause: Clause, last: Claim) -> bool:
    """Whether the joint may be inside one value: "Portland, Oregon" or "Marks and Spencer"."""
    joins = "{" not in last.key and clause.joint in (" and ", " & ", ", ")
    return joins and clause.text.istitle() and is_noun(clause.text)
