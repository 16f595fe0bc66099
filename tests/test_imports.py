"""Imports point one way, and `import memsim` stays light."""

import ast
import subprocess
import sys
from pathlib import Path

import memsim

PACKAGE = Path(memsim.__file__).parent
# A module may import from its own layer and those above it in this list.
LAYERS = [
    "errors paths progress downloads vocabularies tokens message conversation passage text",
    "memory packer request session examples generator cost",
    "evidence recall explanation run simulation survival",
    "text.model readers pricing account diagnosis comparison recordings agreement contest",
    "charts",
    "widgets",
    "exercises",
    "cli commands __main__",
]
LAYER = {name: n for n, names in enumerate(LAYERS) for name in names.split()}
LAYER |= dict.fromkeys(["text.endpoint", "text.prompts", "text.reply_cache"], LAYER["text.model"])


def layer_of(parts):
    return LAYER.get(".".join(parts[:2]), LAYER.get(parts[0]))


def test_imports_point_one_way():
    wrong = []
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = layer_of(path.relative_to(PACKAGE).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_bytes())):
            ours = isinstance(node, ast.ImportFrom) and node.module.startswith("memsim.")
            if ours and layer_of(node.module.split(".")[1:]) > own:
                wrong.append(f"{path.name} imports {node.module}")
    assert wrong == []


def test_importing_memsim_loads_nothing_heavy():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import memsim, sys; print(*sys.modules)"]
    )
    heavy = "matplotlib ipywidgets pandas tiktoken fastembed openai requests sqlite3 memsim.readers"
    assert set(heavy.split()).isdisjoint(loaded.decode().split())


def test_every_public_name_exists():
    assert all(hasattr(memsim, name) for name in memsim.__all__)
