"""A page copied from ChatGPT, Claude or Gemini, and the buttons and footer that come with it."""

import re
from collections.abc import Sequence

from memsim.readers.labels import (
    ANYONE_SAID,
    LABELS,
    SAID,
    SAID_INLINE,
    Label,
    has_both_sides,
    labels_in,
)
from memsim.readers.notices import Notices, quoted

# Only whole lines are removed.
BUTTONS = re.compile(
    r"copy( code)?|copy ?edit|edit|(thought|reasoned) for (a (few|couple of) seconds|[\dms ]+"
    r"(seconds?)?)|updated saved memory|memory updated|show (thinking|drafts)",
    re.I,
)
AFTER_ANSWER = re.compile(r"sources|sponsored|4o( mini)?|o[134](-mini)?", re.I)
AFTER_QUESTION = re.compile(r"\d\d?:\d\d( ?[AP]M)?|[A-Z][a-z]{2} \d\d?(, \d{4})?")  # Claude's stamp
PAGE_END = re.compile(
    r"(no file chosen ?)+|(chatgpt|claude|gemini|copilot)( is (an )?ai and)? (can|may) make "
    r"mistakes[.,].{0,120}",
    re.I,
)


def said_labels(lines: Sequence[str], notices: Notices) -> list[Label]:
    """Labels such as "You said", on lines of their own, unless a transcript only quotes them."""
    if not (said := labels_in(lines, SAID)):
        return []
    if not has_both_sides(said) and ":" not in lines[said[0].line]:
        return []
    plain = labels_in(lines, LABELS)
    if has_both_sides(plain) and plain[0].line < said[0].line:
        return []
    if {label.side for label in said} == {"user"}:  # a custom assistant has a name of its own
        return labels_in(lines, SAID + ANYONE_SAID, notices)
    return labels_in(lines, SAID, notices)


def is_page_label(line: str) -> bool:
    bare = line.replace("*", "").replace(" :", ":")
    return any(pattern.match(bare) for pattern in SAID + SAID_INLINE + ANYONE_SAID)


def without_preview(body: list[str]) -> list[str]:
    """Claude's label repeats the start of the message, and a time follows the user's."""
    full = "\n".join(body[1:]).strip().split("\n")
    if full == [""]:
        return body
    return full[:-1] if full[1:] and AFTER_QUESTION.fullmatch(full[-1]) else full


def without_footer(body: list[str], notices: Notices) -> list[str]:
    """The page's last message, up to the end of the page."""
    end = next((n for n, line in enumerate(body) if PAGE_END.fullmatch(line.strip())), len(body))
    after = [line for line in body[end:] if not PAGE_END.fullmatch(line.strip())]
    if text := " ".join(after).strip():
        notices.add("Skipped the text after the end of the page", quoted(text))
    return body[:end]


def without_buttons(body: list[str], name: str) -> list[str]:
    """A reply by the assistant of that name, without what the page shows around it."""
    spoken = [line for line in body if not BUTTONS.fullmatch(line.strip())]
    body = spoken if "".join(spoken).strip() else body
    filled = [n for n, line in enumerate(body) if line.strip()]
    if len(filled) > 1 and body[filled[0]].strip() == name:
        del filled[0]
    while len(filled) > 1 and AFTER_ANSWER.fullmatch(body[filled[-1]].strip()):
        filled.pop()
    return body[filled[0] : filled[-1] + 1] if filled else []
