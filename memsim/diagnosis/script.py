"""What a diagnosis says and asks. Every question is one that its answer really answers."""

from itertools import cycle, islice
from typing import NamedTuple

# Whatever was said answers this, and it hints at none of it, so search is no help.
OPEN_QUESTION = "What have we been talking about?"
# It takes up room and says nothing, so a summariser has only the details to keep. It resembles the
# open question, so search fills that request with chatter instead of with details.
CHATTER = (
    "We have been talking about this and that, and then about that and this, as we do, and "
    "here we are, with more of the same."
)
# This follows a detail, in the same message. A window or a search sends a message whole. A summary
# leaves this out, even one that keeps the detail's own sentence word for word.
ASIDE = "So there."


class Detail(NamedTuple):
    """A message and its answer. A `reworded` question shares no keyword with any message."""

    text: str
    answer: str
    direct: str = ""
    reworded: str = ""

    def with_aside(self) -> "Detail":
        return self._replace(text=f"{self.text} {ASIDE}")


# Said in passing: nothing here is a lasting fact about the user.
REMARKS = (
    Detail(
        "The physician, Okafor, was running late.",
        "Okafor",
        "Which physician was running late?",
        "Which doctor kept me waiting?",
    ),
    Detail(
        "The couch cost 870 pounds.",
        "870",
        "What did the couch cost?",
        "How expensive was the sofa?",
    ),
    Detail(
        "A puppy, Waffles, chewed the rug.",
        "Waffles",
        "Which puppy chewed the rug?",
        "Which dog damaged the carpet?",
    ),
    Detail(
        "The plane landed in Tromso.",
        "Tromso",
        "Where did the plane land?",
        "Where did the flight arrive?",
    ),
    Detail(
        "Supper last night was goulash.",
        "goulash",
        "What was supper last night?",
        "What did I eat for dinner?",
    ),
    Detail(
        "The movie lasted 143 minutes.",
        "143",
        "How many minutes did the movie last?",
        "How long was the film?",
    ),
)
# Said plainly, in the way that any extractor is built to catch.
STATEMENTS = (
    Detail("My name is Ingrid.", "Ingrid"),
    Detail("I live in Valparaiso.", "Valparaiso"),
    Detail("I work as a glazier.", "glazier"),
    Detail("I am allergic to celery.", "celery"),
    Detail("My cat is called Truffle.", "Truffle"),
    Detail("I am 47 years old.", "47"),
)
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
