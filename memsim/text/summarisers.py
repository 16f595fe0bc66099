"""A summariser with no language model: it turns sentences into notes, and drops words to fit.

Each sentence loses its filler and becomes a note. Every word of every note, old or new, is then
given a value, and the most valuable words that fit are kept in their order. Nothing is random, and
while everything fits, no more is dropped. What is lost first depends on the scorer.

The result reads like a telegram. It can garble a sentence, but never adds a word. A language model
writes prose and can merge ideas, and may also invent.
"""

import math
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
    today try ugh use want way well wow yeah yep yes yet""".split()
)
NEGATION = regex.compile(r"(?:no|not|never|without|cannot|dont|cant|\w+n't)$")
SENTENCE_END = regex.compile(r"(?<=[.!?])\s+|(?<=[。！？।])|\n")
TOKEN = regex.compile(rf"[{UNSPACED}]{{1,8}}|[$€£₹]?\w+(?:[-'.,:/@]\w+)*%?")
SPEAKERS = {"user": "User", "assistant": "AI", "tool": "Tool", "system": "System"}

# A summary for memory is mostly about what the user has said of themselves.
STATEMENT, QUESTION, REPLY = 1.0, 0.7, 0.5
LONGEST_NOTE = 12  # words


def gist(word: Word, notes: int) -> float:
    """Favour what the conversation keeps returning to, and plain words over names and numbers."""
    return (1 + math.log(notes)) * (0.7 if word.specific else 1)


def specifics(word: Word, notes: int) -> float:
    """Favour names and numbers, and other words by how rare they are."""
    return 3 if word.specific else 1 / notes


class Condenser:
    """The summariser, with a scorer of your choice: `Summary(Condenser(specifics))`."""

    def __init__(self, scorer: Scorer = gist) -> None:
        self.scorer = scorer

    def __call__(
        self, summary: str, messages: Sequence[Message], limit: int, count: Callable[[str], int]
    ) -> str:
        notes = [_old_note(line) for line in summary.splitlines()]
        notes += [note for message in messages for note in _new_notes(message)]
        ranked = self._ranked(notes)
        # Keep the most words, best first, that fit the limit.
        low, high = 0, min(len(ranked), limit)
        while low < high:
            middle = (low + high + 1) // 2
            if count(_write(notes, ranked[:middle])) <= limit:
                low = middle
            else:
                high = middle - 1
        return _write(notes, ranked[:low])

    def _ranked(self, notes: list[Note]) -> list[tuple[int, int]]:
        """Every word as (note, position), most valuable first. The newer wins a tie."""
        spread = Counter(s for note in notes for s in {word.stem for word in note.words})
        valued = []
        for n, note in enumerate(notes):
            scores = [self.scorer(word, spread[word.stem]) for word in note.words]
            best = sorted(range(len(scores)), key=lambda place: -scores[place])[:LONGEST_NOTE]
            if best:
                strength = note.weight * sum(scores[place] for place in best[:3]) / 3
                valued += [(strength * scores[place], n, place) for place in best]
        return [(n, place) for _, n, place in sorted(valued, reverse=True)]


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
    for place, text in enumerate(TOKEN.findall(sentence.replace("’", "'"))):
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
