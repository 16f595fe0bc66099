"""Names that `memsim.exercises.facts` once defined, and still answers to."""

from memsim.exercises import exercise, expect
from memsim.exercises.facts import _store
from memsim.text.fact import Extractor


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
