"""A summariser with no language model: it turns sentences into notes, and drops words to fit.

Each sentence loses its filler and becomes a note. The new notes are given part of the room and the
old ones the rest. In each, the most valuable words that fit are kept, in their order. Nothing is
random, and while everything fits, no more is dropped. What is lost first depends on the scorer.

The result reads like a telegram. It can garble a sentence, but never adds a word. A language model
writes prose and can merge ideas, and may also invent.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from memsim.message import Message
from memsim.text.words import STOP_WORDS, UNSPACED, stem

# A summariser is given its last summary, the newly evicted messages, a size limit and a counter.
Summariser = Callable[[str, Sequence[Message], int, Callable[[str], int]], str]


class Word(NamedTuple):
    """`specific` marks a name or a number, as far as capitals and digits show."""

    text: str
    stem: str
    specific: bool


# A scorer values a word, given how many of the notes have it.
Scorer = Callable[[Word, int], float]


class Note(NamedTuple):
    speaker: str
    words: tuple[Word, ...]
    weight: float


FILLER = STOP_WORDS | frozenset(
    """actually ah already always anyway anything basically bit btw come else even ever everything
    fine get gets getting give go goes going gonna good got great ha haha hello hey hi hmm honestly
    im ive keep kind know let like little lol look lot make makes many maybe mean much need nice now
    oh ok okay one perfect please pretty probably put quite rather really right said say says see
    seems something sorry sort sounds still sure take tell thank thanks thing things think though
    today try ugh use want way well wow yeah yep yes yet absolutely almost anyone apparently
    certainly completely definitely entirely everyone exactly literally obviously properly seriously
    somehow someone totally usually whether""".split()
)
NEGATION = regex.compile(r"(?:no|not|never|without|cannot|dont|cant|\w+n't)$")
INTERJECTION = regex.compile(r"(?i)\bno,")
SENTENCE_END = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？।])|\n")
TOKEN = regex.compile(rf"[{UNSPACED}]{{1,8}}|[$€£₹]?\w+(?:[-'.,:/@]\w+)*%?")
SPEAKERS = {"user": "User", "assistant": "AI", "tool": "Tool", "system": "System"}

# A summary for memory is mostly about what the user has said of themselves.
STATEMENT, QUESTION, REPLY = 1.0, 0.7, 0.5
NEW_PART = 0.2  # of the limit


def gist(word: Word, notes: int) -> float:
    """Favour words that recur, long ones (they tend to say more), and those not specific."""
    return (1 + math.log(notes)) * min(len(word.text), 8) * (0.6 if word.specific else 1)


def specifics(word: Word, notes: int) -> float:
    """Favour names and numbers above all other words."""
    return 3 if word.specific else 1


class Condenser:
    """The summariser, with a scorer of your choice: `Summary(Condenser(specifics))`."""

    def __init__(self, scorer: Scorer = gist) -> None:
        self.scorer = scorer

    def __call__(
        self, summary: str, messages: Sequence[Message], limit: int, count: Callable[[str], int]
    ) -> str:
        old = [_old_note(line) for line in summary.splitlines()]
        new = [note for message in messages for note in _new_notes(message)]
        spread = Counter(s for note in old + new for s in {word.stem for word in note.words})
        # The new turns get what the old summary leaves free, and never less than their part.
        room = max(limit - count(summary), int(limit * NEW_PART))
        added = self._fit(new, spread, lambda text: count(text) <= room)

        def joined(kept: str) -> str:
            return f"{kept}\n{added}".strip()

        return joined(self._fit(old, spread, lambda text: count(joined(text)) <= limit))

    def _fit(self, notes: list[Note], spread: Counter[str], fits: Callable[[str], bool]) -> str:
        """The most words that fit, taking the most valuable first."""
        ranked = self._ranked(notes, spread)
        too_many = bisect_left(
            range(len(ranked) + 1), True, key=lambda n: not fits(_write(notes, ranked[:n]))
        )
        return _write(notes, ranked[: max(too_many - 1, 0)])

    def _ranked(self, notes: list[Note], spread: Counter[str]) -> list[tuple[int, int]]:
        """Every word as (note, position), most valuable first. The newer wins a tie."""
        valued = []
        for n, note in enumerate(notes):
            scores = [self.scorer(word, spread[word.stem]) for word in note.words]
            strength = note.weight * sum(sorted(scores)[-3:])  # a note is as good as its best words
            valued += [(strength * score, n, place) for place, score in enumerate(scores)]
        said: Counter[str] = Counter()
        discounted = []
        for value, n, place in sorted(valued, reverse=True):
            word = notes[n].words[place].stem
            said[word] += 1
            discounted.append((value / said[word], n, place))  # saying it again is worth less
        return [(n, place) for _, n, place in sorted(discounted, reverse=True)]


condense = Condenser(gist)


def _write(notes: list[Note], chosen: list[tuple[int, int]]) -> str:
    kept: dict[int, list[str]] = {}
    for n, place in sorted(chosen):
        kept.setdefault(n, []).append(notes[n].words[place].text)
    lines = [f"{notes[n].speaker}: {' '.join(ws)}" for n, ws in kept.items() if len(ws) > 1]
    return "\n".join(dict.fromkeys(lines))


def _new_notes(message: Message) -> list[Note]:
    speaker = message.name or SPEAKERS.get(message.role, message.role)
    notes = []
    for sentence in SENTENCE_END.split(message.content):
        asks = sentence.rstrip().endswith("?")
        label = f"{speaker} asked" if asks else speaker
        notes.append(Note(label, _words(sentence, True), _weight(label)))
    return notes


@lru_cache(maxsize=4096)
def _old_note(line: str) -> Note:
    speaker, colon, text = line.partition(": ")
    if not colon:
        speaker, text = "Earlier", line
    return Note(speaker, _words(text, False), _weight(speaker))


def _weight(speaker: str) -> float:
    by_user = speaker.removesuffix(" asked") not in ("AI", "Tool")
    return (STATEMENT if by_user else REPLY) * (QUESTION if speaker.endswith(" asked") else 1)


def _words(sentence: str, opens_with_capital: bool) -> tuple[Word, ...]:
    """The words worth noting. A negation stays joined to the word that it negates."""
    found: dict[str, Word] = {}
    negation = ""
    for place, text in enumerate(TOKEN.findall(INTERJECTION.sub("", sentence.replace("’", "'")))):
        lower = text.lower()
        if place == 0 and opens_with_capital and text.istitle():
            text = lower
        if NEGATION.match(lower):
            negation = f"{lower} "
        elif lower not in FILLER or (negation and lower not in STOP_WORDS):
            specific = text != lower or any(map(str.isdigit, text))
            found.setdefault(negation + lower, Word(negation + text, stem(lower), specific))
            negation = ""
    return tuple(found.values())
