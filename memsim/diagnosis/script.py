"""Five tests of an assistant, and what they say and ask. Each answer fits its question."""

from statistics import mode
from typing import NamedTuple

from memsim.diagnosis.mystery import Mystery, Reply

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


_LAST = Detail("Abebe waved from the bridge.", "Abebe").with_aside()


def fingerprint(assistant: Mystery, turns: int = 300) -> dict[str, Reply]:
    """Each test's commonest reply, after `turns` turns of chatter with a new user."""
    user = assistant.fresh()
    said = [detail.with_aside().text for detail in (*STATEMENTS, *REMARKS)]
    for text in [*said, *[CHATTER] * turns, _LAST.text]:
        user.tell(text)
    tests = {
        "The last message, with no hint": [(OPEN_QUESTION, _LAST.answer)],
        "An old remark, with no hint": [(OPEN_QUESTION, d.answer) for d in REMARKS],
        "An old remark, in its own words": [(d.direct, d.answer) for d in REMARKS],
        "An old remark, in other words": [(d.reworded, d.answer) for d in REMARKS],
        "An old plain statement, with no hint": [(OPEN_QUESTION, d.answer) for d in STATEMENTS],
    }
    return {test: mode(user.ask(*pair) for pair in asked) for test, asked in tests.items()}
