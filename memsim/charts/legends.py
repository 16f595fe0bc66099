"""What goes in a legend, and how many columns of it there is room for."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from memsim.charts.fonts import NO_FONT, width_of
from memsim.charts.theme import Theme

NAMED = "named"  # the id of a line that has its name beside it, and so needs no key
_KEY, _BETWEEN = 2.5, 1.2  # the widths of a key and of the gap between columns, in font sizes


def entries(panels: Iterable[Axes]) -> tuple[list[Any], list[str]]:
    """All that has a label in these panels, once each, and the labels."""
    found: dict[tuple[str, str], Any] = {}
    for axes in panels:
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True):
            if handle.get_gid() == NAMED:
                continue
            # Two names that cannot be drawn may read the same, and only their colours differ.
            colour = getattr(handle, "get_color", str)() if NO_FONT in name else ""
            found[name, str(colour)] = handle
    return list(found.values()), [name for name, _ in found]


def arranged(names: list[str], most: int, inches: float, theme: Theme) -> dict[str, Any]:
    """The options for a legend that has up to `most` columns, and fits this width if it can."""
    columns = min(most, len(names))
    while columns > 1 and extent(names, columns, theme)[0] > inches:
        columns -= 1
    return {
        "ncols": columns,
        "frameon": False,
        "fontsize": theme.key,
        "labelcolor": theme.on_page(theme.ink),
        "borderaxespad": 0.1,
        "columnspacing": _BETWEEN,
        "handletextpad": 0.5,
    }


def extent(names: list[str], columns: int, theme: Theme) -> tuple[float, float]:
    """A legend's width and height in inches, worked out without drawing it, which is slow."""
    em = theme.key / 72
    width = height = 0.0
    for column in np.array_split(np.array(names, object), columns):
        width += width_of("\n".join(column), theme.key, theme.fonts) + (_KEY + _BETWEEN) * em
        height = max(height, sum(1.2 * name.count("\n") + 1.5 for name in column) * em)
    return width, height + 0.4 * em
