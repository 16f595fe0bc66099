"""Sentences, words and keywords. The stemmer and stop words are English; any script is split."""

import re
import unicodedata
from functools import lru_cache

import regex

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

ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")
PLAIN_LETTERS = str.maketrans(
    dict(zip("łŁøØđĐıħё’", "lLoOdDihе'", strict=True)) | {"æ": "ae", "Æ": "Ae", "œ": "oe"}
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


def unaccented(text: str) -> str:
    """Gdańsk becomes Gdansk. Marks stay in scripts such as Hindi, where they are letters."""
    if text.isascii():
        return text
    apart = unicodedata.normalize("NFKD", text.translate(PLAIN_LETTERS))
    return unicodedata.normalize("NFC", ACCENT.sub("", apart))
