"""`Memory.packing`: one word for a memory's three flags, as learners' older classes may set it."""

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
    """Reads and sets the flags, on a memory or on its class."""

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
        if isinstance(word := kind.packing, str) and word != self.__get__(None, kind):
            self.__set__(kind, word)
        kind.packing = self
