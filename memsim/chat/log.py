"""What an agent's log says of its own calls. These figures are the provider's, never simulated."""

from dataclasses import dataclass, field
from typing import NamedTuple

# What a billed call was for. Only the first kind has its reply in the chat.
CHAT = "the chat itself"
SUB_AGENT = "sub-agents"
UNDONE = "undone turns"
COMPACTION = "compactions"
OTHER = "other work (such as keeping the cache warm)"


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


class Billed(NamedTuple):
    """A call of any kind for which the log gives usage, made when the chat had reached `place`."""

    usage: Usage
    model: str | None = None
    place: int = 0
    kind: str = CHAT
    key: str = ""  # the same in every file that has a copy of this call
    time: float | None = None
    hour: int = 0  # how many of its cache writes last an hour
    costs: tuple[float, ...] = ()  # the log's dollars for input, reads, writes and output
    placeholder: bool = False  # its output is only the count with which the stream opened
    earlier_run: str = ""  # in a resumed log, the id of the run that first made this call


@dataclass(frozen=True)
class Log:
    """`source` names the agent. `total` is for a log that gives usage only for the whole run."""

    source: str
    calls: tuple[LoggedCall, ...] = ()
    compactions: tuple[LoggedCompaction, ...] = ()
    total: Usage | None = None
    billed: tuple[Billed, ...] = field(default=(), repr=False, compare=False)
    file: str = field(default="", repr=False, compare=False)
    # The agent's own ids for this run, and for the run that started it as a sub-agent.
    ids: tuple[str, ...] = field(default=(), repr=False, compare=False)
    parent: str = field(default="", repr=False, compare=False)
    lacks_sub_agents: bool = field(default=False, repr=False, compare=False)

    @property
    def ledger(self) -> tuple[Billed, ...]:
        """All that was billed. A log that no reader made has only its `calls`, or its `total`."""
        own = tuple(Billed(c.usage, c.model, c.place) for c in self.calls if c.usage)
        return self.billed or own or ((Billed(self.total),) if self.total else ())
