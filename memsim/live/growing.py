"""The conversation of a live chat, which gets longer without being copied."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from memsim.chat.conversation import Conversation, Turn
from memsim.chat.log import LoggedCall
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.sizes import running_sizes
from memsim.support.errors import MemsimError


class GrowingChat(Conversation):
    """A conversation whose messages, turns and running sizes are lists. Only its owner adds."""

    messages: list[Message]
    turns: list[Turn]  # type: ignore[assignment]
    history: Conversation  # as it was at the start
    tokenizer: Tokenizer
    totals: list[int]

    def __init__(self, history: Conversation, tokenizer: Tokenizer) -> None:
        super().__init__(history.messages, log=history.log)
        totals = list(running_sizes(history, tokenizer))
        self.worked_out[tokenizer.identity] = totals
        grows = {"messages": list(self.messages), "turns": list(self.turns), "totals": totals}
        vars(self).update(
            grows, history=history, tokenizer=tokenizer
        )  # as a Conversation is frozen

    def add_turn(self, messages: Sequence[Message]) -> Turn:
        start = len(self.messages)
        for message in messages:
            self.totals.append(self.totals[-1] + self.tokenizer.message_size(message))
            self.messages.append(message)
        self.turns.append(Turn(len(self.turns) + 1, start, len(self.messages), tuple(messages)))
        return self.turns[-1]

    def cut_back(self, turns: int, messages: int) -> None:
        """Go back to having so many turns and messages."""
        del self.turns[turns:], self.messages[messages:], self.totals[messages + 1 :]

    def so_far(self) -> Conversation:
        """An ordinary conversation, which later turns do not change."""
        log = self.log
        if log:  # in a log, only the replies that it lists are calls
            added = self.turns[len(self.history.turns) :]
            calls = (LoggedCall(turn.start + 1) for turn in added if len(turn.messages) > 1)
            log = replace(log, calls=(*log.calls, *calls))
        chat = replace(self.history, messages=self.messages, log=log)
        chat.worked_out[self.tokenizer.identity] = list(self.totals)
        return chat


def first_messages(
    system: str | None, history: Conversation | Iterable[Any] | None
) -> Conversation:
    """What a live chat starts from: a system prompt, a history, or both."""
    if system is not None and not isinstance(system, str):
        raise MemsimError(f"system is the text of the system prompt, not {system!r:.40}.")
    if isinstance(history, list) and history and isinstance(history[0], Conversation):
        raise MemsimError("history is one chat. memsim.load returns a list, so pick one with [0].")
    if not isinstance(history, Conversation):
        history = Conversation.from_messages([] if history is None else history)
    if not system or system in (m.content for m in history.messages[: history.system_length]):
        return history
    if history.system_length:
        raise MemsimError("This history has a system prompt of its own, so leave out system=.")
    prompt = Message.from_dict({"role": "system", "content": system})
    probes = [
        replace(
            probe,
            evidence=[place + 1 for place in probe.evidence],
            outdated_evidence=[place + 1 for place in probe.outdated_evidence],
        )
        for probe in history.probes
    ]
    # A log's own figures are for requests that did not have this prompt, so they are left behind.
    return replace(history, messages=[prompt, *history.messages], probes=probes, log=None)
