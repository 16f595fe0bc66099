"""Running totals of a chat's sizes, so that each message is counted once, however many runs."""

from dataclasses import replace
from itertools import accumulate

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer

PLACEHOLDER = "[cleared]"


def cleared(message: Message) -> Message:
    """A message as it is sent once tool results have been cleared."""
    return replace(message, content=PLACEHOLDER) if message.role == "tool" else message


def running_sizes(chat: Conversation, tokenizer: Tokenizer) -> list[int]:
    """Item n is the size of the first n messages."""
    if tokenizer.identity not in chat.worked_out:
        sizes = map(tokenizer.message_size, chat.messages)
        chat.worked_out[tokenizer.identity] = list(accumulate(sizes, initial=0))
    totals: list[int] = chat.worked_out[tokenizer.identity]
    return totals


def cleared_sizes(chat: Conversation, tokenizer: Tokenizer) -> list[int]:
    """The same, with every tool result cleared."""
    totals = running_sizes(chat, tokenizer)
    key = f"{tokenizer.identity}, cleared"
    if chat.has_tools and key not in chat.worked_out:
        sizes = (
            tokenizer.message_size(cleared(m)) if m.role == "tool" else totals[n + 1] - totals[n]
            for n, m in enumerate(chat.messages)
        )
        chat.worked_out[key] = list(accumulate(sizes, initial=0))
    found: list[int] = chat.worked_out.get(key, totals)
    return found
