"""The search index over memories, past turns and files. Its unit is a chunk of text."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from memsim.account import topics
from memsim.account.store import Store
from memsim.support.errors import MemsimError
from memsim.support.privacy import private
from memsim.support.progress import progress
from memsim.text.embeddings import Embedder, Vector, default_embedder, has_embedding_model
from memsim.text.retrievers import KeywordIndex, MeaningIndex, Scores, unit_length
from memsim.text.words import sentences

KEYWORDS = "keywords"
PLAIN = "minilm"
THRESHOLD = 0.27  # the similarity above which a text counts as related
THRESHOLDS = {PLAIN: 0.22}  # for a model whose scores run on another scale
WORD_BONUS = 0.01  # scales BM25 scores, so that they mostly break ties of meaning
CHUNK = 400  # characters


def split(text: str) -> list[str]:
    """Chunks of whole sentences, each on one line. Only an over-long sentence is cut."""
    chunks: list[str] = []
    for sentence in sentences(text):
        for piece in textwrap.wrap(" ".join(sentence.split()), CHUNK, break_on_hyphens=False):
            if chunks and len(chunks[-1]) + len(piece) < CHUNK:
                chunks[-1] += f" {piece}"
            else:
                chunks.append(piece)
    return chunks


class Chunk(NamedTuple):
    """A text that is ready to be stored. Embedding is slow, so it precedes the transaction."""

    text: str
    model: str | None
    vector: bytes | None

    def add(self, store: Store, owner: str, owner_id: int, role: str | None = None) -> None:
        """Store this as part of a memory, a turn or a file."""
        sql = f"INSERT INTO chunks ({owner}, role, text, model, vector) VALUES (?, ?, ?, ?, ?)"
        store.run(sql, owner_id, role, *self)


class Models:
    """The embedding models on this computer, and the one that the account is set to."""

    def __init__(self, store: Store, others: Mapping[str, Embedder], threshold: float | None):
        self.store = store
        self._threshold = threshold
        # An account that was indexed with topics stays with them, so that it opens at once.
        with_topics = store.value("SELECT 1 FROM chunks WHERE model = ? LIMIT 1", topics.NAME)
        self.default = topics.NAME if with_topics else PLAIN
        self.embedders: dict[str, Embedder] = {}
        if has_embedding_model():
            self.embedders[PLAIN] = lambda text: default_embedder()(text)
            self.embedders[topics.NAME] = topics.embed_with_topic
        self.embedders.update(others)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.embedders, KEYWORDS]))

    @property
    def current(self) -> str:
        """The chosen model, or keywords where that is missing."""
        chosen: str = self.store.setting("embedding_model", self.default)
        return chosen if chosen in self.names else KEYWORDS

    @property
    def threshold(self) -> float:
        own = THRESHOLDS.get(self.current, THRESHOLD)
        return own if self._threshold is None else self._threshold

    def embed(self, name: str, text: str) -> Vector:
        try:
            with private():
                vector = np.asarray(self.embedders[name](text), np.float32)
            if vector.ndim != 1 or not vector.size or not np.isfinite(vector).all():
                raise ValueError("it must return a list of numbers")
        except Exception as error:
            raise failure(f"The embedding model {name}", error) from error
        return unit_length(vector)

    def chunk(self, text: str) -> Chunk:
        if (name := self.current) == KEYWORDS:
            return Chunk(text, None, None)
        return Chunk(text, name, self.embed(name, text).astype("<f2").tobytes())

    def chunks(self, texts: Sequence[str], wait: bool = True) -> list[Chunk]:
        """With `wait=False` they have no vectors, and so await re-indexing."""
        if not wait:
            return [Chunk(text, None, None) for text in texts]
        return [self.chunk(text) for text in progress(texts, "Indexing", unit=" chunks")]


class Finder:
    """Scores one store's chunks. Each is loaded once, when a search first asks about it.

    The caller names the chunks to score, fresh from the database, so what has been deleted or is
    out of scope can never be returned, whichever process changed it.
    """

    def __init__(self, store: Store, models: Models) -> None:
        self.store = store
        self.models = models
        self._reset(KEYWORDS)

    def _reset(self, model: str) -> None:
        self.model = model
        self.places: dict[int, int] = {}  # by chunk id, its place in the index
        self.keywords = KeywordIndex()
        self.meanings = MeaningIndex(lambda text: self.models.embed(model, text))

    def scores(self, query: str, chunks: Sequence[int]) -> Scores:
        """A score for each chunk, above zero if it is related. Those not yet indexed come last."""
        if (model := self.models.current) != self.model:
            self._reset(model)
        try:
            self._load([chunk for chunk in chunks if chunk not in self.places])
            if not chunks or not self.places:
                return np.full(len(chunks), -np.inf)
            scores = self.keywords.scores(query)
            if model != KEYWORDS:
                margin = self.meanings.scores(query) - self.models.threshold
                scores = np.where(scores > 0, np.maximum(margin, 0) + WORD_BONUS * scores, margin)
        except (ValueError, TypeError):
            raise MemsimError(
                f"The stored vectors do not fit the embedding model {model}. A model that has "
                "changed needs a new name, and use_embedding_model then re-indexes."
            ) from None
        return np.append(scores, -np.inf)[[self.places.get(chunk, -1) for chunk in chunks]]

    def rank(self, query: str, chunks: Sequence[int], related: bool) -> list[int]:
        """Positions in `chunks`, best first and then latest first. `related` drops the rest."""
        scores = self.scores(query, chunks)
        order = np.argsort(scores, kind="stable")[::-1]
        ranked: list[int] = (order[scores[order] > 0] if related else order).tolist()
        return ranked

    def _load(self, chunks: list[int]) -> None:
        for start in range(0, len(chunks), 500):
            batch = chunks[start : start + 500]
            sql = f"""SELECT chunks.id, chunks.text, key, model, vector FROM chunks
                LEFT JOIN memories ON memory = memories.id WHERE chunks.id IN ({marks(batch)})"""
            for chunk, text, key, model, vector in self.store.rows(sql, *batch):
                if self.model != KEYWORDS:
                    if model != self.model:
                        continue
                    self.meanings.add_vector(np.frombuffer(vector, "<f2").astype(np.float32))
                # A memory is too terse for meaning alone, so its words count, and its key's too:
                # "my job" finds "Works as a nurse".
                by_words = key is not None or self.model == KEYWORDS
                self.keywords.add(f"{text} {key or ''}" if by_words else "")
                self.places[chunk] = len(self.places)

    def waiting(self) -> list[int]:
        """The chunks that the current model has yet to embed."""
        if (model := self.models.current) == KEYWORDS:
            return []
        sql = "SELECT id FROM chunks INDEXED BY chunks_by_memory WHERE model IS NOT ?"
        return sorted(row[0] for row in self.store.rows(sql, model))

    def reindex(self, chunks: Sequence[int]) -> None:
        """Embed these chunks with the current model, as one transaction."""
        sql = f"SELECT id, text FROM chunks WHERE id IN ({marks(chunks)})"
        rows = self.store.rows(sql, *chunks)
        embedded = [(*self.models.chunk(text)[1:], chunk) for chunk, text in rows]
        with self.store.transaction():
            for values in embedded:
                self.store.run("UPDATE chunks SET model = ?, vector = ? WHERE id = ?", *values)


def marks(values: Sequence[object]) -> str:
    """The placeholders for a list of values in SQL."""
    return ", ".join("?" * len(values))


def failure(who: str, error: Exception) -> MemsimError:
    """One line for an exception in a function that the user plugged in."""
    cause = str(error) if isinstance(error, MemsimError) else f"{type(error).__name__}: {error}"
    return MemsimError(f"{who} failed, so nothing was stored. {' '.join(cause.split())[:300]}")
