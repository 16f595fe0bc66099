"""The mechanisms, one short file each. Start with full.py, then window.py."""

from memsim.core.hybrid import MEMORIES
from memsim.memory.clear import ClearTools
from memsim.memory.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.recorded import ModelCompact, ModelFacts, ModelSummary
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Window

_FOR_CHATS = (Full, Window, Summary, Facts, Search, Semantic, Tuned)
_RECORDED = (ModelSummary, ModelFacts, ModelCompact)
MEMORIES.update({kind.name: kind for kind in (*_FOR_CHATS, ClearTools, Compact, *_RECORDED)})
