"""How well each embedding model tells a related past remark from an unrelated one.

Run as: python benchmarks/account_recall.py

A lower threshold recalls more of both, so the models are compared where they let through the same
share of unrelated pairs. The interval comes from resampling the subjects.
"""

import json
from pathlib import Path

import numpy as np

from memsim.account import topics
from memsim.account.index import PLAIN, THRESHOLD, THRESHOLDS
from memsim.text.embeddings import default_embedder
from memsim.text.retrievers import Index, KeywordIndex, MeaningIndex

Subjects = dict[str, dict[str, list[str]]]
Scores = list[tuple[np.ndarray, np.ndarray]]  # by subject: its related and its unrelated pairs
RATES = (0.005, 0.01, 0.018, 0.05)


def scores(index: Index, subjects: Subjects) -> Scores:
    about = np.array([name for name, subject in subjects.items() for _ in subject["remarks"]])
    for subject in subjects.values():
        for remark in subject["remarks"]:
            index.add(remark)
    tables = {
        name: np.array([index.scores(question) for question in subject["questions"]])
        for name, subject in subjects.items()
    }
    return [
        (t[:, about == name].ravel(), t[:, about != name].ravel()) for name, t in tables.items()
    ]


def pooled(scored: Scores) -> list[np.ndarray]:
    return [np.concatenate(pairs) for pairs in zip(*scored, strict=True)]


def at_rate(scored: Scores, rate: float) -> tuple[float, float]:
    """The recall when `rate` of the unrelated pairs get through, and the threshold for that."""
    related, others = pooled(scored)
    threshold = float(np.quantile(others, 1 - rate))
    return float(np.mean(related > threshold)), threshold


def compare(plain: Scores, pulled: Scores, rate: float) -> str:
    draws = np.random.default_rng(0).integers(len(plain), size=(1000, len(plain)))
    gains = [
        at_rate([pulled[n] for n in draw], rate)[0] - at_rate([plain[n] for n in draw], rate)[0]
        for draw in draws
    ]
    low, high = 100 * np.quantile(gains, [0.025, 0.975])
    both = "plain {:.0%} (above {:.3f}), topics {:.0%} (above {:.3f})"
    found = both.format(*at_rate(plain, rate), *at_rate(pulled, rate))
    return f"At {rate:.1%}: {found}; topics gain {low:+.0f} to {high:+.0f} points (95% interval)"


def main() -> None:
    sets = json.loads(Path(__file__).with_name("account_pairs.json").read_text(encoding="utf-8"))
    del sets["note"]
    for name, subjects in sets.items():
        plain = scores(MeaningIndex(default_embedder()), subjects)
        pulled = scores(MeaningIndex(topics.embed_with_topic), subjects)
        print(
            "The {} set: {:,} related pairs, {:,} unrelated".format(name, *map(len, pooled(plain)))
        )
        for rate in RATES:
            print(f"  {compare(plain, pulled, rate)}")
        for method, scored, least in [
            ("keywords", scores(KeywordIndex(), subjects), 0),
            (PLAIN, plain, THRESHOLDS[PLAIN]),
            (topics.NAME, pulled, THRESHOLD),
        ]:
            recalled, stray = (np.mean(pairs > least) for pairs in pooled(scored))
            print(f"  {method}, above {least}: {recalled:.0%} of related, {stray:.1%} of unrelated")


if __name__ == "__main__":
    main()
