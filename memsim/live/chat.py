"""A chat that is under way. It runs the loop in loop/session.py, just as `simulate` does."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from memsim.analysis.run import Run
from memsim.analysis.simulation import plan_of, play_through, warn_if_not_english
from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.call import Call, Packed
from memsim.core.memory import Memory
from memsim.core.request import Request
from memsim.live.growing import GrowingChat, first_messages
from memsim.loop.replay import advance, new_session
from memsim.memory.copying import deep_copy, each_part
from memsim.memory.own.adapters import is_built_in
from memsim.support.errors import MemsimError
from memsim.text.words import is_english


class Trial(NamedTuple):
    """The next turn's request, and the memory as it will be if that request is really made."""

    question: Message
    call: Call
    packed: Packed
    memory: Memory


class LiveChat:
    """Talk to a memory: `LiveChat("window+facts", budget=500, system="Be brief.")`.

    The memory and the limits are as in `simulate`. `history` is a Conversation, or a list of
    message dicts, to go on from.
    """

    def __init__(
        self,
        memory: Any = "full",
        budget: int | None = None,
        reserve: int = 0,
        tokenizer: str | Tokenizer | None = None,
        *,
        system: str | None = None,
        history: Conversation | Iterable[Mapping[str, Any]] | None = None,
        extra: int = 0,
        pin_system: bool = True,
        rounds: bool = True,
    ) -> None:
        self._plan = plan_of(memory, budget, reserve, tokenizer, extra, pin_system, rounds)
        self._chat = GrowingChat(first_messages(system, history), self._plan.limits.tokenizer)
        self._session = play_through(self._chat, self._plan)
        self._trial: Trial | None = None
        self._run: Run | None = None
        self._warned = False

    def ask(self, question: str) -> Request:
        """The request that `question` would be sent with. This changes nothing."""
        trial = self._try(question)
        if trial.packed.overflow:
            raise MemsimError(self._why_refused(trial))
        return self._session.request(trial.question, trial.packed)

    def add(self, question: str, reply: str | None = None) -> None:
        """Add a finished turn: a message, and its reply if it had one.

        If a summariser or an extractor fails, its error is raised and the turn is not added.
        """
        replies = [] if reply is None else [_message("assistant", "A reply", reply)]
        trial = self._try(question)
        with self._undone_on_failure():
            turn = self._chat.add_turn([trial.question, *replies])
            self._session.memory = trial.memory
            self._session.keep(turn, [(trial.call, trial.packed)])
        self._trial = self._run = None
        if not (self._warned or is_english(turn.question)):
            self._warned = warn_if_not_english(self._session)

    def send(self, question: str, model: Callable[[list[dict[str, Any]]], str] | Any) -> str:
        """Ask, get the reply from `model(messages)` or from a `memsim.Model`, and add the turn."""
        if not (callable(model) or hasattr(model, "reply")):
            raise MemsimError(f"model is a function from messages to a reply, not {model!r:.40}.")
        request = self.ask(question)
        reply = model(request.messages) if callable(model) else model.reply(request)
        if not isinstance(reply, str):
            raise MemsimError(f"The model must return the reply's text, not {reply!r:.60}.")
        self.add(question, reply)
        return reply

    @property
    def run(self) -> Run:
        """The run so far, for tables, charts and `explain`. Later turns do not change it."""
        if self._run is None:
            self._run = Run(self._chat.so_far(), self._plan, self._session)
        return self._run

    def _try(self, question: str) -> Trial:
        """Make the next call, on a copy of any memory that a call changes, such as `compact`.

        The result is kept, so that `add` records the very request that `ask` returned.
        """
        message = _message("user", "A question", question)
        if self._trial is None or self._trial.question != message:
            session = copy.copy(self._session)
            session.memory = each_part(session.memory, self._copy_if_calls_change_it)
            call = Call.first(session.finished + 1, session.stop)
            packed = session.make(call, message, session.limits.tokenizer.message_size(message))
            self._trial = Trial(message, call, packed, session.memory)
        return self._trial

    def _copy(self, part: Memory) -> Memory:
        return deep_copy(part, self._plan.memory)

    def _copy_if_calls_change_it(self, part: Memory) -> Memory:
        return part if type(part).before_call is Memory.before_call else self._copy(part)

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """Put everything back if a turn fails half way, as when one part of a hybrid has taken it.

        The built-in memories are rebuilt by a replay, which calls no model. A replay of the user's
        own code might call one, so then a copy is made beforehand.
        """
        session = self._session
        turns, messages = session.finished, session.stop
        can_replay = all(map(_replays_with_no_model, session.memory.members))
        before = None if can_replay else each_part(session.memory, self._copy)
        try:
            yield
        except BaseException:
            self._trial = None
            self._chat.cut_back(turns, messages)
            session.memory = before or advance(new_session(self._chat, self._plan), turns).memory
            raise

    def _why_refused(self, trial: Trial) -> str:
        limits = self._plan.limits
        unit = limits.tokenizer.unit
        size = limits.tokenizer.message_size(trial.question)
        if size > self._session.room:
            taken = f"{limits.budget or 0:,} leaves room for only {self._session.room:,}"
            return f"This message takes {size:,} {unit}, and the budget of {taken}."
        return (
            f"With the history that {self._plan.memory.name} sends, this request takes "
            f"{trial.packed.size:,} {unit}, and the budget has room for {limits.room:,}. Raise the "
            "budget, or use a memory that sends less, such as a window."
        )

    def __repr__(self) -> str:
        return f"<LiveChat with {self._plan.memory!r}: {self._session.finished} turns>"


def _message(role: str, what: str, text: Any) -> Message:
    if not isinstance(text, str):
        raise MemsimError(f"{what} is text, not {text!r:.40}.")
    return Message(role, valid_text(text))


def _replays_with_no_model(memory: Memory) -> bool:
    """A run keeps what its summariser and its extractor wrote, but not what an embedder did."""
    return is_built_in(memory) and getattr(memory, "embedder", None) is None
