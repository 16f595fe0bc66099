"""The words in a chat that are most like an answer which is not in it, to show what was meant."""

from collections.abc import Sequence
from difflib import get_close_matches

from memsim.text.words import keywords, sentences

ALIKE = 0.75  # of their letters, for two phrases to count as spellings of one
LONGEST = 120  # characters quoted of a sentence
EDGES = ".,;:!?\"'()“”‘’"


def nearest_words(texts: Sequence[str], answer: str, question: str) -> tuple[int, str] | None:
    """A phrase that is spelt like the answer, or else the sentence that is most on its subject.

    It comes after the position of its text.
    """
    return _spelt_alike(texts, answer[:LONGEST]) or _on_the_subject(texts, answer, question)


def _spelt_alike(texts: Sequence[str], answer: str) -> tuple[int, str] | None:
    length = len(answer.split())
    phrases: dict[str, tuple[int, str]] = {}
    for place, text in enumerate(texts):
        words = text.split()
        for start in range(len(words)):
            for count in range(max(length - 1, 1), length + 2):
                phrase = " ".join(words[start : start + count]).strip(EDGES)
                phrases.setdefault(phrase.casefold(), (place, phrase))
    close = get_close_matches(answer.casefold(), phrases, 1, ALIKE)
    return phrases[close[0]] if close else None


def _on_the_subject(texts: Sequence[str], answer: str, question: str) -> tuple[int, str] | None:
    """A word of the answer counts for twice as much as a word of the question."""
    given, asked = set(keywords(answer)), set(keywords(question))
    best = None
    most = 0
    for place, text in enumerate(texts):
        for sentence in sentences(text):
            stems = set(keywords(sentence))
            if (shared := 2 * len(stems & given) + len(stems & asked)) > most:
                most = shared
                best = place, " ".join(sentence.split())[:LONGEST]
    return best
