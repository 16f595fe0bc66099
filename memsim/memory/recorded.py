"""A summary and facts that a large language model wrote, replayed from its recording.

They show what today's models really keep. They change at the turns at which the model was asked,
whatever the tokenizer, and so they work only on the example chats.
"""

from collections.abc import Sequence
from itertools import pairwise

from memsim._support.errors import MemsimError
from memsim.chat.conversation import Conversation, Turn
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.message import Message
from memsim.core.memory import UNLIMITED, Memory
from memsim.core.passage import Passage, heading_size, text_size
from memsim.memory.facts import HEADING, Change, Facts
from memsim.memory.summary import Summary
from memsim.text.fact import Fact
from memsim.text.recorded import (
    PROMPTS,
    SIZES,
    UNFOLDED,
    Steps,
    chunk_ends,
    json_in,
    replies,
    steps,
)


class Replayed(Memory):
    """Finds the example that is being run, and checks that its recording fits."""

    instead = ""  # the memory that works on any chat
    example = ""  # the name of the one being run, once its first turn has been seen
    recording: Steps | None = None  # by default, the bundled one

    def written(self, series: str) -> list[str]:
        """The model's replies to a series of steps on this example."""
        return replies(self.recording or steps(self.example), series)

    def least_room(self, chat: Conversation) -> int:
        """The room that the recording needs, beside the question."""
        raise NotImplementedError

    def check(self, turn: Turn) -> Conversation:
        """The example that this turn is part of."""
        names = [self.example] if self.example else EXAMPLES
        said = [message.to_dict() for message in turn.messages]
        for name in names:
            chat = example(name)
            if [message.to_dict() for message in chat.messages[turn.start : turn.stop]] == said:
                if not self.example and turn.number:
                    self.example = name
                    self._check_share(chat)
                return chat
        raise MemsimError(
            f"{self.name} was recorded on the unchanged examples ({', '.join(EXAMPLES)}), and has "
            f"no recording of this chat. Use {self.instead}, with rules or with a memsim.Model."
        )

    def _check_share(self, chat: Conversation) -> None:
        settings = self.settings
        longest = max(settings.tokenizer.message_size(turn.messages[0]) for turn in chat.turns)
        if settings.share < (needed := self.least_room(chat) + longest):
            raise MemsimError(
                f"{self.name} needs a share of {needed:,} {settings.tokenizer.unit} on this chat, "
                f"and has {settings.share:,}. Raise the budget or its share, or use {self.instead}."
            )

    def take_over(self, turns: Sequence[Turn]) -> None:
        raise MemsimError(
            f"{self.name} was recorded from a chat's first turn, so an update cannot start it "
            f"later. Use {self.instead}."
        )


class ModelSummary(Replayed, Summary):
    """`prompt` is "needs" (what the assistant will need) or "story". `words` is 150 or 60."""

    name, instead = "model_summary", "summary"

    def __init__(self, prompt: str = "needs", words: int = 150) -> None:
        if prompt not in PROMPTS or words not in SIZES:
            raise MemsimError(f"The recorded prompts are {PROMPTS}, and the sizes {SIZES} words.")
        self.prompt, self.words = prompt, words

    def remember(self, turn: Turn) -> None:
        chat = self.check(turn)
        self.recent.add(turn)
        if turn.number - UNFOLDED in chunk_ends(len(chat.turns) - UNFOLDED):
            self.fold(len(self.turns) - UNFOLDED, UNLIMITED)

    def tidy(self) -> None:
        """Only the recording decides when to fold."""

    def write(self, last: str, messages: Sequence[Message], limit: int) -> str:
        return self._texts()[len(self.generations)]

    def _texts(self) -> list[str]:
        return self.written(f"summary/{self.prompt}/{self.words}")

    def least_room(self, chat: Conversation) -> int:
        """The most that a generation takes, with the turns that pile up before the next one."""
        tokenizer, ends = self.settings.tokenizer, [0, *chunk_ends(len(chat.turns) - UNFOLDED)]
        texts = ["", *self._texts()]
        stops = [
            (chat.length_after(a), chat.length_after(b + UNFOLDED - 1)) for a, b in pairwise(ends)
        ]
        stops.append((chat.length_after(ends[-1]), len(chat.messages)))
        return self.heading_size + max(
            text_size(tokenizer, text) + sum(map(tokenizer.message_size, chat.messages[a:b]))
            for text, (a, b) in zip(texts, stops, strict=True)
        )


class ModelFacts(Replayed, Facts):
    """The model read a chunk of turns and the facts so far, and added, replaced or deleted some."""

    name, instead = "model_facts", "facts"
    read_to = 0  # the position at which the last chunk ended

    def remember(self, turn: Turn) -> None:
        chat, count = self.check(turn), self.settings.count
        if turn.number not in (ends := chunk_ends(len(chat.turns))):
            return
        reply = self.written("facts")[ends.index(turn.number)]
        start, self.read_to = max(self.read_to, chat.system_length), turn.stop
        self.upkeep_read += self.settings.size(start, turn.stop)
        self.upkeep_read += sum(map(count, self.store.texts.values()))
        self.upkeep_written += count(reply)
        for key, text in json_in(reply).items():
            if text:  # it may draw on the facts so far, and so on any earlier message
                self.note(Fact(key, text), turn, range(chat.system_length, turn.stop))
            elif key in self.stored:
                self._size -= self.settings.size_of(self.stored.pop(key))
                self.changes.append(
                    Change(turn.number, turn.start, key, "", self.store.remove(key))
                )

    def least_room(self, chat: Conversation) -> int:
        """Enough for the facts written from any one chunk."""
        size_of = self.settings.size_of
        return heading_size(self.settings.tokenizer, HEADING) + max(
            sum(size_of(Passage(text=text)) for text in json_in(reply).values() if text)
            for reply in self.written("facts")
        )
