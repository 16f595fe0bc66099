"""The pins match pyproject.toml, and a wheel works away from the checkout."""

import importlib.util
import os
import subprocess
import sys
import tomllib
import zipfile
from itertools import product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
EXTRAS = PROJECT["project"]["optional-dependencies"]


def pins_in(file):
    lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
    return [Requirement(line) for line in lines if not line.startswith("#")]


@pytest.mark.parametrize(
    ("file", "declared"),
    [
        ("requirements.txt", []),
        ("requirements-test.txt", EXTRAS["test"] + EXTRAS["models"]),
        ("requirements-models.txt", EXTRAS["models"]),
        ("requirements-local.txt", EXTRAS["local"]),
        ("requirements-dev.txt", EXTRAS["dev"]),
    ],
)
def test_everything_declared_is_pinned(file, declared):
    pins = pins_in(file)
    assert all(str(pin.specifier).startswith("==") and not pin.url for pin in pins)
    for need in map(Requirement, PROJECT["project"]["dependencies"] + declared):
        versions = [str(p.specifier)[2:] for p in pins if p.name == canonicalize_name(need.name)]
        assert any(need.specifier.filter(versions)), f"{need}: run scripts/pin.py"
    assert ("torch" in {pin.name for pin in pins}) == (file == "requirements-local.txt")
    assert not [pin for pin in pins if pin.name.startswith(("nvidia", "cuda", "triton"))]


def test_the_files_agree_on_every_version():
    base = {(pin.name, pin.specifier) for pin in pins_in("requirements.txt")}
    names = {name for name, _ in base}
    for file in ROOT.glob("requirements-*.txt"):
        assert {(pin.name, pin.specifier) for pin in pins_in(file) if pin.name in names} <= base


def test_a_kit_takes_the_pins_of_its_target_and_not_of_this_computer():
    spec = importlib.util.spec_from_file_location("make_kit", ROOT / "scripts" / "make_kit.py")
    kit = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(kit)
    for system, python in product(kit.SYSTEMS, ["3.11", "3.14"]):
        names = {pin.partition("==")[0] for pin in kit.pins_for(system, python)}
        assert ("pywinpty" in names) == (system == "windows")
        assert ("appnope" in names) == system.startswith("mac")
        assert ("onnxruntime" in names) == ((system, python) != ("mac-intel", "3.14"))


@pytest.mark.slow
def test_a_wheel_carries_the_data_and_the_lessons(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        names = set(wheel.namelist())
    for file in [*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("data/**/*.json")]:
        assert f"memsim/{file.relative_to(ROOT).as_posix()}" in names
    assert {name.split("/")[0].split("-")[0] for name in names} == {"memsim"}

    code = (
        "import memsim.cli, jupyterlab.labapp as lab; lab.LabApp.launch_instance = print;"
        "memsim.cli.main(['replay', 'riya', '--tokenizer', 'words']); memsim.cli.main(['lab'])"
    )
    installed = {"PYTHONPATH": str(tmp_path / "site"), "JUPYTER_DATA_DIR": str(tmp_path / "data")}
    out = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, env=os.environ | installed
    )
    assert b"words sent" in out and b"memsim-lessons" in out
    assert (tmp_path / "memsim-lessons" / "01_request.ipynb").is_file()
    assert (tmp_path / "memsim-lessons" / "docs" / "recordings.md").is_file()
