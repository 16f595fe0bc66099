"""How long details last in a series of summaries."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from memsim.charts.naming import margin_for, name_the_ends
from memsim.charts.style import Ax, Look, Picture, describe, finish, in_percent, label, panels
from memsim.charts.theme import theme_of


def survival_chart(
    table: pd.DataFrame,
    styles: Mapping[str, Look],
    title: str,
    across: str,
    budget: str,
    figure: Picture | None = None,
    *,
    ax: Ax | None = None,
) -> Picture | Ax:
    """The share kept on each `line` at each `step`, in a band that spans its recordings."""
    figure, (axes,) = panels(figure, ax=ax, height=3.0, right=margin_for(styles), bottom=0.55)
    spread_lines(axes, table, styles)
    describe(axes, label(title, 70), across, "share kept")
    axes.set_xticks(table["step"].unique())
    name_the_ends(axes, axes.lines)
    return finish(figure, ax, budget, columns=2)


def spread_lines(axes: Axes, table: pd.DataFrame, styles: Mapping[str, Look]) -> None:
    """The lines and their bands alone."""
    theme = theme_of(axes)
    for name, (colour, marker, dash) in styles.items():
        colour = theme.visible(colour)
        rows = table[table["line"] == name]
        each = rows.pivot_table("kept", "step", "recording").astype(float)
        axes.fill_between(each.index, each.min(axis=1), each.max(axis=1), fc=colour, alpha=0.2)
        pooled = rows.groupby("step")["kept"].mean()
        axes.plot(
            pooled,
            color=colour,
            marker=marker,
            ms=6 * theme.scale,
            ls=dash,
            lw=2 * theme.weight,
            label=name,
        )
    axes.set_ylim(-0.03, 1.05)
    in_percent(axes.yaxis)
