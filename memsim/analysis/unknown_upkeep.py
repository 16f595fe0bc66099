"""Find the turns on which a user's own memory wrote new text, at a cost that we cannot see."""

from collections.abc import Iterable, Sequence

from memsim.chat.conversation import Conversation
from memsim.core.call import Call, Packed
from memsim.core.memory import Memory
from memsim.core.passage import Passage
from memsim.memory.own.adapters import is_built_in
from memsim.memory.own.function import FunctionMemory


def turns_of_unknown_upkeep(
    memories: Iterable[Memory], chat: Conversation, calls: Sequence[tuple[Call, Packed]]
) -> set[int]:
    """A function's new text is noted as it runs. A class's is found in the requests.

    The built-in memories record all their upkeep, so their requests need not be searched.
    """
    turns: set[int] = set()
    for memory in memories:
        if isinstance(memory, FunctionMemory):
            turns |= {turn for turn in memory.wrote_on if turn <= len(chat.turns)}
        elif not (is_built_in(memory) or memory.upkeep_read or memory.upkeep_written):
            turns |= _first_sending_new_text(memory.name, chat, calls)
    return turns


def _first_sending_new_text(
    mechanism: str, chat: Conversation, calls: Sequence[tuple[Call, Packed]]
) -> set[int]:
    """The turns on which it first sent each text that is not a cut of the chat's own words."""
    first_sent: dict[Passage, int] = {}
    for call, packed in calls:
        for passage in packed.passages:
            if passage.mechanism == mechanism and passage.text:
                first_sent.setdefault(passage, call.turn)
    turns = set()
    for passage, turn in first_sent.items():
        sources = chat.messages[passage.start : passage.stop or None]
        if not any(str(passage.text) in message.content for message in sources):
            turns.add(turn)
    return turns
