"""Our best memory for look-up questions, with no language model: two ideas added to search.

1. Keywords and meaning miss different things, so their scores are standardised and added.
2. An answer often shares nothing with the question, while the message before it does. So each
   message passes part of its score to its neighbours.

It sends no recent turns, so on its own it could not hold a conversation, and like any search it
misses a standing preference that the question does not hint at. Real products add a window.
"""

import numpy as np

from memsim.memory.search import Semantic
from memsim.text.embeddings import Embedder
from memsim.text.retrievers import Index, KeywordIndex, Scores

NEIGHBOURS = np.array([0.25, 0.5, 1, 0.5, 0.25])  # a message's weight halves with each step


class Tuned(Semantic):
    """Keywords and meaning together, with each score shared among neighbouring messages."""

    def __init__(self, embedder: Embedder | None = None) -> None:
        super().__init__(embedder)

    def new_index(self) -> Index:
        return _Blend(KeywordIndex(), super().new_index())


class _Blend:
    def __init__(self, *indexes: Index) -> None:
        self.indexes = indexes

    def add(self, text: str) -> None:
        for index in self.indexes:
            index.add(text)

    def scores(self, query: str) -> Scores:
        each = [index.scores(query) for index in self.indexes]
        if not len(each[0]):
            return each[0]
        blend = np.sum([(s - s.mean()) / (s.std() or 1) for s in each], axis=0)
        spread: Scores = np.convolve(blend, NEIGHBOURS)[2:-2]
        return spread - float(spread.min()) + 1  # all above zero: any room is worth filling
