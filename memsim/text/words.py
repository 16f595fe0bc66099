"""Words, stems and keywords. The stemmer and the stop words are English; any script is split."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

import regex

# Chinese, Japanese and Thai put no spaces between words, so each character stands alone.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"\d+(?:[.:]\d+)+|[{UNSPACED}]|[^\W{UNSPACED}]+(?:'[^\W{UNSPACED}]+)*")

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)")
NEGATION = regex.compile(
    r"\b(?:no|not|never|none|nobody|neither|nor|hardly|without|cannot|cant|wont|\w+n't"
    r"|(?:do|does|did|is|are|was|were|has|have|could|would|should)nt)\b"
)

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below
    between both but by can could did do does doing down during each few for from further had has
    have having he he'd he'll he's her here here's hers herself him himself his how i i'd i'll i'm
    i've if in into is it it'll it's its itself just let's me might more most must my myself of off
    on once only or other our ours ourselves out over own same shall she she'd she'll she's should
    so some such than that that'll that's the their theirs them themselves then there there's these
    they they'd they'll they're they've this those through to too under until up us very was we we'd
    we'll we're we've were what what's when where where's which while who who's whom whose why will
    with would you you'd you'll you're you've your yours yourself""".split()
)


def words(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    found: list[str] = WORD.findall(THOUSANDS.sub("", plain))
    return found


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """What "teach", "teaches" and "teaching" have in common."""
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word)) if len(word) < 50 else word


def keywords(text: str) -> list[str]:
    """The stems of the words that are not stop words."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


def says(text: str, answers: Iterable[str]) -> bool:
    """Whether one line of `text` has all the keywords of one of the `answers`."""
    for answer in answers:
        wanted = _wanted(answer)
        if any(wanted <= _stems(line) if wanted else answer in line for line in text.splitlines()):
            return bool(answer.strip())
    return False


@lru_cache(maxsize=4096)
def _wanted(answer: str) -> frozenset[str]:
    return frozenset(keywords(answer)) or _stems(answer)


@lru_cache(maxsize=4096)
def _stems(line: str) -> frozenset[str]:
    return frozenset(map(stem, words(line)))
