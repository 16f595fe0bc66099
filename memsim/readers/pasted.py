"""Pasted text: lines labelled "User:" and "Assistant:", or a copied ChatGPT or Claude page."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from textwrap import dedent
from typing import NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.readers.fields import ASSISTANT, known_role
from memsim.readers.notices import Notices, quoted
from memsim.support.errors import MemsimError

SHAPE = "a transcript needs lines that start with labels, like 'User: Hi' and 'Assistant: Hello'"
NAME = rf"(?P<name>user|human|you|me|system|{ASSISTANT})"
# What may stand before a label (an indent, a heading's mark, an emoji, a time), and after it.
EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]\S?"
LEAD = rf"[ \t\u200b]{{0,12}}(?:#{{1,6}} +)?(?:{EMOJI} ?)?(?:\[?\d[\d:/.,TZAPM -]{{4,30}}\]? )?"
ASIDE = r"(?: [(\[][^)\]]{1,30}[)\]])?"
FORMS = (
    rf"{LEAD}(\*\*|__)NAME{ASIDE} ?(?:[:：]\1|\1{ASIDE}(?: ?[:：]|\s*$))",
    rf"{LEAD}NAME{ASIDE} ?[:：](?![:/])",
    rf"{LEAD}(?<=# )NAME\s*$",
    rf"{LEAD}\[NAME\](?::|\s*$)",
)
PAIRS = "(?P<name>prompt|response|question|answer|q|a)"
ANYONE = r"(?P<name>[^\W\d_][\w.'-]{0,20}(?: [\w.'-]{1,20}){0,2})"
LABELS, EXCHANGE, ANY_NAME = (
    [re.compile(form.replace("NAME", name), re.I) for form in FORMS]
    for name in (NAME, PAIRS, ANYONE)
)
HEADED = [re.compile(rf"#+ {PAIRS}:?\s*$", re.I)]
SAID = [re.compile(rf"{LEAD}\**{NAME} said\** ?:\**\s*$", re.I)]
SAID_INLINE = [re.compile(rf"{LEAD}{NAME} (?:said|responded):", re.I)]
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
AFTER_QUESTION = re.compile(r"\d\d?:\d\d( ?[AP]M)?|[A-Z][a-z]{2} \d\d?(, \d{4})?")  # Claude's stamp
PAGE_END = re.compile(
    r"(no file chosen ?)+|(chatgpt|claude( is ai and)?) can make mistakes\. .{0,120}", re.I
)


class Label(NamedTuple):
    line: int
    name: str
    rest: str  # of its line
    role: str = "assistant"


def split_lines(text: str) -> list[str]:
    """Lines, with non-breaking spaces made ordinary and any common indent removed."""
    lines = dedent(re.sub("[\xa0\u202f]", " ", COLOUR.sub("", text))).rstrip().split("\n")
    if FENCE.match(lines[0]) and FENCE.match(lines[-1]):  # the whole transcript was fenced
        lines[0] = lines[-1] = ""
    return lines


def find_labels(lines: Sequence[str], notices: Notices | None = None) -> list[Label]:
    """The labels that start messages. Of the styles with both sides, the first to reply wins."""
    notices = notices or Notices()
    if _labels(lines, SAID, Notices()):
        return _labels(lines, SAID, notices)
    replies: list[tuple[int, int, list[re.Pattern[str]]]] = []
    for style in (SAID_INLINE, LABELS, HEADED):
        firsts = {label.role: label.line for label in reversed(_labels(lines, style, Notices()))}
        if "user" in firsts and "assistant" in firsts:
            replies.append((firsts["assistant"], len(replies), style))
    labels = _labels(lines, min(replies)[2] if replies else LABELS, notices)
    if not labels and len({label.role for label in _labels(lines, EXCHANGE, Notices())}) == 2:
        labels = _labels(lines, EXCHANGE, notices)
    return _with_names(_certain(labels, lines, notices), lines, notices)


def read(text: str, notices: Notices) -> Conversation:
    """Read a transcript that has labels. A message runs to the next label."""
    lines = split_lines(text)
    labels = find_labels(lines, notices)
    if not labels:
        raise MemsimError(SHAPE)
    page = SAID_INLINE[0].match(lines[labels[0].line].replace("*", "").replace(" :", ":"))
    previews = page and any(" responded:" in lines[label.line] for label in labels)
    if before := " ".join(lines[: labels[0].line]).strip():
        event = f"Skipped the text before the first label, on line {labels[0].line + 1}"
        notices.add(event, quoted(before))
    messages = []
    for label, stop in zip(labels, [*(x.line for x in labels[1:]), len(lines)], strict=True):
        body = [label.rest, *lines[label.line + 1 : stop]]
        if previews and (full := "\n".join(body[1:]).strip().split("\n")) != [""]:
            # Claude's label repeats the start of the message, and a time follows the user's.
            body = full[:-1] if full[1:] and AFTER_QUESTION.fullmatch(full[-1]) else full
        if page:
            body = _without_furniture(body, label, stop == len(lines), notices)
        if not (content := "\n".join(body).strip()):
            notices.add("Took # label(s) with no text as empty", f"line {label.line + 1}")
        messages.append(Message(label.role, content))
    return Conversation(messages, "Pasted chat")


def _labels(lines: Sequence[str], style: list[re.Pattern[str]], notices: Notices) -> list[Label]:
    """Labels outside code fences. A fence that is never closed hides nothing."""
    labels = []
    blocks = []
    fence = ""
    start = 0
    for number, line in enumerate(lines):
        if found := next(filter(None, (pattern.match(line) for pattern in style)), None):
            name = found["name"]
            line = line[found.end() :]
            role = "user" if name.lower() in ("q", "question") else known_role(name) or "assistant"
            labels.append(Label(number, name, line, role))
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


def _certain(labels: list[Label], lines: Sequence[str], notices: Notices) -> list[Label]:
    """An indented or oddly lower-case label may be YAML, so it must fit between the others."""
    lower = all(x.name.islower() for x in labels)
    labelled = {x.line for x in labels}
    kept: list[Label] = []
    for index, label in enumerate(labels):
        doubtful = lines[label.line][0] in " \t" or (label.name.islower() and not lower)
        beside = [lines[n] for n in {label.line - 1, label.line + 1} - labelled - {-1, len(lines)}]
        in_yaml = label.name.islower() and any(map(SETTING.match, beside))
        others = [*kept[-1:], *labels[index + 1 : index + 2]]
        if doubtful and kept and (in_yaml or label.role in [other.role for other in others]):
            event = "Took # indented or lower-case label(s) as part of the message before"
            notices.add(event, f"line {label.line + 1}")
        else:
            kept.append(label)
    return kept


def _with_names(labels: list[Label], lines: Sequence[str], notices: Notices) -> list[Label]:
    """If one side has no label, a name that takes turns with the other side's is that side."""
    missing = {"user", "assistant"} - {label.role for label in labels}
    # Where a side speaks twice running, or the user last, the other may have gone unnoticed.
    ended = pairwise([*labels, Label(len(lines), "", "", "user")])
    gaps = {n for a, b in ended if a.role == b.role != "system" for n in range(a.line + 1, b.line)}
    if not (missing or gaps):
        return labels
    names = _labels(lines, ANY_NAME[:2], Notices())
    names = [label for label in names if not re.fullmatch(NAME, label.name, re.I)]
    if len(missing) == 2:
        return sorted(labels + _two_speakers(names, lines, notices))
    candidates = Counter(label.name for label in names).most_common(20) if missing else []
    for name, count in candidates:
        merged = sorted(labels + [x._replace(role=min(missing)) for x in names if x.name == name])
        in_turn = sum(a.role != b.role for a, b in pairwise(merged)) > 0.7 * (len(merged) - 1)
        if in_turn and (count > 1 or "user" in missing):
            notices.add(f"Took {quoted(name)} as the {min(missing)}'s label")
            return merged
    if "assistant" in missing:
        notices.add("Found no reply: if one is inside the user's message, label it 'Assistant:'")
    elif unknown := [label for label in names if label.line in gaps]:
        notices.add("Took an unknown label as text", quoted(lines[unknown[0].line]))
    return labels


def _two_speakers(names: list[Label], lines: Sequence[str], notices: Notices) -> list[Label]:
    """The labels of two names that take turns. Whoever speaks first is taken for the user."""
    common = [name for name, _ in Counter(label.name for label in names).most_common(6)]
    opening = next((n for n, line in enumerate(lines) if line.strip()), 0)
    found = []
    for pair in combinations(common, 2):
        own = [label for label in names if label.name in pair]
        changes = sum(a.name != b.name for a, b in pairwise(own))
        # Prose has a "Note:" and a "Warning:" too, so a brief chat must hold nothing else.
        title_lines = 2 if changes > 1 else 0
        alone = own == names and own[0].line <= opening + title_lines
        if changes > 0.7 * (len(own) - 1) and (changes > 2 or alone):
            found.append(own)
    if not found:
        return []
    own = max(found, key=len)
    user, other = dict.fromkeys(label.name for label in own)
    took = f"Took {quoted(user)} as the user and {quoted(other)} as the assistant"
    notices.add(f"{took}. If that is wrong, label them 'User:' and 'Assistant:'")
    return [label._replace(role="user" if label.name == user else "assistant") for label in own]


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
