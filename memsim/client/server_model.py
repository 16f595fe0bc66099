"""A server's model as a chat uses it: replies are short, and nothing is written to disk."""

from memsim.client.model import Model
from memsim.client.reply_cache import MemoryCache
from memsim.client.replying import within_reserve
from memsim.core.request import Request
from memsim.support.errors import MemsimError

CALLS_BETWEEN_PAUSES = 500


class ServerModel(Model):
    """What `use_model` makes for a server. Summaries and facts are cached in memory only."""

    _cache_type = MemoryCache

    def reply(self, request: Request) -> str:
        return within_reserve("".join(self.stream(request)), request.limits, self.name)

    def _calls_left(self) -> int:
        """A chat cannot be run again with a higher cap, so the cap is only a pause."""
        if self.calls >= self.max_calls:
            self.max_calls = self.calls + CALLS_BETWEEN_PAUSES
            raise MemsimError(
                f"{self.name} is paused after {self.calls:,} calls, in case they cost money. "
                f"Try it again to allow {CALLS_BETWEEN_PAUSES} more."
            )
        return super()._calls_left()

    def _say(self, notice: str) -> None:
        """A chat has no place for reports of progress."""
