"""Summaries, compactions and facts that a large language model wrote, replayed from its recording.

They show what today's models really keep. They change at the turns at which the model was asked,
whatever the tokenizer, and so they work only on the example chats.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, Self

from memsim.chat.conversation import Conversation, Turn
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.core.call import Call
from memsim.core.memory import Cause, Memory
from memsim.core.passage import heading_size, text_size
from memsim.core.settings import UNLIMITED, Settings
from memsim.core.sizes import running_sizes
from memsim.memory.agents.compact import Compact
from memsim.memory.facts import HEADING, Facts
from memsim.memory.summary import Summary
from memsim.memory.window import Window
from memsim.support.errors import MemsimError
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

    not_copied: tuple[str, ...] = ("recording",)
    examples = EXAMPLES
    instead = ""  # the memory that works on any chat
    recording: Steps = {}  # by default, the bundled one
    chat: Conversation  # the whole example, of which a run may be just the start

    def start(self, settings: Settings) -> Self:
        fresh = super().start(settings)
        said = settings.chat.messages
        name = next((n for n in self.examples if _opens(example(n).messages, said)), None)
        if name is None:
            raise self._no_recording()
        fresh.chat = example(name)
        fresh.recording = self.recording or steps(name)
        if settings.share < (needed := fresh.least_share()):
            raise MemsimError(
                f"{self.name} needs a share of {needed:,} {settings.tokenizer.unit} on this chat, "
                f"and has {settings.share:,}. Raise the budget or its share, or use {self.instead}."
            )
        return fresh

    def check(self, turn: Turn) -> None:
        """A live chat may leave the example at any turn, and then the recording is not of it."""
        if not _opens(self.chat.messages[turn.start : turn.stop], turn.messages):
            raise self._no_recording()

    def _no_recording(self) -> MemsimError:
        return MemsimError(
            f"{self.name} has no recording of this chat, only of {', '.join(self.examples)}. "
            f"Use {self.instead}, with its rules or with a memsim.Model."
        )

    def least_share(self) -> int:
        """The room that the recording needs: here, for the longest question."""
        totals = running_sizes(self.chat, self.settings.tokenizer)
        return max(totals[turn.start + 1] - totals[turn.start] for turn in self.chat.turns)

    def take_over(self, turns: Sequence[Turn]) -> None:
        raise MemsimError(
            f"{self.name} was recorded from a chat's first turn, so an update cannot start it "
            f"later. Use {self.instead}."
        )


def _opens(whole: Sequence[Message], start: Sequence[Message]) -> bool:
    same = (a.to_dict() == b.to_dict() for a, b in zip(whole, start, strict=False))
    return len(start) <= len(whole) and all(same)


class ModelSummary(Replayed, Summary):
    """`prompt` is "needs" (what the assistant will need) or "story". `words` is 150 or 60."""

    name = "model_summary"
    instead = "summary"

    def __init__(self, prompt: str = "needs", words: int = 150) -> None:
        if prompt not in PROMPTS or words not in SIZES:
            raise MemsimError(f"The recorded prompts are {PROMPTS}, and the sizes {SIZES} words.")
        self.prompt = prompt
        self.words = words
        self.series = f"summary/{prompt}/{words}"

    def remember(self, turn: Turn) -> None:
        self.check(turn)
        self.window.remember(turn)
        if turn.number - UNFOLDED in chunk_ends(len(self.chat.turns) - UNFOLDED):
            self.fold(self.chat.length_after(turn.number - UNFOLDED), UNLIMITED, turn.number)

    def fold_if_full(self, turn: int, pinned_size: int = 0) -> None:
        """Only the recording decides when to fold."""

    def join(self, window: Window) -> None:
        if window.size is not None or window.messages is not None:
            raise MemsimError(
                f"{self.name} folds at the turns that were recorded, so a window beside it cannot "
                f"have a limit of its own. Remove the limit, or use {self.instead}."
            )
        super().join(window)

    def write(self, last: str, messages: Sequence[Message], limit: int) -> str:
        return replies(self.recording, self.series)[len(self.generations)]

    def least_share(self) -> int:
        """The most that a generation takes, with the turns that pile up before the next one."""
        tokenizer = self.settings.tokenizer
        turns = len(self.chat.turns)
        totals = running_sizes(self.chat, tokenizer)
        after = self.chat.length_after
        ends = chunk_ends(turns - UNFOLDED)
        sizes = [
            text_size(tokenizer, text) + totals[after(end + UNFOLDED - 1)] - totals[after(folded)]
            for text, folded, end in zip(
                ["", *replies(self.recording, self.series)], [0, *ends], [*ends, turns], strict=True
            )
        ]
        return super().least_share() + self.heading_size + max(sizes)


class ModelCompact(Replayed, Compact):
    """Compactions of the agent example. `prompt` is "needs" or "story", as for a summary."""

    name = "model_compact"
    instead = "compact"
    examples = ("agent",)

    def __init__(self, prompt: str = "needs") -> None:
        if prompt not in PROMPTS:
            raise MemsimError(f"The recorded prompts are {PROMPTS}, not {prompt!r:.40}.")
        super().__init__()
        self.prompt = prompt
        self.series = f"compaction/{prompt}"

    def remember(self, turn: Turn) -> None:
        self.check(turn)
        super().remember(turn)

    def fold_if_full(self, turn: int, pinned_size: int = 0) -> None:
        """Only the recording decides when to compact."""

    def before_call(self, call: Call, pinned_size: int) -> None:
        step = self._next_step()
        if step and call.stop >= step["call"]:
            if call.stop > step["call"]:
                raise MemsimError(f"{self.name} needs every call. With rounds=False, use compact.")
            edges = self.window.edges
            stop = edges[bisect_left(edges, step["stop"], hi=len(edges) - 1)]
            self.fold(stop, UNLIMITED, call.turn)

    def write(self, last: str, messages: Sequence[Message], limit: int) -> str:
        return str(self._next_step()["reply"])

    def _next_step(self) -> dict[str, Any]:
        return self.recording.get(f"{self.series}/{len(self.generations) + 1}", {})


class ModelFacts(Replayed, Facts):
    """The model read a chunk of turns and the facts so far, and added, replaced or deleted some."""

    name = "model_facts"
    instead = "facts"
    read_to = 0  # the position at which the last chunk ended
    by_rules = False

    def remember(self, turn: Turn) -> None:
        self.check(turn)
        if turn.number not in (ends := chunk_ends(len(self.chat.turns))):
            return
        reply = replies(self.recording, "facts")[ends.index(turn.number)]
        first = self.chat.system_length
        count = self.settings.count
        self.upkeep_read += self.settings.size(max(self.read_to, first), turn.stop)
        self.upkeep_read += sum(map(count, self.fact_store.texts.values()))
        self.upkeep_written += count(reply)
        self.read_to = turn.stop
        for key, text in json_in(reply).items():
            if text:  # it may draw on the facts so far, and so on any earlier message
                self.add_fact(Fact(key, text), turn, range(first, turn.stop))
            elif key in self.stored:
                self.delete_fact(key, turn)

    def why(self, probe: Probe) -> Cause:
        if probe.evidence[0] >= self.read_to:
            return Cause("not read", "has not read it yet, as it reads a chunk of turns at a time")
        # A fact may come from any message that had been read.
        anywhere = range(self.read_to)
        return self.fate_of(probe, anywhere) or Cause("never extracted", "never extracted it")

    def least_share(self) -> int:
        """Enough for the facts written from any one chunk."""
        tokenizer = self.settings.tokenizer
        chunks = [json_in(reply).values() for reply in replies(self.recording, "facts")]
        most = max(sum(text_size(tokenizer, text) for text in texts if text) for texts in chunks)
        return super().least_share() + heading_size(tokenizer, HEADING) + most
