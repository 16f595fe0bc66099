"""Learn why a chat assistant remembers, forgets and costs what it does.

A model keeps nothing between requests. `simulate` builds and records the request for each turn of
a conversation, and `LiveChat` does so as one happens. Everything else is read from that record.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from memsim import simple as simple
from memsim.analysis.cost import cost_table, uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation, Turn
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.generator import generate
from memsim.chat.message import Message
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.core.memory import Cause, Memory
from memsim.core.passage import Passage
from memsim.core.request import Request
from memsim.core.settings import Settings
from memsim.live.chat import LiveChat
from memsim.memory.agents.clear import ClearTools
from memsim.memory.agents.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.hybrid import Hybrid
from memsim.memory.own.stateful import Stateful
from memsim.memory.recorded import ModelCompact, ModelFacts, ModelSummary
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Restart, Window
from memsim.support.errors import MemsimError
from memsim.text.embeddings import has_embedding_model
from memsim.text.extractors import extract_facts
from memsim.text.fact import Fact

if TYPE_CHECKING:
    from memsim.account import Account
    from memsim.client.chosen import use_model
    from memsim.client.model import Model
    from memsim.diagnosis import Mystery
    from memsim.pricing import Price, bill
    from memsim.pricing.comparison import compare
    from memsim.readers import load

# These are built on the core, and are imported when first used.
_OUTSIDE_THE_CORE = {
    "Account": "account",
    "Model": "client.model",
    "Mystery": "diagnosis",
    "Price": "pricing",
    "bill": "pricing",
    "compare": "pricing.comparison",
    "load": "readers",
    "use_model": "client.chosen",
}


def __getattr__(name: str) -> Any:
    if name in ("account", "charts", "diagnosis", "models", "pricing", "readers"):
        return import_module(f"memsim.{name}")
    if name not in _OUTSIDE_THE_CORE:
        raise AttributeError(f"module 'memsim' has no attribute {name!r}")
    return getattr(import_module(f"memsim.{_OUTSIDE_THE_CORE[name]}"), name)


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "EXAMPLES",
    "Account",
    "Cause",
    "ClearTools",
    "Compact",
    "Conversation",
    "Fact",
    "Facts",
    "Full",
    "Hybrid",
    "LiveChat",
    "Memory",
    "MemsimError",
    "Message",
    "Model",
    "ModelCompact",
    "ModelFacts",
    "ModelSummary",
    "Mystery",
    "Passage",
    "Price",
    "Probe",
    "Request",
    "Restart",
    "Run",
    "Search",
    "Semantic",
    "Settings",
    "Stateful",
    "Summary",
    "Tuned",
    "Turn",
    "Window",
    "bill",
    "compare",
    "cost_table",
    "example",
    "extract_facts",
    "generate",
    "get_tokenizer",
    "has_embedding_model",
    "load",
    "simulate",
    "uniform_chat",
    "use_model",
]
