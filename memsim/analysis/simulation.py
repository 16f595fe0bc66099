"""`simulate`: check what was asked for, play each turn of the chat, and wrap up the record."""

import warnings
from typing import Any

from memsim.analysis.run import Run
from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer, get_tokenizer
from memsim.core.request import Limits
from memsim.loop.replay import Plan, new_session
from memsim.loop.session import Session, Update
from memsim.memory.copying import as_it_stands, each_part
from memsim.memory.facts import Facts
from memsim.memory.hybrid import as_memory
from memsim.support.errors import MemsimError, optional_number, whole_number
from memsim.support.notices import Notice
from memsim.support.progress import progress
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
    plan = plan_of(memory, budget, reserve, tokenizer, extra, pin_system, rounds)
    plan = plan._replace(update=_as_update(update, len(chat.turns)))
    return Run(chat, plan, play_through(chat, plan))


def plan_of(
    memory: Any,
    budget: int | None,
    reserve: int,
    tokenizer: str | Tokenizer | None,
    extra: int,
    pin_system: bool,
    rounds: bool,
) -> Plan:
    """Check the arguments that `simulate` and `LiveChat` have in common."""
    kept = each_part(as_memory(memory), as_it_stands)
    limits = Limits(
        get_tokenizer(tokenizer),
        optional_number("budget", budget, least=1),
        whole_number("reserve", reserve),
        whole_number("extra", extra),
        pin_system,
        bool(rounds),
    )
    return Plan(kept, limits, None, {})


def play_through(chat: Conversation, plan: Plan) -> Session:
    """Take a new session through every turn of a chat."""
    session = new_session(chat, plan)
    _check_room(session)
    for turn in progress(chat.turns, f"Simulating {plan.memory.name}", unit=" turns"):
        session.play(turn)
    warn_if_not_english(session)
    return session


def warn_if_not_english(session: Session) -> bool:
    """Warn if the rules for facts are at work on another language. Returns whether it did."""
    memories = session.retired + session.memory.members
    if not any(isinstance(one, Facts) and one.by_rules for one in memories):
        return False
    for notice in (notices := not_english(session.chat)):
        warnings.warn(notice, Notice, stacklevel=4)
    return bool(notices)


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
    return Update(update[0], each_part(as_memory(update[1]), as_it_stands))


def _check_room(session: Session) -> None:
    limits = session.limits
    size = session.settings.size
    shortest_question = min((size(t.start, t.start + 1) for t in session.chat.turns), default=0)
    if session.room < shortest_question:
        system = f"the system prompt and overhead take {session.settings.fixed - limits.extra}"
        extra = f", the extra size {limits.extra}" if limits.extra else ""
        reserve = f"the reserve {limits.reserve}"
        rest = f"{reserve} and the shortest question {shortest_question}"
        raise MemsimError(
            f"A budget of {limits.budget} {limits.tokenizer.unit} leaves no room on any turn: "
            f"{system}{extra}, {rest if session.chat.turns else f'and {reserve}'}."
        )
