"""Learn why a chat assistant remembers, forgets and costs what it does.

A model keeps nothing between requests. `simulate` builds and records the request for each turn of
a conversation, and everything else is read from that record.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from memsim import simple as simple
from memsim._released import aliases
from memsim._support._notebook import _install
from memsim._support.errors import MemsimError
from memsim.analysis.cost import cost_table, uniform_chat
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.chat.conversation import Conversation, Probe, Turn
from memsim.chat.examples import EXAMPLES, example
from memsim.chat.generator import generate
from memsim.chat.message import Message
from memsim.chat.tokens import get_tokenizer
from memsim.core._stateful import Stateful
from memsim.core.hybrid import Hybrid
from memsim.core.memory import Cause, Memory, Settings
from memsim.core.passage import Passage
from memsim.core.request import Request
from memsim.memory.clear import ClearTools
from memsim.memory.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.recorded import ModelCompact, ModelFacts, ModelSummary
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Restart, Window
from memsim.text.embeddings import has_embedding_model
from memsim.text.extractors import extract_facts
from memsim.text.fact import Fact

if TYPE_CHECKING:
    from memsim._released.diagnosis_verdict import diagnose
    from memsim._released.text_condenser import Condenser, gist, specifics
    from memsim.account import Account
    from memsim.diagnosis import Mystery
    from memsim.models.model import Model
    from memsim.pricing import Price, bill
    from memsim.pricing.comparison import compare
    from memsim.readers import load

aliases.install()
_install()

# These are built on the core, and are imported when first used.
_OUTSIDE_THE_CORE = {
    "Account": "account",
    "Model": "models.model",
    "Mystery": "diagnosis",
    "Price": "pricing",
    "bill": "pricing",
    "compare": "pricing.comparison",
    "diagnose": "diagnosis",
    "load": "readers",
    **dict.fromkeys(["Condenser", "gist", "specifics"], "_released.text_condenser"),
}


def __getattr__(name: str) -> Any:
    if name in ("account", "diagnosis", "models", "pricing", "readers"):
        return import_module(f"memsim.{name}")
    if name not in _OUTSIDE_THE_CORE:
        return aliases.moved("memsim", name)
    return getattr(import_module(f"memsim.{_OUTSIDE_THE_CORE[name]}"), name)


def __dir__() -> list[str]:
    return __all__


__all__ = [
    "EXAMPLES",
    "Account",
    "Cause",
    "ClearTools",
    "Compact",
    "Condenser",
    "Conversation",
    "Fact",
    "Facts",
    "Full",
    "Hybrid",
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
    "diagnose",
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
