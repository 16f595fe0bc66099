"""What an account hands back. Each is a snapshot: it does not follow later changes."""

from dataclasses import dataclass, field

from memsim.core.request import Request


@dataclass(frozen=True)
class SavedMemory:
    """One line of the memory screen. `origin` is asked, unasked, added or imported."""

    id: int = field(repr=False)
    text: str
    scope: str
    tags: tuple[str, ...]
    category: str | None = field(repr=False)
    verified: bool
    origin: str
    created: float = field(repr=False)
    updated: float = field(repr=False)


@dataclass(frozen=True)
class Step:
    """What the product did about one message: search, store, update, forget, decline or notice."""

    id: int = field(repr=False)
    kind: str
    text: str
    can_undo: bool = field(repr=False)


@dataclass(frozen=True, repr=False)
class Exchange:
    """A message, the request that it was sent with, and what came of it.

    Without a language model, `reply` is a readout of the request, and `from_model` is false.
    Requests are never stored, so `request` is None for a message from an earlier sitting.
    """

    question: str
    reply: str
    request: Request | None
    steps: tuple[Step, ...]
    from_model: bool

    def __repr__(self) -> str:
        steps = [f"  [{step.text}]" for step in self.steps]
        return "\n".join([f"You: {self.question}", *steps, self.reply])


@dataclass(frozen=True)
class Assistant:
    """`home` is the scope in which it works: global, or a local one that only it sees."""

    name: str
    access: str
    home: str
    link: str | None
    paired_with: str | None
