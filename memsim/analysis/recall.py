"""Recall, which here means only that the evidence was in the request. A model can still miss it.

Messages sent word for word count if they are the probe's evidence. A summary or a fact counts only
if it comes from the evidence and one of its lines has the answer's words. Where an answer needs
several messages, each counts for its own part of the answer.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import filterfalse
from typing import NamedTuple

from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import has_answer
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.passage import Passage
from memsim.core.request import Request
from memsim.loop.session import Session
from memsim.memory.agents.cleared import Cleared
from memsim.text.answers import key_terms, lines_saying, says

IN_REQUEST = "in the request"
MISSING = "missing"
OUTDATED = "outdated"
BOTH = "both old and new"
NOT_SAID = "not said yet"


class Score(NamedTuple):
    """`recall` is from 0 to 1, and None until the answer has been said."""

    verdict: str
    recall: float | None
    via: tuple[str, ...] = ()  # the parts that sent any of the answer
    outdated_via: tuple[str, ...] = ()
    unsent: tuple[int, ...] = ()  # evidence that was said and is not in the request


def score(probe: Probe, request: Request) -> Score:
    """Look for the probe's answer, and any outdated one, in a request for its question."""
    length = request.chat.length_after(request.turn - 1)
    said = tuple(_between(probe.evidence, 0, length))
    if not said or (probe.needs_all and len(said) < len(probe.evidence)):
        return Score(NOT_SAID, None)
    if request.overflow:
        return Score(MISSING, 0.0, unsent=said)
    pinned = Passage(0, request.limits.pinned(request.chat), mechanism="system")
    parts: dict[str, list[int]] = {}
    sent: set[int] = set()
    via = {}
    outdated_via = {}
    for passage in (pinned, *request.passages):
        found: Sequence[int] = ()
        if passage.text is None:
            found = _between(said, passage.start, passage.stop)
        elif _comes_from(passage, said) and probe.needs_all:
            parts = parts or _parts(probe, request.chat)
            found = [n for part in parts if says(passage.text, [part]) for n in parts[part]]
            if "" in parts and says(passage.text, probe.answers):
                found = _between(said, passage.start, passage.stop) or said
        elif _comes_from(passage, said) and has_answer(passage.text, probe, request.chat):
            found = said if len(sent) < len(said) else said[:1]
        if found:
            sent.update(found)
            via[passage.mechanism] = True
        if _is_outdated(passage, probe):
            outdated_via[passage.mechanism] = True
    recall = len(sent) / len(said) if probe.needs_all else float(bool(sent))
    if outdated_via:
        verdict = BOTH if recall == 1 else OUTDATED
    else:
        verdict = IN_REQUEST if recall == 1 else MISSING
    unsent = tuple(filterfalse(sent.__contains__, said))
    return Score(verdict, recall, tuple(via), tuple(outdated_via), unsent)


def score_in(probe: Probe, session: Session) -> Score:
    """Ask a probe where a session stands. For speed, only what may have the answer is looked at."""
    question = Message("user", valid_text(probe.question))
    packed = session.pack(question, session.limits.tokenizer.message_size(question))
    places = sorted([*probe.evidence, *probe.outdated_evidence])
    passages = tuple(_coming_from(places, packed.passages))
    return score(probe, session.request(question, packed._replace(passages=passages)))


def _coming_from(places: Sequence[int], passages: Iterable[Passage]) -> Iterator[Passage]:
    """The passages that may come from these messages. A cleared range is cut down to them."""
    for passage in passages:
        among = _between(places, passage.start, passage.stop)
        if isinstance(passage, Cleared):
            yield from (passage._replace(start=place, stop=place + 1) for place in among)
        elif among or passage.start == passage.stop:
            yield passage


def _between(places: Sequence[int], start: int, stop: int) -> Sequence[int]:
    return places[bisect_left(places, start) : bisect_left(places, stop)]


def _comes_from(passage: Passage, places: Sequence[int]) -> bool:
    """A text that names no source may have come from anywhere."""
    touches = bisect_left(places, passage.start) < bisect_left(places, passage.stop)
    return touches or (passage.text is not None and not passage.sources)


def _parts(probe: Probe, chat: Conversation) -> dict[str, list[int]]:
    """The evidence, by the words of the answer that each message gives.

    A message that gives none stands for its own words. If no message gives any, the answer has to
    be inferred from them all, and the one part is "".
    """
    wanted = key_terms(" ".join(probe.answers))
    texts = {place: chat.messages[place].content for place in probe.evidence}
    given = {n: " ".join(t for t in wanted if says(text, [t])) for n, text in texts.items()}
    inferred = not any(given.values())
    parts: dict[str, list[int]] = {}
    for place, part in given.items():
        parts.setdefault("" if inferred else part or _own_words(texts[place]), []).append(place)
    return parts


def _own_words(message: str) -> str:
    """A message is not a set phrase, so "French, too." is given by any line that says "French"."""
    content = key_terms(message)
    return content[0] if len(content) == 1 else message or " "


def _is_outdated(passage: Passage, probe: Probe) -> bool:
    if not _comes_from(passage, probe.outdated_evidence):
        return False
    # "Moved from Leeds to York" gives the new answer, not the old one.
    return passage.text is None or any(
        not says(line, probe.answers)
        for old in probe.outdated
        for line in lines_saying(passage.text, old)
    )
