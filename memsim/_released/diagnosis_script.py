"""Names that `memsim.diagnosis.script` once defined, and still answers to."""

from itertools import cycle, islice

from memsim.diagnosis.script import Detail

_WALKERS = "Abebe Brisa Corin Dalia Eamon Fumiko Gunnar Hilda Iker Jorunn".split()


_ANIMALS = "badger heron otter stoat pheasant toad hare lizard squirrel swan".split()


def markers() -> list[Detail]:
    """Thirty short remarks to mark the passing of time: names, numbers and plain words by turns."""
    found = []
    for n, (walker, animal) in enumerate(zip(_WALKERS, _ANIMALS, strict=True)):
        found.append(Detail(f"{walker} waved from the bridge.", walker))
        found.append(Detail(f"Tram {601 + n} rattled past.", str(601 + n)))
        found.append(Detail(f"One {animal} crossed the lane.", animal))
    return found


def flood(turns: int) -> list[str]:
    """Messages full of names, numbers and recurring subjects: more than a summary can hold."""
    messages = [
        "We have been talking about freight. "
        + " ".join(
            f"Crate K{n} left Dock D{n} on Barge B{n} weighing {n} kilos."
            for n in range(first, first + 4)
        )
        for first in range(1000, 1200, 4)
    ]
    return list(islice(cycle(messages), turns))


def corrections(turns: int) -> list[str]:
    """A flood of plain statements. Each replaces the last, so they are one fact in a store."""
    return [
        " ".join(f"My locker code is K{n}." for n in range(first, first + 6))
        for first in range(1000, 1000 + 6 * turns, 6)
    ]
