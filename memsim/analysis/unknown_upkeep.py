"""Find the turns on which a user's own memory wrote new text, at a cost that we cannot see."""

from collections.abc import Iterable, Sequence

from memsim.chat.conversation import Conversation
from memsim.core.call import Call
from memsim.core.function import FunctionMemory
from memsim.core.memory import Memory
from memsim.core.passage import Passage
from memsim.core.session import Packed


def turns_of_unknown_upkeep(
    memories: Iterable[Memory], chat: Conversation, calls: Sequence[tuple[Call, Packed]]
) -> set[int]:
    """A function's new text is noted as it runs. A class's is found in the requests."""
    turns: set[int] = set()
    for memory in memories:
        if isinstance(memory, FunctionMemory):
            turns |= memory.wrote_on
        elif _is_users(memory) and not (memory.upkeep_read or memory.upkeep_written):
            turns |= _first_sending_new_text(memory.name, chat, calls)
    return turns


def _is_users(memory: Memory) -> bool:
    """The built-in memories record all their upkeep, so their requests need not be searched."""
    return not str(type(getattr(memory, "inner", memory)).__module__).startswith("memsim.")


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
