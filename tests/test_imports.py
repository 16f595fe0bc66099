"""The folders are the layers, and `import memsim` stays light."""

import ast
import subprocess
import sys
from pathlib import Path

import nbformat

import memsim
from memsim.support.paths import bundled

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


def test_no_current_lesson_imports_what_is_kept_for_old_ones():
    for path in bundled("notebooks").glob("*.ipynb"):
        code = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
        for node in ast.walk(ast.parse("\n".join(code))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("memsim"):
                names = {}
                exec(ast.unparse(node), names)
                homes = [getattr(one, "__module__", None) or repr(one) for one in names.values()]
                assert not any("memsim._released" in home for home in homes[1:]), node.module


def test_importing_memsim_loads_nothing_heavy():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import memsim, sys; print(*sys.modules)"]
    )
    heavy = "matplotlib ipywidgets pandas tiktoken fastembed openai requests sqlite3 memsim.readers"
    assert set(heavy.split()).isdisjoint(loaded.decode().split())


def test_every_public_name_exists():
    assert all(hasattr(memsim, name) for name in memsim.__all__)
