"""start.py: once for real on a tiny project, and then its decisions with pip replaced."""

import ast
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

START = Path(__file__).resolve().parents[1] / "start.py"

METADATA = "Metadata-Version: 2.1\nName: {}\nVersion: 1\n"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def tiny_project(root):
    """It needs one package, which is in its kit, and its command prints what it was given."""
    (root / "kit" / "wheels").mkdir(parents=True)
    with zipfile.ZipFile(root / "kit" / "wheels" / "needed-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("needed.py", "")
        for name, text in {
            "METADATA": METADATA.format("needed"),
            "WHEEL": WHEEL,
            "RECORD": "",
        }.items():
            wheel.writestr(f"needed-1.dist-info/{name}", text)
    files = {
        "start.py": START.read_text(encoding="utf-8"),
        "requirements.txt": "needed==1\nonnxruntime==0\n",
        "memsim/__init__.py": "import needed, random",
        "memsim/__main__.py": "from memsim.cli import main; main()",
        "memsim/cli.py": "import json, sys\n"
        "main = lambda: print(json.dumps([__file__, *sys.argv[1:]]))",
    }
    (root / "memsim").mkdir()
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


@pytest.mark.slow
def test_a_real_start_from_a_kit_survives_a_move_and_an_interruption(tmp_path):
    def run(root, *command):
        offline = {**os.environ, "PIP_NO_INDEX": "1", "PYTHONPATH": ""}
        done = subprocess.run(command, capture_output=True, env=offline, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        file, *given = json.loads(done.stdout)
        assert Path(file).parents[1] == root.resolve()
        return given, done.stderr

    def start(root, *arguments):
        return run(root, sys.executable, root / "start.py", *arguments)

    first, moved = tmp_path / "José's lessons", tmp_path / "moved & renamed 東京"
    tiny_project(first)
    (tmp_path / "random.py").write_bytes(b"raise SystemExit('a file of the learner was run')")
    given, said = start(first, "--port", "9")
    assert given == ["lab", "--port", "9"] and b"without search by meaning" in said
    for file in first.glob(".venv/**/*.pth"):
        file.unlink()
    assert start(first, "replay", "a b.json") == (["replay", "a b.json"], b"")
    assert run(first, next(first.glob(".venv/[bS]*/memsim*")), "table")[0] == ["table"]

    first.rename(moved)
    next(moved.glob(".venv/**/needed.py")).unlink()
    (moved / ".venv" / "memsim-steps" / "packages").write_text("started", encoding="utf-8")
    assert start(moved)[0] == ["lab"]


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["user = true", "target = {}", "prefix = {}"])
def test_pips_settings_cannot_send_the_packages_elsewhere(tmp_path, setting):
    tiny_project(root := tmp_path / "project")
    elsewhere, settings = tmp_path / "elsewhere", tmp_path / "pip.conf"
    settings.write_text(f"[global]\n{setting.format(elsewhere)}\n", encoding="utf-8")
    variables = {"PIP_NO_INDEX": "1", "PYTHONPATH": "", "PIP_CONFIG_FILE": str(settings)}
    command = [sys.executable, root / "start.py", "table"]
    done = subprocess.run(command, capture_output=True, env=os.environ | variables, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)[1:] == ["table"] and not elsewhere.exists()


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The script in a folder of its own. It logs commands, and fails any that match `failing`."""
    for file in [START, *START.parent.glob("requirements*.txt")]:
        shutil.copy(file, tmp_path)
    spec = importlib.util.spec_from_file_location("start", tmp_path / "start.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.commands, script.failing = [], []

    def run(*arguments, **_):
        script.commands.append(" ".join(map(str, arguments)))
        return not any(text in script.commands[-1] for text in script.failing)

    def again(*arguments):
        script.commands.clear()
        script.main(list(arguments))
        return [command for command in script.commands if not command.startswith("-c")]

    script.run, script.hand_over, script.again = run, run, again
    unset = ("CI", "MEMSIM_OFFLINE", "TQDM_DISABLE", "OPENBLAS_NUM_THREADS")
    monkeypatch.setattr(os, "environ", {k: v for k, v in os.environ.items() if k not in unset})
    monkeypatch.chdir(tmp_path)
    return script


@pytest.mark.parametrize("failing", [[], ["memsim fetch"], ["embedding runtime"]])
def test_a_second_start_does_nothing_but_start(start, failing):
    start.failing = failing
    assert "-m memsim fetch" in start.again()
    assert start.again() == ["-m memsim lab"]
    assert ("MEMSIM_OFFLINE" in os.environ) == (failing == ["memsim fetch"])


def test_setup_and_fetch_try_again(start):
    start.failing = ["memsim fetch", "embedding runtime"]
    start.again("doctor")
    start.failing = []
    assert start.again("fetch") == ["-m memsim fetch"]
    assert "embedding runtime" in start.again("setup")[0]
    assert start.again() == ["-m memsim lab"] and "MEMSIM_OFFLINE" not in os.environ


def test_a_failed_install_stops_and_is_taken_again(start):
    start.failing = ["packages.txt"]
    with pytest.raises(SystemExit, match="could not be installed"):
        start.again()
    start.failing = []
    assert "packages.txt" in start.again()[0]


def test_changed_pins_are_installed(start):
    start.again()
    with (start.ROOT / "requirements.txt").open("a", encoding="utf-8") as file:
        file.write("new==1\n")
    installing, _ = start.again()
    assert "packages.txt" in installing and "--ignore-installed" not in installing


def test_the_network_is_tried_only_when_the_kit_falls_short(start):
    (start.KIT / "wheels").mkdir(parents=True)
    (start.KIT / "cache").mkdir()
    *installs, fetch, _ = start.again()
    assert all("--no-index" in command for command in installs)
    assert fetch.endswith(f"--from {start.KIT / 'cache'}")
    start.failing = ["--no-index"]
    assert ["--no-index" in command for command in start.again("test")[:2]] == [True, False]


@pytest.mark.parametrize(
    ("ci", "failing", "mode"),
    [("", [], "--nbval-lax"), ("1", ["o200k_base"], "--nbval-lax"), ("1", [], "--nbval")],
)
def test_notebooks_are_strict_only_in_ci_with_the_vocabulary(start, ci, failing, mode):
    os.environ["CI"], start.failing = ci, failing
    commands = start.again("test", "-k", "cost")
    nbval = f"{mode} --nbval-current-env --nbval-sanitize-with=tests/nbval.cfg"
    assert commands[-1] == f"-m pytest {' '.join(start.IN_PARALLEL)} {nbval} -k cost"
    assert any("test packages.txt" in command for command in commands)
    assert os.environ["TQDM_DISABLE"] == "1"


def test_the_quick_tests_leave_out_the_notebooks_and_what_is_slow(start):
    *installs, command = start.again("quick", "-x")
    assert command.endswith("--dist=loadfile -m not slow -x") and "nbval" not in command
    assert any("test packages.txt" in command for command in installs)


def test_a_server_needs_only_the_client(start):
    start.again()
    options = ["--model", "m", "--base-url=http://127.0.0.1/v1"]
    installing, command = start.again("app", *options)
    assert "model client" in installing and command == f"-m memsim app {' '.join(options)}"
    assert "openai==" in start.state("model client.txt")
    assert start.again(*options) == [f"-m memsim lab {' '.join(options)}"]


@pytest.mark.parametrize("system", ["linux", "darwin", "win32"])
def test_a_local_model_is_announced_and_installed_once_with_no_cuda(
    start, monkeypatch, capsys, system
):
    start.again()
    monkeypatch.setattr(sys, "platform", system)
    assert start.again("app", "--local")[-1] == "-m memsim app --local"
    said = capsys.readouterr().err
    assert said.index(" GB") < said.index("installing the PyTorch")
    assert start.state("PyTorch package.txt").endswith("+cpu") == (system == "linux")
    assert not any(start.CPU_TORCH in command for command in start.commands)
    assert start.again("app", "--local", "a/b") == ["-m memsim app --local a/b"]


def test_a_failed_extra_starts_the_app_without_a_model(start, monkeypatch, capsys):
    start.again()
    monkeypatch.setattr(sys, "platform", "linux")
    start.failing = ["PyTorch package", "model client"]
    usual, other, command = start.again("app", "--local", "a/b", "--port", "9")
    assert start.CPU_TORCH not in usual and start.CPU_TORCH in other
    assert command == "-m memsim app --port 9"
    assert start.again("lab", "--model", "m", "--base-url", "u", "mine")[-1] == "-m memsim lab mine"
    assert capsys.readouterr().err.count("Starting without a model.") == 2


@pytest.mark.parametrize(
    "options", ["--local -h", "--local --model m", "--model", "--local no/such"]
)
def test_nothing_is_installed_for_a_model_that_will_not_run(start, options):
    start.again()
    start.failing = ["no/such"]
    assert start.again("app", *options.split()) == [f"-m memsim app {options}"]


def test_doctor_has_advice_even_when_memsim_cannot_be_imported(start):
    start.failing = ["import memsim"]
    with pytest.raises(SystemExit, match="Visual C"):
        start.again("doctor")


def test_a_missing_venv_module_names_the_package(start, monkeypatch):
    start.failing = ["version_info"]
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        start.again()


def test_a_folder_that_is_not_a_venv_is_left_alone(start):
    pytest.importorskip("ensurepip")
    start.failing = ["version_info"]
    (start.VENV / "notes").mkdir(parents=True)
    with pytest.raises(SystemExit, match="not a virtual environment"):
        start.again()
    assert (start.VENV / "notes").is_dir()


def test_an_old_python_is_told_so(monkeypatch):
    tree = ast.parse(START.read_text(encoding="utf-8"), feature_version=(3, 6))
    code = compile(tree, START, "exec")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="3.11 or later"):
        patch.setattr(sys, "version_info", (3, 9, 6))
        exec(code, {})
