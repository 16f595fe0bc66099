"""Programs and lessons written against the first release keep working.

The files in fixtures/release_0_1 were taken from that release, and are never rebuilt.
"""

import inspect
import json
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

RELEASE = Path(__file__).parent / "fixtures" / "release_0_1"
LESSONS = json.loads((RELEASE / "lessons.json").read_bytes())


def test_every_module_function_class_and_argument_is_still_there():
    broken = []
    for line in (RELEASE / "interface.txt").read_text(encoding="utf-8").splitlines():
        path, *arguments = line.split()
        module, _, name = path.partition(":")
        try:
            found = reduce(getattr, filter(None, name.split(".")), import_module(module))
        except (ImportError, AttributeError) as error:
            broken.append(f"{path}: {error}")
            continue
        if arguments:
            now = list(inspect.signature(found).parameters)
            if [one for one in now if one in arguments] != arguments:
                broken.append(f"{path} took {arguments}, and takes {now}")
    assert broken == []


def test_an_old_path_is_the_same_module_and_is_loaded_only_when_asked_for():
    code = """
import sys, memsim
assert "memsim.tokens" not in sys.modules and "memsim.models.model" not in sys.modules
assert memsim.tokens is memsim.chat.tokens
assert memsim.memory.base.Memory is memsim.Memory
from memsim.text.model import Model
from memsim.comparison import compare, frontier
assert Model is memsim.Model and compare is memsim.compare
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_a_released_lesson_runs(name, tmp_path, monkeypatch):
    from lesson_runner import execute

    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    results = [execute(cell, namespace) for cell in LESSONS[name]]
    assert [result.problem for result in results if getattr(result, "problem", None)] == []
