"""Learn why a chat assistant remembers, forgets and costs what it does."""

from memsim.conversation import Conversation, Probe, Turn
from memsim.errors import MemsimError
from memsim.message import Message

__all__ = ["Conversation", "MemsimError", "Message", "Probe", "Turn"]
