"""A short test of a real assistant: what to send it, and what its replies mean.

data/self_test.toml holds the words. docs/diagnosis.md says how the verdicts were checked.
"""

import tomllib
from collections.abc import Collection
from functools import cache
from typing import Any

from memsim.support.paths import bundled

SIGNS = ("name", "quote", "recent")  # the ticks that decide the verdict


@cache
def script() -> dict[str, Any]:
    return tomllib.loads((bundled("data") / "self_test.toml").read_text(encoding="utf-8"))


def verdict(ticked: Collection[str]) -> list[str]:
    """The mechanisms that would explain these ticks."""
    return list(script()["verdicts"]["".join("y" if sign in ticked else "n" for sign in SIGNS)])
