"""Start a session on a chat, and take one back through turns that have been played before."""

from typing import Any, NamedTuple

from memsim.chat.conversation import Conversation
from memsim.core.memory import Memory
from memsim.core.request import Limits
from memsim.core.settings import Settings
from memsim.core.sizes import running_sizes
from memsim.loop.agent_session import AgentSession
from memsim.loop.session import Session, Update
from memsim.memory.agents.rounds import billed_replies
from memsim.memory.own.stateful import Stateful


class Plan(NamedTuple):
    """All that it takes to start a session again, and to get the same requests from it."""

    memory: Memory  # not yet started
    limits: Limits
    update: Update | None
    model_calls: dict[int, list[Any]]  # what the summariser and the extractor have written


def new_session(chat: Conversation, plan: Plan) -> Session:
    """A session that stands before turn 1."""
    memory, limits, update, model_calls = plan
    totals = running_sizes(chat, limits.tokenizer)
    first = limits.pinned(chat)
    fixed = totals[first] + limits.tokenizer.request_overhead + limits.extra
    share = max(limits.room - fixed, 0)
    seen = Conversation(chat.messages) if chat.probes else chat  # no memory is shown the answers
    settings = Settings(
        limits.tokenizer, limits.budget, share, fixed, first, seen, totals, model_calls
    )
    if chat.has_tools or chat.log:
        return AgentSession(settings, limits, memory, update, billed_replies(chat))
    return Session(settings, limits, memory, update)


def advance(session: Session, last: int) -> Session:
    """Let the turns up to number `last` finish. Only a `Stateful` needs their requests packed."""
    for turn in session.chat.turns[session.finished : last]:
        size = session.settings.size(turn.start, turn.start + 1)
        is_stateful = any(isinstance(memory, Stateful) for memory in session.memory.members)
        for call in session.calls_in(turn):
            session.prepare(call, size)
            if is_stateful:
                session.pack(turn.messages[0], size, call)
        session.finish(turn)
    return session


def session_at_end(chat: Conversation, memory: Memory, limits: Limits) -> Session:
    """A session that is ready to be asked a question after the whole chat."""
    return advance(new_session(chat, Plan(memory, limits, None, {})), len(chat.turns))
