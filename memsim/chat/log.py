"""What an agent's log says of its own calls. These figures are the provider's, never simulated."""

from dataclasses import dataclass
from typing import NamedTuple


class Usage(NamedTuple):
    """Tokens as the provider counted them. `sent` is the whole request, cached parts included."""

    sent: int
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    dollars: float | None = None


class LoggedCall(NamedTuple):
    """A billed reply, at `place` in the chat's messages."""

    place: int
    usage: Usage | None = None
    model: str | None = None


class LoggedCompaction(NamedTuple):
    """The agent replaced its history with `summary`, just before the message at `place`."""

    place: int
    summary: str = ""
    size_before: int | None = None


@dataclass(frozen=True)
class Log:
    """`source` names the agent. `total` is for a log that gives usage only for the whole run."""

    source: str
    calls: tuple[LoggedCall, ...] = ()
    compactions: tuple[LoggedCompaction, ...] = ()
    total: Usage | None = None
