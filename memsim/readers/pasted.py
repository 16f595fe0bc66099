"""Pasted text: lines labelled "User:" and "Assistant:", or a copied ChatGPT page."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.fields import ASSISTANT, SPEAKERS
from memsim.readers.notices import Notices, quoted

SHAPE = "a transcript needs lines that start with labels, like 'User: Hi' and 'Assistant: Hello'"
NAME = rf"(?P<name>user|human|you|me|system|{ASSISTANT})"
HEADING = r"(?:#{1,6} +)"
LABELS = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"{HEADING}?(\*\*|__){NAME} ?(?:[:：]\1|\1 ?[:：]|\1\s*$)",
        rf"{HEADING}?{NAME} ?[:：](?!:)",
        rf"{HEADING}{NAME}\s*$",
    )
]
SAID = [re.compile(rf"{HEADING}?\**{NAME} said\** ?:\**\s*$", re.I)]
FENCE = re.compile(r" {0,8}(`{3,}|~{3,})([^`]*)$")
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # from a terminal
SETTING = re.compile(r"\s*[a-z_][\w.-]*:(\s|$)")  # a line of YAML

# What a copied page brings along. Only whole lines are removed.
BUTTONS = re.compile(
    r"copy( code)?|copy ?edit|edit|(thought|reasoned) for (a (few|couple of) seconds|[\dms ]+"
    r"(seconds?)?)|(updated saved memory|memory updated)",
    re.I,
)
AFTER_ANSWER = re.compile(r"sources|sponsored|4o( mini)?|o[134](-mini)?", re.I)
PAGE_END = re.compile(r"(no file chosen ?)+|chatgpt can make mistakes\. .{0,120}", re.I)


class Label(NamedTuple):
    line: int
    name: str
    rest: str  # of its line

    @property
    def role(self) -> str:
        return SPEAKERS.get(self.name.lower(), "assistant")


def split_lines(text: str) -> list[str]:
    """Lines, with non-breaking spaces made ordinary and any common indent removed."""
    lines = dedent(re.sub("[\xa0\u202f]", " ", COLOUR.sub("", text))).rstrip().split("\n")
    if FENCE.match(lines[0]) and FENCE.match(lines[-1]):  # the whole transcript was fenced
        lines[0] = lines[-1] = ""
    return lines


def find_labels(lines: Sequence[str]) -> list[Label]:
    """The labels that start messages. If "You said:" and its like occur, only those count."""
    return list(_labels(lines, SAID)) or list(_labels(lines, LABELS))


def read(text: str, notices: Notices) -> Conversation:
    """Read a transcript that has labels. A message runs to the next label."""
    lines = split_lines(text)
    labels = find_labels(lines)
    if not labels:
        raise MemsimError(SHAPE)
    page = SAID[0].match(lines[labels[0].line])
    labels = labels if page else _without_settings(labels, lines, notices)
    if before := " ".join(lines[: labels[0].line]).strip():
        notices.add(
            f"Skipped the text before the first label, on line {labels[0].line + 1}", quoted(before)
        )
    messages = []
    for label, stop in zip(labels, [*(x.line for x in labels[1:]), len(lines)], strict=True):
        body = [label.rest, *lines[label.line + 1 : stop]]
        if page:
            body = _without_furniture(body, label, stop == len(lines), notices)
        content = "\n".join(body).strip()
        if not content:
            notices.add(
                "Read # label(s) with no text as an empty message", f"line {label.line + 1}"
            )
        messages.append(Message(label.role, content))
    roles = {message.role for message in messages}
    if "user" in roles and "assistant" not in roles:
        notices.add(
            "Found no reply: if there is one, it was read as part of the user's message, "
            "so label it 'Assistant:'"
        )
    return Conversation(messages, "Pasted chat")


def _labels(lines: Sequence[str], patterns: Sequence[re.Pattern[str]]) -> Iterator[Label]:
    """Labels outside code fences. A fence that is never closed hides nothing."""
    fence = ""
    hidden: list[Label] = []
    for number, line in enumerate(lines):
        found = next(filter(None, (pattern.match(line) for pattern in patterns)), None)
        if found and found["name"].isascii():
            line = line[found.end() :]
            hidden.append(Label(number, found["name"], line))
        mark = FENCE.match(line)
        if fence and mark and mark[1].startswith(fence) and not found and not mark[2].strip():
            fence, hidden = "", []
        elif mark and (not fence or mark[1] == fence):
            fence = mark[1]
            yield from hidden
            hidden = []
    yield from hidden


def _without_settings(labels: list[Label], lines: Sequence[str], notices: Notices) -> list[Label]:
    """A copy loses its code fences, so among capitalised labels `user: admin` may be YAML."""
    if all(label.name.islower() for label in labels):
        return labels
    labelled = {label.line for label in labels}
    kept: list[Label] = []
    for index, label in enumerate(labels):
        beside = [n for n in (label.line - 1, label.line + 1) if 0 <= n < len(lines)]
        if (
            label.name.islower()
            and kept
            and (
                label.role in (other.role for other in [kept[-1], *labels[index + 1 : index + 2]])
                or any(n not in labelled and SETTING.match(lines[n]) for n in beside)
            )
        ):
            event = "Read # lower-case label(s) as part of the message before"
            notices.add(event, f"line {label.line + 1}")
        else:
            kept.append(label)
    return kept


def _without_furniture(body: list[str], label: Label, last: bool, notices: Notices) -> list[str]:
    end = next((n for n, line in enumerate(body) if PAGE_END.fullmatch(line.strip())), None)
    if last and end is not None:
        after = [line for line in body[end:] if not PAGE_END.fullmatch(line.strip())]
        if text := " ".join(after).strip():
            notices.add("Skipped the text after the end of the page", quoted(text))
        body = body[:end]
    if label.role != "assistant":
        return body
    spoken = [line for line in body if not BUTTONS.fullmatch(line.strip())]
    body = spoken if "".join(spoken).strip() else body
    filled = [n for n, line in enumerate(body) if line.strip()]
    if len(filled) > 1 and body[filled[0]].strip() == label.name:
        del filled[0]
    while len(filled) > 1 and AFTER_ANSWER.fullmatch(body[filled[-1]].strip()):
        filled.pop()
    return body[filled[0] : filled[-1] + 1] if filled else []
