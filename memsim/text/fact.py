"""What an extractor returns."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from memsim.text.words import says


@dataclass(frozen=True, slots=True)
class Fact:
    """`text` is what the model is told. A fact replaces any earlier one with the same `key`.

    So a person has one `home`, while `likes:olives` and `likes:jazz` stand side by side.
    A denial replaces only the values that it `denies`: "I don't live in Paris" leaves Graz alone.
    """

    key: str
    text: str
    denies: tuple[str, ...] = ()

    def replaces(self, stored: str) -> bool:
        """Whether this should take the place of the text stored under its key."""
        if stored.casefold() == self.text.casefold():
            return False
        return not self.denies or says(stored, self.denies)


# An extractor reads one user message. A plain string stands for a fact that is its own key.
Extractor = Callable[[str], Iterable[Fact | str]]


def as_fact(found: Fact | str) -> Fact:
    """Accept either form of an extractor's result."""
    return (
        found
        if isinstance(found, Fact)
        else Fact(str(found).strip().casefold(), str(found).strip())
    )
