"""A messenger's export, such as WhatsApp's: each message starts with its date, time and sender."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.blocks import LEFT_OUT
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.choices import Choices
from memsim.readers.labels import LABELS, labels_in
from memsim.readers.notices import Notices, quoted
from memsim.readers.speakers import roles_of
from memsim.readers.times import Dates

DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
MORNING = r"a\.? ?m\.?|vorm\.|上午|午前|오전|ص"
AFTERNOON = r"p\.? ?m\.?|nachm\.|下午|午後|오후|م"
WORDS = r"(?:[^\W\d]{1,12}\.? ?){1,3}?"  # such as "PM", "à" or "klo"
DATE = r"\d{1,4}[-/.] ?\d\d?(?:[-/.] ?\d{1,4})?\.?"
CLOCK = rf"(?:{WORDS})??\d\d?[:.]\d\d(?:[:.]\d\d(?:\.\d+)?)?"
DATED = rf"(?P<date>{DATE})(?: ?[,،]? +|T)"
STAMPS = [
    re.compile(stamp, re.I)
    for stamp in (
        rf"\[{DATED}(?P<clock>{CLOCK}(?: ?{WORDS})?)\] ",  # WhatsApp on an iPhone
        rf"{DATED}(?P<clock>{CLOCK}(?: ?{WORDS})?) [-–] ",  # on Android
        rf"\[(?P<clock>{CLOCK}(?: ?{WORDS})?), (?P<date>{DATE})\] ",  # and in a browser
        rf"{DATED}(?P<clock>{CLOCK}(?: ?(?:{MORNING}|{AFTERNOON})|Z)?) (?=[^:]{{1,40}}:)",
    )
]
# A colon inside quotation marks, as in a group's new subject, ends no name.
SENDER = re.compile(r'((?:[^:："“„«]|["“„«][^:：]{0,30}?["”“»]){1,60})[:：]\**(?: |$)')
# On an iPhone, WhatsApp's own notices have a sender. A mark opens their text, and not their line.
NOTICE = re.compile(r"[^\u200e]+?: \u200e(?!.*(omitted|https?://|>$))")
ENCRYPTED = "Messages and calls are end-to-end encrypted"
EDITED = "<This message was edited>"
TITLE_LINES = 10


class Entry(NamedTuple):
    """A line that starts with a stamp. If it has no sender, it is the messenger's own."""

    line: int
    layout: int  # which of `STAMPS`
    stamp: str
    sender: str
    text: str


def starts_an_entry(text: str) -> bool:
    return _entry(0, text.lstrip()[:200]) is not None


def is_export(lines: Sequence[str]) -> bool:
    """Whether stamps start the messages, and are not just quoted in a transcript or beside it."""
    entries = _entries(lines)
    senders = {entry.sender for entry in entries} - {""}
    if not senders or entries[0].line > TITLE_LINES:
        return False
    stamped = {entry.line for entry in entries}
    plain = [label.line for label in labels_in(lines, LABELS) if label.line not in stamped]
    return not plain or (len(senders) > 1 and entries[0].line < plain[0])


def read(lines: Sequence[str], choices: Choices, notices: Notices) -> Conversation:
    """A message runs to the next stamp, so nothing inside one is taken for a label."""
    entries = _entries(lines)
    if before := " ".join(lines[: entries[0].line]).strip():
        notices.add("Skipped the text before the first message", quoted(before))
    said = []
    for entry, stop in zip(entries, [*(x.line for x in entries[1:]), len(lines)], strict=True):
        if not entry.sender or NOTICE.match(lines[entry.line]) or entry.text.startswith(ENCRYPTED):
            notices.tally(LEFT_OUT, "the messenger's own notices")
        else:
            text = "\n".join([entry.text, *lines[entry.line + 1 : stop]])
            text = DIRECTION_MARKS.sub("", text).strip().removesuffix(EDITED).strip()
            said.append(entry._replace(text=text))
    senders = [entry.sender for entry in said]
    roles = (choices.roles_of(senders) or roles_of(senders, notices, is_text=True)) if said else {}
    dates = Dates([entry.stamp for entry in entries], in_order=True)
    messages = [Message(roles[x.sender], x.text, time=dates.seconds(x.stamp)) for x in said]
    unclear = dates.unclear([entry.stamp for entry in said], notices)
    return Conversation(messages, unclear_times=unclear)


def _entries(lines: Sequence[str]) -> list[Entry]:
    """A stamp that is laid out unlike the first is text, unless a known sender follows it."""
    found = [entry for number, line in enumerate(lines) if (entry := _entry(number, line))]
    senders = {entry.sender for entry in found if entry.layout == found[0].layout} - {""}
    return [entry for entry in found if entry.layout == found[0].layout or entry.sender in senders]


def _entry(number: int, line: str) -> Entry | None:
    line = DIRECTION_MARKS.sub("", line).lstrip()
    for layout, pattern in enumerate(STAMPS):
        if found := pattern.match(line):
            stamp = f"{found['date'].replace(' ', '').rstrip('.')} {_clock(found['clock'])}"
            rest = line[found.end() :]
            if sender := SENDER.match(rest):
                return Entry(number, layout, stamp, sender[1].strip("~* "), rest[sender.end() :])
            return Entry(number, layout, stamp, "", rest)
    return None


def _clock(written: str) -> str:
    """The time of day as English has it. Words that are not known stay, and make it unreadable."""
    digits = re.sub(r"^\D+|\D+$", "", written)
    words = written.replace(digits, " ").strip()
    digits = re.sub(r"^(\d+)[.:](\d+)\.", r"\1:\2:", digits)
    digits = re.sub(r"^(\d+)\.", r"\1:", digits)
    if re.fullmatch(MORNING, words, re.I):
        return f"{digits} AM"
    if re.fullmatch(AFTERNOON, words, re.I):
        return f"{digits} PM"
    return digits if words in ("", "à", "às", "klo", "kl.", "um", "Uhr", "Z") else written
