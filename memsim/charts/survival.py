"""The share of details still in a summary, by generations since they were folded in."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from memsim._released import _forwarding
from memsim.charts.style import Look


def _spread_lines(axes: Axes, table: pd.DataFrame, styles: Mapping[str, Look]) -> None:
    """The share kept on each `line` at each `step`, in a band that spans its recordings."""
    for name, (colour, marker, dash) in styles.items():
        rows = table[table["line"] == name]
        each = rows.pivot_table("kept", "step", "recording").astype(float)
        axes.fill_between(each.index, each.min(axis=1), each.max(axis=1), fc=colour, alpha=0.2)
        pooled = rows.groupby("step")["kept"].mean()
        axes.plot(pooled, color=colour, marker=marker, ls=dash, lw=2, label=name)
    axes.set_ylim(-0.03, 1.05)
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1])
    axes.yaxis.set_major_formatter(PercentFormatter(1))


__getattr__ = _forwarding(__name__)
