"""Whether a message asks for something, and which earlier message it seems to be about."""

import re
from collections.abc import Sequence

from memsim.text.embeddings import default_embedder, has_embedding_model
from memsim.text.retrievers import Index, KeywordIndex, MeaningIndex
from memsim.text.words import sentences

# People often leave out the question mark, so a sentence can also ask by the way that it opens.
ASKS = re.compile(
    r"(?:(?:so|and|but|ok|okay|hey|hi|please|now|sorry|wait)\W+)*(?:"
    r"wh(?:at|ere|o|ich|y|ose)(?:'?s)?|when(?:'s| is| was| did| do| does| will| am| are)|how"
    r"|(?:do|did|does|can|could|would|will|should|am|is|are|was|were|have|has)"
    r" (?:i|you|we|my|our|the|it|there|that)"
    r"|(?:tell|remind|give|show) me|suggest|recommend)\b",
    re.IGNORECASE,
)


def is_question(message: str) -> bool:
    """Whether any of its sentences has a question mark, or opens as an English question does."""
    said = sentences(message.replace("’", "'"))
    return any(re.search(r"[?？؟]\W*$", one) or ASKS.match(one) for one in said)


def best_match(question: str, messages: Sequence[str]) -> int | None:
    """The number of the message that is closest in meaning, if any is. The later wins a tie.

    Without the embedding model it goes by keywords. Either way it is a guess, and can be wrong.
    """
    index: Index = MeaningIndex(default_embedder()) if has_embedding_model() else KeywordIndex()
    for message in messages:
        index.add(message)
    scores = index.scores(question)
    matches = (n for n, score in enumerate(scores) if score > 0)
    return max(matches, key=lambda n: (scores[n], n), default=None)
