"""Pasted text: lines labelled "User:" and "Assistant:", or a page copied from a chat product."""

import re
from collections.abc import Sequence
from textwrap import dedent

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers import pages
from memsim.readers.choices import Choices
from memsim.readers.labels import (
    ANY_NAME,
    EXCHANGE,
    FENCE,
    HEADED,
    LABELS,
    SAID_INLINE,
    Label,
    has_both_sides,
    labels_in,
    without_yaml,
)
from memsim.readers.names import opens_the_text, with_names, without_details
from memsim.readers.notices import Notices, UnusableChat, quoted
from memsim.readers.speakers import known_role, roles_of
from memsim.readers.times import Dates
from memsim.support.errors import MemsimError

SHAPE = "a transcript needs lines that start with labels, like 'User: Hi' and 'Assistant: Hello'"
STAMP = re.compile(r"\d+[-/.]\d+[-/.]\d+[, T]+\d\d?:\d\d(:\d\d)?( ?[AP]M)?", re.I)
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # from a terminal


def split_lines(text: str) -> list[str]:
    """Lines, with non-breaking spaces made ordinary and any common indent removed."""
    lines = dedent(re.sub("[\xa0\u202f]", " ", COLOUR.sub("", text))).rstrip().split("\n")
    if FENCE.match(lines[0]) and FENCE.match(lines[-1]):  # the whole transcript was fenced
        lines[0] = lines[-1] = ""
    return lines


def find_labels(lines: Sequence[str], notices: Notices | None = None) -> list[Label]:
    """The labels that start messages. Of the styles with both sides, the first to reply wins."""
    notices = notices or Notices()
    if said := pages.said_labels(lines, notices):
        return said
    style = LABELS
    first_reply = len(lines)
    for candidate in (SAID_INLINE, LABELS, HEADED):
        if has_both_sides(found := labels_in(lines, candidate)):
            reply = next(label.line for label in found if label.side == "assistant")
            if reply < first_reply:
                style = candidate
                first_reply = reply
    known = without_yaml(labels_in(lines, style, notices), lines, notices)
    known = _without_list_items(known, lines)
    labels = with_names(known, lines)
    exchange = labels_in(lines, EXCHANGE) if all(x.side == "system" for x in known) else []
    # "Q:" and "A:" are as often a quiz inside a message, so they must open the text.
    is_first = exchange and all(x.line >= exchange[0].line for x in labels if x not in known)
    if is_first and has_both_sides(exchange) and opens_the_text(exchange[0], lines):
        exchange = without_yaml(labels_in(lines, EXCHANGE, notices), lines, notices)
        return with_names(sorted(known + exchange), lines)
    return labels


def _without_list_items(labels: list[Label], lines: Sequence[str]) -> list[Label]:
    """A list inside a message may name assistants, as in "Claude: ...", or a computer's system."""
    listed = {label.line for label in labels_in(lines, ANY_NAME)}
    others = listed - {label.line for label in labels}
    kept: list[Label] = []
    last_item = -2
    for label in labels:
        above = lines[label.line - 1].rstrip("* ") if kept else ""
        if label.side == "system":
            is_item = bool(above) and not others.isdisjoint([label.line - 1, label.line + 1])
        else:
            is_introduced = above.endswith(":") or label.line == last_item + 1
            is_another = bool(kept) and label.name != kept[-1].name
            is_item = is_introduced and is_another and label.side == kept[-1].side == "assistant"
        if is_item:
            last_item = label.line
        else:
            kept.append(label)
    return kept


def read(lines: Sequence[str], choices: Choices, notices: Notices) -> Conversation:
    """Read a transcript that has labels. A message runs to the next label."""
    labels = without_details(find_labels(lines, notices), lines)
    if not labels:
        raise MemsimError(SHAPE)
    roles = choices.roles_of([label.name for label in labels]) or _roles(labels, notices)
    is_page = pages.is_page_label(lines[labels[0].line])
    has_previews = is_page and any(" responded:" in lines[label.line] for label in labels)
    if before := " ".join(lines[: labels[0].line]).strip():
        number = labels[0].line + 1
        if is_page and roles[labels[0].name] == "assistant":
            raise UnusableChat(
                f"the text before the reply on line {number} has no label. Put 'You said:' on a "
                "line above the first message, or remove that text"
            )
        notices.add(f"Skipped the text before the first label, on line {number}", quoted(before))
    stamps = [_stamp(label, lines) for label in labels]
    dates = Dates(stamps)
    messages = []
    stops = [*(label.line for label in labels[1:]), len(lines)]
    for label, stamp, stop in zip(labels, stamps, stops, strict=True):
        body = [label.rest, *lines[label.line + 1 : stop]]
        if has_previews:
            body = pages.without_preview(body)
        if is_page and stop == len(lines):
            body = pages.without_footer(body, notices)
        if is_page and roles[label.name] == "assistant":
            body = pages.without_buttons(body, label.name)
        if not (content := "\n".join(body).strip()):
            notices.add("Took # label(s) with no text as empty", f"line {label.line + 1}")
        messages.append(Message(roles[label.name], content, time=dates.seconds(stamp)))
    if "assistant" not in roles.values():
        notices.add("Found no reply: if one is inside the user's message, label it 'Assistant:'")
    return Conversation(messages, unclear_times=dates.unclear(stamps, notices))


def _stamp(label: Label, lines: Sequence[str]) -> str | None:
    """The date and time beside a label, if it has both."""
    found = STAMP.search(lines[label.line].removesuffix(label.rest))
    return found[0] if found else None


def _roles(labels: Sequence[Label], notices: Notices) -> dict[str, str]:
    try:
        return roles_of([label.name for label in labels], notices, is_text=True)
    except UnusableChat as error:
        if all(known_role(label.name) for label in labels):
            raise
        raise UnusableChat(f"{error}. If such a line is part of a message, indent it") from None
