"""What an assistant's reply shows from outside."""

from enum import StrEnum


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
