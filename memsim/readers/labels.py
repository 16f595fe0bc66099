"""The labels that start the messages of a pasted transcript, in the ways that people write them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memsim.readers.notices import Notices
from memsim.readers.speakers import ASSISTANT, known_role, side_of

Style = list[re.Pattern[str]]

KNOWN = rf"(?P<name>user|human|you|me|system|{ASSISTANT})"
PAIRS = "(?P<name>prompt|response|question|answer|q|a)"
ANYONE = r"(?P<name>[^\W\d_][\w.'@-]{0,30}(?: [\w.'-]{1,20}){0,2}|\+\d[\d ()-]{5,20}\d)"
# What may stand before a label (an indent, a heading's mark, an emoji, a time), and after it.
EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]\S?"
TIME = r"[\[(]?\d[\d:/.,TZAPM -]{4,30}[\])]? "
LEAD = rf"[ \t\u200b\u200e\u200f]{{0,12}}(?:#{{1,6}} +)?(?:{EMOJI} ?)?(?:{TIME})?"
ASIDE = r"(?: [(\[][^)\]]{1,30}[)\]])?"
FORMS = (
    rf"{LEAD}(\*\*|__)NAME{ASIDE} ?(?:[:：]\1|\1{ASIDE}(?: ?[:：]|\s*$))",
    rf"{LEAD}NAME{ASIDE} ?[:：](?![:/])",
    rf"{LEAD}(?<=# )NAME\s*$",
    rf"{LEAD}\[NAME\](?::|\s*$)",
)
LABELS, EXCHANGE, ANY_NAME = (
    [re.compile(form.replace("NAME", name), re.I) for form in FORMS]
    for name in (KNOWN, PAIRS, ANYONE)
)
HEADED = [re.compile(rf"#+ {PAIRS}:?\s*$", re.I)]
SAID = [re.compile(rf"{LEAD}\**{KNOWN} said\** ?:?\**\s*$", re.I)]
ANYONE_SAID = [re.compile(rf"{LEAD}\**{ANYONE} said\** ?:\**\s*$", re.I)]
SAID_INLINE = [re.compile(rf"{LEAD}{KNOWN} (?:said|responded):", re.I)]
FENCE = re.compile(r" {0,8}(`{3,}|~{3,})([^`]*)$")
SETTING = re.compile(r"\s*[a-z_][\w.-]*:(\s|$)")  # a line of YAML


class Label(NamedTuple):
    line: int
    name: str
    rest: str  # of its line

    @property
    def side(self) -> str | None:
        return side_of(self.name)


def labels_in(lines: Sequence[str], style: Style, notices: Notices | None = None) -> list[Label]:
    """The labels of one style, outside code fences. A fence that is never closed hides nothing."""
    notices = notices or Notices()
    labels = []
    blocks = []
    fence = ""
    start = 0
    for number, line in enumerate(lines):
        if found := next(filter(None, (pattern.match(line) for pattern in style)), None):
            line = line[found.end() :]
            labels.append(Label(number, _name(found, style), line))
        mark = FENCE.match(line)
        if fence and mark and mark[1].startswith(fence) and not found and not mark[2].strip():
            fence = ""
            blocks.append(range(start + 1, number))
        elif mark and (not fence or mark[1] == fence):
            fence = mark[1]
            start = number
    hidden = set().union(*blocks) & {label.line for label in labels}
    if fence and hidden:  # one fence is unpaired, so those after it have paired up wrongly
        notices.add("A code fence is never closed, so labels inside fences count too")
        return labels
    for number in sorted(hidden):
        notices.add("Took # label(s) inside a code fence as text", f"line {number + 1}")
    return [label for label in labels if label.line not in hidden]


def _name(found: re.Match[str], style: Style) -> str:
    name = found["name"]
    if style in (EXCHANGE, HEADED):
        return "User" if name.lower() in ("q", "question", "prompt") else "Assistant"
    aside = re.search(r"\(([^)]+)\)", found.string[found.end("name") : found.end()])
    if aside and side_of(aside[1]) and not known_role(name):  # as in "Ines (Agent)"
        return f"{name} {aside[0]}"
    return name


def has_both_sides(labels: Sequence[Label]) -> bool:
    return {label.side for label in labels} >= {"user", "assistant"}


def without_yaml(labels: list[Label], lines: Sequence[str], notices: Notices) -> list[Label]:
    """An indented or oddly lower-case label may be YAML, so it must fit between the others."""
    lower = all(x.name.islower() for x in labels)
    labelled = {x.line for x in labels}
    kept: list[Label] = []
    for index, label in enumerate(labels):
        doubtful = lines[label.line][0] in " \t" or (label.name.islower() and not lower)
        beside = [lines[n] for n in {label.line - 1, label.line + 1} - labelled - {-1, len(lines)}]
        in_yaml = label.name.islower() and any(map(SETTING.match, beside))
        others = [*kept[-1:], *labels[index + 1 : index + 2]]
        if doubtful and kept and (in_yaml or label.side in [other.side for other in others]):
            event = "Took # indented or lower-case label(s) as part of the message before"
            notices.add(event, f"line {label.line + 1}")
        else:
            kept.append(label)
    return kept
