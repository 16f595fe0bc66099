"""Set memsim up in .venv, and open the first lesson. Needs only Python 3.11 or later.

python start.py            open the lessons (--no-browser, --port N)
python start.py test       run all the tests; further arguments go to pytest
python start.py quick      run only the quick tests, with no notebooks
python start.py setup      only set up, trying again for anything that could not be had
python start.py kit        gather wheels and downloads in kit/, for computers with no network
python start.py COMMAND    any memsim command, such as doctor, app, lesson or replay

For replies from a real model, add one of these to `python start.py` or `python start.py app`:

--model NAME --base-url URL    use a server, such as Ollama
--local [NAME]                 download an open model, and run it on this computer
"""

import argparse
import hashlib
import os
import subprocess
import sys
import zipfile
from pathlib import Path

# An old Python must get as far as this message, so the file uses no syntax newer than 3.6.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"memsim needs Python 3.11 or later, and this is {sys.version.split()[0]}. Install one "
        "from python.org, and run this again with it, for example: python3.13 start.py"
    )

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STEPS = VENV / "memsim-steps"  # a file for each step of the set-up, saying how it ended
KIT = ROOT / "kit"
STARTED = "started"
OPTIONAL = "onnxruntime=="  # only search by meaning needs it, and older systems have no wheel
CPU_TORCH = "https://download.pytorch.org/whl/cpu"  # PyTorch's own index of builds with no CUDA
SAY_MODEL_SIZE = (
    "import sys; from memsim.commands.model_choice import say_download_size; "
    "sys.exit(not say_download_size(sys.argv[1]))"
)
# pip's settings are obeyed, since they may name a mirror, but not on where to install.
INTO_VENV = ["--no-user", "--target=", f"--prefix={VENV}"]
# A file's tests stay together, since a notebook's cells must run in one kernel, in order.
IN_PARALLEL = ["--numprocesses=logical", "--maxprocesses=4", "--dist=loadfile"]

# .venv reaches this folder's code through a package of a few lines. An editable install would use a
# .pth file, which Python 3.11 on Windows misreads in C:\José, and macOS may hide in iCloud folders.
LINK = """\
import importlib.machinery, importlib.util, sys

spec = importlib.machinery.PathFinder.find_spec("memsim", [{root!a}])
if spec is None:
    raise ImportError("memsim's folder has moved. Run `python start.py` in it.")
sys.modules["memsim"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["memsim"])
"""
LINK_DETAILS = {
    "METADATA": "Metadata-Version: 2.1\nName: memsim\nVersion: 0+checkout\n",
    "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "entry_points.txt": "[console_scripts]\nmemsim = memsim.cli:main\n",
    "RECORD": "",
}


def python(*arguments: object) -> list[str]:
    # With -P, a learner's own random.py in the current folder cannot stand in for the real one.
    return [str(PYTHON), "-P", *map(str, arguments)]


def run(*arguments: object, quiet: bool = False, **variables: str) -> bool:
    """Run .venv's Python, and return whether it succeeded."""
    output = subprocess.DEVNULL if quiet else sys.stderr  # standard output is the command's alone
    command = python(*arguments)
    try:
        done = subprocess.run(command, stdout=output, stderr=output, env=os.environ | variables)
    except OSError:
        return False
    return done.returncode == 0


def say(message: str) -> None:
    print(f"memsim: {message}", file=sys.stderr, flush=True)


def state(step: str) -> str:
    file = STEPS / step
    return file.read_text(encoding="utf-8") if file.is_file() else ""


def record(step: str, outcome: str) -> None:
    STEPS.mkdir(parents=True, exist_ok=True)
    (STEPS / step).write_text(outcome, encoding="utf-8")


def digest(text: str) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def make_venv() -> None:
    """Make .venv, unless there is one that works."""
    wanted = ">= (3, 11)"
    if state("packages") == STARTED:  # the user may be trying another Python after a failure
        wanted = f"== {sys.version_info[:2]}"
    check = f"import sys; sys.exit(not sys.version_info[:2] {wanted})"
    if state("venv") != STARTED and run("-c", check, quiet=True):
        return
    try:
        import ensurepip  # noqa: F401
        import venv
    except ImportError:
        package = f"python3.{sys.version_info.minor}-venv"
        sys.exit(
            f"This Python lacks its venv module. On Debian or Ubuntu: sudo apt install {package}"
        )
    if any(VENV.glob("*")) and not STEPS.is_dir() and not (VENV / "pyvenv.cfg").is_file():
        sys.exit(f"{VENV} is not a virtual environment. Move it away, and run this again.")
    say("making .venv")
    venv.create(VENV, clear=True, symlinks=os.name != "nt")
    record("venv", STARTED)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")  # the slow part
    record("venv", "done")


