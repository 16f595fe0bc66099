"""Whether a text gives an answer, and which answers are too common to look for."""

import re
from collections.abc import Iterable
from functools import lru_cache

import regex

from memsim.text.words import STOP_WORDS, UNSPACED, stem, unaccented

# Scripts in which no space marks a word's end. Korean joins its particles to the word.
RUN = rf"{UNSPACED}ー\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Hangul}}"
# A run in such a script, a number with all its parts (2.5, 1/2, 2024-03-02), or a word.
NUMBER = r"\d++(?:[-–.,:/]\d++)*+"
TERM = regex.compile(
    rf"(?:{NUMBER})?[{RUN}](?:{NUMBER}|[{RUN}])*|\d++(?:[-–.,:/]\d++)+|[^\W{RUN}]+(?:'[^\W{RUN}]+)*"
)
IN_RUN = regex.compile(rf"[{RUN}]")
GROUPING = regex.compile(r"(?<=\d),(?=(?:\d\d,)*\d{3}(?!\d))")
LIST_NUMBER = regex.compile(
    r"(?im)(?:^[ \t>#*_-]{0,12}(?:step )?|(?<=[:;.!?,] |[：；。]))\(?(\d\d?)"
    r"(?:[.)][*_]* +(?=\S)|[、）]|\.(?=\p{Han})|(?<=step \d+):)"
    r"|\[\^?(\d\d?)\]|(?<= )\(?(\d)\)(?= \w)"
)
YES_OR_NO = re.compile(
    r"(?:(?:yes|yeah|yep|no|nope|not|never|always|none|true|false|maybe|ok|okay|cannot|\w+n't) ?)+"
)
SMALL = re.compile(r"\d{1,3}|[a-z]|zero|one|two|three|four|five|six|seven|eight|nine|ten|twice")
# Stop words that change what the word after them means, as in "only visiting" or "after lunch".
_QUALIFIERS = frozenset(
    """above after against all before below both down few just more most off once only other out
    over own same too under until up very""".split()
)


def says(text: str, answers: Iterable[str]) -> bool:
    """Whether one line of `text` has all the keywords of one of the `answers`.

    Accents do not matter, and the number of a list item is not a word. A phrase with only one
    keyword must be there as it is spelt, so "Rhona visits" does not say "only visiting".
    """
    return any(lines_saying(text, answer) for answer in answers)


def lines_saying(text: str, answer: str) -> list[str]:
    """The lines of `text` that have all the keywords of `answer`."""
    stems, runs = _wanted(answer)
    lines = (text if LIST_NUMBER.search(answer) else without_list_numbers(text)).splitlines()
    if not stems and not runs:  # a sign or an emoji
        return [line for line in lines if answer.strip() and answer in line]
    if len(stems) == 1 and not runs and len(spelt := terms(answer)) > 1:
        while spelt[1:] and spelt[0] in STOP_WORDS and spelt[0] not in _QUALIFIERS:
            del spelt[0]  # "the meeting" is also said by "a meeting"
        return [line for line in lines if _spaced(spelt) in _spaced(terms(line))]
    return [
        line
        for line in lines
        if stems <= _stems(line) and all(run.search(unaccented(line)) for run in runs)
    ]


def _spaced(found: list[str]) -> str:
    return f" {' '.join(found)} ".replace("'s ", " ")


@lru_cache(maxsize=100_000)
def without_list_numbers(text: str) -> str:
    """Drop the numbers of list items and footnotes. One alone, as in "34. Why?", may be meant."""
    numbers = [int("".join(groups)) for groups in LIST_NUMBER.findall(text)]
    opens_item = LIST_NUMBER.match(text) or "[" in text or "\n" in text
    listed = len(numbers) > 1 or (numbers and numbers[0] < 10 and opens_item)
    return LIST_NUMBER.sub(" ", text) if listed else text


def terms(text: str) -> list[str]:
    """The words of a text as an answer is matched: no accents, and runs and numbers kept whole."""
    found: list[str] = TERM.findall(GROUPING.sub("", unaccented(text).casefold()))
    return found


def key_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in STOP_WORDS]


@lru_cache(maxsize=4096)
def _wanted(answer: str) -> tuple[frozenset[str], list["regex.Pattern[str]"]]:
    found = key_terms(answer) or terms(answer)
    runs = [term for term in found if IN_RUN.search(term)]
    patterns = [regex.compile(rf"(?!(?<=\d\.?)\d){regex.escape(r)}(?!(?<=\d)\d)") for r in runs]
    return frozenset(stem(term) for term in found if term not in runs), patterns


@lru_cache(maxsize=100_000)  # the lines of a long chat, which each new question reads again
def _stems(line: str) -> frozenset[str]:
    found = terms(line)
    # A number inside a run, like the 2 of 我有2个孩子, is a word too.
    numbers = regex.findall(NUMBER, " ".join(filter(IN_RUN.search, found)))
    return frozenset([*map(stem, found), *numbers])


def is_yes_or_no(answer: str) -> bool:
    return bool(YES_OR_NO.fullmatch(" ".join(key_terms(answer))))


def is_common(answer: str) -> bool:
    """Whether it could turn up in any chat, like a small number, one letter or "there"."""
    if not key_terms(answer):
        return answer.islower()  # Will is a name, and an emoji is no word
    has_sign = regex.search(r"[\p{S}#%]", answer)  # as in £45 or C++
    return not has_sign and bool(SMALL.fullmatch(" ".join(key_terms(answer))))
