"""Run one notebook's code with no network, then its claims, its solutions and its controls.

python tests/lesson_runner.py NOTEBOOK [--controls]
"""

import ast
import io
import multiprocessing
import os
import re
import socket
import sys
from pathlib import Path

import ipywidgets
import nbformat
import pytest
from matplotlib._pylab_helpers import Gcf

from memsim.chat.tokens import get_tokenizer
from memsim.exercises import Feedback
from memsim.support.paths import bundled
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import View

NOTEBOOKS = sorted(bundled("notebooks").glob("*.ipynb"))
LESSONS = [path for path in NOTEBOOKS if path.name[0].isdigit()]
CLAIMS = Path(__file__).parent / "claims"  # for each lesson, asserts of what its prose says
PRELOADED = "pytest pandas nbformat matplotlib.backends.backend_agg memsim.widgets.basics".split()


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


def tags(cell):
    return cell.metadata.get("tags", [])


def views_in(result):
    """Every View in a cell's result, those behind a prediction included."""
    if isinstance(result, View):
        yield result
    elif isinstance(result, ipywidgets.Box):
        for child in getattr(result, "results", result.children):
            yield from views_in(child)


def execute(source, namespace):
    """Run a cell, and return the value of its last expression."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
    return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)


def extremes(control):
    if isinstance(control, ipywidgets.Checkbox):
        return [not control.value]
    if isinstance(control, ipywidgets.Text | ipywidgets.Textarea | TypingBox):
        return ["", "<script>alert(1)</script> $x^$ 東京 " * 40]
    if hasattr(control, "max"):
        return [control.min, control.max]
    options = list(getattr(control, "_options_values", []))
    if isinstance(control, ipywidgets.SelectMultiple):
        return [(), tuple(options)]
    return options if len(options) <= 8 else [options[0], options[-1]]


def picture(view):
    """All that a view shows, in a form that can be compared."""
    assert view.shown
    assert not any("<script>" in item for item in view.shown if isinstance(item, str))
    return tuple(item if isinstance(item, str) else item.png() for item in view.shown)


def changes_the_picture(view, control):
    before, pictures = control.value, {picture(view)}
    for value in extremes(control):
        control.value = value
        pictures.add(picture(view))
    control.value = before
    return len(pictures) > 1


def work_controls(view):
    """Take each control to its extremes, and then all of them together.

    A control must change the picture, if need be once another has moved, as to another page.
    One that stays hidden throughout is not offered to the reader, and need not.
    """
    assert view.problem is None, view.problem
    idle = {name for name, one in view.controls.items() if not changes_the_picture(view, one)}
    offered = set()
    for name, other in view.controls.items():
        before = other.value
        for value in getattr(other, "_options_values", None) or extremes(other):
            if idle - {name}:
                other.value = value
                offered |= {n for n, one in view.controls.items() if one.layout.display != "none"}
                idle -= {
                    one for one in idle - {name} if changes_the_picture(view, view.controls[one])
                }
        other.value = before
    idle -= {name for name in idle - offered if view.controls[name].layout.display == "none"}
    assert not idle, f"These controls change nothing: {sorted(idle)}"
    for end in (0, -1):
        for control in view.controls.values():
            if hasattr(control, "max"):
                control.value = extremes(control)[end]
    assert not Gcf.get_num_fig_managers()


def absent_controls(cells, results):
    """The controls that the site's text names in bold, and that work only in the notebook."""
    working, others, named = set(), set(), set()
    for number, cell in enumerate(cells):
        tags = cell.metadata.get("tags", [])
        if "needs-notebook" in tags:
            return []
        if cell.cell_type == "markdown" and "notebook-only" not in tags:
            named |= set(re.findall(r"\*\*(.+?)\*\*", cell.source))
        if "cost-table" in tags:  # the site has boxes of its own for these
            working |= {"Words in the system prompt", "Words in a reply"}
        for view in views_in(results.get(number)):
            menus = (name for name, one in view.controls.items() if hasattr(one, "options"))
            main = "notebook-only" not in tags and (view.main or next(menus, None))
            for name, control in view.controls.items():
                if control.description[:1].isupper():  # or it is a term that is being defined
                    (working if name == main else others).add(control.description)
    return sorted(named & others - working)


def run(path, controls):
    cells = nbformat.read(path, as_version=4).cells
    namespace, results = {"__name__": "__main__"}, {}
    for number, cell in enumerate(cells):
        if cell.cell_type == "code":
            results[number] = execute(cell.source, namespace)
    if (claims := CLAIMS / f"{path.stem}.py").exists():
        exec(compile(claims.read_text(encoding="utf-8"), claims, "exec"), dict(namespace))
    for number, cell in enumerate(cells):
        exercise = "exercise" in cells[number - 1].metadata.get("tags", [])
        blocks = re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
        solved = [execute(block, namespace) for block in blocks if "<details" in cell.source]
        if exercise:
            wrong = results[number - 1]
            assert isinstance(wrong, Feedback) and not wrong.passed, wrong
            assert isinstance(solved[0], Feedback) and solved[0].passed, solved[0]
    if controls:
        assert not (absent := absent_controls(cells, results)), absent
    for result in results.values():
        for view in views_in(result) if controls else ():
            work_controls(view)


def run_without_network(path, controls):
    attempts = []

    def refuse(*details):
        attempts.append(details)
        raise OSError("a lesson must not use the network")

    socket.socket.connect = socket.getaddrinfo = refuse
    run(path, controls)
    assert not attempts, attempts


def run_offline(path, folder, controls=False, **env):
    """Run a notebook in a process of its own, and return what it wrote to standard error."""
    # Where it can, each process starts as a copy of one that has the large libraries loaded.
    context = multiprocessing.get_context("spawn" if sys.platform != "linux" else "forkserver")
    context.set_forkserver_preload(PRELOADED)
    process = context.Process(target=_child, args=(path, folder, controls, {**os.environ, **env}))
    process.start()
    try:
        process.join()
    finally:
        process.kill()  # after a time-out
    errors = (folder / "errors.txt").read_text(encoding="utf-8")
    assert process.exitcode == 0, errors
    return errors


def _child(path, folder, controls, env):
    os.environ.update(env)
    os.chdir(folder)
    sys.stdout = io.StringIO()
    sys.stderr = Path("errors.txt").open("w", encoding="utf-8", buffering=1)  # noqa: SIM115
    run_without_network(path, controls)
    print("Counted in", get_tokenizer().name, file=sys.stderr)


if __name__ == "__main__":
    run_without_network(Path(sys.argv[1]), "--controls" in sys.argv)
