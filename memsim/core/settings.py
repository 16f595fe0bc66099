"""What a memory is told as a run starts: how much room it has, and how to measure things."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from memsim.chat.conversation import Conversation
from memsim.chat.message import Message
from memsim.chat.tokens import Tokenizer
from memsim.core.passage import Passage, Rewritten, line

Answer = TypeVar("Answer")
UNLIMITED = 10**15  # the room when there is no budget


@dataclass(frozen=True)
class Settings:
    """Sizes are in the tokenizer's unit, and positions are in `chat.messages`."""

    tokenizer: Tokenizer
    budget: int | None
    share: int  # this memory's part of the budget, before the question is taken off
    fixed: int  # the size of what every request carries anyway, such as the system prompt
    first: int  # the position at which the history starts, after the system prompt
    chat: Conversation = field(repr=False)  # for reading only, and without its probes
    totals: Sequence[int] = field(repr=False)  # item n is the size of the first n messages
    model_calls: dict[int, list[Any]] = field(repr=False, compare=False)  # see `once`
    note_sizes: dict[str, int] = field(default_factory=dict, repr=False, compare=False)

    def count(self, text: str) -> int:
        """The size of a text."""
        return self.tokenizer.count(text)

    def messages(self, start: int, stop: int) -> Sequence[Message]:
        """Messages `start` to `stop`, as they would be sent."""
        return self.chat.messages[start:stop]

    def size(self, start: int, stop: int) -> int:
        """The size of those messages, overhead included."""
        return self.totals[stop] - self.totals[start]

    def extent(self, start: int, stop: int) -> tuple[int, int]:
        """What those messages take of a window's two limits: their size, and their number."""
        return self.totals[stop] - self.totals[start], stop - start

    def size_of(self, passage: Passage) -> int:
        """What a passage adds to a request, not counting its heading."""
        if passage.text is None:
            return self.totals[passage.stop] - self.totals[passage.start]
        if isinstance(passage, Rewritten):
            return self.tokenizer.message_size(passage.message)
        if passage.text not in self.note_sizes:
            self.note_sizes[passage.text] = self.count(line(passage.text))
        return self.note_sizes[passage.text]

    def once(self, place: int, function: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call a function that may use a model, about the messages from position `place` on.

        The answer is kept, so going over the chat again costs nothing and gives the same result.
        """
        made = self.model_calls.setdefault(place, [])
        answers: list[Answer] = [answer for call, answer in made if call == (function, arguments)]
        if not answers:
            answers.append(function(*arguments))
            made.append(((function, arguments), answers[0]))
        return answers[0]

    def __deepcopy__(self, memo: object) -> Self:
        return self
