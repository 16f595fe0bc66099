"""Running totals of a chat's sizes, so that each message is counted once, however many runs."""

from itertools import accumulate

from memsim.chat.conversation import Conversation
from memsim.chat.tokens import Tokenizer
from memsim.core.call import Call
from memsim.core.settings import Settings


def running_sizes(chat: Conversation, tokenizer: Tokenizer) -> list[int]:
    """Item n is the size of the first n messages."""
    if tokenizer.identity not in chat.worked_out:
        sizes = map(tokenizer.message_size, chat.messages)
        chat.worked_out[tokenizer.identity] = list(accumulate(sizes, initial=0))
    totals: list[int] = chat.worked_out[tokenizer.identity]
    return totals


def pinned_size(settings: Settings, call: Call) -> int:
    """The size of a call's question and its newest tool round."""
    return settings.size(call.question, call.question + 1) + settings.size(call.newest, call.stop)
