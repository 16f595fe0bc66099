"""For each memory, the test question that shows its failure best."""

from collections.abc import Container

from memsim.analysis.explanation import Explanation
from memsim.analysis.recall import BOTH, IN_REQUEST, OUTDATED
from memsim.own_lesson.study import Study

# Each memory's own ways of failing, most telling first. These are verdicts, or codes of causes.
FAILURES = {
    "window": ("evicted",),
    "summary": ("dropped",),
    "facts": (OUTDATED, "replaced", "never extracted", "ranked"),
    "search": (OUTDATED, "no shared word", "ranked"),
}


def clearest_failures(study: Study) -> dict[str, int | None]:
    """By memory, the position of that question. It is None for a memory that fails on none."""
    chosen: dict[str, int | None] = {}
    for memory in ("search", "window", "summary", "facts"):  # search has the fewest to choose from
        results = enumerate(study.results[memory])
        failed = [number for number, result in results if result.verdict != IN_REQUEST]
        merits = {number: _merit(study, memory, number, chosen.values()) for number in failed}
        chosen[memory] = max(merits, key=merits.__getitem__, default=None)
    return chosen


def beside_kept(study: Study, memory: str, lost: int) -> list[int]:
    """A lost answer and up to two that were kept, in the chat's order, to guess among."""
    results = enumerate(study.results[memory])
    kept = sorted((n for n, result in results if result.verdict == IN_REQUEST), key=study.turn_said)
    return sorted([lost, *kept[:2]], key=study.turn_said)


def sent_with_the_old(study: Study) -> list[int]:
    """The questions for which some memory sends the old answer beside the new one."""
    by_question = enumerate(zip(*study.results.values(), strict=True))
    return [number for number, four in by_question if any(one.verdict == BOTH for one in four)]


def _merit(study: Study, memory: str, number: int, used: Container[int | None]) -> tuple[int, ...]:
    """In order of weight, the things that make a failure worth showing."""
    result = study.results[memory][number]
    kinds = FAILURES[memory]
    ranks = [n for n, kind in enumerate(kinds) if kind in (result.verdict, result.causes[-1].code)]
    turns = set(map(study.chat.turn_of, result.probe.evidence))
    return (
        result.recall != 1,
        -min(ranks, default=len(kinds)),
        not result.probe.needs_all,
        memory == "summary" and _wore_away(study, result),
        number not in used,
        study.said_by_user(number),
        len(turns) == 1,
        sum(results[number].recall == 1 for results in study.results.values()),
        -min(turns),
    )


def _wore_away(study: Study, result: Explanation) -> bool:
    """Whether one summary had the answer before a later one dropped it."""
    dropped_in = result.causes[-1].generation
    generations = study.runs["summary"].state("summary").generations
    before = generations[: dropped_in - 1] if dropped_in else []
    return any(one.folded.stop > result.probe.evidence[-1] for one in before)
