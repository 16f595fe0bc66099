"""Counting, in words or in a tiktoken encoding's tokens.

With an encoding, messages are framed as OpenAI's chat models frame them: 3 tokens a message, 1 more
for a name, and 3 a request. OpenAI does not publish the framing of tool calls, so only their names
and arguments are counted.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import regex

from memsim.chat.message import Message
from memsim.chat.vocabularies import ENCODINGS, load_encoding
from memsim.support.errors import MemsimError
from memsim.support.notices import notify
from memsim.support.packages import package_problem, require

if TYPE_CHECKING:
    import tiktoken

PREFERRED = ("o200k_base", "gpt2")
SAFE_LENGTH = 50_000  # characters; tiktoken can overflow its stack on far longer runs of spaces
# A text is cut at a space, or beside a character of a script that is written without spaces.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=Complex_Context}、。，；！？]"
BREAK = regex.compile(rf"(?=[\s\x1c-\x1f])|(?:(?={UNSPACED})|(?<={UNSPACED}))(?!\p{{M}})")


class Tokenizer:
    """Measures texts and messages in one unit.

    One that `fell_back` counts words only because no vocabulary could be had, and is never priced.
    So pass on the tokenizer itself: passing its `name` would ask for words.
    """

    def __init__(self, name: str, count: Callable[[str], int], fell_back: bool = False) -> None:
        self.name = name
        self.fell_back = fell_back
        self.count = count
        self.framed = name != "words"
        self.unit = f"{name} tokens" if self.framed else "words"
        self.request_overhead = 3 if self.framed else 0
        self.count_cached = lru_cache(maxsize=4096)(count)  # for texts that recur on every turn
        self.identity = uuid4().hex  # for sizes that are kept; another tokenizer may have this name

    def message_size(self, message: Message) -> int:
        """What one message adds to a request."""
        size = self.count(message.content)
        for call in message.tool_calls:
            size += self.count(call.name) + self.count(call.arguments)
        if self.framed:
            size += 3 + self.count_cached(message.role)
            if message.name:
                size += 1 + self.count_cached(message.name)
        return size

    def request_size(self, messages: Iterable[Message]) -> int:
        """The size of a request made of exactly these messages."""
        return self.request_overhead + sum(map(self.message_size, messages))

    def __deepcopy__(self, memo: object) -> "Tokenizer":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Tokenizer, (self.name, self.count, self.fell_back), {"identity": self.identity}

    def __repr__(self) -> str:
        return f"<Tokenizer: {self.unit}>"


def cut(text: str, limit: int, size: Callable[[str], int]) -> str:
    """`text` if its `size` is within `limit`, else a start of it that is, in whole words."""
    if size(text) <= limit:
        return text
    ends = [0, *(found.start() for found in BREAK.finditer(text))]
    fitting = bisect_right(ends, limit, key=lambda end: size(text[:end]))
    return text[: ends[max(fitting - 1, 0)]]


def get_tokenizer(name: "str | Tokenizer | None" = None) -> Tokenizer:
    """The tokenizer called `name`, which is never swapped, or by default the best to be had."""
    if isinstance(name, Tokenizer):
        return name
    return _default() if name is None else _named(str(name).strip().lower())


def cached_tokenizer(name: str) -> Tokenizer | None:
    """The tokenizer called `name`, if it works here with no download."""
    with suppress(MemsimError):
        return _named(name, False)
    return None


@cache
def _named(name: str, fetch: bool = True) -> Tokenizer:
    if name == "words":
        return Tokenizer(name, _count_words)
    if name not in ENCODINGS:
        known = ", ".join(["words", *ENCODINGS])
        raise MemsimError(f"There is no tokenizer called {name!r}. Choose from {known}.")
    require("tiktoken")
    try:
        return Tokenizer(name, _TokenCounter(name, load_encoding(name, fetch)))
    except MemsimError as error:
        raise MemsimError(
            f"The {name} vocabulary cannot be loaded: {error}. "
            f"Run `memsim fetch --tokenizer {name}` when online, or use the tokenizer 'words'."
        ) from None


@cache
def _default() -> Tokenizer:
    tokenizer = _best_available()
    if tokenizer.name != PREFERRED[0]:
        why = package_problem("tiktoken") or (
            f"{PREFERRED[0]} is not on this computer. Run `memsim fetch` when online to get it."
        )
        notify(f"counting in {tokenizer.unit}, as {why}")
    return tokenizer


def _best_available() -> Tokenizer:
    # Anything cached comes before any download, so that a lesson never waits on bad wifi.
    for fetch in (False, True):
        for name in PREFERRED:
            with suppress(MemsimError):
                return _named(name, fetch)
    return Tokenizer("words", _count_words, fell_back=True)


def _count_words(text: str) -> int:
    return len(text.split())


class _TokenCounter:
    """Counts with one encoding. It is pickled by name, as a vocabulary takes megabytes."""

    def __init__(self, name: str, encoding: "tiktoken.Encoding") -> None:
        self.name = name
        self.encoding = encoding

    def __call__(self, text: str) -> int:
        if len(text) <= SAFE_LENGTH:
            return len(self.encoding.encode_ordinary(text))
        try:
            return len(self.encoding.encode(text, disallowed_special=()))
        except ValueError:  # a vast run of white space: count it in halves, which may add a token
            half = len(text) // 2
            return self(text[:half]) + self(text[half:])

    def __reduce__(self) -> tuple[Any, ...]:
        return _counter_named, (self.name,)


def _counter_named(name: str) -> Callable[[str], int]:
    return _named(name).count
