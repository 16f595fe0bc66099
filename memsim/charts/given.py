"""The user's own axes: checking them, and keeping a chart within their share of the figure."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from memsim.support.errors import MemsimError

PAD = 0.06  # inches between a chart's words and the edge of its share
AROUND = 0.6  # inches that are taken to be free around an axes that is in no grid


def given_axes(ax: Any, count: int | None = None) -> list[Axes]:
    """The user's `ax` as a list. There must be one, or as many as the chart has panels."""
    several = isinstance(ax, list | tuple | np.ndarray | np.flatiter)
    found = list(np.array(ax, object).flat) if several else [ax]
    for axes in found:
        if not isinstance(axes, Axes):
            raise MemsimError(
                f"ax must be a matplotlib axes, as in `fig, ax = plt.subplots()`, not {axes!r:.40}."
            )
    if count and len(found) not in (1, count):
        wanted = "one axes" if count == 1 else f"{count} axes, or one for its main panel"
        raise MemsimError(f"This chart takes {wanted}, but ax has {len(found)}.")
    if len(set(found)) < len(found):
        raise MemsimError("Each panel needs an axes of its own, but ax has the same one twice.")
    return found


def share_of(axes: Axes) -> Bbox:
    """In inches, the part of the figure that is nearer to this axes than to others in its grid."""
    figure: Any = axes.figure
    if (place := axes.get_subplotspec()) is None:
        return inches(axes, axes.bbox).padded(AROUND)
    bottoms, tops, lefts, rights = place.get_gridspec().get_grid_positions(figure)
    outer = Bbox.unit()
    if place.get_topmost_subplotspec() != place:  # a grid within a grid
        outer = Bbox.from_extents(lefts[0], bottoms[-1], rights[-1], tops[0]).padded(0.04)
    if is_laid_out(axes):  # the engine will take away the grid's outer margins
        across = _divided(outer.x0, outer.x1, rights - lefts)
        down = _divided(outer.y1, outer.y0, tops - bottoms)
    else:
        across = [outer.x0, *(rights[:-1] + lefts[1:]) / 2, outer.x1]
        down = [outer.y1, *(bottoms[:-1] + tops[1:]) / 2, outer.y0]
    columns, rows = place.colspan, place.rowspan
    box = Bbox([[across[columns.start], down[rows.stop]], [across[columns.stop], down[rows.start]]])
    return inches(axes, box.transformed(figure.transSubfigure)).padded(-PAD)


def is_laid_out(axes: Axes) -> bool:
    """Whether the figure finds its own margins, as with `layout="constrained"`."""
    figure: Any = axes.get_figure(root=True)
    return bool(figure.get_constrained_layout() or figure.get_tight_layout())


def inches(axes: Axes, pixels: Any) -> Bbox:
    return Bbox(pixels.get_points() / axes.figure.dpi)


class Margins:
    """Draws an axes smaller than its place, if its words would otherwise leave its share.

    matplotlib calls this at each draw, so the user can still move the axes or resize the figure.
    """

    def __init__(self, axes: Axes) -> None:
        self.get_subplotspec = axes.get_subplotspec  # `tight_layout` asks for this
        self.title = axes.title  # which is replaced if the user clears the axes
        self.is_trial = True  # while the chart is being fitted, it stands in for a layout engine
        self.inches = np.zeros((2, 2))  # to the left and below, and then to the right and above

    def measure(self, axes: Axes) -> None:
        whole = inches(axes, axes.get_tightbbox(for_layout_only=True))
        self.inches = abs(whole.get_points() - inches(axes, axes.bbox).get_points())

    def __call__(self, axes: Any, renderer: Any) -> Bbox:
        place: Bbox = axes.get_position(original=True)
        if axes.title is not self.title or (is_laid_out(axes) and not self.is_trial):
            return place
        share = share_of(axes)
        low, high = share.min + self.inches[0], share.max - self.inches[1]
        pixels = Bbox(np.array([low, np.maximum(high, low + PAD)]) * axes.figure.dpi)
        room = pixels.transformed(axes.figure.transSubfigure.inverted())
        return room if is_laid_out(axes) else Bbox.intersection(place, room) or place


def _divided(start: float, stop: float, sizes: Any) -> list[float]:
    return [start, *(start + (stop - start) * np.cumsum(sizes) / sum(sizes))]
