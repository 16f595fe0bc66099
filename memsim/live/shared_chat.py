"""One chat that several memories follow at once, so that they can be compared on equal terms.

A model's replies are never added to it. Every memory therefore has exactly the same history.
"""

import time
from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from memsim.analysis.fate import NEXT_MESSAGE, Fate, fate_of
from memsim.analysis.simulation import not_english
from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.core.request import Request
from memsim.live.chat import LiveChat
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled
from memsim.text.asking import best_match, is_question

MOST_TURNS = 500
PATIENCE = 45  # seconds


class Said(NamedTuple):
    """A message that the user wrote, and its position in the chat."""

    text: str
    place: int


class SharedChat:
    """The `latest` message stays unfinished until the next, so its requests can be looked into.

    `writer` is a model whose `memory` method gives it the summaries and facts to write. If it
    fails, the rules take over, and `writer_failure` says why.
    """

    def __init__(self, names: Sequence[str], budget: int, system: str) -> None:
        self.names = names
        self.budget = budget
        self.system = system
        self.writer: Any = None
        self.writer_failure = ""
        self._outcomes: dict[str, tuple[object, tuple[Request, Fate]]] = {}  # the latest of each
        self.restart()

    def restart(self) -> None:
        self.messages = [Message("system", self.system)]
        self.log: list[Said | int] = []  # a number stands for so many turns of small talk
        self.latest = ""
        self.followed: int | None = None  # the position of the message whose fate is shown
        self.guessed = False  # whether we chose that message, as the one that a question is about
        self._replay()

    def say(self, text: str) -> None:
        """Send a message. After a question, follow the message that it seems to be about."""
        self._check_length(1)
        LiveChat("window", self.budget, system=self.system).ask(text)  # it refuses one too large
        earlier = [line for line in self.log if isinstance(line, Said)]
        told = [line for line in earlier if not is_question(line.text)] or earlier
        about = about_which(text, told) if is_question(text) else None
        self.guessed = about is not None
        if about:
            self.followed = about.place
        elif self.followed is None and not is_question(text):
            self.followed = len(self.messages)
        self._finish([])
        self.log.append(Said(text, len(self.messages)))
        self.messages.append(Message("user", text))
        self.latest = text

    def skip(self, turns: int) -> None:
        """Add some turns of small talk. A long chat comes round to the same ones again."""
        self._check_length(turns)
        done = sum(line for line in self.log if isinstance(line, int))
        talk = small_talk()
        self._finish([talk[n % len(talk)] for n in range(done, done + turns)])
        log_small_talk(self.log, turns)
        self.guessed = False

    def follow(self, place: int) -> None:
        if any(isinstance(line, Said) and line.place == place for line in self.log):
            self.followed = place
            self.guessed = False

    def set_budget(self, budget: int) -> None:
        LiveChat("window", budget, system=self.system)  # it refuses a budget that leaves no room
        self.budget = budget
        self._replay()

    def set_writer(self, writer: Any) -> None:
        self.writer = writer
        self._replay()

    def outcome(self, name: str) -> tuple[Request, Fate]:
        """One memory's request for the latest message, and what it has of the followed one."""
        run = self.chats[name].run
        key = run, self.latest, self.followed
        if name not in self._outcomes or self._outcomes[name][0] != key:
            request = run.ask(self.latest or NEXT_MESSAGE)
            self._outcomes[name] = key, (request, fate_of(self.followed, request, run))
        return self._outcomes[name][1]

    def totals(self) -> dict[str, int]:
        """For each memory, the size of all its requests and all its upkeep so far."""
        totals = {}
        for name, chat in self.chats.items():
            run = chat.run
            members = run.session_after(None).memory.members
            totals[name] = sum(packed.size for packed in run.billed_requests)
            totals[name] += sum(memory.upkeep_read + memory.upkeep_written for memory in members)
            totals[name] += self.outcome(name)[0].size if self.latest else 0
        return totals

    def notices(self) -> list[str]:
        """A line, if the rules are reading what the user wrote and it is not in English."""
        own = [Message("user", line.text) for line in self.log if isinstance(line, Said)]
        return [] if self.writer else not_english(Conversation(own))

    def _check_length(self, more: int) -> None:
        if sum(line if isinstance(line, int) else 1 for line in self.log) + more > MOST_TURNS:
            raise MemsimError(f"This chat can have {MOST_TURNS} turns at most. Press Start again.")

    def _finish(self, more: Sequence[tuple[str, str]]) -> None:
        """Add the latest message to every memory, and then these further turns."""
        turns: list[tuple[str, str | None]] = [(self.latest, None)] if self.latest else []
        turns += more
        self.latest = ""
        for question, reply in more:
            self.messages += [Message("user", question), Message("assistant", reply)]
        self._add(turns)

    def _replay(self) -> None:
        self.chats = {
            # With a budget, the full history would only be refused, and would then look cheap.
            name: LiveChat(
                self.writer.memory(name) if self.writer else name,
                None if name == "full" else self.budget,
                system=self.system,
            )
            for name in self.names
        }
        turns: list[tuple[str, str | None]] = []
        for message in self.messages[1 : -1 if self.latest else None]:
            if message.role == "user":
                turns.append((message.content, None))
            else:
                turns[-1] = turns[-1][0], message.content
        self._add(turns)

    def _add(self, turns: Sequence[tuple[str, str | None]]) -> None:
        """Nothing else can happen meanwhile, so a model that writes too slowly is given up on."""
        started = time.monotonic()
        try:
            for turn, chat in product(turns, self.chats.values()):
                if self.writer and time.monotonic() - started > PATIENCE:
                    slow = f"took over {PATIENCE} seconds to write the summaries and facts"
                    raise MemsimError(f"{self.writer.name} {slow}.")
                chat.add(*turn)
        except MemsimError as error:
            if self.writer is None:
                raise
            self.writer_failure = str(error)
            self.set_writer(None)


def log_small_talk(log: list[Any], turns: int) -> None:
    """Add so many turns to a log, as a number. Two skips in a row become one."""
    if log and isinstance(log[-1], int):
        log[-1] += turns
    else:
        log.append(turns)


def about_which(question: str, told: Sequence[Said]) -> Said | None:
    """Our guess at the message that a question is about."""
    best = best_match(question, [line.text for line in told])
    return None if best is None else told[best]


@cache
def small_talk() -> list[tuple[str, str]]:
    """Each turn's message and reply. None of them states a lasting fact about the user."""
    lines = (bundled("data") / "small_talk.txt").read_text(encoding="utf-8").splitlines()
    said = [line for line in lines if line and not line.startswith("#")]
    return list(zip(said[::2], said[1::2], strict=True))
