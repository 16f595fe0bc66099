"""Labels beside points, each put where it hides nothing."""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

# These are in points, and grow with the font.
STEP = 3  # between the places that are tried
NEAR = 12  # a name that is further from its point is joined to it by a line.
CLEAR = 6  # kept free around a marker


class Labels(Artist):
    """Places its labels at each draw, since only then is the size of the axes known."""

    zorder = 0  # so that this is drawn before the labels are

    def __init__(self, axes: Axes, scale: float) -> None:
        super().__init__()
        self.names: list[tuple[Annotation, list[tuple[float, float]]]] = []
        self.details: list[Annotation] = []
        self.set_in_layout(False)
        self.panel, self.scale = axes, scale
        axes.add_artist(self)

    def name(self, words: str, points: list[tuple[float, float]], **style: Any) -> None:
        """Name a line at its last point, or at another if that is crowded."""
        leader = {"arrowstyle": "-", "color": style["color"], "lw": 0.6, "shrinkA": 0, "shrinkB": 4}
        self.names.append((self._add(words, points[-1], arrowprops=leader, **style), points))

    def detail(self, words: str, point: tuple[float, float], **style: Any) -> None:
        """Label a point, but only if there is room right beside it."""
        if (words, point) not in [(label.get_text(), label.xy) for label in self.details]:
            self.details.append(self._add(words, point, **style))

    def draw(self, renderer: Any) -> None:
        axes = self.panel
        to_points = 72 / axes.figure.dpi / self.scale
        frame = Bbox(axes.bbox.get_points() * to_points)
        lines = [
            line.get_transform().transform(line.get_xydata()) * to_points for line in axes.lines
        ]
        room = _Room(frame, lines)

        def best(label: Annotation, point: Any, tries: int) -> tuple[float, float, Any, Any]:
            # A Text's own extent leaves out an Annotation's leader.
            size = np.multiply(Text.get_window_extent(label, renderer).size, to_points)
            return room.best(axes.transData.transform(point) * to_points, size + 3, tries)

        for label, points in self.names:
            tried = [(best(label, point, 1200), point) for point in reversed(points)]
            costs = [found[0] + 4 * n for n, (found, _) in enumerate(tried)]
            (_, distance, offset, box), label.xy = tried[int(np.argmin(costs))]
            label.xyann = tuple(offset * self.scale)
            label.arrow_patch.set_visible(distance > NEAR)  # type: ignore[union-attr]
            room.take(box, offset)
        for label in self.details:
            label.set_visible(True)
            cost, _, offset, box = best(label, label.xy, 200)
            label.xyann = tuple(offset * self.scale)
            label.set_visible(cost <= NEAR)
            if cost <= NEAR:
                room.take(box, offset)

    def _add(self, words: str, point: tuple[float, float], **style: Any) -> Annotation:
        place: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "center"}
        return self.panel.annotate(words, point, (0, 0), in_layout=False, **place, **style)


class _Room:
    """What is already in a panel. All its sizes are in points."""

    def __init__(self, frame: Bbox, lines: list[Any]) -> None:
        across, up = np.arange(frame.x0, frame.x1, STEP), np.arange(frame.y0, frame.y1, STEP)
        self.places = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
        self.frame = frame
        markers = np.concatenate([np.empty((0, 2)), *lines])
        self.markers = markers[np.isfinite(markers).all(axis=1)]
        strokes = [_along(start, end) for line in lines for start, end in pairwise(line)]
        self.strokes = np.concatenate([np.empty((0, 2)), *strokes])
        self.boxes: list[tuple[Any, Any]] = []  # the middle and half the size of each label

    def best(self, point: Any, size: Any, tries: int) -> tuple[float, float, Any, Any]:
        """The best place for a label: how bad it is, its distance, its offset, and its box."""
        half = size / 2
        distances = _apart(self.places, half, point[None])[:, 0]
        outside = (self.places - half < self.frame.min) | (self.places + half > self.frame.max)
        costs = distances + 10_000 * outside.any(axis=1)
        for middle, other in self.boxes:
            costs += 10_000 * (abs(self.places - middle) < half + other).all(axis=1)
        costs += 0.05 * np.hypot(*(self.places - point).T)  # squarely beside it, if possible
        likely = np.argsort(costs)[:tries]
        places, costs, distances = self.places[likely], costs[likely], distances[likely]
        to_markers = _apart(places, half, self.markers).min(axis=1, initial=np.inf)
        costs += 1000 * (to_markers < CLEAR)
        costs += 100 * (_apart(places, half, self.strokes) < 1).any(axis=1)
        # Without a leader, a label is read as that of the marker which is nearest to it.
        others = self.markers[np.hypot(*(self.markers - point).T) > 1]
        to_others = _apart(places, half, others).min(axis=1, initial=np.inf)
        costs += 50 * ((distances <= NEAR) & (to_others < distances + STEP))
        n = int(np.argmin(costs))
        return costs[n] - 0.05 * half[0], distances[n], places[n] - point, (places[n], half)

    def take(self, box: tuple[Any, Any], offset: Any) -> None:
        """Keep later labels off this one, and off its leader."""
        self.boxes.append(box)
        self.strokes = np.concatenate([self.strokes, _along(box[0] - offset, box[0])])


def _along(start: Any, end: Any) -> Any:
    """Points a few apart on a straight line. There are none across a gap in the data."""
    length = np.hypot(*(end - start))
    return np.linspace(start, end, int(length / 6) + 2 if np.isfinite(length) else 0)


def _apart(middles: Any, half: Any, points: Any) -> Any:
    """The distance from each box to each point."""
    x, y = (np.maximum(abs(middles[:, [n]] - points[:, n]) - half[n], 0) for n in (0, 1))
    return np.hypot(x, y)
