"""A probe, which the lessons call a test question, and the ways in which one can be written."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from memsim.support.errors import MemsimError, as_list, whole_number

EXAMPLE = "Where should the card go? 82 Mill Lane (was: 14 Alder Road)"
# The answer starts after the last question mark that ends a word. A link may have others.
LINE = re.compile(r"(.*(?:[?؟][*_\"”]*(?=\s)|？)|[^?]*\?)(.*)", re.DOTALL)
BEFORE_QUESTION = re.compile(r"^(?:[-*•–]\s+|\(?\d{1,3}[.)]\s+)?[*_]*(?:Q\d*[:.]\s+)?", re.I)
BEFORE_ANSWER = re.compile(r"^(?:(?:[-–—:=→]|[-=]>|A:|Answer:)\s+|[,;\s]+)+", re.I)
WAS = re.compile(r"\s*[(（]\s*was(?:\s*[:：]|\s)\s*((?:[^()]|\([^()]*\))*?)\s*[)）]", re.I)


@dataclass(frozen=True)
class Probe:
    """A question with a known answer. No memory sees one while a conversation runs.

    `evidence` holds positions in `chat.messages`. Each of those messages gives the answer, unless
    `needs_all` says that it takes them all. `outdated` answers were true once, and
    `outdated_evidence` is where they were said.
    """

    question: str
    answers: Sequence[str] = ()
    evidence: Sequence[int] = ()
    kind: str = "other"
    outdated: Sequence[str] = ()
    outdated_evidence: Sequence[int] = ()
    needs_all: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise MemsimError(f"A probe needs a question, not {self.question!r}.")
        for name in ("answers", "outdated"):
            object.__setattr__(self, name, tuple(map(str, as_list(getattr(self, name)))))
        for name in ("evidence", "outdated_evidence"):
            places = {whole_number(name, place) for place in as_list(getattr(self, name))}
            object.__setattr__(self, name, tuple(sorted(places)))


def as_probes(given: Any) -> tuple[Probe, ...]:
    """Accept one probe, or several."""
    probes = tuple(as_list(given))
    if not all(isinstance(probe, Probe) for probe in probes):
        raise MemsimError("Give each probe as memsim.Probe(question, answers).")
    return probes


def read_probe(written: Any) -> Probe:
    """A probe from a line such as `EXAMPLE`, or a (question, answer) pair. A Probe is kept."""
    if isinstance(written, Probe):
        return written
    if isinstance(written, tuple | list) and len(written) == 2:
        question, answer = written
        if not isinstance(answer, str):
            return Probe(question, () if answer is None else answer)
    elif isinstance(written, str) and (line := LINE.fullmatch(written.strip())):
        question = BEFORE_QUESTION.sub("", line[1]).rstrip("*_")
        answer = BEFORE_ANSWER.sub("", line[2])
    else:
        raise MemsimError(
            f"{written!r:.80} is not a question and its answer. Write the question, a question "
            f"mark and the answer, as in {EXAMPLE!r}."
        )
    outdated = filter(None, map(_bare, WAS.findall(answer)))
    return Probe(question, _bare(WAS.sub("", answer)) or (), outdated=tuple(outdated))


def _bare(answer: str) -> str:
    """Without the quotation marks and the full stop that people type around an answer."""
    return " ".join(answer.split()).rstrip(" .,。").strip('"“”*`').rstrip(" .")
