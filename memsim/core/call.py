"""A call is one request to the model. A turn makes one, and one more after each round of tools."""

from collections.abc import Sequence
from typing import NamedTuple

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message


class Call(NamedTuple):
    """A request made when the chat has `stop` messages. The other two are positions in it too.

    The turn's user message is at `question`, and `messages[newest:stop]` is the newest tool round:
    a reply and its results. Both are pinned. On a turn's first call that round is empty.
    """

    turn: int
    question: int
    newest: int
    stop: int

    @property
    def in_rounds(self) -> bool:
        """Whether this call comes after a tool round."""
        return self.stop > self.question + 1


def calls_of(chat: Conversation, rounds: bool = True) -> list[Call]:
    """Every call of a chat, in order. In an agent's log, these are the replies that were billed."""
    if not rounds or not (chat.log or chat.has_tools):
        return [Call(t.number, t.start, t.start + 1, t.start + 1) for t in chat.turns]
    billed = {call.place for call in chat.log.calls} if chat.log else None
    calls = []
    for turn in chat.turns:
        newest = turn.start + 1
        after_results = False
        if billed is None:
            calls.append(Call(turn.number, turn.start, newest, newest))
        for place, message in enumerate(turn.messages, turn.start):
            if message.role == "assistant":
                if after_results if billed is None else place in billed:
                    calls.append(Call(turn.number, turn.start, newest, place))
                newest = place
                after_results = False
            elif message.role == "tool":
                after_results = True
    return calls


def continues_round(messages: Sequence[Message], place: int) -> bool:
    """Whether this message is a tool result, or a system message slipped in before one."""
    while place < len(messages) and messages[place].role == "system":
        place += 1
    return place < len(messages) and messages[place].role == "tool"
