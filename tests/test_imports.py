"""The folders are the layers, and `import memsim` stays light."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import memsim
from memsim._support.paths import bundled

PACKAGE = Path(memsim.__file__).parent
# A folder may import from itself and from those before it.
LAYERS = """_support chat core text memory analysis readers pricing models account diagnosis
charts widgets exercises commands""".split()


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{name.name}" for name in node.names]
        else:
            names = [name.name for name in node.names] if isinstance(node, ast.Import) else []
        for parts in (name.split(".") for name in names):
            if parts[0] == "memsim":
                yield parts[1] if parts[1:] else "the top level"


def test_the_top_level_has_only_the_entry_points_and_the_layers():
    entry_points = ["__init__.py", "__main__.py", "cli.py"]
    assert {p.name for p in PACKAGE.glob("*.py")} == {*entry_points, "simple.py"}
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == {*LAYERS, "_released"}


def test_imports_point_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE)} imports {folder}"
        for number, layer in enumerate(LAYERS, 1)
        for path in (PACKAGE / layer).rglob("*.py")
        for folder in imported_folders(path)
        if folder not in [*LAYERS[:number], "simple", "_released"]
    ]
    assert wrong == []


def test_no_current_lesson_needs_what_is_kept_for_old_ones():
    kept = {
        node.name
        for path in (PACKAGE / "_released").glob("[a-z]*_*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    lessons = "".join(path.read_text("utf-8") for path in bundled("notebooks").glob("*.ipynb"))
    assert kept and [name for name in kept if re.search(rf"\b{name}\(", lessons)] == []


def test_importing_memsim_loads_nothing_heavy():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import memsim, sys; print(*sys.modules)"]
    )
    heavy = "matplotlib ipywidgets pandas tiktoken fastembed openai requests sqlite3 memsim.readers"
    assert set(heavy.split()).isdisjoint(loaded.decode().split())


def test_every_public_name_exists():
    assert all(hasattr(memsim, name) for name in memsim.__all__)
