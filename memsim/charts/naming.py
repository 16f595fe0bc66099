"""A name at the end of each line, in place of a legend."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from memsim.charts.fonts import FAMILIES, width_of
from memsim.charts.legends import NAMED
from memsim.charts.picture import Picture
from memsim.charts.theme import USUAL_TEXT, theme_of

LETTERS = 22  # in one line of a name


def margin_for(names: Iterable[str]) -> float:
    """The inches that these names need beside a panel, in the default style."""
    return 0.2 + width_of("\n".join(map(_wrapped, names)), USUAL_TEXT, (FAMILIES[0],))


def name_the_ends(axes: Axes, lines: Sequence[Any], twins: Sequence[Any] = ()) -> None:
    """Write each line's label beside the panel, once its limits are set.

    `twins` are the same series in another panel. Lines are left to the legend if they are too many,
    or are in the user's own axes, which may have no room beside them.
    """
    if not isinstance(axes.figure, Picture):
        return
    theme = theme_of(axes)
    low, high = axes.get_ylim()
    lines = sorted(filter(_reaches_the_end, lines), key=_last_value)
    names = [_wrapped(line.get_label()) for line in lines]
    line_height = 1.25 * theme.text / 72 * axes.figure.dpi / axes.bbox.height
    heights = [line_height * (name.count("\n") + 1.3) for name in names]
    if sum(heights) > 1.1:
        return
    wanted = [(_last_value(line) - low) / (high - low) for line in lines]
    for line, name, place in zip(lines, names, _spread_out(wanted, heights), strict=True):
        style: dict[str, Any] = {"size": theme.text, "color": theme.on_page(line.get_color())}
        axes.text(1.01, place, name, transform=axes.transAxes, va="center", gid=NAMED, **style)
    labels = {line.get_label() for line in lines}
    for line in (*lines, *(twin for twin in twins if twin.get_label() in labels)):
        line.set_gid(NAMED)


def _spread_out(wanted: Sequence[float], heights: Sequence[float]) -> list[float]:
    """Places from 0 to 1, lowest first, near those that are wanted and far enough apart."""
    places = []
    floor = 0.0
    for place, height in zip(wanted, heights, strict=True):
        places.append(max(place, floor + height / 2))
        floor = places[-1] + height / 2
    ceiling = 1.05
    for n in reversed(range(len(places))):
        places[n] = min(places[n], ceiling - heights[n] / 2)
        ceiling = places[n] - heights[n] / 2
    return places


def _reaches_the_end(line: Any) -> bool:
    """A name beside the panel would make a line that stops early, as at a refusal, look cheap."""
    x, y = np.asarray(line.get_xydata(), float).T
    return bool(len(x) and np.isfinite(y[-1]) and x[-1] >= 0.9 * line.axes.dataLim.x1)


def _last_value(line: Any) -> float:
    return float(line.get_xydata()[-1, 1])


def _wrapped(name: str) -> str:
    return "\n".join(textwrap.fill(line, LETTERS) for line in name.splitlines())
