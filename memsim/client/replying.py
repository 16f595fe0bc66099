"""What every model does around a reply: it checks the request, and tidies the text it shows."""

from collections.abc import Callable
from typing import Any

import regex

from memsim.client.wire import without_reasoning
from memsim.core.request import Limits, Request
from memsim.support.errors import MemsimError
from memsim.text.shortening import whole_sentences

CUT_SHORT = "…"  # ends a streamed reply that reached its limit
# The last word may yet turn out to be a <think> tag or a key, and U+FFFD half of a character.
UNFINISHED_WORD = regex.compile(r"[!-~\ufffd]*\Z", regex.REVERSE)


def sendable(request: Request) -> list[dict[str, Any]]:
    """The request's messages, unless it is over its budget."""
    if not isinstance(request, Request):
        raise MemsimError(f"A model takes a request, as from run.ask(...), not {request!r:.40}.")
    if request.overflow:
        raise MemsimError(
            f"The request for turn {request.turn} is over its budget, so is not sent."
        )
    return request.messages


def within_reserve(reply: str, limits: Limits, model: str) -> str:
    """The reply, less any sentences that overrun the room reserved for it."""
    if not limits.reserve:
        return reply
    if not (kept := whole_sentences(reply, limits.reserve, limits.tokenizer.count)):
        raise MemsimError(
            f"Not even the first sentence of {model}'s reply fits in the reserve of "
            f"{limits.reserve:,} {limits.tokenizer.unit}. Give a larger reserve."
        )
    return kept


class ArrivingReply:
    """Given all that a model has written so far, says what is new and safe to show.

    Reasoning is never safe, and `censor` takes out anything else that is not.
    """

    def __init__(self, censor: Callable[[str], str] = str) -> None:
        self.shown = ""
        self.showed_reasoning = False  # as happens if only its closing tag is in the reply
        self._censor = censor

    def more(self, written: str) -> str:
        return self.rest(UNFINISHED_WORD.sub("", self._censor(written), count=1))

    def rest(self, written: str) -> str:
        """The same, once the model has finished."""
        visible = self._censor(without_reasoning(written))
        if self.shown.startswith(visible):
            return ""
        before, self.shown = self.shown, visible
        if visible.startswith(before):
            return visible.removeprefix(before)
        self.showed_reasoning = True
        return f"\n\n{visible}"
