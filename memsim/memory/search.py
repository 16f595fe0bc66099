"""Search sends the past messages that best match the question, from anywhere in the history.

By keyword it misses a paraphrase. By meaning it finds one, and always finds something, related or
not. Either way, a longer history means more competition for the same room, and an outdated message
matches as well as its correction. Real products search larger chunks, often re-rank them with a
second model, and quote them under a heading. Here they are sent as the messages that they were.
"""

from array import array
from typing import Any, Self

import numpy as np

from memsim.chat.conversation import Turn
from memsim.chat.probe import Probe
from memsim.core.memory import Cause, Memory
from memsim.core.packer import Packer
from memsim.core.passage import Passage
from memsim.core.settings import Settings
from memsim.support.errors import MemsimError
from memsim.text.embeddings import Embedder, default_embedder
from memsim.text.retrievers import Index, KeywordIndex, MeaningIndex, Scores


class Search(Memory):
    """Search by keyword. Without a budget it sends every match.

    The score is BM25: each word that a message shares with the question adds to it, and adds more
    if that word is rare in the chat, or if the message is short.
    """

    takes_spare = True
    no_match = Cause("no shared word", "missed it, as it shares no keyword with the question")
    passages: list[Passage]  # one for each message
    sizes: "array[int]"  # of those passages
    index: Index  # scores each of them against a question
    _cached_for: tuple[str, int] | None = None  # a question, and how many passages there were
    _cached: Any = None  # their order, for that question

    def new_index(self) -> Index:
        return KeywordIndex()

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        fresh.passages = []
        fresh.sizes = array("q")
        fresh.index = self.new_index()
        return fresh

    def remember(self, turn: Turn) -> None:
        for place, message in enumerate(turn.messages, turn.start):
            if message.content.strip():
                self.passages.append(Passage(place, place + 1, mechanism=self.name))
                self.sizes.append(self.settings.size(place, place + 1))
                speaker = f"{message.name}: " if message.name else ""
                self.index.add(speaker + message.content)

    def ranking(self, question: str) -> list[tuple[Passage, float]]:
        """Every match with its score, best first."""
        scores = self.index.scores(question)
        return [(self.passages[n], float(scores[n])) for n in _best_first(scores)]

    def recall(self, question: str, room: int) -> list[Passage]:
        """The best matches that are small enough. A long chat has thousands, so it stops early."""
        order = self._order(question)
        sizes = np.array(self.sizes, int)[order]
        order, sizes = order[sizes <= room], sizes[sizes <= room]
        # Other memories may be sending up to a budget's worth of these already, so offer that much
        # more than fits, and then two to spare.
        enough = room + (self.settings.budget or room)
        count = sizes.cumsum().searchsorted(enough) + 2
        return [self.passages[n] for n in order[:count].tolist()]

    def _order(self, question: str) -> Any:
        """The numbers of the matching passages, best first. One request asks for this often."""
        if self._cached_for != (question, len(self.passages)):
            self._cached = _best_first(self.index.scores(question))
            self._cached_for = question, len(self.passages)
        return self._cached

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
    """Search by meaning, with a sentence embedding model.

    A message matches if its similarity to the question is above `threshold`, and at 0 most do.
    """

    not_copied = ("embedder",)
    no_match = Cause("unrelated", "missed it, as its meaning is too far from the question's")

    threshold = 0.0

    def __init__(self, embedder: Embedder | None = None, threshold: float = 0) -> None:
        if not isinstance(threshold, int | float) or not 0 <= threshold < 1:
            raise MemsimError(f"threshold is a similarity, from 0 to below 1, not {threshold!r}.")
        self.embedder = embedder
        self.threshold = threshold

    def new_index(self) -> Index:
        return MeaningIndex(self.embedder or default_embedder(), self.threshold)


def _best_first(scores: Scores) -> Any:
    """The positions of the scores above zero. Of two equal scores, the newer comes first."""
    matches = np.flatnonzero(scores > 0)
    return matches[np.argsort(scores[matches], kind="stable")[::-1]]
