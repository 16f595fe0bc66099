"""Search sends the past messages that best match the question, from anywhere in the history.

By keyword it misses a paraphrase. By meaning it finds one, and always finds something, related or
not. Either way, a longer history means more competition for the same room, and an outdated message
matches as well as its correction. Real products search larger chunks, often re-rank them with a
second model, and quote them under a heading. Here they are sent as the messages that they were.
"""

from typing import Any, Self

import numpy as np

from memsim.chat.conversation import Probe, Turn
from memsim.core.memory import Cause, Memory
from memsim.core.packer import Packer
from memsim.core.passage import Passage
from memsim.core.settings import Settings
from memsim.text.embeddings import Embedder, default_embedder
from memsim.text.retrievers import Index, KeywordIndex, MeaningIndex, Scores


class Search(Memory):
    """Search by keyword (stemmed BM25). Without a budget it sends every match."""

    takes_spare = True
    no_match = Cause("no shared word", "missed it, as it shares no keyword with the question")
    passages: list[Passage]
    index: Index
    _sizes = np.zeros(0, int)  # of the passages
    _last: tuple[Any, ...] = ()  # the last question's matches, best first

    def new_index(self) -> Index:
        return KeywordIndex()

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.passages = []
        fresh.index = self.new_index()
        return fresh

    def remember(self, turn: Turn) -> None:
        for place, message in enumerate(turn.messages, turn.start):
            if message.content.strip():
                self.passages.append(Passage(place, place + 1, mechanism=self.name))
                speaker = f"{message.name}: " if message.name else ""
                self.index.add(speaker + message.content)

    def ranking(self, question: str) -> list[tuple[Passage, float]]:
        """Every match with its score, best first."""
        scores = self.index.scores(question)
        return [(self.passages[n], float(scores[n])) for n in _best_first(scores)]

    def recall(self, question: str, room: int) -> list[Passage]:
        if self._last[:2] != (question, len(self.passages)):
            new = map(self.settings.size_of, self.passages[len(self._sizes) :])
            self._sizes = np.append(self._sizes, np.fromiter(new, int))
            self._last = question, len(self.passages), _best_first(self.index.scores(question))
        ranked = self._last[2][self._sizes[self._last[2]] <= room]
        # Offer more than fits, since another memory may be sending some of these already.
        enough = self._sizes[ranked].cumsum().searchsorted(room + (self.settings.budget or room))
        return [self.passages[n] for n in ranked[: enough + 2].tolist()]

    def pack_into(self, packer: Packer, question: str, room: int) -> int:
        """`recall` stops early, so ask it again until no shorter match fits in what is left."""
        taken = 0
        while more := super().pack_into(packer, question, room - taken):
            taken += more
        return taken

    def why(self, probe: Probe) -> Cause:
        evidence = set(probe.evidence)
        for rank, (passage, _) in enumerate(self.ranking(probe.question), 1):
            if passage.start in evidence:
                return Cause("ranked", rank=rank)
        return self.no_match


class Semantic(Search):
    """Search by meaning, with a sentence embedding model."""

    not_copied = ("embedder",)
    no_match = Cause("unrelated", "missed it, as its meaning is too far from the question's")

    def __init__(self, embedder: Embedder | None = None) -> None:
        self.embedder = embedder

    def new_index(self) -> Index:
        return MeaningIndex(self.embedder or default_embedder())


def _best_first(scores: Scores) -> Any:
    """The positions of the scores above zero. Of two equal scores, the newer comes first."""
    matches = np.flatnonzero(scores > 0)
    return matches[np.argsort(scores[matches], kind="stable")[::-1]]
