"""The folders are the layers, an underscore means private, and importing has no side effects."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import nbformat
import pytest

import memsim
from memsim.memory.names import MEMORIES
from memsim.support.paths import bundled

PACKAGE = Path(memsim.__file__).parent
# A folder may import from itself and from those before it.
LAYERS = """support text chat core memory loop analysis live readers pricing models client
account diagnosis charts widgets exercises own_lesson site commands""".split()


def imported_names(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{name.name}" for name in node.names)
        elif isinstance(node, ast.Import):
            yield from (name.name for name in node.names)


def imported_folders(path):
    for parts in (name.split(".") for name in imported_names(path.read_bytes())):
        if parts[0] == "memsim":
            yield parts[1] if parts[1:] else "the top level"


def is_private(name):
    return name.startswith("_") and not name.startswith("__")


def in_a_new_process(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_top_level_has_only_the_entry_points_and_the_layers():
    entry_points = ["__init__.py", "__main__.py", "cli.py"]
    assert {p.name for p in PACKAGE.glob("*.py")} == {*entry_points, "simple.py"}
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_imports_point_one_way():
    wrong = [
        f"{path.relative_to(PACKAGE).as_posix()} imports {folder}"
        for number, layer in enumerate(LAYERS, 1)
        for path in (PACKAGE / layer).rglob("*.py")
        for folder in imported_folders(path)
        if folder not in [*LAYERS[:number], "simple"]
    ]
    assert wrong == []


def test_no_files_import_each_other_in_a_circle():
    """Imports inside a function, and those only for type checking, count too."""
    files = {
        ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in PACKAGE.rglob("*.py")
    }
    imports = {}
    for module, path in files.items():
        names = imported_names(path.read_bytes())
        imports[module] = {n if n in files else n.rpartition(".")[0] for n in names} & set(files)
    assert "memsim.core.memory" in imports["memsim.memory.window"]
    assert set(TopologicalSorter(imports).static_order()) == set(files)  # it raises on a circle


def test_no_file_or_folder_starts_with_an_underscore():
    files = [path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts]
    assert [p for p in files if any(map(is_private, p.relative_to(PACKAGE).parts))] == []


def test_nothing_imports_a_private_name():
    folders = [PACKAGE, *(PACKAGE.parent / name for name in ("tests", "scripts", "benchmarks"))]
    sources = {path: path.read_bytes() for folder in folders for path in folder.rglob("*.py")}
    for path in bundled("notebooks").glob("*.ipynb"):
        cells = nbformat.read(path, as_version=4).cells
        sources[path] = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    wrong = [
        f"{path.name} imports {name}"
        for path, code in sources.items()
        for name in imported_names(code)
        if name.startswith("memsim") and any(map(is_private, name.split(".")))
    ]
    assert wrong == []


def test_importing_memsim_loads_nothing_heavy():
    loaded = in_a_new_process("import memsim, sys; print(*sys.modules)")
    heavy = "matplotlib ipywidgets pandas tiktoken fastembed openai requests sqlite3 memsim.readers"
    assert set(heavy.split()).isdisjoint(loaded.split())


@pytest.mark.slow
def test_importing_memsim_changes_nothing_until_a_view_is_imported():
    in_a_new_process("""
import logging, os, sys, warnings
from IPython.core.interactiveshell import InteractiveShell
import numpy  # which adds warning filters of its own

shell = InteractiveShell.instance()
shell.kernel = "as in a notebook"

def state():
    return [
        list(sys.meta_path), list(sys.path_hooks), list(sys.path), sys.excepthook,
        dict(os.environ), list(warnings.filters), warnings.showwarning,
        list(logging.root.handlers), list(shell.events.callbacks["post_run_cell"]),
    ]

before = state()
import memsim
assert state() == before
hooks = len(shell.events.callbacks["post_run_cell"])
import memsim.widgets.basics, memsim.widgets.facts
assert len(shell.events.callbacks["post_run_cell"]) == hooks + 1
assert warnings.showwarning not in before
""")


def test_each_memory_is_listed_under_its_own_name():
    assert [kind.name for kind in MEMORIES.values()] == list(MEMORIES)


def test_every_public_name_exists():
    assert all(hasattr(memsim, name) for name in memsim.__all__)
