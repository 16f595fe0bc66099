"""An assistant as it looks from outside. This is all that a diagnosis may use."""

from enum import StrEnum
from typing import Protocol, runtime_checkable


class Reply(StrEnum):
    """The best that a model could do with the request it was sent. A real one may do worse."""

    QUOTED = "could answer, and quote you"
    KNEW = "could answer, but not quote you"
    BLANK = "could not answer"
    REFUSED = "refused the request as too large"

    @property
    def answered(self) -> bool:
        return self in (Reply.QUOTED, Reply.KNEW)

    def __repr__(self) -> str:
        return f"It {self.value}."


@runtime_checkable
class Assistant(Protocol):
    def fresh(self) -> "Assistant":
        """The same product for a new user, who has told it nothing."""

    def tell(self, text: str) -> None:
        """Send one message, which takes one turn."""

    def ask(self, question: str, answer: str) -> Reply:
        """Whether it could give an answer that it was told. Asking leaves no trace in the chat."""
