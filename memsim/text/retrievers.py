"""Two ways to score stored texts against a query. A score above zero is a match."""

import math
from array import array
from collections import Counter
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from memsim.text.embeddings import Embedder, Vector
from memsim.text.words import search_terms

Scores = NDArray[np.float64]

K1 = 1.2  # how quickly repeating a word stops helping
B = 0.75  # how much a long text is marked down; both are BM25's usual values


class Index(Protocol):
    def add(self, text: str) -> None:
        """Store one more text."""

    def scores(self, query: str) -> Scores:
        """A score for every text, in the order in which they were added."""


class KeywordIndex:
    """BM25: a shared word counts for more when it is rare, and when the text is short."""

    def __init__(self) -> None:
        self.lengths = array("q")
        self.postings: dict[str, array[int]] = {}  # keyword -> text, count, text, count...

    def add(self, text: str) -> None:
        found = search_terms(text)
        for word, count in Counter(found).items():
            self.postings.setdefault(word, array("q")).extend((len(self.lengths), count))
        self.lengths.append(len(found))

    def scores(self, query: str) -> Scores:
        scores = np.zeros(len(self.lengths))
        shared = [word for word in dict.fromkeys(search_terms(query)) if word in self.postings]
        if shared:
            lengths = np.array(self.lengths)
            damping = K1 * (1 - B + B * lengths / lengths.mean())
            for word in shared:
                texts, counts = np.array(self.postings[word]).reshape(-1, 2).T
                rarity = math.log(1 + (len(scores) - len(texts) + 0.5) / (len(texts) + 0.5))
                scores[texts] += rarity * counts * (K1 + 1) / (counts + damping[texts])
        return scores


class MeaningIndex:
    """Cosine similarity: texts that mean much the same have embeddings that point the same way."""

    def __init__(self, embedder: Embedder, threshold: float = 0) -> None:
        self.embedder = embedder
        self.threshold = threshold  # taken off each score, so that a weaker match does not count
        self.length = 0
        self.vectors = np.zeros((0, 0), np.float32)

    def add(self, text: str) -> None:
        self.add_vector(self.embedder(text))

    def add_vector(self, vector: Vector) -> None:
        """Store a text that was embedded earlier."""
        if self.length == len(self.vectors):  # double the space, so that adding stays cheap
            self.vectors = np.resize(self.vectors, (2 * self.length + 16, len(vector)))
        self.vectors[self.length] = unit_length(vector)
        self.length += 1

    def scores(self, query: str) -> Scores:
        if not self.length:
            return np.zeros(0)
        cosines = self.vectors[: self.length] @ unit_length(self.embedder(query))
        return cosines.astype(np.float64) - self.threshold


def unit_length(vector: Vector) -> Vector:
    vector = np.asarray(vector, np.float32)
    return vector / np.float32(np.linalg.norm(vector) or 1)
