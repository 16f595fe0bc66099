"""The provider's prompt cache: how much of each request is read from it.

It is an ideal cache, which never misses what its terms allow. Real ones do, and cost more.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from memsim.chat.conversation import Conversation
from memsim.core.call import Call
from memsim.pricing.prefix import Prefix
from memsim.pricing.price import Price


def cache_reads(
    price: Price, system: int, requests: Iterable[tuple[int, Prefix, float]]
) -> Iterator[int]:
    """For each request's size, prefix and idle time, the tokens read. `system` is a size too."""
    ends: list[tuple[int, float]] = []  # where earlier requests ended, and when each was last used
    now = 0.0
    for size, prefix, idle in requests:
        now += max(idle, 0)
        hit = sum(prefix) if idle <= price.cache_lifetime else 0
        if price.cache_marked:
            while ends and (ends[-1][0] > prefix.whole or now - ends[-1][1] > price.cache_lifetime):
                ends.pop()
            hit = max(ends.pop()[0] if ends else 0, min(hit, system))  # `system` is marked too
            ends += [(hit, now), (size, now)]
        yield price.cacheable(hit)


def idle_seconds(chat: Conversation, calls: Sequence[Call]) -> list[float | None]:
    """For each call, the time since the one before. None if it is not known."""
    times = []
    seen = 0
    for call in calls:
        # A call is made when its last message is ready. Some chats time only the replies.
        ready = [m.time for m in chat.messages[max(seen, call.question) : call.stop]]
        later = (chat.messages[n].time for n in range(call.stop, chat.turns[call.turn - 1].stop))
        known = [time for time in ready if time is not None]
        if not known and call.stop == call.question + 1:
            known = [time for time in later if time is not None][:1]
        times.append(max(known, default=None))
        seen = call.stop
    return [None if a is None or b is None else b - a for a, b in pairwise([None, *times])]
