"""Names that `memsim.analysis.comparison` once defined, and still answers to."""

import pandas as pd

from memsim._support.errors import MemsimError
from memsim.analysis.comparison import cost_a_turn


def frontier(table: "pd.DataFrame", dollars: bool = False) -> "pd.DataFrame":
    """Average a comparison over its conversations, and mark the runs that nothing beats.

    `cost` is what a turn sends plus its upkeep, or with `dollars` a whole chat's bill. A run is on
    the `frontier` if no other recalls as much for less, or more for the same. One with a refused
    request never is, and nor is one with `upkeep_unknown`, whose cost is only a lower bound.
    """
    if dollars and "dollars" not in table:
        raise MemsimError('This table has no dollars. Give compare a price, such as "gpt-5.2".')
    cost = table["dollars"] if dollars else cost_a_turn(table)
    costed = table.assign(cost=cost, unknown=table["upkeep"].isna())
    means = (
        costed.groupby(["memory", "budget"], dropna=False, sort=False)
        .agg(
            cost=("cost", "mean"),
            recall=("recall", "mean"),
            lowest=("recall", "min"),
            highest=("recall", "max"),
            overflow=("overflow", "sum"),
            upkeep_unknown=("unknown", "any"),
        )
        .reset_index()
    )
    valid = means[(means["overflow"] == 0) & ~means["upkeep_unknown"] & means["recall"].notna()]
    ordered = valid.sort_values(["cost", "recall"], ascending=[True, False])
    best = ordered[ordered["recall"] > ordered["recall"].cummax().shift(fill_value=-1)]
    points = set(zip(best["cost"], best["recall"], strict=True))
    on_it = [point in points for point in zip(means["cost"], means["recall"], strict=True)]
    return means.assign(frontier=means.index.isin(valid.index) & on_it)
