"""Whether a server read all of a request.

Ollama silently drops what its context cannot hold, and the only sign is the count of tokens that
it reports. But a low count can also come from a tokenizer that is more efficient than ours. To tell
which it is, we send the request again with more words at its start. A server that reads everything
counts those words too, and one whose context is already full does not.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from memsim.chat.message import Message
from memsim.chat.tokens import PREFERRED, Tokenizer, cached_tokenizer
from memsim.support.errors import MemsimError

SHORT_REQUEST = 300  # tokens; no server cuts one so short
AS_USUAL = 0.97  # a count that is at least this share of what we expect raises no doubt
LEEWAY = 0.2  # two counts of the same words may differ by this share
LEAST_PADDING = 50  # words
ESTIMATE = Tokenizer("estimated", lambda text: len(text.encode(errors="replace")) // 4)


class Usage(NamedTuple):
    """What a server says that it read. Some include the `cached` tokens in `read`, and some not."""

    read: int  # 0 if it does not say
    cached: int

    @property
    def at_most(self) -> int:
        return self.read + self.cached


def usage_in(body: dict[str, Any]) -> Usage:
    """The usage in a response, with its cached tokens added if they were plainly left out."""
    usage = body.get("usage")
    read = count_in(usage, "prompt_tokens")
    cached = max(
        count_in(usage, "prompt_tokens_details", "cached_tokens"),
        count_in(usage, "cached_tokens"),
        count_in(usage, "prompt_cache_hit_tokens"),
        count_in(usage, "cache_read_input_tokens") + count_in(usage, "cache_creation_input_tokens"),
        count_in(body, "timings", "cache_n"),
    )
    total_input = count_in(usage, "total_tokens") - count_in(usage, "completion_tokens")
    if cached > read or total_input == read + cached:
        return Usage(read + cached, 0)
    return Usage(read, cached)


def count_in(value: Any, *path: str) -> int:
    """The number at a path of keys in a response, or 0 if there is none."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) else 0


class ReadingCheck:
    """Watches one model's counts. `measure` sends messages to it, and returns their usage."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._usual = 0.0  # the server's tokens for each of ours, once we have seen a request

    def require_whole(
        self, sent: list[Message], usage: Usage, measure: Callable[[list[Message]], Usage]
    ) -> None:
        """Refuse a reply if the server read only part of what was `sent`."""
        size = (cached_tokenizer(PREFERRED[0]) or ESTIMATE).request_size(sent)
        if usage.read < 1 or size < SHORT_REQUEST:
            return
        expected = size * (self._usual or 1)
        if usage.read >= AS_USUAL * expected:
            self._usual = self._usual or usage.read / size
            return
        if _was_cut(sent, usage, round(expected), measure):
            raise MemsimError(
                f"The server cut a request: {self._model} read only {usage.read:,} of about "
                f"{expected:,.0f} tokens, so its reply is not used. Lower the budget, or lengthen "
                "the server's context (for Ollama, set OLLAMA_CONTEXT_LENGTH before you start it)."
            )
        if not usage.cached:
            self._usual = usage.read / size


def _was_cut(
    sent: list[Message], usage: Usage, expected: int, measure: Callable[[list[Message]], Usage]
) -> bool:
    added = max(expected - usage.read, LEAST_PADDING)
    longer = measure(_padded(sent, added))
    if longer.read - usage.read >= (1 - LEEWAY) * added:
        return False
    if _about(longer.at_most - usage.at_most, added):
        return False
    # A count that is the same for any request at all can only be compared with our own.
    if longer == usage == measure([Message("user", "Hello")]):
        return not (_about(usage.read, expected) or _about(usage.at_most, expected))
    return True


def _about(count: int, expected: int) -> bool:
    return abs(count - expected) <= LEEWAY * expected


def _padded(sent: list[Message], words: int) -> list[Message]:
    """The same messages, with one-token words added to the one that a server would drop first."""
    first = next(n for n, message in enumerate(sent) if message.role != "system")
    longer = replace(sent[first], content="and " * words + sent[first].content)
    return [*sent[:first], longer, *sent[first + 1 :]]
