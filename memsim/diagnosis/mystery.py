"""A mystery assistant hides its memory, and shows only what it could answer.

There is no model behind it. A question is packed into a request like any other, and the reply says
whether the answer was in that request.
"""

import copy
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from itertools import cycle, islice
from random import Random
from typing import Any, NamedTuple, Self

from memsim.analysis.fate import words_kept
from memsim.analysis.recall import score
from memsim.analysis.simulation import simulate
from memsim.chat.blocks import valid_text
from memsim.chat.conversation import Conversation
from memsim.chat.generator import generate
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.request import Request
from memsim.diagnosis.setups import Setup, by_name, hideable, random_kind, random_setup
from memsim.loop.replay import session_at_end
from memsim.loop.session import Session
from memsim.memory.hybrid import as_memory
from memsim.memory.names import MEMORIES
from memsim.support.errors import MemsimError, optional_number, whole_number
from memsim.text.answers import says
from memsim.text.extractors import extract_facts

SYSTEM = Message("system", "You are a friendly assistant.")
ACKNOWLEDGEMENT = Message("assistant", "I see.")  # it repeats nothing, so it carries no answer
LONGEST_WAIT = 10_000  # turns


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


class Asked(NamedTuple):
    """A question, what the assistant could do with it, and the request that decided that."""

    question: str
    answer: str
    reply: Reply
    request: Request


@dataclass(frozen=True, repr=False)
class Reveal:
    """What was hidden: the memory's `name`, the whole `setup` in words, and every request.

    `told` holds the positions in the chat of the messages that you planted.
    """

    name: str
    setup: str
    asked: tuple[Asked, ...]
    told: tuple[int, ...] = ()

    def __repr__(self) -> str:
        lines = [f"It was {self.setup}."]
        for question, _, reply, request in self.asked:
            parts = ", ".join(f"{part} {size:,}" for part, size in request.parts.items())
            lines.append(f"On turn {request.turn}: {question} {reply!r} ({parts})")
        return "\n".join(lines)


