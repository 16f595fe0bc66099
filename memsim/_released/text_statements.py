"""Names that `memsim.text.statements` once defined, and still answers to."""

from collections.abc import Iterator
from typing import NamedTuple

from memsim.text.statements import JOINT, LONGEST, QUESTION, UNREAL, Sentence, without_filler


class Clause(NamedTuple):
    joint: str  # what ties it to the clause before: ", ", " and ", or "" if there is none
    text: str


def clauses(sentence: Sentence) -> Iterator[Clause]:
    """The clauses of a sentence, up to the first that asks, supposes or reports."""
    parts = ["", *JOINT.split(sentence.text)][: -2 if sentence.asked else None]
    for joint, part in zip(parts[::2], parts[1::2], strict=True):
        text = without_filler(part)
        if len(text) > LONGEST or QUESTION.match(text) or UNREAL.search(text):
            return
        if text:
            yield Clause((joint + part.removesuffix(text)).lower(), text)
