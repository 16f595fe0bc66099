"""The end of `memsim compare`: each memory over all the chats, and which to choose."""

import math
from typing import Any

import pandas as pd

from memsim.commands.output import remarks, rows_of, show, with_writer
from memsim.pricing.comparison import COARSE, FULL_IS_UNKNOWN, cheapest_row
from memsim.pricing.logged import money

SIZE = "with upkeep"  # the column that ranks memories when there is no price


def decide(result: pd.DataFrame, full: pd.DataFrame) -> None:
    """With several chats, a row for each memory and budget. With a price, which to choose."""
    if "dollars" not in result:
        if len(full) > 1:
            _together(result, full, SIZE, "chats")
            remarks(
                ["Give --price to choose by the bill. With caching, less can cost more."], "table"
            )
        return
    full = full[full["dollars"].notna()]
    result = result[result["conversation"].isin(full["conversation"])]
    if full.empty:
        remarks([FULL_IS_UNKNOWN], "table")
        return
    if len(full) > 1:
        _together(result, full, "dollars", "chats with a price")
    if full["dollars"].sum() and result["budget"].notna().any():
        remarks(_choice(result, full), "table")


def _together(result: pd.DataFrame, full: pd.DataFrame, figure: str, which: str) -> None:
    whole = _sum(full, figure) or 1
    rows = []
    for runs in _by_memory(result):
        cost = _sum(runs, figure)
        is_known = not math.isnan(cost)
        own: dict[str, Any] = {
            figure: cost if is_known else None,
            "against full": f"{cost / whole - 1:+.0%}" if is_known else None,
            "overflow": int(runs["overflow"].sum()),
            "lost": _lost(runs) or None,
        }
        rows.append(rows_of(runs)[0] | own)
    print(f"\nThe {len(full):,} {which} together:")
    show(rows, ["memory", "budget", figure, "against full", "overflow", "lost"], "table")


def _choice(result: pd.DataFrame, full: pd.DataFrame) -> list[str]:
    rivals = {
        _label(runs): runs
        for runs in _by_memory(result)
        if runs["budget"].notna().all() and not runs["overflow"].any()
    }
    best, verdict = cheapest_row(
        {name: _costs(runs) for name, runs in rivals.items()}, _costs(full)
    )
    if best and (lost := _lost(rivals[best])):
        verdict += f" It loses {lost}."
    whole = money(_sum(full, "dollars"))
    return [f"With an ideal cache, full costs {whole} for {len(full):,} chat(s).", verdict]


def _by_memory(result: pd.DataFrame) -> list[pd.DataFrame]:
    return [runs for _, runs in result.groupby(["memory", "budget"], sort=False, dropna=False)]


def _sum(runs: pd.DataFrame, figure: str) -> float:
    values = runs["total"] + runs["upkeep"] if figure == SIZE else runs[figure]
    return float(values.sum(skipna=False))


def _costs(runs: pd.DataFrame) -> dict[str, float]:
    coarse = COARSE if COARSE in runs else "dollars"
    return {"dollars": _sum(runs, "dollars"), COARSE: _sum(runs, coarse)}


def _label(runs: pd.DataFrame) -> str:
    first = with_writer(rows_of(runs)[0])
    return f"{first['memory']} at a budget of {first['budget']}"


def _lost(runs: pd.DataFrame) -> str:
    counted = [
        ("reused values", runs["values"], runs["values_kept"]),
        ("answers", runs["probes"], runs["recall"]),
    ]
    return ", ".join(
        f"{(asked * (1 - kept)).sum():,.0f} of {asked.sum():,} {what}"
        for what, asked, kept in counted
        if asked.any()
    )
