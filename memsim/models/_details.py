"""Which details each recorded summary keeps, as marked by meaning. See docs/recordings.md."""

import tomllib
from functools import cache
from typing import Any, NamedTuple

from memsim._support.paths import bundled
from memsim.text.recorded import PROMPTS, SIZES, STEPS

CHAINS = ("summary/needs/150", "rerun/2", "rerun/3")  # the default setting, recorded three times
REWORD_AFTER = 3  # reword/N retells this generation of chain N, again and again
REPEAT_AFTER, REPEATED_IN = 6, (7, 9)  # repeat/N goes on from there, with reminders in these chunks
REMINDERS = {"repeat": "", "repeat/asked": " Please remember that."}  # how each reminder ends
# Each series of summaries that was marked, and its length.
MARKED = (
    {f"summary/{prompt}/{words}": STEPS for prompt in PROMPTS for words in SIZES}
    | dict.fromkeys(CHAINS, STEPS)
    | {f"reword/{n}": STEPS - REWORD_AFTER for n in (1, 2, 3)}
    | {f"{r}/{n}/{h}": STEPS - REPEAT_AFTER for r in REMINDERS for n in (1, 2, 3) for h in "ab"}
)


class Detail(NamedTuple):
    """Something that has been said by `turn`. Episodes are dealt into two halves, "a" and "b"."""

    id: str
    kind: str
    turn: int
    text: str
    half: str = ""
    again: str = ""


@cache
def details(name: str) -> list[Detail]:
    """An example's details: the gist, name and number of each episode, and then the others."""
    listed = tomllib.loads((bundled("data") / "details.toml").read_text(encoding="utf-8"))[name]
    found: list[Any] = [
        (kind, one["turn"], one[kind], "ab"[n % 2], one["again"])
        for n, one in enumerate(listed["episodes"])
        for kind in ("gist", "name", "number")
    ]
    found += [(kind, *one) for kind in ("standing", "other") for one in listed.get(kind, [])]
    return [Detail(f"d{n}", *one) for n, one in enumerate(found, 1)]
