"""A round is a reply together with its tool results. Each round leads to another call."""

from collections.abc import Container, Sequence

from memsim.chat.conversation import Conversation, Turn
from memsim.chat.message import Message
from memsim.core.call import Call


def calls_of(chat: Conversation, rounds: bool = True) -> list[Call]:
    """Every call of a chat, in order. Without `rounds`, a turn makes just one."""
    if not rounds:
        return [Call.first(turn.number, turn.start) for turn in chat.turns]
    billed = billed_replies(chat)
    return [call for turn in chat.turns for call in calls_in(turn, billed)]


def billed_replies(chat: Conversation) -> set[int] | None:
    """In an agent's log, the positions of the replies that were billed."""
    return {call.place for call in chat.log.calls} if chat.log else None


def calls_in(turn: Turn, billed: Container[int] | None) -> list[Call]:
    """A turn's first call, and one after each round. In a log, one for each `billed` reply."""
    calls = [Call.first(turn.number, turn.start)] if billed is None else []
    newest = turn.start + 1
    after_results = False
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
