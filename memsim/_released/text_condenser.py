"""A summariser whose scorer you choose: it turns sentences into notes, and drops words to fit.

Each sentence loses its filler and becomes a note. The new notes are given part of the room and the
old ones the rest. In each, the most valuable words that fit are kept, in their order. Nothing is
random, and while everything fits, no more is dropped. What is lost first depends on the scorer.

The result reads like a telegram. It never adds a word, but it can garble a sentence by losing one.
A language model writes prose and can merge ideas, and may also invent.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex

from memsim._support.errors import function_of
from memsim.chat.message import Message
from memsim.text.summarisers import FILLER, SPEAKERS
from memsim.text.words import NEGATION, SENTENCE_END, STOP_WORDS, UNSPACED, stem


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


SOMEONE_ELSE = frozenset("he he's she she's they they're".split())
INTERJECTION = regex.compile(r"(?i)\bno(?=,| (?:i|we|it|he|she|they|you|that)\b)")
OPENING_CAPITAL = regex.compile(r"^\W*\p{Lu}(?=\p{Ll}*\b)")
CLAUSE_END = regex.compile(r"[,;:] | but ")
TOKEN = regex.compile(rf"[{UNSPACED}]{{1,8}}|(?:(?<!\S)-(?=\d))?[$€£₹]?\w+(?:[-'.,:/@]\w+)*%?")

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
        self.scorer = function_of(
            2, scorer, "A scorer is a function of a word and a count, like gist"
        )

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


def _write(notes: list[Note], chosen: list[tuple[int, int]]) -> str:
    kept: dict[int, list[str]] = {}
    for n, place in sorted(chosen):
        kept.setdefault(n, []).append(notes[n].words[place].text)
    lines = [f"{notes[n].speaker}: {' '.join(ws).rstrip(',')}" for n, ws in kept.items()]
    lines = [line for line in lines if " " in line.partition(": ")[2]]  # one word says nothing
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
    """The words worth noting, each once."""
    sentence = INTERJECTION.sub("", sentence.replace("’", "'"))
    if opens_with_capital:
        sentence = OPENING_CAPITAL.sub(lambda first: first[0].lower(), sentence)
    found: dict[str, Word] = {}
    for clause in CLAUSE_END.split(sentence):
        for group in _groups(TOKEN.findall(clause)):
            text = " ".join(group)
            specific = text != text.lower() or any(map(str.isdigit, text))
            word = Word(text, stem(group[-1].lower().rstrip(",")), specific)
            found.setdefault(text.lower().rstrip(","), word)
    return tuple(found.values())


def _groups(tokens: list[str]) -> Iterator[list[str]]:
    """Words that are kept or lost together: "she teaches" and "never take buses" are each one."""
    group: list[str] = []
    wanted, negated = 0, False
    for token in tokens:
        lower = token.lower()
        if NEGATION.fullmatch(lower):
            group, wanted, negated = [*group, lower] if wanted else [lower], 2, True
        elif lower in SOMEONE_ELSE and not wanted:
            group, wanted, negated = [lower], 1, False
        elif wanted and lower not in (STOP_WORDS if negated and wanted == 2 else FILLER):
            group, wanted = [*group, token], wanted - 1
            if not wanted:
                yield group
        elif not wanted and lower not in FILLER:
            yield [token]
    if negated and wanted == 1:  # the comma ends the negation: "not doctor, nurse"
        yield [*group[:-1], f"{group[-1]},"]
