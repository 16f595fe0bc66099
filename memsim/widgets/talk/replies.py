"""A model's replies to several requests, fetched in the background so that typing can go on."""

import threading
import time
from collections.abc import Callable, Mapping
from contextlib import closing

from memsim.client.chosen import ChatModel
from memsim.core.request import Request
from memsim.widgets.talk.waiting import one_line

EVERY = 0.1  # seconds between two updates of a reply that is arriving


class Replies:
    """Calls `on_text(name, text)` as each reply grows, and `on_failure` with one line."""

    def __init__(
        self,
        model: ChatModel,
        on_text: Callable[[str, str], None],
        on_failure: Callable[[str], None],
    ) -> None:
        self.model = model
        self.on_text = on_text
        self.on_failure = on_failure
        self._wanted: dict[str, str] = {}  # by name, the text of each request that is on show
        self._finished: dict[str, str] = {}  # by that text, so that none is asked twice
        self._changing = threading.Lock()  # so that an old reply never lands in a new card
        self._asking = threading.Lock()  # the model gets one request at a time
        self._worker = threading.Thread()

    def want(self, requests: Mapping[str, Request]) -> None:
        """Get the replies to these requests, and give up on any earlier ones."""
        wanted = {name: repr(request.messages) for name, request in requests.items()}
        if wanted == self._wanted:
            return
        with self._changing:
            for name in {*self._wanted, *wanted}:
                self.on_text(name, self._finished.get(wanted[name], "…") if name in wanted else "")
            self._wanted = wanted
        self._worker = threading.Thread(target=self._work, args=[wanted, requests], daemon=True)
        self._worker.start()

    def wait(self) -> None:
        """Return once the latest replies have arrived, or the model has failed."""
        if self._worker.is_alive():
            self._worker.join()

    def _work(self, wanted: dict[str, str], requests: Mapping[str, Request]) -> None:
        with self._asking:
            try:
                for name, key in wanted.items():
                    if wanted is self._wanted and key not in self._finished:
                        self._fetch(wanted, key, requests[name])
                    self._show(wanted, key, self._finished.get(key, ""))
            except Exception as error:  # whatever it was, the chat must go on without the model
                self.on_failure(one_line(error))

    def _fetch(self, wanted: dict[str, str], key: str, request: Request) -> None:
        reply = ""
        shown_at = 0.0
        with closing(self.model.stream(request)) as pieces:
            for piece in pieces:
                if wanted is not self._wanted:
                    return
                reply += piece
                if time.monotonic() - shown_at > EVERY:
                    shown_at = time.monotonic()
                    self._show(wanted, key, reply)
        self._finished[key] = reply

    def _show(self, wanted: dict[str, str], key: str, reply: str) -> None:
        """Memories that made the same request show the same reply."""
        with self._changing:
            for name in wanted if wanted is self._wanted else ():
                if wanted[name] == key:
                    self.on_text(name, reply)