def pip(*arguments: object, quiet: bool = False) -> bool:
    """Install from the kit if it has all that is needed, and otherwise from the network."""
    install = ["-m", "pip", "install", "--no-deps", "--disable-pip-version-check"]
    command = [*install, *INTO_VENV, *arguments]
    if not run("-c", "import pip", quiet=True):  # a .venv that another tool made
        run("-m", "ensurepip", quiet=True)
    if (KIT / "wheels").is_dir():
        command += ["--find-links", (KIT / "wheels").as_uri()]
        if run(*command, "--no-index", quiet=quiet):
            return True
        say("the kit lacks a package for this computer, so the network is tried")
    return run(*command, quiet=quiet)


def is_installed(step: str, pins: list[str]) -> bool:
    return state(step) == digest("\n".join(pins))


def install(step: str, pins: list[str], other_index: str = "") -> bool:
    """Install pinned packages, unless exactly these were installed before.

    `other_index` is tried if pip's usual sources lack them.
    """
    if is_installed(step, pins):
        return True
    text = "\n".join(pins)
    before = state(step)
    say(f"installing the {step}")
    record(step, STARTED)
    record(f"{step}.txt", text)
    # After an interruption, pip would take a half-written package for a whole one.
    afresh = ["--ignore-installed"] if before == STARTED else []
    arguments = ["--only-binary", ":all:", *afresh, "-r", STEPS / f"{step}.txt"]
    installed = pip(*arguments, quiet=bool(other_index))
    if other_index and not installed:
        installed = pip(*arguments, "--index-url", other_index)
    record(step, digest(text) if installed else before or STARTED)
    return installed


def install_link() -> None:
    """Install LINK and the `memsim` command, in place of any other memsim. A move changes LINK."""
    link = LINK.format(root=str(ROOT))
    if state("memsim") == digest(link):
        return
    record("memsim", STARTED)
    file = STEPS / "memsim-0+checkout-py3-none-any.whl"
    with zipfile.ZipFile(file, "w") as wheel:
        wheel.writestr("memsim/__init__.py", link)
        for name, text in LINK_DETAILS.items():
            wheel.writestr(f"memsim-0+checkout.dist-info/{name}", text)
    if not pip("--quiet", "--no-index", "--force-reinstall", file):
        sys.exit("memsim: the package could not be installed. Delete .venv, and try again.")
    record("memsim", digest(link))


def pinned(file: str) -> list[str]:
    lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def fetch(*options: str) -> bool:
    kit = ["--from", KIT / "cache"] if (KIT / "cache").is_dir() else []
    fetched = run("-m", "memsim", "fetch", *kit, *options)
    if not options:
        record("downloads", "done" if fetched else "failed")
    return fetched


def set_up(command: str) -> None:
    """Take each step that is not yet done. An optional one is tried once, not at each start."""
    make_venv()
    pins = pinned("requirements.txt")
    steps = {"packages": [pin for pin in pins if not pin.startswith(OPTIONAL)]}
    if command in ("test", "quick"):
        steps["test packages"] = added_by("requirements-test.txt")
    for step, needed in steps.items():
        if not install(step, needed):
            sys.exit(
                f"memsim: the {step} could not be installed. If pip's message above is about the "
                "network, run this again: finished downloads are kept. If not, this Python may be "
                "too new for one of them: use Python 3.13, or see docs/setup.md."
            )
    optional = [pin for pin in pins if pin.startswith(OPTIONAL)]
    if command == "setup" or state("skipped") != digest(str(optional)):
        installed = install("embedding runtime", optional)
        record("skipped", "" if installed else digest(str(optional)))
        if not installed:
            say("going on without search by meaning. `python start.py setup` tries again.")
    install_link()
    if command in ("setup", "doctor") and not run("-c", "import memsim"):
        sys.exit(
            "memsim: a package that it needs will not load. If the message above speaks of a DLL, "
            "install Microsoft's Visual C++ runtime. Otherwise delete .venv, and run this again."
        )
    if command == "setup" or (command != "fetch" and not state("downloads")):
        fetch()


