"""What messages look like, and how large they are, once their tool results have been cleared."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Passage, Rewritten
from memsim.core.sizes import running_sizes

PLACEHOLDER = "[cleared]"


class Cleared(Passage):
    """`chat.messages[start:stop]`, with a placeholder in place of each tool result's text."""


def cleared(message: Message) -> Message:
    """A message as it is sent once tool results have been cleared."""
    return replace(message, content=PLACEHOLDER) if message.role == "tool" else message


def cleared_sizes(chat: Conversation, tokenizer: Tokenizer) -> list[int]:
    """Item n is the size of the first n messages, with every tool result cleared."""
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


def spelt_out(passages: Iterable[Passage], chat: Conversation) -> Iterator[Passage]:
    """The passages, with each cleared range given message by message, as a request needs them."""
    for passage in passages:
        if not isinstance(passage, Cleared):
            yield passage
            continue
        for n in passage.sources:
            if chat.messages[n].role == "tool":
                yield Rewritten.of(cleared(chat.messages[n]), n, n + 1, passage.mechanism)
            else:
                yield Passage(n, n + 1, None, "", passage.mechanism)
