"""How well one threshold tells a related past remark from an unrelated one.

Run as: python benchmarks/account_recall.py
"""

import json
from pathlib import Path

import numpy as np

from memsim.account.index import THRESHOLD
from memsim.account.topics import embed_with_topic
from memsim.text.embeddings import default_embedder
from memsim.text.retrievers import Index, KeywordIndex, MeaningIndex

Subjects = dict[str, dict[str, list[str]]]


def scores(index: Index, subjects: Subjects) -> tuple[np.ndarray, np.ndarray]:
    """The scores of every related pair of a remark and a question, and of every other pair."""
    remarks, questions = (
        [(name, text) for name, subject in subjects.items() for text in subject[kind]]
        for kind in ("remarks", "questions")
    )
    for _, text in remarks:
        index.add(text)
    table = np.array([index.scores(text) for _, text in questions])
    related = np.array([[a == b for a, _ in remarks] for b, _ in questions])
    return table[related], table[~related]


def main() -> None:
    sets = json.loads(Path(__file__).with_name("account_pairs.json").read_text(encoding="utf-8"))
    del sets["note"]
    for name, subjects in sets.items():
        print(f"Pairs {name}")
        for method, index in {
            "keywords": KeywordIndex(),
            "plain embeddings": MeaningIndex(default_embedder()),
            "embeddings with topics": MeaningIndex(embed_with_topic),
        }.items():
            related, others = scores(index, subjects)
            least = 0 if method == "keywords" else THRESHOLD
            auc = np.mean(np.sign(related[:, None] - others) + 1) / 2
            print(
                f"  {method}: recalls {np.mean(related > least):.0%} of {len(related)} related and "
                f"{np.mean(others > least):.1%} of {len(others):,} unrelated; AUC {auc:.2f}"
            )


if __name__ == "__main__":
    main()