def added_by(file: str) -> list[str]:
    """The pins in an extra's file that the usual set-up lacks."""
    usual = pinned("requirements.txt")
    return [pin for pin in pinned(file) if pin not in usual]


def install_local_extra(model: str) -> bool:
    """Say how much there is to download, and install PyTorch and transformers."""
    pins = added_by("requirements-local.txt")
    others = [pin for pin in pins if not pin.startswith("torch==")]
    torch = [pin for pin in pins if pin.startswith("torch==")]
    on_linux = sys.platform == "linux"  # where PyPI's build would need several GB of CUDA
    if on_linux:
        torch = [f"{pin}+cpu" for pin in torch]
    if state("downloads") == "failed":  # otherwise we would start offline, and get no model
        fetch()
    if is_installed("PyTorch package", torch) and is_installed("local model's packages", others):
        return True
    if not run("-c", SAY_MODEL_SIZE, model):
        return True  # there is nothing to install for, and the command itself says why
    say("--local needs PyTorch and transformers, which are a download of about 0.25 GB.")
    if not install("PyTorch package", torch, CPU_TORCH if on_linux else ""):
        return False
    return install("local model's packages", others)


def set_up_model(options: list[str]) -> list[str]:
    """Install what --model or --local needs. Returns the options, less those two if that fails."""
    parser = argparse.ArgumentParser(add_help=False, exit_on_error=False)
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--local", nargs="?", const="")
    try:
        asked, others = parser.parse_known_args(options)
    except argparse.ArgumentError:
        return options  # the command itself explains a wrong option
    local = asked.local is not None
    if {"-h", "--help", "--copy-only"} & set(others) or (local and (asked.model or asked.base_url)):
        return options
    if local and not install_local_extra(asked.local):
        missing = "PyTorch and transformers"
    elif asked.model and not install("model client", added_by("requirements-models.txt")):
        missing = "the openai package"
    else:
        return options
    say(f"{missing} could not be installed (see docs/setup.md). Starting without a model.")
    return others


def notebook_options() -> list[str]:
    """Saved outputs are compared only in CI, and only in the unit that they were saved in."""
    check = "import memsim; memsim.get_tokenizer('o200k_base')"
    strict = bool(os.environ.get("CI")) and run("-c", check, quiet=True, MEMSIM_OFFLINE="1")
    mode = "--nbval" if strict else "--nbval-lax"
    return [mode, "--nbval-current-env", "--nbval-sanitize-with=tests/nbval.cfg"]


def hand_over(*arguments: object) -> int:
    """Become .venv's Python, so that Ctrl-C and the exit status are its own."""
    command = python(*arguments)
    if os.name != "nt":
        os.execv(PYTHON, command)
    process = subprocess.Popen(command)  # Windows has no real exec
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:  # the process got it too, and is shutting down
            continue


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    named = bool(arguments) and not arguments[0].startswith("-")
    command, *options = arguments if named else ["lab", *arguments]
    os.environ["PATH"] = str(PYTHON.parent) + os.pathsep + os.environ.get("PATH", "")
    for name in ("MEMSIM_CACHE", "TIKTOKEN_CACHE_DIR"):  # notebooks run in their own folder
        if os.environ.get(name):
            os.environ[name] = str(Path(os.environ[name]).expanduser().resolve())
    set_up(command)
    if command == "setup":
        return hand_over("-m", "memsim", "doctor")
    if command == "fetch":
        return 0 if fetch(*options) else 1
    if command == "kit":
        return hand_over(ROOT / "scripts" / "make_kit.py", *options)
    if command in ("test", "quick"):
        os.chdir(ROOT)
        os.environ.update(TQDM_DISABLE="1", OPENBLAS_NUM_THREADS="1")  # the cores are all in use
        chosen = notebook_options() if command == "test" else ["-m", "not slow"]
        return hand_over("-m", "pytest", *IN_PARALLEL, *chosen, *options)
    if command in ("lab", "app"):
        options = set_up_model(options)
    if command in ("lab", "app") and state("downloads") == "failed":
        os.environ.setdefault("MEMSIM_OFFLINE", "1")  # so that no lesson waits on the network
        say("some downloads are missing. When online, run `python start.py fetch`.")
    return hand_over("-m", "memsim", command, *options)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("memsim: stopped. Run this again to carry on.")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"memsim: the set-up failed: {error}")
