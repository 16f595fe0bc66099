"""Names that `memsim.charts.real_models` once defined, and still answers to."""

from typing import TYPE_CHECKING

from memsim._released.charts_survival import survival_chart
from memsim.charts.style import Picture

if TYPE_CHECKING:
    import pandas as pd


def summarisers_chart(table: "pd.DataFrame", figure: Picture | None = None) -> Picture:
    """A line for each summariser in a `summary_survival` table, over all the conversations."""
    pooled = table.assign(chat="")
    return survival_chart(pooled, "summariser", figure, "Details kept: rules and small models")
