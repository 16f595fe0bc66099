"""Rewrite requirements*.txt from pyproject.toml, for every system. Needs uv.

Further arguments go to `uv pip compile`: `--upgrade` moves the pins to the newest releases.
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FILES = {
    "requirements.txt": "",
    "requirements-test.txt": "--extra test --extra models -c requirements.txt",
    "requirements-models.txt": "--extra models -c requirements-test.txt",
    "requirements-local.txt": "- --extra local -c requirements-test.txt",  # "-" reads TORCH
    "requirements-dev.txt": "--extra dev -c requirements.txt -c requirements-test.txt",
}
COMPILE = "uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --quiet"
TORCH = "torch==2.13.0"  # for every system, Linux too. Try a new release before you name it here
CUDA = ("cuda-", "nvidia-", "triton==")  # start.py installs a build of torch that needs none of it


def remove_cuda(file: Path) -> None:
    lines = file.read_text(encoding="utf-8").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if not line.startswith(CUDA)), encoding="utf-8")


if __name__ == "__main__":
    for file, options in FILES.items():
        command = [*COMPILE.split(), *options.split(), "--output-file", file, *sys.argv[1:]]
        command += ["--custom-compile-command", "python scripts/pin.py"]
        subprocess.run(command, cwd=ROOT, check=True, input=TORCH, text=True)
    remove_cuda(ROOT / "requirements-local.txt")
