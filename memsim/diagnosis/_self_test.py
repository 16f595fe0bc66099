"""A short test of a real assistant: what to send it, and what its replies mean.

data/self_test.toml holds the words. docs/diagnosis.md says how the verdicts were checked.
"""

import tomllib
from collections.abc import Collection
from functools import cache
from typing import Any

from memsim._support.paths import bundled
from memsim.text.recorded import json_in, steps

SIGNS = ("name", "quote", "recent")  # the ticks that decide the verdict
MECHANISMS = ("none", "facts", "summary", "search", "window")


@cache
def script() -> dict[str, Any]:
    return tomllib.loads((bundled("data") / "self_test.toml").read_text(encoding="utf-8"))


def verdict(ticked: Collection[str]) -> list[str]:
    """The mechanisms that would explain these ticks."""
    return list(script()["verdicts"]["".join("y" if sign in ticked else "n" for sign in SIGNS)])


def recorded_ticks(mechanism: str) -> list[list[str]]:
    """In each recorded trial, what a large model did with this mechanism behind it."""
    trials = (steps(f"trial_{n + 1}") for n in range(len(script()["details"])))
    version = str(MECHANISMS.index(mechanism) + 1)
    return [json_in(trial["ticks"]["reply"])[version] for trial in trials]
