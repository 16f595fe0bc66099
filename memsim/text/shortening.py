"""Shortening a text without changing what it claims.

Half a sentence can say the opposite of the whole, so a text is cut only where one ends.
"""

from bisect import bisect_right
from collections.abc import Callable

from memsim.text.words import sentences

LEADS_ON = (":", ",", ";", "...", "…", "：", "，", "、")  # what ends so is finished by what follows


def whole_sentences(text: str, limit: int, size: Callable[[str], int]) -> str:
    """As many of the first sentences or lines of `text` as fit in `limit`, which may be none."""
    if size(text) <= limit:
        return text
    ends = _ends(text)
    fitting = bisect_right(ends, limit, key=lambda end: size(text[:end]))
    return text[: ends[fitting - 1]] if fitting else ""


def _ends(text: str) -> list[int]:
    """The positions in `text` at which a sentence or a line is complete."""
    ends = []
    end = 0
    for sentence in sentences(text):
        for word in sentence.split():
            end = text.index(word, end) + len(word)
        if not sentence.endswith(LEADS_ON) and not _runs_on(text[end:]):
            ends.append(end)
    return ends


def _runs_on(rest: str) -> bool:
    """Whether `rest` carries a sentence on, as after "approx." or in a paragraph that is wrapped.

    It does if it starts in lower case, unless it is a line of its own such as "home: Graz".
    """
    line = rest.lstrip().partition("\n")[0]
    is_entry = rest.lstrip(" \r").startswith("\n") and ": " in line
    return line[:1].islower() and not is_entry