class Mystery:
    """`tell` it things, `wait`, `ask`, then `guess` and `reveal`.

    With no `memory`, `seed` draws a mechanism (two, with `pair`) and each setting that you leave
    out. With a memory of your own nothing is drawn, and the defaults are those of `simulate`.
    """

    def __init__(
        self,
        memory: Any = None,
        budget: int | None = None,
        seed: int | None = None,
        *,
        pair: bool = False,
        reserve: int | None = None,
        tokenizer: str | None = None,
    ) -> None:
        budget = optional_number("budget", budget, least=1)
        rng = Random(optional_number("seed", seed))
        if memory is None:
            setup = random_setup(rng, random_kind(rng, pair), budget)
        elif pair:
            raise MemsimError('pair=True draws a random pair. To choose one, give "window+facts".')
        else:
            memory = by_name(memory) if isinstance(memory, str) else as_memory(memory)
            setup = Setup(memory, memory.name, budget)
        self._setup = setup
        self._limits = simulate(
            Conversation([SYSTEM]),
            setup.memory,
            setup.budget,
            setup.reserve if reserve is None else reserve,
            tokenizer or setup.tokenizer,
        ).limits
        self._clear()

    def _clear(self) -> None:
        self._messages = [SYSTEM]
        self._told: list[int] = []  # the positions of the user's own messages
        self._asked: list[Asked] = []
        self._session: Session | None = None

    @property
    def turns(self) -> int:
        """How many turns have finished."""
        return len(self._messages) // 2

    def fresh(self) -> Self:
        """The same hidden memory for a new user, who has told it nothing."""
        other = copy.copy(self)
        other._clear()
        return other

    @property
    def told(self) -> dict[int, str]:
        """What you have told it, by position in the chat."""
        return {place: self._messages[place].content for place in self._told}

    def tell(self, text: str) -> None:
        """Send a message of your own, which takes one turn."""
        message = Message("user", _text("A message", text))
        self._told.append(len(self._messages))
        self._messages += [message, ACKNOWLEDGEMENT]
        self._session = None

    def wait(self, turns: int = 10) -> None:
        """Let time pass, in turns of small talk."""
        if whole_number("turns", turns) > LONGEST_WAIT:
            raise MemsimError(f"Wait at most {LONGEST_WAIT:,} turns at once, not {turns:,}.")
        done = 2 * (self.turns - len(self._told))
        self._messages += islice(cycle(small_talk()), done, done + 2 * turns)
        self._session = None

    def ask(self, question: str, answer: str) -> Reply:
        """Whether it could give `answer`, a word or two that you told it. This takes no turn."""
        question = _text("A question", question)
        answer = _text("An answer", answer)
        told = self.told
        giving = {text for text in set(told.values()) if says(text, [answer])}
        if not giving:
            raise MemsimError(f"You have not told it {answer!r:.60}. Use words from your message.")
        request = self._request(question)
        probe = Probe(question, [answer], [n for n, text in told.items() if text in giving])
        if request.overflow:
            reply = Reply.REFUSED
        elif not score(probe, request).recall:
            reply = Reply.BLANK
        else:
            reply = Reply.QUOTED if _quotes(request, probe) else Reply.KNEW
        self._asked.append(Asked(question, answer, reply, request))
        return reply

    def ask_about(self, question: str, place: int) -> Asked:
        """Ask about the message at `place`. The `answer` is its key words that are in any note."""
        request = self._request(_text("A question", question))
        kept = words_kept(place, request)
        if request.overflow:
            reply = Reply.REFUSED
        elif _quotes(request, Probe(question, evidence=[place])):
            reply = Reply.QUOTED
        else:
            reply = Reply.KNEW if kept else Reply.BLANK
        self._asked.append(Asked(question, " ".join(kept), reply, request))
        return self._asked[-1]

    def _request(self, question: str) -> Request:
        if self._session is None:
            chat = Conversation(self._messages)
            self._session = session_at_end(chat, self._setup.memory, self._limits)
        return self._session.ask(question)

    def guess(self, name: str) -> bool:
        """Whether `name`, such as "window" or "facts+search", is exactly what is hidden."""
        guessed = {part.strip() for part in _text("A guess", name).lower().split("+")}
        hidden = set(self._setup.memory.name.lower().split("+"))
        if unknown := sorted(guessed - hidden - MEMORIES.keys()):
            choices = f"Guess from {', '.join(hideable(pair=False))}, or join them with +."
            raise MemsimError(f"There is no memory called {unknown[0]!r:.60}. {choices}")
        return guessed == hidden

    def reveal(self) -> Reveal:
        """The hidden memory, and the request behind each question that you asked."""
        limits = self._limits
        budget = "no budget"
        if limits.budget is not None:
            budget = f"a budget of {limits.budget:,} {limits.tokenizer.unit}"
            budget += f" ({limits.reserve:,} reserved for the reply)" if limits.reserve else ""
        setup = f"{self._setup.options}, on {budget}"
        return Reveal(self._setup.memory.name, setup, tuple(self._asked), tuple(self._told))

    def __repr__(self) -> str:
        return f"<Mystery assistant: {self.turns} turns so far>"


@cache
def small_talk() -> tuple[Message, ...]:
    """The turns of a generated chat that leave nothing to store. A long wait repeats them."""
    chat = generate(80)
    personal = {n for probe in chat.probes for n in (*probe.evidence, *probe.outdated_evidence)}
    idle = (t for t in chat.turns if t.start not in personal and not extract_facts(t.question))
    return tuple(message for turn in idle for message in turn.messages)


def _quotes(request: Request, probe: Probe) -> bool:
    """Whether a message with the answer is there in full, as itself or inside a note."""
    originals = {request.chat.messages[place].content for place in probe.evidence}
    return any(
        place in probe.evidence
        if place is not None
        else any(original in message.content for original in originals)
        for _, message, place in request.entries[:-1]
    )


def _text(name: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise MemsimError(f"{name} must be some text, not {value!r:.60}.")
    return valid_text(value.strip())
