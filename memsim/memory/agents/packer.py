"""The packer for a chat that has tools. An API refuses a tool call without its results."""

from memsim.core.call import Call
from memsim.core.packer import Packer
from memsim.core.passage import Passage, Rewritten
from memsim.core.request import ROUNDS
from memsim.memory.agents.cleared import Cleared
from memsim.memory.agents.rounds import continues_round


class AgentPacker(Packer):
    """Takes a round whole or not at all."""

    def pin(self, call: Call, start: int) -> None:
        """In the middle of a turn, send its rounds from `start` on. Those before are history."""
        self.stop = start
        self.spans.append((call.question, call.question + 1))  # the request has it already
        self.passages.append(Passage(start, call.stop, None, "", ROUNDS))
        self.used += self.settings.size(start, call.stop)

    def take_messages(self, passage: Passage, room: int) -> int:
        if passage.text is not None:  # a message that was rewritten stands for just itself
            return super().take_messages(passage, room)
        chat = self.settings.chat.messages
        start, stop = passage.start, passage.stop
        while start > self.settings.first and continues_round(chat, start):
            start -= 1
        # A cleared span may end inside a round, as the next passage has that round's other results.
        while not isinstance(passage, Cleared) and stop < self.stop and continues_round(chat, stop):
            stop += 1
        return super().take_messages(passage._replace(start=start, stop=stop), room)

    def restate(self, message: Rewritten) -> int:
        """Send one pinned message in another form, and return how much larger that is."""
        for n, pinned in enumerate(self.passages):
            if pinned.text is None and message.start in pinned.sources:
                sides = pinned._replace(stop=message.start), pinned._replace(start=message.stop)
                self.passages[n : n + 1] = [message, *(side for side in sides if side.sources)]
                grown = self.settings.size_of(message) - self.settings.size(*message[:2])
                self.used += grown
                return grown
        return 0
