"""`simulate`: check what was asked for, run the loop in core/loop.py, and wrap its record."""

import warnings
from copy import copy
from typing import Any

from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.core.adapters import Adapted
from memsim.core.clashes import naming_clashes
from memsim.core.function import FunctionMemory
from memsim.core.hybrid import Hybrid, as_memory
from memsim.core.loop import replay
from memsim.core.memory import own_copy
from memsim.core.request import Limits
from memsim.core.session import Session, Update
from memsim.memory.facts import Facts
from memsim.support.errors import MemsimError, whole_number
from memsim.support.notices import Notice
from memsim.text.words import is_english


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
    rounds: bool = True,
) -> Run:
    """Replay `chat` with a memory, and record every request that is made.

    `memory` is a Memory, a function or a name such as "window+facts". `budget` limits one request,
    and `reserve` of it is kept for the reply. `extra` is a fixed size sent with every request, such
    as tool definitions. `update=(40, "facts")` swaps the memory from turn 40 on. `rounds=False`
    counts one request a turn, however many tools were called.
    """
    if not isinstance(chat, Conversation):
        hint = (
            " memsim.load returns a list, so pick one with [0]." if isinstance(chat, list) else ""
        )
        raise MemsimError(f"simulate needs a Conversation, not a {type(chat).__name__}.{hint}")
    memory = _as_it_stands(as_memory(memory))
    limits = Limits(
        get_tokenizer(tokenizer),
        None if budget is None else whole_number("budget", budget, least=1),
        whole_number("reserve", reserve),
        whole_number("extra", extra),
        pin_system,
        bool(rounds),
    )
    swap = _as_update(update, len(chat.turns))
    with naming_clashes(part for part, _ in Hybrid(memory, swap.memory if swap else memory).parts):
        session = Session(chat, memory, limits, swap)
        _check_room(session)
        with naming_clashes(session.billed):
            record = replay(session, f"Simulating {memory.name}")
    if any(isinstance(one, Facts) and one.by_rules for one in session.billed):
        for notice in not_english(chat):
            warnings.warn(notice, Notice, stacklevel=2)
    return Run(memory, session, record)


def _as_it_stands(memory: Any) -> Any:
    """A copy for the run to replay, which later changes to the caller's object cannot reach.

    Only a class with a `start` of its own knows what is safe to copy, so that copy is shallow.
    """
    home = str(getattr(getattr(memory, "start", None), "__module__", "memsim."))
    if home.startswith("memsim.") and not isinstance(memory, Hybrid | Adapted | FunctionMemory):
        return own_copy(memory, getattr(memory, "not_copied", ()))
    kept = copy(memory)
    if isinstance(kept, Hybrid):
        kept.parts = [(_as_it_stands(part), share) for part, share in kept.parts]
    elif isinstance(kept, Adapted):
        kept.inner = _as_it_stands(kept.inner)
    return kept


def not_english(chat: Conversation) -> list[str]:
    """A notice, if a third or more of the user's first messages seem to be in another language."""
    english = [is_english(turn.question) for turn in chat.turns[:100]]
    said = "This chat does not seem to be in English, which is all that the rules for facts read."
    return [said] if 3 * english.count(False) >= max(len(english), 1) else []


def _as_update(update: tuple[int, Any] | None, turns: int) -> Update | None:
    if update is None:
        return None
    if not isinstance(update, tuple | list) or len(update) != 2:
        raise MemsimError(f'update is a turn and a memory, like (40, "facts"), not {update!r}.')
    if whole_number("The turn of an update", update[0], least=1) > turns + 1:
        raise MemsimError(f"An update at turn {update[0]} never comes: the chat has {turns} turns.")
    return Update(update[0], _as_it_stands(as_memory(update[1])))


def _check_room(session: Session) -> None:
    limits = session.limits
    size = session.settings.size
    shortest_question = min((size(t.start, t.start + 1) for t in session.chat.turns), default=0)
    if session.room < shortest_question:
        extra = f", the extra size {limits.extra}" if limits.extra else ""
        raise MemsimError(
            f"A budget of {limits.budget} {limits.tokenizer.unit} leaves no room on any turn: the "
            f"system prompt and overhead take {session.fixed - limits.extra}{extra}, the reserve "
            f"{limits.reserve} and the shortest question {shortest_question}."
        )
