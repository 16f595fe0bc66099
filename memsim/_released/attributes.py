"""Attributes that learners' own subclasses may use, kept here so as not to crowd the mechanisms."""

from typing import Any

from memsim._support.errors import MemsimError

FLAGS = ("never_trims", "sends_recent", "takes_spare")
WORDS = {
    "all or nothing": (True, True, False),
    "recent": (False, True, False),
    "window": (False, True, True),
    "own share": (False, False, False),
    "search": (False, False, True),
}


class Packing:
    """`Memory.packing`: one word that reads and sets three flags, on a memory or on its class."""

    def __get__(self, memory: Any, kind: Any) -> str:
        flags = tuple(getattr(kind if memory is None else memory, flag) for flag in FLAGS)
        return next((word for word in WORDS if WORDS[word] == flags), "all or nothing")

    def __set__(self, memory: Any, word: str) -> None:
        if word not in WORDS:
            raise MemsimError(f"packing is one of {', '.join(WORDS)}, not {word!r:.40}.")
        for flag, value in zip(FLAGS, WORDS[word], strict=True):
            setattr(memory, flag, value)

    def adopt(self, kind: Any) -> None:
        """Turn `packing = "search"`, in a class's body or a mixin's, into its flags."""
        if isinstance(word := kind.packing, property):
            for n, flag in enumerate(FLAGS):
                setattr(kind, flag, property(lambda m, n=n: WORDS[m.packing][n]))  # type: ignore[misc]
            return
        if word != self.__get__(None, kind):
            self.__set__(kind, word)
        kind.packing = self


class OnTranscript:
    """An attribute that is really the transcript's. Before a run, setting it does nothing."""

    def __set_name__(self, kind: type, name: str) -> None:
        self.name = name

    def __get__(self, memory: Any, kind: Any) -> Any:
        return self if memory is None else getattr(memory._transcript, self.name)

    def __set__(self, memory: Any, value: Any) -> None:
        if "_transcript" in vars(memory):
            setattr(memory._transcript, self.name, value)


class TurnPositions:
    """For each of a window's turns, where it starts and the size of all that came before it.

    Both are worked out from `turns`, so there is nothing for an assignment to change.
    """

    starts = property(lambda self: [turn.start for turn in self.turns], lambda *_: None)
    before = property(lambda self: [self.settings.totals[n] for n in self.starts], lambda *_: None)


def _frame(self: Any, value: Any) -> str:
    """Move a View's main control to `value`, and return the still. This needs no browser."""
    from memsim.widgets.screen import as_html

    if self.main is None:
        raise MemsimError("This view has no slider. Set its `main` to a control's name.")
    return as_html(self.set(**{self.main: value}).still())
