"""The loop: for each turn, pack a request, record it, and let the memory see the finished turn."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from memsim._support.errors import MemsimError, whole_number
from memsim._support.progress import progress
from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.core.hybrid import as_memory
from memsim.core.memory import Memory
from memsim.core.request import Limits
from memsim.core.session import Session, Update


def simulate(
    chat: Conversation,
    memory: Any = "full",
    budget: int | None = None,
    reserve: int = 0,
    tokenizer: str | Tokenizer | None = None,
    *,
    extra: int = 0,
    pin_system: bool = True,
    update: tuple[int, Any] | None = None,
) -> Run:
    """Replay `chat` with a memory, and record the request that each turn makes.

    `memory` is a Memory or a name such as "window+facts". `budget` limits one request, and
    `reserve` of it is kept for the reply. `extra` is a fixed size sent with every request, such as
    tool definitions. `update=(40, "facts")` swaps the memory from turn 40 on.
    """
    if not isinstance(chat, Conversation):
        hint = (
            " memsim.load returns a list, so pick one with [0]." if isinstance(chat, list) else ""
        )
        raise MemsimError(f"simulate needs a Conversation, not a {type(chat).__name__}.{hint}")
    memory = as_memory(memory)
    limits = Limits(
        get_tokenizer(tokenizer),
        None if budget is None else whole_number("budget", budget, least=1),
        whole_number("reserve", reserve),
        whole_number("extra", extra),
        pin_system,
    )
    with _collector_paused():
        return _replay(memory, Session(chat, memory, limits, _as_update(update, len(chat.turns))))


def _replay(memory: Memory, session: Session) -> Run:
    chat = session.chat
    totals = session.settings.totals
    question_sizes = [totals[turn.start + 1] - totals[turn.start] for turn in chat.turns]
    _check_room(session, min(question_sizes, default=0))

    record, upkeep = [], []
    for turn in progress(chat.turns, f"Simulating {memory.name}", unit=" turns"):
        record.append(session.pack(turn.question, question_sizes[turn.number - 1]))
        session.advance(turn.number)
        upkeep.append(session.upkeep())
    return Run(memory, session, record, upkeep)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The record only grows, so searching it for garbage again and again just slows a long run."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _as_update(update: tuple[int, Any] | None, turns: int) -> Update | None:
    if update is None:
        return None
    if not isinstance(update, tuple | list) or len(update) != 2:
        raise MemsimError(f'update is a turn and a memory, like (40, "facts"), not {update!r}.')
    if whole_number("The turn of an update", update[0], least=1) > turns + 1:
        raise MemsimError(f"An update at turn {update[0]} never comes: the chat has {turns} turns.")
    return Update(update[0], as_memory(update[1]))


def _check_room(session: Session, shortest_question: int) -> None:
    limits = session.limits
    if session.room < shortest_question:
        extra = f", the extra size {limits.extra}" if limits.extra else ""
        raise MemsimError(
            f"A budget of {limits.budget} {limits.tokenizer.unit} leaves no room on any turn: the "
            f"system prompt and overhead take {session.fixed - limits.extra}{extra}, the reserve "
            f"{limits.reserve} and the shortest question {shortest_question}."
        )
