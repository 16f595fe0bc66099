"""One chat under the four memories, and what each sends of the answers to its test questions."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from memsim.analysis.explanation import Explanation
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation
from memsim.chat.evidence import scorable
from memsim.support.errors import MemsimError

MEMORIES = ("window", "summary", "facts", "search")
LONGEST = 100  # characters shown of a question
CHANGED = (
    "This lesson's text was written for other results, so its numbers would now be wrong. Its "
    "chat, its budget or memsim itself has changed. Write it again with `memsim lesson`, or "
    "correct the text and delete the line that calls study.expect."
)


class Study:
    """Each test question is asked at the end of the chat. A turn makes one request."""

    def __init__(
        self,
        chat: Conversation,
        budget: int,
        tokenizer: str = "words",
        memories: Sequence[Any] = MEMORIES,
    ) -> None:
        self.chat = chat
        self.budget = budget
        self.tokenizer = tokenizer
        self.probes = scorable(chat.probes, chat)
        runs = (simulate(chat, one, budget, tokenizer=tokenizer, rounds=False) for one in memories)
        self.runs = {run.memory.name: run for run in runs}
        # For each memory, what became of each answer.
        self.results: dict[str, list[Explanation]] = {
            name: [run.explain(probe) for probe in self.probes] for name, run in self.runs.items()
        }

    @cached_property
    def full(self) -> Run:
        """The whole chat sent every time, with no budget."""
        return simulate(self.chat, "full", tokenizer=self.tokenizer, rounds=False)

    def run(self, memory: str) -> Run:
        return self.full if memory == "full" else self.runs[memory]

    def cost(self, memory: str) -> int:
        """The size of all its requests, and of what was read and written to keep it up."""
        run = self.run(memory)
        return sum(one.size for one in run.billed_requests) + int(run.known_upkeep.sum().sum())

    def answers_sent(self, memory: str) -> int:
        return sum(result.recall == 1 for result in self.results[memory])

    def sent_by_any(self) -> list[int]:
        """The questions whose answer at least one memory sends. They count from 0."""
        by_question = enumerate(zip(*self.results.values(), strict=True))
        return [number for number, four in by_question if any(one.recall == 1 for one in four)]

    def said_by_user(self, question: int) -> bool:
        return any(self.chat.messages[n].role == "user" for n in self.probes[question].evidence)

    def numbered(self, question: int) -> str:
        """A question as tables, menus and buttons show it."""
        asked = self.probes[question].question
        return f"{question + 1}. {asked[:LONGEST]}{'…' * (len(asked) > LONGEST)}"

    def turn_said(self, question: int) -> int:
        """The turn on which a question's answer is first given."""
        return self.chat.turn_of(self.probes[question].evidence[0])

    def turn_lost(self, memory: str, question: int) -> int | None:
        """The turn at which that memory lost the answer, if its cause names one."""
        return self.results[memory][question].causes[-1].turn

    def figures(self) -> dict[str, tuple[int, int]]:
        """For each memory, the answers that it sends and its cost."""
        return {name: (self.answers_sent(name), self.cost(name)) for name in self.runs}

    def expect(self, figures: dict[str, tuple[int, int]]) -> None:
        """Stop the lesson, if these are no longer the figures that its text was written from."""
        if figures != self.figures():
            raise MemsimError(CHANGED)
