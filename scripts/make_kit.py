"""Gather wheels and downloads in kit/, so that start.py works on computers with no network.

Run it as `python start.py kit`. One computer can gather the wheels for all the others.
"""

import argparse
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

from packaging.requirements import Requirement

from memsim.support.paths import cache_folder, write_whole

ROOT = Path(__file__).resolve().parents[1]
KIT = ROOT / "kit"

MARKERS = ("sys_platform", "platform_system", "os_name", "platform_machine")
GLIBC = ("manylinux_2_28", "manylinux_2_27", "manylinux_2_26", "manylinux_2_24", "manylinux_2_17")
# For each system, the values of those markers, and the platforms of the wheels that it can use.
SYSTEMS = {
    "windows": (("win32", "Windows", "nt", "AMD64"), ["win_amd64"]),
    "mac-arm": (("darwin", "Darwin", "posix", "arm64"), ["macosx_14_0_arm64"]),
    "mac-intel": (("darwin", "Darwin", "posix", "x86_64"), ["macosx_13_0_x86_64"]),
    "linux": (
        ("linux", "Linux", "posix", "x86_64"),
        [f"{name}_x86_64" for name in (*GLIBC, "manylinux2014")],
    ),
}


def pins_for(system: str | None, python: str) -> list[str]:
    """pip judges markers by the computer that it runs on, so they are judged here instead."""
    target = dict(zip(MARKERS, SYSTEMS[system][0], strict=True)) if system else {}
    lines = (ROOT / "requirements.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    # A pin can depend on the patch release, so take those of the earliest and of the latest.
    targets = [
        {**target, "python_version": python, "python_full_version": f"{python}.{patch}"}
        for patch in (0, 99)
    ]
    wanted = [p for p in pins if not p.marker or any(map(p.marker.evaluate, targets))]
    return [f"{pin.name}{pin.specifier}" for pin in wanted]


def download_wheels(system: str | None, python: str) -> bool:
    command = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
    command += ["--only-binary", ":all:", "--dest", str(KIT / "wheels")]
    command += ["--disable-pip-version-check", "--python-version", f"{python}.99"]
    command += [f"--platform={name}" for name in SYSTEMS[system][1]] if system else []
    # pip takes one version of a package at a time.
    rounds: list[dict[str, str]] = [{}, {}]
    for pin in pins_for(system, python):
        name = pin.partition("==")[0]
        rounds[name in rounds[0]][name] = pin
    return all(
        subprocess.run([*command, *pins.values()]).returncode == 0 for pins in rounds if pins
    )


def fill_cache() -> bool:
    """Copy this computer's vocabularies and model into the kit, and fetch any that it lacks."""
    if borrowed := os.environ.get("TIKTOKEN_CACHE_DIR"):
        for file in Path(borrowed).glob("[0-9a-f]" * 40):  # tiktoken names a file by a hash
            write_whole(KIT / "cache" / "tiktoken" / file.name, file.read_bytes())
    variables = {**os.environ, "MEMSIM_CACHE": str(KIT / "cache"), "TIKTOKEN_CACHE_DIR": ""}
    source = ["--from", str(cache_folder())] if cache_folder().is_dir() else []
    command = [sys.executable, "-m", "memsim", "fetch", *source]
    return subprocess.run(command, env=variables).returncode == 0


def main() -> None:
    running = f"{sys.version_info.major}.{sys.version_info.minor}"
    parser = argparse.ArgumentParser(prog="python start.py kit", description=__doc__)
    parser.add_argument("--system", nargs="+", choices=SYSTEMS, help="default: this computer")
    parser.add_argument("--python", nargs="+", choices=[f"3.{minor}" for minor in range(11, 16)])
    options = parser.parse_args()
    lacking = [] if fill_cache() else ["the vocabulary or the model"]
    for system, python in product(options.system or [None], options.python or [running]):
        target = f"wheels for Python {python} on {system or 'this computer'}"
        print(f"Gathering {target}", flush=True)
        if not download_wheels(system, python):
            lacking.append(target)
    if lacking:
        sys.exit(f"The kit lacks {'; '.join(lacking)}. Run this again to add to it.")
    size = sum(file.stat().st_size for file in KIT.rglob("*") if file.is_file())
    print(f"{KIT} holds {size / 1e6:.0f} MB. Put it on the stick, beside start.py.")


if __name__ == "__main__":
    main()
