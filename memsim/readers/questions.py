"""The test questions at the end of a transcript, under a line such as "Questions:".

An assistant can end its own message with that line and a list. What tells the two apart is that
test questions have answers.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.probe import EXAMPLE, Probe, read_probe
from memsim.readers import messenger, pasted
from memsim.readers.labels import ANY_NAME, FENCE, Label, labels_in
from memsim.readers.notices import Notices, quoted
from memsim.support.errors import MemsimError

HEADING = re.compile(
    r"[\s#*_=\[\u200b-]*(?P<name>(?:test[ -])?questions(?: (?:and|&) answers)?)(?: \([^)]*\))?"
    r"[*_\]]*(?: ?[:：][*_]*|[\s#=.-]*$)",
    re.I,
)
QUESTION_MARK = re.compile(r"[?؟](?![\w%-]+=)|？")  # not the one in a link
BULLET = r"\s*(?:[-*•–]|\(?\d{1,3}[.)])?[\s*_]*"
ASKS = re.compile(rf"{BULLET}(?:q|question) ?\d*[*_]*(?: ?[:：]|\. )[\s*_]*", re.I)
ANSWERS = re.compile(rf"{BULLET}(?:a|answer) ?\d*[*_]* ?[:：][\s*_]*", re.I)
WAS = re.compile(rf"{BULLET}\(?was ?[:：]\s*(.*?)\)?$", re.I)
ITEM = re.compile(r"\s*(?:[-*•–]|\(?\w[.)]) (?!\(?was\b)[^?？]*$", re.I)  # two in a row are choices
LAYOUT = re.compile(r"[\W_]*$|#+ [^?？]*$|\W*(transcript|conversation|chat)\W*$", re.I)
RULE = re.compile(r"[\s=_*-]*$")
# What an assistant writes after a question of its own: an aside, a choice, or a whole sentence.
REMARK = re.compile(
    r"^[(\[_]|!$|\b(e\.g|example|or|i|me|you|your|we|please|thanks)\b|(\S+ ){6}"
    r"|^(this|that|it|if|so) ",
    re.I,
)
UNMARKED = re.compile(rf"{BULLET}(?i:what|where|when|which|who|how)\b.* ([A-Z\d]\S+?)\.?$")
IF_SAID = "If these lines are part of a message, put them in a code fence"
AS_TEXT = (
    "Took # list(s) of questions as part of a message. Test questions come after the last "
    "message, each with a question mark and a short answer in the chat's own words"
)


class Entry(NamedTuple):
    """A question with its answer, or a line that should have been one."""

    line: int  # from 1
    text: str

    @property
    def probe(self) -> Probe | None:
        """None unless it has both a question and an answer."""
        probe = read_probe(self.text) if QUESTION_MARK.search(self.text) else None
        return probe if probe and probe.answers and self.text[-1] not in "?？" else None


def split(text: str, notices: Notices) -> tuple[str, list[Entry]]:
    """The transcript without its test questions, and those. Lines keep their numbers."""
    lines = pasted.split_lines(text)
    headings = labels_in(lines, [HEADING])
    found: list[Entry] = []
    for heading in reversed(headings[:1] + headings[1:][-2:]):  # any others are inside the chat
        top = heading.line
        while top and RULE.match(lines[top - 1]):
            top -= 1
        starts = _message_starts(lines, top, heading)
        stop = next((start for start in starts if start > heading.line), len(lines))
        block = [heading.rest, *lines[heading.line + 1 : stop]]
        if not starts or any(map(FENCE.match, block)):
            continue
        entries = _entries(block, heading.line + 1)
        are_tests = _are_tests(entries, "\n".join([*lines[:top], *lines[stop:]]))
        if are_tests and (stop == len(lines) or stop == starts[0]):
            lines[top:stop] = [""] * (stop - top)
            found = entries + found
        elif are_tests or (entries and all(map(_may_be_a_test, entries))):
            notices.add(AS_TEXT, f"line {heading.line + 1}")
    return "\n".join(lines) if found else text, found


def probes_of(entries: Sequence[Entry]) -> list[Probe]:
    """The probes. A line that is not one is refused, since nobody would notice that it was lost."""
    for entry in entries:
        if not entry.probe:
            lacks = "answer" if QUESTION_MARK.search(entry.text) else "question mark"
            raise MemsimError(
                f"the test question on line {entry.line}, {quoted(entry.text, 60)}, has no "
                f"{lacks}. Write each like {EXAMPLE!r}. {IF_SAID}"
            )
    return [read_probe(entry.text) for entry in entries]


def _message_starts(lines: Sequence[str], top: int, heading: Label) -> list[int]:
    """The lines on which messages start, if those below the heading may be test questions."""
    below = lines[heading.line + 1 :]
    # In a chat between "Q:" and "A:", those labels are the list's only if it opens with one.
    is_pairs = ASKS.match(next(filter(str.strip, [heading.rest, *below]), ""))
    own = [ANSWERS, WAS, ASKS] if is_pairs else [ANSWERS, WAS]
    below = ["" if any(mark.match(line) for mark in own) else line for line in below]
    above = pasted.split_lines("\n".join(lines[:top]))  # they may be in a code fence
    lines = [*above, *[""] * (heading.line + 1 - len(above)), *below]
    if messenger.is_export(list(filter(messenger.starts_an_entry, lines))):
        return [number for number, line in enumerate(lines) if messenger.starts_an_entry(line)]
    if not (labels := pasted.find_labels(lines)):  # two names count only if no prose is above them
        named = {label.line for label in labels_in(lines, ANY_NAME)}
        labels = pasted.find_labels([x if n in named else "" for n, x in enumerate(lines)])
    counts = Counter(label.name for label in labels)
    return [x.line for x in labels if x.side or counts[x.name] > 1 or len(counts) == 2]


def _entries(block: Sequence[str], first: int) -> list[Entry]:
    """An answer, and an old answer, may each have a line of their own."""
    entries: list[Entry] = []
    items = {number for number, line in enumerate(block, first) if ITEM.match(line)}
    for number, line in enumerate(map(str.strip, block), first):
        if LAYOUT.match(line):
            continue
        last = entries[-1].text if entries else ""
        is_open = QUESTION_MARK.search(last) and not entries[-1].probe
        is_choice = number in items and not items.isdisjoint([number - 1, number + 1])
        if last and (old := WAS.match(line)):
            entries[-1] = entries[-1]._replace(text=f"{last} (was: {old[1]})")
        elif last and (label := ANSWERS.match(line)):
            entries[-1] = entries[-1]._replace(text=f"{last} {line[label.end() :]}")
        elif is_open and not (QUESTION_MARK.search(line) or UNMARKED.match(line) or is_choice):
            entries[-1] = entries[-1]._replace(text=f"{last} {line.lstrip('*•> ')}")
        else:
            label = ASKS.match(line)
            entries.append(Entry(number, line[label.end() :] if label else line.lstrip("# ")))
    return entries


def _may_be_a_test(entry: Entry) -> bool:
    """An assistant puts its own questions to "you"."""
    probe = entry.probe
    question = probe.question if probe else entry.text.rpartition(": ")[0]  # as in "Room: 12"
    return bool(question) and not re.search(r"(?i)\byour?\b", question)


def _are_tests(entries: Sequence[Entry], chat: str) -> bool:
    """Whether the lines have answers: any that the chat gives, or short ones to half of them."""

    def is_said(answer: str) -> bool:
        return bool(re.search(rf"(?<![a-z\d]){re.escape(answer)}(?![a-z\d])", chat, re.I))

    answers = [probe.answers[0] for entry in entries if (probe := entry.probe)]
    unmarked = [UNMARKED.match(x.text) for x in entries if not QUESTION_MARK.search(x.text)]
    if any("(was:" in entry.text.lower() for entry in entries):
        return True
    if any(map(is_said, answers + [found[1] for found in unmarked if found])):
        return True
    return 0 < len(entries) <= 2 * sum(not REMARK.search(answer) for answer in answers)
