"""Names that `memsim.diagnosis.assistant` once defined, and still answers to."""

from typing import Protocol, runtime_checkable

from memsim.diagnosis.assistant import Reply


@runtime_checkable
class Assistant(Protocol):
    def fresh(self) -> "Assistant":
        """The same product for a new user, who has told it nothing."""

    def tell(self, text: str) -> None:
        """Send one message, which takes one turn."""

    def ask(self, question: str, answer: str) -> Reply:
        """Whether it could give an answer that it was told. Asking leaves no trace in the chat."""
