"""A time limit on a whole call to a server.

An HTTP client's own time-out starts again with each byte that arrives, so a server that drips
bytes outlasts it. Here the call is a coroutine, which can be cancelled at any point. It runs on a
thread of its own, because a notebook's thread is already running an event loop.
"""

import asyncio
import time
from collections.abc import Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Result = TypeVar("Result")
Piece = TypeVar("Piece")

TICK = 0.1  # seconds; on Windows, Ctrl-C is noticed only between waits
TIME_TO_STOP = 1.0  # seconds that cancelled work is given to close its connection


class Deadline:
    """A number of seconds, shared by everything that is run within it."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._spent = 0.0

    def run(self, work: Coroutine[Any, Any, Result]) -> Result:
        """The result of `work`, or a TimeoutError. A time-out or Ctrl-C cancels the work."""
        with self._running(work) as (future, end):
            while not future.done():
                wait([future], _next_wait(end))
            return future.result()

    def stream(
        self, work: Callable[[Callable[[Piece], None]], Coroutine[Any, Any, None]]
    ) -> Generator[Piece, None, None]:
        """Each piece that `work(send)` sends. Closing the generator cancels the work too."""
        pieces: SimpleQueue[Piece] = SimpleQueue()
        with self._running(work(pieces.put)) as (future, end):
            while not (future.done() and pieces.empty()):
                with suppress(Empty):
                    yield pieces.get(timeout=_next_wait(end))
            future.result()

    @contextmanager
    def _running(self, work: Coroutine[Any, Any, Result]) -> Iterator[tuple[Future[Result], float]]:
        """Run `work` during this block. Gives its future, and the time by which it must end."""
        started = time.monotonic()
        loop = asyncio.SelectorEventLoop()  # Windows' default loop would take over the signals
        future = asyncio.run_coroutine_threadsafe(work, loop)
        thread = Thread(target=_run_until_stopped, args=[loop], name="memsim call", daemon=True)
        try:
            thread.start()
            yield future, started + self.seconds - self._spent
        finally:
            loop.call_soon_threadsafe(loop.stop)
            if thread.is_alive():
                thread.join(TIME_TO_STOP)
            self._spent += time.monotonic() - started


def _next_wait(end: float) -> float:
    """How long to wait before looking again, or a TimeoutError if the time is up."""
    left = end - time.monotonic()
    if left <= 0:
        raise TimeoutError
    return min(left, TICK)


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop):  # which closes the loop at the end
        loop.run_forever()
        # A library may swallow a cancellation and carry on, so we repeat it until all has ended.
        while unfinished := asyncio.all_tasks(loop):
            for task in unfinished:
                task.cancel()
            loop.run_until_complete(asyncio.wait(unfinished, timeout=TICK))
