"""Earlier import paths, which learners' copies of the lessons still use.

Nothing here is imported until someone asks for it by its old path.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType

from memsim._released import _forwarding

# The old path, and the modules that now hold its names. Both are within memsim.
MOVED = {
    "account.topics": "_released.account_topics",
    "agreement": "_released.models_agreement",
    "charts.search": "_released.charts_search",
    "charts.survival": "_released.charts_survival",
    "commands.site.wording": "_released.commands_site_wording",
    "comparison": "analysis.comparison pricing.comparison _released.analysis_comparison",
    "contest": "analysis.contest",
    "conversation": "chat.conversation",
    "cost": "analysis.cost",
    "diagnosis.experiments": "_released.diagnosis_experiments",
    "diagnosis.trials": "_released.diagnosis",
    "diagnosis.verdict": "_released.diagnosis_verdict",
    "downloads": "_support.downloads",
    "errors": "_support.errors",
    "evidence": "analysis.evidence",
    "examples": "chat.examples",
    "exercises.agents": "_released.exercises_agents",
    "exercises.basics_questions": "_released.exercises_basics_questions",
    "exercises.facts": "_released.exercises_facts",
    "exercises.own_chats": "_released.exercises_own_chats",
    "exercises.real_models": "_released.exercises_real_models",
    "exercises.search": "_released.exercises_search",
    "exercises.summary": "_released.exercises_summary",
    "explanation": "analysis.explanation",
    "generator": "chat.generator",
    "memory.base": "core.memory",
    "memory.hybrid": "core.hybrid",
    "message": "chat.message",
    "models.agreement": "_released.models_agreement",
    "models.recordings": "_released.models_recordings",
    "packer": "core.packer",
    "passage": "core.passage",
    "paths": "_support.paths",
    "pricing.refusals": "analysis._refusals",
    "progress": "_support.progress",
    "readers.sharegpt": "readers.openai",
    "recall": "analysis.recall",
    "recordings": "_released.models_recordings",
    "request": "core.request",
    "run": "analysis.run",
    "session": "core.session",
    "simulation": "analysis.simulation",
    "survival": "analysis.survival",
    "text.condenser": "_released.text_condenser",
    "text.endpoint": "models.endpoint",
    "text.fragments": "_released.text_fragments",
    "text.model": "models.model",
    "text.prompts": "models.prompts",
    "text.reply_cache": "models.reply_cache",
    "tokens": "chat.tokens",
    "vocabularies": "chat.vocabularies",
    "widgets.product.guide": "_released.widgets_product_guide",
    "widgets.source": "_released.widgets_source",
}


def _has_lost_names(module: str) -> bool:
    """Whether this folder has a file for the module, as `widgets_summary.py` is for one."""
    package, _, inner = module.partition(".")
    return (
        package == "memsim" and Path(__file__).with_name(f"{inner.replace('.', '_')}.py").is_file()
    )


class Aliases:
    """Python asks this finder for any module that has no file."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        known = name.startswith("memsim.") and name.removeprefix("memsim.") in MOVED
        return ModuleSpec(name, self) if known else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        paths = MOVED[module.__name__.removeprefix("memsim.")].split()
        homes = [import_module(f"memsim.{path}") for path in paths]
        if len(homes) == 1:  # the very same module, so that setting a constant still takes effect
            sys.modules[module.__name__] = homes[0]
            return
        for home in reversed(homes):
            vars(module).update({k: v for k, v in vars(home).items() if not k.startswith("__")})


class _Forwarder(SourceFileLoader):
    """Loads such a module as usual, and then lets it answer to the names that it has lost."""

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if _has_lost_names(name) else None
        if spec and spec.origin:
            spec.loader = cls(name, spec.origin)
        return spec

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = _forwarding(module.__name__)


def moved(package: str, name: str) -> ModuleType:
    """For `memsim.tokens.cut`, where an old path is used with no import of its own."""
    if f"{package}.{name}".removeprefix("memsim.") not in MOVED:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return import_module(f"{package}.{name}")


def install() -> None:
    sys.meta_path.insert(0, _Forwarder)
    for name in filter(_has_lost_names, list(sys.modules)):  # those that `import memsim` loads
        vars(sys.modules[name])["__getattr__"] = _forwarding(name)
    sys.meta_path.append(Aliases())
    for package in ("memsim.memory", "memsim.text"):
        vars(import_module(package))["__getattr__"] = partial(moved, package)
