"""Which details each recorded summary keeps, as marked by meaning. See docs/recordings.md."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from memsim.chat.examples import EXAMPLES, example
from memsim.support.paths import bundled
from memsim.text.recorded import PROMPTS, SIZES, STEPS, UNFOLDED, chunk_ends, json_in, steps

CHAINS = ("summary/needs/150", "rerun/2", "rerun/3")  # the default setting, recorded three times
REWORD_AFTER = 3  # reword/N retells this generation of chain N, again and again
REPEAT_AFTER = 6  # repeat/N goes on from this generation
REPEATED_IN = (7, 9)  # with reminders in these chunks
REMINDERS = {"repeat": "", "repeat/asked": " Please remember that."}  # how each reminder ends
FOLLOWED = 5  # generations, which every detail in the list is said early enough to reach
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


@cache
def marks(series: str) -> pd.DataFrame:
    """A row for each detail and generation, with the `quote` that shows that it is `kept`.

    `age` is 1 in the generation that first read the detail's turn.
    """
    rows = []
    skipped = STEPS - MARKED[series]
    for name in EXAMPLES:
        ends = chunk_ends(len(example(name).turns) - UNFOLDED)
        for number, quotes in json_in(steps(name)[f"kept/{series}"]["reply"]).items():
            generation = skipped + int(number)
            for one in details(name):
                age = generation - sum(end < one.turn for end in ends)
                rows.append((name, one.id, one.kind, one.half, generation, age, quotes.get(one.id)))
    table = pd.DataFrame(rows, columns="chat detail kind half generation age quote".split())
    return table.assign(kept=table["quote"].notna())


# The three comparisons. Each has the columns `line`, `recording`, `step` and `kept`.


def by_kind(chains: Sequence[str] = CHAINS) -> pd.DataFrame:
    """Each kind of detail, from the original messages to FOLLOWED generations later."""
    tables = []
    for number, series in enumerate(chains, 1):
        rows = marks(series).query(f"kind != 'other' and 1 <= age <= {FOLLOWED}")
        rows = pd.concat([rows.query("age == 1").assign(age=0, kept=True), rows])
        tables.append(rows.assign(line=rows["kind"], recording=number, step=rows["age"]))
    return pd.concat(tables, ignore_index=True)


def reworded() -> pd.DataFrame:
    """The details in one generation, as it is retold, and as the chat goes on in its place."""
    tables = []
    for number, series in enumerate(CHAINS, 1):
        first = marks(series).query(f"generation == {REWORD_AFTER} and kept and kind != 'other'")
        for line, later in ("retold", f"reword/{number}"), ("continued", series):
            rows = marks(later).query(f"generation > {REWORD_AFTER}")
            rows = pd.concat([first, rows.merge(first[["chat", "detail"]])])
            step = rows["generation"] - REWORD_AFTER
            tables.append(rows.assign(line=line, recording=number, step=step))
    return pd.concat(tables, ignore_index=True)


def repeated() -> pd.DataFrame:
    """The episodes' details after each kind of reminder, and when only the others have one."""
    tables = []
    for number, series in enumerate(CHAINS, 1):
        first = marks(series).query(f"generation == {REPEAT_AFTER} and half != ''")
        for line, key, is_in in [
            ("asked", "repeat/asked", "=="),
            ("mentioned", "repeat", "=="),
            ("alone", "repeat", "!="),
        ]:
            later = [marks(f"{key}/{number}/{h}").query(f"half {is_in} '{h}'") for h in "ab"]
            rows = pd.concat([first, *later]).query("half != ''")
            tables.append(rows.assign(line=line, recording=number, step=rows["generation"]))
    return pd.concat(tables, ignore_index=True)
