"""Programs and lessons written against a release keep working.

Each folder fixtures/release_* was taken from the commit in its name, and is never rebuilt.
"""

import inspect
import json
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from memsim.cli import build_parser

FIXTURES = Path(__file__).parent / "fixtures"
RELEASES = sorted(FIXTURES.glob("release_*"))
LESSONS = {
    f"{release.name}/{name}": cells
    for release in RELEASES
    for name, cells in json.loads((release / "lessons.json").read_bytes()).items()
}


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_every_module_function_class_and_argument_is_still_there(release):
    broken = []
    for line in (release / "interface.txt").read_text(encoding="utf-8").splitlines():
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


def test_every_command_and_flag_is_still_there():
    commands = next(action.choices for action in build_parser()._actions if action.choices)
    for line in (FIXTURES / "release_642d042" / "flags.txt").read_text("utf-8").splitlines():
        command, *flags = line.split()
        assert set(flags) <= set(commands[command]._option_string_actions)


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


def test_a_name_that_has_moved_is_found_by_a_star_import_and_a_mistyped_one_is_not():
    names = {}
    exec("from memsim.widgets.summary import *", names)
    assert {"generation_viewer", "one_detail"} <= set(names)
    with pytest.raises(ImportError):
        exec("from memsim.widgets.summary import generation_veiwer")


@pytest.mark.slow
@pytest.mark.parametrize("name", LESSONS)
def test_a_released_lesson_runs(name, tmp_path, monkeypatch):
    from lesson_runner import execute

    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    results = [execute(cell, namespace) for cell in LESSONS[name]]
    assert [result.problem for result in results if getattr(result, "problem", None)] == []


def test_trials_is_still_a_function_once_its_old_module_has_been_imported():
    from memsim.diagnosis.trials import COLUMNS

    from memsim.diagnosis import trials

    assert list(trials([])) == COLUMNS
