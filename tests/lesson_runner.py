"""Run one notebook's code with no network, work its controls, and run its solutions.

python tests/lesson_runner.py NOTEBOOK [--controls]
"""

import ast
import re
import socket
import sys
from pathlib import Path

import ipywidgets
import nbformat
from matplotlib._pylab_helpers import Gcf

from memsim.exercises import Feedback
from memsim.widgets.predict import Prediction
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import views_in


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


def work_controls(view):
    """Take each control to its extremes, and then all of them together."""
    assert view.problem is None, view.problem
    for control in view.controls.values():
        before = control.value
        for value in extremes(control):
            control.value = value
            assert view.shown
            assert not any("<script>" in item for item in view.shown if isinstance(item, str))
        control.value = before
    for end in (0, -1):
        for control in view.controls.values():
            if hasattr(control, "max"):
                control.value = extremes(control)[end]
    assert not Gcf.get_num_fig_managers()


def run(path, controls):
    cells = nbformat.read(path, as_version=4).cells
    namespace, results = {"__name__": "__main__"}, {}
    for number, cell in enumerate(cells):
        if cell.cell_type == "code":
            results[number] = execute(cell.source, namespace)
    for number, cell in enumerate(cells):
        exercise = "exercise" in cells[number - 1].metadata.get("tags", [])
        blocks = re.findall(r"```python\n(.*?)```", cell.source, re.DOTALL)
        solved = [execute(block, namespace) for block in blocks if "<details" in cell.source]
        if exercise:
            wrong = results[number - 1]
            assert isinstance(wrong, Feedback) and not wrong.passed, wrong
            assert isinstance(solved[0], Feedback) and solved[0].passed, solved[0]
    for result in results.values():
        if isinstance(result, Prediction):
            result.guess(result.question.answer)
        for view in views_in(result) if controls else ():
            work_controls(view)


if __name__ == "__main__":
    attempts = []

    def refuse(*details):
        attempts.append(details)
        raise OSError("a lesson must not use the network")

    socket.socket.connect = socket.getaddrinfo = refuse
    run(Path(sys.argv[1]), "--controls" in sys.argv)
    assert not attempts, attempts
