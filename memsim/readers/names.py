"""Speakers whose labels are not known ones. In pasted text, "Tom:" looks just like "Note:"."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from memsim.readers.headings import is_heading
from memsim.readers.labels import ANY_NAME, KNOWN, Label, labels_in
from memsim.readers.speakers import known_role, takes_turns

TITLE_LINES = 2  # of prose, above a chat that has no known label
NOT_PROSE = re.compile(r"\W*$|#|.{1,30}: ")  # a rule, a Markdown heading, or "Date: ..."
# These are labels only for a side that has no other, since replies are full of them.
PARTS = re.compile(r"(\w|question|answer|prompt|response|reply|input|output|model|tool)", re.I)
A_NAME = re.compile(r"[A-Z]\w*( [A-Z]\w*)?|\S+@\S+")  # as in "User: Noor"
NUMBERED = re.compile(r"(speaker|person|participant) \w+", re.I)
CHATTY = re.compile(
    r"\bI\b|\?$|(?i:\b(i'm|i am|my|me|we|our)\b|^\W*(hi|hello|hey|thanks|sorry|ok|okay|lol)\b)"
)
ABOUT_ME = re.compile(r"\s*I[ '’]")  # after which even "bob_92" is taken for a name
# Few names end as "Symptoms" or "Alternative" does, or are spelled like "TypeError".
NOUN = re.compile(r"\w{3,}([dgkmnprt]s|ies|ive|ness|ity)|([A-Z][a-z]{2,}){2,}")
SENTENCE = re.compile(r".*[.!?。！？]\s*$|\s*([^\W\d]\S* +){2}[^\d,]+$")


def with_names(known: list[Label], lines: Sequence[str]) -> list[Label]:
    """The known labels, and those of everyone else who speaks."""
    others = [
        label
        for label in labels_in(lines, ANY_NAME)
        if not re.fullmatch(KNOWN, label.name, re.I)
        and (label.side or re.search(r"[:：]", lines[label.line]))
    ]
    names = [label for label in others if not is_heading(label.name)]
    names = _apart_from(_quoted_dialogue(known, names, lines), names)
    labels = known
    for side in ("user", "assistant"):
        if side not in {label.side for label in labels}:
            labels = sorted(labels + _by_its_word(side, names))
    missing = {"user", "assistant"} - {label.side for label in labels}
    names = _apart_from(labels, names)
    if len(missing) == 2:
        labels = sorted(labels + _two_speakers(names, lines))
    elif missing:
        labels = sorted(labels + _other_side(missing.pop(), labels, names))
    return sorted(labels + _further_speakers(labels, _apart_from(labels, others), lines))


def without_details(labels: list[Label], lines: Sequence[str]) -> list[Label]:
    """The labels, apart from those of an opening block that only says who took part."""
    if not labels:
        return []
    end = next((n for n in range(labels[0].line, len(lines)) if not lines[n].strip()), len(lines))
    block = [label for label in labels if label.line < end]
    later = labels[len(block) :]
    rests = [label.rest.strip(" *") for label in block]
    speak_later = {label.name for label in block} <= {label.name for label in later}
    if len(block) < 2 or not speak_later or not all(map(A_NAME.fullmatch, rests)):
        return labels
    has_details = any(is_heading(label.name) for label in labels_in(lines[:end], ANY_NAME))
    return later if has_details or all(" " in rest for rest in rests) else labels


def opens_the_text(label: Label, lines: Sequence[str]) -> bool:
    """Whether no more than a title stands above a label. Below more, it is likely a quotation."""
    return sum(not NOT_PROSE.match(line) for line in lines[: label.line]) <= TITLE_LINES


def _apart_from(labels: list[Label], others: list[Label]) -> list[Label]:
    taken = {label.line for label in labels}
    return [label for label in others if label.line not in taken]


def _commonest(labels: list[Label], most: int) -> list[list[Label]]:
    """The labels of each of the names that occur most."""
    by_name = defaultdict(list)
    for label in labels:
        by_name[label.name.casefold()].append(label)
    return sorted(by_name.values(), key=len, reverse=True)[:most]


def _by_its_word(side: str, names: list[Label]) -> list[Label]:
    """The labels of a speaker such as "Customer" or "Support Agent"."""
    own = [x for x in names if x.side == side and not known_role(x.name) and _is_name(x)]
    own = next(iter(_commonest(own, 1)), [])
    # Among people with names of their own, one line such as "Client: Acme" is only text.
    named = _commonest([label for label in names if not label.side], 6)
    speak = any(len(x) > 1 or (x[0] == names[0] and SENTENCE.match(x[0].rest)) for x in named)
    return [] if len(own) == 1 and speak and not SENTENCE.match(own[0].rest) else own


def _other_side(side: str, labels: list[Label], names: list[Label]) -> list[Label]:
    """The labels of a name that takes turns with the one side that is known."""
    spoken = [label for label in labels if label.side != "system"]
    candidates = _commonest(names, 20)
    for own in candidates:
        added = set(own)
        in_turn = takes_turns([str(label in added) for label in sorted(spoken + own)])
        if in_turn and (len(own) > 1 or side == "user" or len(names) == 1):
            return own
    # A user may send several messages for each reply.
    openers = [own for own in candidates if own[0].line < spoken[0].line and len(own) > 1]
    return openers[0] if openers and side == "user" else []


def _two_speakers(names: list[Label], lines: Sequence[str]) -> list[Label]:
    """The labels of the two names that look most like the sides of a chat."""
    opening = next((n for n, line in enumerate(lines) if line.strip()), 0)
    found = []
    for one, other in combinations(_commonest(names, 6), 2):
        own = sorted(one + other)
        # Prose has words before colons too, so a brief chat must hold nothing else.
        alone = own == names and (len(own) > 2 or own[0].line == opening)
        speakers = [label.name.casefold() for label in own]
        recur = min(len(one), len(other)) > 1
        if (recur or (alone and takes_turns(speakers))) and opens_the_text(own[0], lines):
            found.append((takes_turns(speakers), len(own), own))
    return max(found)[-1] if found else []


def _further_speakers(
    labels: list[Label], others: list[Label], lines: Sequence[str]
) -> list[Label]:
    """The labels of anyone else whose lines would otherwise join the message above."""
    if not labels:
        return []
    starts = [label.line for label in labels]
    styles = {_markup(lines[line]) for line in starts}
    lower = any(label.name.islower() for label in labels)
    inside = [x for x in others if _markup(lines[x.line]) in styles and lines[x.line][0] != " "]
    in_message = Counter(bisect(starts, label.line) for label in inside)
    quotes = _introduced(labels, others, lines, starts[0])
    names = [
        label
        for label in inside
        if label.line not in quotes and _is_name(label, lower or bool(ABOUT_ME.match(label.rest)))
    ]
    counts = Counter(label.name for label in names)
    spoken_in = Counter(name for name, _ in {(x.name, bisect(starts, x.line)) for x in names})
    # A name among headings, as in "Subject:" and "Body:", is a heading too.
    lists = {bisect(starts, label.line) for label in _apart_from(names, inside)}
    lists |= {n for n, label in enumerate(labels, 1) if labels_in([label.rest.strip()], ANY_NAME)}
    speakers = set()
    for label in names:
        index = bisect(starts, label.line)
        said = label.rest.strip() or "".join(lines[label.line + 1 : label.line + 2])
        is_chatty = bool(CHATTY.search(said))
        if label.name.startswith("+") or (is_chatty and spoken_in[label.name] > 1):
            speaks = True
        elif not index:  # above the first label, there may be details such as "Region: West"
            speaks = is_chatty or bool(SENTENCE.match(said) and opens_the_text(label, lines))
        elif index in lists:
            speaks = False
        elif is_chatty and labels[index - 1].side != "assistant":
            speaks = True
        elif in_message[index] == 1:  # several in one message are a list
            above = labels[index - 1]
            message = [above.rest, *lines[above.line + 1 : label.line]]
            follows_one_line = sum(bool(line.strip()) for line in message) == 1
            recurs = counts[label.name] > 1 and said[:1].isalpha()
            is_speech = is_chatty or recurs or bool(SENTENCE.match(said))
            speaks = (follows_one_line and is_speech) or _lacks_a_turn(labels, index)
        else:
            speaks = False
        if speaks:
            speakers.add(label.name)
    return [label for label in names if label.name in speakers]


def _lacks_a_turn(labels: list[Label], index: int) -> bool:
    """Whether a side speaks twice running, before `labels[index]`, or the user speaks last."""
    following = labels[index].side if index < len(labels) else "user"
    return labels[index - 1].side == following and following in ("user", "assistant")


def _quoted_dialogue(known: list[Label], names: list[Label], lines: Sequence[str]) -> list[Label]:
    """The labels of names that are only ever quoted. One such name may just be answering."""
    top = min((label.line for label in known + names), default=0)
    quotes = _introduced(known, names, lines, top)
    unquoted = {label.name for label in names if label.line not in quotes}
    quoted = [label for label in names if label.name not in unquoted]
    return quoted if len({label.name for label in quoted}) > 1 else []


def _introduced(
    labels: list[Label], others: list[Label], lines: Sequence[str], top: int
) -> set[int]:
    """The lines of those `others` that follow a line such as "Here is the scene:", from `top`."""
    labelled = {label.line: label for label in labels + others}
    listed = {label.line for label in others if label.rest.strip()}
    found = set()
    speaker = ""
    is_open = False
    for number in range(top, len(lines)):
        label = labelled.get(number, Label(number, speaker, lines[number]))
        if is_open and number in listed and label.name != speaker:
            found.add(number)
        elif lines[number].strip():
            speaker = label.name
            is_open = label.rest.rstrip("* ").endswith((":", "："))
    return found


def _is_name(label: Label, lower: bool = False) -> bool:
    """Whether a label is written as a name is. `lower` says that this text has no capitals."""
    if is_heading(label.name) or PARTS.fullmatch(label.name):
        return False
    words = label.name.split()
    if label.side:
        return all(not word.islower() or label._replace(name=word).side for word in words)
    if label.name.startswith("+") or NUMBERED.fullmatch(label.name):
        return True
    if NOUN.fullmatch(label.name):
        return False
    if lower and len(words) == 1:
        return True
    return not any(word.islower() or word.isdecimal() for word in words)


def _markup(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t*_#["))]
