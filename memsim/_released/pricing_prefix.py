"""Names that `memsim.pricing.prefix` once defined, and still answers to."""

from collections.abc import Iterable, Iterator

from memsim.chat.conversation import Conversation
from memsim.core.call import calls_of
from memsim.core.request import Limits
from memsim.core.session import Packed
from memsim.pricing.prefix import prefixes


def shared_prefixes(chat: Conversation, limits: Limits, record: Iterable[Packed]) -> Iterator[int]:
    """The sizes of those prefixes, given one request a turn."""
    return map(sum, prefixes(chat, limits, zip(calls_of(chat, False), record, strict=True)))
