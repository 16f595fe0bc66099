"""A table from `memsim.compare`, with its chats pooled: one row for each memory and budget."""

import math

import pandas as pd

from memsim.analysis.comparison import NO_RECALL
from memsim.support.errors import MemsimError

NEEDED = "conversation memory budget written_by recall probes total upkeep overflow unit".split()


def pooled(table: pd.DataFrame) -> pd.DataFrame:
    """Answers `found` are added up over the chats, and `size` and `dollars` are averaged.

    A chat with no test questions is left out, so that recall and cost describe the same chats.
    `attrs` has the `unit`, the number of `chats` that count, and the number `left_out`.
    """
    if not isinstance(table, pd.DataFrame):
        raise MemsimError(f"This chart needs a table from memsim.compare, not {table!r:.40}.")
    if missing := [column for column in NEEDED if column not in table]:
        raise MemsimError(f"This chart needs memsim.compare's columns: {', '.join(missing)}.")
    if table.empty:
        raise MemsimError("This table has no rows to draw.")
    # Two tables that were joined may each have the same run of the full history.
    asked = table[(table["probes"] > 0) & table["recall"].notna()].drop_duplicates()
    if asked.empty:
        raise MemsimError(NO_RECALL)
    if asked["unit"].nunique() > 1:
        raise MemsimError("The rows of this table are not all in the same unit.")
    groups = [rows for _, rows in asked.groupby(["memory", "budget"], sort=False, dropna=False)]
    if len({tuple(sorted(map(str, rows["conversation"]))) for rows in groups}) > 1:
        raise MemsimError("Each memory and budget must have been run on the same conversations.")
    runs = pd.DataFrame(map(_one_run, groups)).astype({"budget": "Int64"})
    chats, every = (rows["conversation"].nunique(dropna=False) for rows in (asked, table))
    runs.attrs.update(unit=asked["unit"].iloc[0], chats=chats, left_out=every - chats)
    return runs


def _one_run(rows: pd.DataFrame) -> dict[str, object]:
    return {
        "memory": str(rows["memory"].iloc[0]),
        "budget": rows["budget"].iloc[0],
        "by_rules": (rows["written_by"] == "rules").any(),
        "refused": int(rows["overflow"].sum()),
        "probes": int(rows["probes"].sum()),
        "found": (rows["recall"] * rows["probes"]).sum(),
        "size": (rows["total"] + rows["upkeep"]).astype(float).mean(skipna=False),
        "dollars": rows["dollars"].astype(float).mean(skipna=False)
        if "dollars" in rows
        else math.nan,
    }
