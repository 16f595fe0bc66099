"""Random set-ups for a mystery: a mechanism or two, their options, a budget and a tokenizer."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from memsim.core.memory import Memory
from memsim.memory.copying import each_part
from memsim.memory.hybrid import Hybrid, as_memory
from memsim.memory.search import Semantic
from memsim.memory.window import Window
from memsim.text.embeddings import has_embedding_model

SINGLES = ("full", "window", "summary", "facts", "search", "semantic")
PAIRS = tuple(map("+".join, combinations(SINGLES[1:], 2)))
# A summary has recent turns of its own, and search by meaning also finds shared words.
LOOK_ALIKES = {"window+summary": "summary", "search+semantic": "semantic"}
BUDGETS = (150, 4000)
# Without this, a search by meaning sends all of a short chat, and so looks like the full history.
WEAK_MATCH = 0.27  # the similarity below which the simulated chat product ignores a match too


class Setup(NamedTuple):
    """What a mystery hides. `options` describes the memory in words."""

    memory: Memory
    options: str
    budget: int | None
    reserve: int = 0
    tokenizer: str | None = None


def available(kinds: tuple[str, ...]) -> list[str]:
    """The kinds that can run here: `semantic` needs the embedding model."""
    has_model = has_embedding_model()
    return [kind for kind in kinds if has_model or "semantic" not in kind]


def hideable(pair: bool) -> list[str]:
    """What a random mystery may hide: one mechanism, or two that can both be seen from outside."""
    return available(_kinds(pair))


def _kinds(pair: bool) -> tuple[str, ...]:
    return tuple(kind for kind in PAIRS if kind not in LOOK_ALIKES) if pair else SINGLES


def random_kind(rng: Random, pair: bool) -> str:
    """One of the `hideable` kinds."""
    kinds = list(_kinds(pair))
    rng.shuffle(kinds)  # first, so that a missing model changes only the seeds that needed it
    return available(tuple(kinds))[0]


def random_setup(rng: Random, kind: str, budget: int | None = None) -> Setup:
    """Draw the settings for `kind`, such as "window+facts", and a budget unless one is given."""
    budget = budget or _between(rng, *BUDGETS)
    reserve = rng.choice([0, rng.randint(0, budget // 4)])
    tokenizer = rng.choice([None, "words"])
    memories, options = zip(*(_mechanism(rng, n, budget) for n in kind.split("+")), strict=True)
    shares = [rng.choice([1, 2]) for _ in memories]
    if len(memories) == 1:
        return Setup(memories[0], options[0], budget, reserve, tokenizer)
    described = f"{' + '.join(options)}, with shares of {shares[0]} to {shares[1]}"
    return Setup(Hybrid(*memories, shares=shares), described, budget, reserve, tokenizer)


def by_name(name: str) -> Memory:
    """The memory that a mystery hides under that name, such as "window+semantic"."""
    return each_part(
        as_memory(name), lambda m: Semantic(threshold=WEAK_MATCH) if type(m) is Semantic else m
    )


def _mechanism(rng: Random, name: str, budget: int) -> tuple[Memory, str]:
    if name != "window":
        return by_name(name), "search by meaning" if name == "semantic" else name
    size, messages = _between(rng, 60, budget), _between(rng, 2, 100)
    drop = rng.choice([0.25, 0.5, 0.75, 1])
    return rng.choice(
        [
            (Window(), "window (as large as fits)"),
            (Window(size=size), f"window (of size {size:,})"),
            (Window(messages=messages), f"window (of {messages} messages)"),
            (Window(drop=drop), f"window (dropping {drop:.0%} when full)"),
        ]
    )


def _between(rng: Random, low: int, high: int) -> int:
    """A number for which each doubling is as likely as the next."""
    return round(low * float((high / low) ** rng.random()))
