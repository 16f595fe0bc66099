"""The built-in memories by name, as in "window" or "window:drop=0.5"."""

import re
from typing import Any

from memsim.core.memory import Memory
from memsim.memory.agents.clear import ClearTools
from memsim.memory.agents.compact import Compact
from memsim.memory.facts import Facts
from memsim.memory.full import Full
from memsim.memory.recorded import ModelCompact, ModelFacts, ModelSummary
from memsim.memory.search import Search, Semantic
from memsim.memory.summary import Summary
from memsim.memory.tuned import Tuned
from memsim.memory.window import Window
from memsim.support.errors import MemsimError

MEMORIES: dict[str, type[Memory]] = {
    "full": Full,
    "window": Window,
    "summary": Summary,
    "facts": Facts,
    "search": Search,
    "semantic": Semantic,
    "tuned": Tuned,
    "clear": ClearTools,
    "compact": Compact,
    "model_summary": ModelSummary,
    "model_facts": ModelFacts,
    "model_compact": ModelCompact,
}
NEED_THE_MODEL = ("semantic", "tuned")
_SETTINGS = {"window": ("drop", "split_turns"), "clear": ("in_steps",)}  # that a name can carry


def named(text: str) -> Memory:
    """A name, with any settings after it: "window:drop=0.5" or "clear:in_steps"."""
    name, *given = re.findall(r"[^\s:,()]+", text) or [""]
    if name not in MEMORIES:
        choices = f"Choose from {', '.join(MEMORIES)}, or join them with +."
        raise MemsimError(f"There is no memory called {name!r}. {choices}")
    settings: dict[str, Any] = {}
    for setting in given:
        key, _, value = setting.replace("-", "_").partition("=")
        form = r"\d*\.?\d+" if key == "drop" else "(true)?"
        if key not in _SETTINGS.get(name, ()) or not re.fullmatch(form, value):
            known = "window:drop=0.5, window:split_turns and clear:in_steps"
            raise MemsimError(f"{name} has no setting {setting!r:.40}. The settings are {known}.")
        settings[key] = float(value) if key == "drop" else True
    return MEMORIES[name](**settings)
