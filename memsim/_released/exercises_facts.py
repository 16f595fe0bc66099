"""The questions and the check of the lesson on facts."""

from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.message import Message
from memsim.exercises import exercise, expect
from memsim.memory.facts import Facts
from memsim.text.fact import Extractor
from memsim.widgets.predict import Question

REPLY = Question(
    "Riya asks for her sister's name just after it has left the window. What does the model do?",
    "It says it doesn't know",
    "It does not invent a name. It asks for one, as if she had never said it. The request gives it "
    "no way to tell what it was never told from what was not kept.",
    ["It makes up a name", "It says it doesn't know", "It still knows"],
)


def which_is_sent(run: Run, first: Probe, second: Probe, turn: int | None = None) -> Question:
    """Which of two answers is in the request after `turn`, with the run's own reasons."""
    found = [run.explain(probe, turn=turn) for probe in (first, second)]
    names = [probe.answers[0] for probe in (first, second)]
    choices = ["Neither", f"Only {names[0]}", f"Only {names[1]}", "Both"]
    reasons = (
        f"**{name}:** " + " ".join(f"{cause.mechanism} {cause.text}." for cause in one.causes)
        for name, one in zip(names, found, strict=True)
    )
    return Question(
        f"After turn {turn or len(run.turns)}, she asks “{first.question}” or “{second.question}” "
        "Which answer is in its request?",
        choices[(found[0].recall == 1) + 2 * (found[1].recall == 1)],
        "\n\n".join(reasons),
        choices,
    )


def which_is_stored(sentences: list[str]) -> Question:
    """Which of two sentences the rules store."""
    one, two = (bool(_store([sentence])) for sentence in [*sentences, "", ""][:2])
    choices = ["Neither", "The first", "The second", "Both"]
    why = (
        "The rules keep what users plainly say of themselves. The view says why they skip the rest."
    )
    return Question("Which of the two do the rules store?", choices[one + 2 * two], why, choices)


def where_home_is(sentences: list[str], places: list[str]) -> Question:
    """Which of the places the rules end up storing as the user's home."""
    home = _store(sentences).get("home", "")
    choices = [*places, "None of these"]
    return Question(
        "After these sentences, where does the store say that the user lives?",
        next((place for place in places if place in home), choices[-1]),
        "There is one `home`, and it holds the last that was extracted, whether or not it is true.",
        choices,
    )


def _store(sentences: list[str], *extractor: Extractor) -> dict[str, str]:
    chat = Conversation([Message("user", said) for said in sentences or [""]])
    return dict(
        simulate(chat, Facts(*extractor), tokenizer="words").state("facts").fact_store.texts
    )


@exercise
def check_extractor(extractor: Extractor) -> str:
    def stored(*sentences: str) -> list[str]:
        return list(_store(list(sentences), extractor).values())

    facts = stored("What should I read next?", "I am tired.")
    expect(not facts, f"No book was named, and yours stored {facts}. Return [] when there is none.")
    facts = stored("I am reading Persuasion.")
    expect(
        len(facts) == 1 and "Persuasion" in facts[0],
        f'"I am reading Persuasion." should store one fact, naming it. Yours stored {facts}.',
    )
    facts = stored("I am reading Persuasion.", "Any tips?", "Finished it! I am reading Beloved.")
    expect(
        len(facts) == 1 and "Beloved" in facts[0],
        f"After a change of book the store holds {facts}. Only the new book should be there. A "
        "fact replaces another only if the two have the same key, so keep the title out of it.",
    )
    return "The key decides what counts as a correction. Now nobody can read two books at once."
