"""Sentences, words and keywords. The stemmer and stop words are English; any script is split."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

import regex

from memsim.chat.conversation import Conversation, Probe

# Chinese, Japanese and Thai put no spaces between words, so each character stands alone.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD = regex.compile(rf"\d+(?:[.:]\d+)+|[{UNSPACED}]|[^\W{UNSPACED}]+(?:'[^\W{UNSPACED}]+)*")

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？।])|\n")
# A full stop that ends a title, an initial or a list's number, and not a sentence.
ABBREVIATED = re.compile(
    r"(?:\b(?:(?i:dr|mrs?|ms|prof|st|mt|apt|vs|e\.g|i\.e)|(?<![.'’-])[A-HJ-Z])|^\W*\d\d?)\.$"
    r"|\b(?:(?<=[a-z]{3} )am|den|vom|zum) \d\d?\.$"  # "am 3. Mai"
)
THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}\b)")
NEGATION = regex.compile(
    r"\b(?:no|not|never|none|nobody|neither|nor|hardly|without|cannot|cant|wont|\w+n't"
    r"|(?:do|does|did|is|are|was|were|has|have|could|would|should)nt)\b"
)

# Korean joins particles to a word, and these other scripts join whole words.
JOINED = regex.compile(r"([\p{Hangul}\p{Lao}\p{Khmer}\p{Myanmar}]+)")

# What follows is for matching an answer.
# Scripts in which no space marks a word's end. Korean joins its particles to the word.
RUN = rf"{UNSPACED}ー\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}\p{{Hangul}}"
# A run in such a script, a number with all its parts (2.5, 1/2, 2024-03-02), or a word.
NUMBER = r"\d++(?:[-–.,:/]\d++)*+"
TERM = regex.compile(
    rf"(?:{NUMBER})?[{RUN}](?:{NUMBER}|[{RUN}])*|\d++(?:[-–.,:/]\d++)+|[^\W{RUN}]+(?:'[^\W{RUN}]+)*"
)
IN_RUN = regex.compile(rf"[{RUN}]")
GROUPING = regex.compile(r"(?<=\d),(?=(?:\d\d,)*\d{3}(?!\d))")
ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
PLAIN_LETTERS = str.maketrans(
    dict(zip("łŁøØđĐıħё’", "lLoOdDihе'", strict=True)) | {"æ": "ae", "Æ": "Ae", "œ": "oe"}
)
LIST_NUMBER = regex.compile(
    r"(?im)(?:^[ \t>#*_-]{0,12}(?:step )?|(?<=[:;.!?,] |[：；。]))\(?(\d\d?)"
    r"(?:[.)][*_]* +(?=\S)|[、）]|\.(?=\p{Han})|(?<=step \d+):)"
    r"|\[\^?(\d\d?)\]|(?<= )\(?(\d)\)(?= \w)"
)
YES_OR_NO = re.compile(
    r"(?:(?:yes|yeah|yep|no|nope|not|never|always|none|true|false|maybe|ok|okay|cannot|\w+n't) ?)+"
)
SMALL = re.compile(r"\d{1,3}|[a-z]|zero|one|two|three|four|five|six|seven|eight|nine|ten|twice")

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
# Stop words that change what the word after them means, as in "only visiting" or "after lunch".
_QUALIFIERS = frozenset(
    """above after against all before below both down few just more most off once only other out
    over own same too under until up very""".split()
)
# Common words of other languages in the Latin alphabet that are not English words.
FOREIGN = frozenset(
    """ich bin und ist nicht mein meine habe wohne ein eine das je suis et est une le les mon
    j'ai j'habite m'appelle el es estoy tengo vivo mi que y en una llamo sono di che il ho eu sou
    meu minha em uma não ik een het mijn jag är och jeg er og jestem nie się w na jest saya aku
    bir ve benim olen mera hai hoon""".split()
)


def sentences(text: str) -> list[str]:
    """The sentences of a text, as they were written. A line break always ends one."""
    found = []
    for line in text.splitlines():
        pieces: list[str] = []
        for piece in filter(None, SENTENCE_END.split(line.strip())):
            pieces.append(piece)
            if not ABBREVIATED.search(piece, max(len(piece) - 8, 0)):
                found.append(" ".join(pieces))
                pieces = []
        if pieces:
            found.append(" ".join(pieces))
    return found


def words(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    found: list[str] = WORD.findall(THOUSANDS.sub("", plain))
    return found


def is_english(text: str) -> bool:
    """A rough guess, from the alphabet and the commonest words. In doubt, it is English."""
    found = [word for word in words(text[:500]) if not word[0].isdigit()]
    english = sum(word in STOP_WORDS and word not in ("a", "me") for word in found)
    if not english and (len(found) > 7 or not "".join(found).isascii()):
        return False
    return sum(word in FOREIGN for word in found) <= english


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """What "teach", "teaches" and "teaching" have in common."""
    from snowballstemmer.english_stemmer import EnglishStemmer

    return str(EnglishStemmer().stemWord(word)) if len(word) < 50 else word


def keywords(text: str) -> list[str]:
    """The stems of the words that are not stop words."""
    return list(_keywords(text))


@lru_cache(maxsize=2048)  # a slider replays the same chat, and asks the same questions of it
def _keywords(text: str) -> tuple[str, ...]:
    return tuple(stem(word) for word in words(text) if word not in STOP_WORDS)


@lru_cache(maxsize=2048)
def search_terms(text: str) -> tuple[str, ...]:
    """What a search matches: keywords without their accents, and the pieces of Korean words."""
    if text.isascii():
        return _keywords(text)
    found = []
    for n, part in enumerate(JOINED.split(unicodedata.normalize("NFKC", text))):
        if n % 2:  # its first letter and each pair of letters, so that any ending still matches
            found += [part[0], *(part[at : at + 2] for at in range(len(part) - 1))]
        else:
            found += [stem(unaccented(word)) for word in words(part) if word not in STOP_WORDS]
    return tuple(found)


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


def unaccented(text: str) -> str:
    """Gdańsk becomes Gdansk. Marks stay in scripts such as Hindi, where they are letters."""
    if text.isascii():
        return text
    apart = unicodedata.normalize("NFKD", text.translate(PLAIN_LETTERS))
    return unicodedata.normalize("NFC", ACCENT.sub("", apart))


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


def has_answer(text: str, probe: Probe, chat: Conversation) -> bool:
    """Whether a summary or a fact gives the answer.

    A small number turns up anywhere, so its line must also have a word of the question or of the
    latest evidence: "2 children" counts, and "boil for 2 minutes" does not.
    """
    for answer in filterfalse(is_yes_or_no, probe.answers):
        for line in lines_saying(text, answer):
            if not is_common(answer):
                return True
            near = [probe.question, *(chat.messages[n].content for n in probe.evidence[-5:])]
            others = set(keywords(line)) - {*keywords(answer), "user"}
            if not others or not others.isdisjoint(keywords(" ".join(near))):
                return True
    return False
