"""Learn why a chat assistant remembers, forgets and costs what it does.

A model keeps nothing between requests. `simulate` builds and records the request for each turn of
a conversation, and everything else is read from that record.
"""

from memsim.comparison import compare
from memsim.conversation import Conversation, Probe, Turn
from memsim.cost import cost_table, uniform_chat
from memsim.errors import MemsimError
from memsim.examples import EXAMPLES, example
from memsim.generator import generate
from memsim.memory.base import Cause, Memory, Settings
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.hybrid import Hybrid
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Restart, Window
from memsim.message import Message
from memsim.passage import Passage
from memsim.readers import load
from memsim.request import Request
from memsim.run import Run
from memsim.simulation import simulate
from memsim.text.embeddings import has_embedding_model
from memsim.text.extractors import extract_facts
from memsim.text.fact import Fact
from memsim.text.summarisers import Condenser, gist, specifics
from memsim.tokens import get_tokenizer

__all__ = [
    "EXAMPLES",
    "Cause",
    "Condenser",
    "Conversation",
    "Fact",
    "Facts",
    "Full",
    "Hybrid",
    "Memory",
    "MemsimError",
    "Message",
    "Passage",
    "Probe",
    "Request",
    "Restart",
    "Run",
    "Search",
    "Semantic",
    "Settings",
    "Summary",
    "Tuned",
    "Turn",
    "Window",
    "compare",
    "cost_table",
    "example",
    "extract_facts",
    "generate",
    "get_tokenizer",
    "gist",
    "has_embedding_model",
    "load",
    "simulate",
    "specifics",
    "uniform_chat",
]
