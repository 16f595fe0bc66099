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
    "requirements-dev.txt": "--extra dev -c requirements.txt -c requirements-test.txt",
}
COMPILE = "uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate --quiet"

if __name__ == "__main__":
    for file, options in FILES.items():
        command = [*COMPILE.split(), *options.split(), "--output-file", file, *sys.argv[1:]]
        command += ["--custom-compile-command", "python scripts/pin.py"]
        subprocess.run(command, cwd=ROOT, check=True)
