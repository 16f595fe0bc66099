"""The colours and sizes that a chart takes from the user's matplotlib style."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb, to_rgba
from matplotlib.font_manager import FontProperties

from memsim.charts.fonts import chosen_fonts, widening

WARNING = "#B2182B"
# The least contrast with the background, from the Web Content Accessibility Guidelines.
FOR_TEXT, FOR_MARKS = 4.5, 3.0
# In matplotlib's default style, in points.
USUAL_TEXT, USUAL_TITLE, USUAL_LINE = 10, 12, 1.5


class Theme(NamedTuple):
    """How to draw in one axes. Sizes are in points."""

    paper: str  # the colour behind the data
    page: str  # the colour behind the title, the labels and the legend
    ink: str
    text: float
    title: float
    label: float
    key: float  # the legend's text
    fonts: tuple[str, ...]
    scale: float  # how much more room the text takes than in the default style
    weight: float  # how much thicker a line is than in the default style

    @property
    def grey(self) -> str:
        """For all that is secondary."""
        return self.legible(mixed(self.ink, self.paper, 0.38))

    @property
    def warning(self) -> str:
        return self.legible(WARNING)

    @property
    def note(self) -> float:
        """The size of small print."""
        return 0.85 * self.text

    def visible(self, colour: str) -> str:
        """A line's or a bar's colour, made lighter only if a dark background would hide it."""
        return _standing_out(colour, self.paper, FOR_MARKS) if _is_dark(self.paper) else colour

    def legible(self, colour: Any) -> str:
        """The nearest colour in which words among the data can be read."""
        return _standing_out(colour, self.paper, FOR_TEXT)

    def on_page(self, colour: Any) -> str:
        """The nearest colour in which words around the axes can be read."""
        return _standing_out(colour, self.page, FOR_TEXT)


def theme_of(axes: Axes) -> Theme:
    """What rcParams say. Where they say nothing new, the axes may have been made in a style."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    tick = axes.xaxis.majorTicks[0].label1
    ink = setting("text.color", axes.title.get_color())
    page = _over(figure.get_facecolor(), "white" if _is_dark(ink) else "black")
    page = _over(axes.figure.get_facecolor(), page)  # a subfigure may have a colour of its own
    paper = _over(axes.get_facecolor(), page)
    if contrast(ink, paper) < FOR_MARKS or to_hex(ink) == "#000000":
        ink = "white" if _is_dark(paper) else "#222222"
    text = _size("xtick.labelsize", tick.get_fontsize())
    title = _size("axes.titlesize", axes.title.get_fontsize(), USUAL_TITLE)
    label = _size("axes.labelsize", axes.xaxis.label.get_fontsize())
    key = _size("legend.fontsize", text)
    largest = max(text, label, key, _size("ytick.labelsize", text))
    growth = max(1, largest / USUAL_TEXT, title / USUAL_TITLE)
    weight = setting("lines.linewidth", USUAL_LINE * growth) / USUAL_LINE
    fonts = chosen_fonts(setting("font.family", axes.title.get_fontfamily()))
    scale = growth * widening(fonts, rcParams["font.weight"])
    return Theme(paper, page, to_hex(ink), text, title, label, key, fonts, scale, weight)


def setting(name: Any, otherwise: Any) -> Any:
    """One of the rcParams, if the user's style has changed it."""
    return otherwise if rcParams[name] == rcParamsDefault[name] else rcParams[name]


def contrast(one: Any, other: Any) -> float:
    """From 1, for two colours that are equally bright, to 21 for black and white."""
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


def mixed(colour: Any, other: Any, share: float) -> str:
    """The colour, with a `share` of the other stirred in."""
    red, green, blue = np.multiply(to_rgb(colour), 1 - share) + np.multiply(to_rgb(other), share)
    return to_hex((red, green, blue))


def _size(name: Any, otherwise: Any, usual: float = USUAL_TEXT) -> float:
    points = FontProperties(size=rcParams[name]).get_size_in_points()
    return float(otherwise if points == usual else points)


def _over(colour: Any, behind: str) -> str:
    """What is seen of a colour that may be transparent."""
    return mixed(behind, colour, to_rgba(colour)[3])


def _standing_out(colour: Any, background: str, least: float) -> str:
    opposite = "white" if _is_dark(background) else "black"
    shades = (mixed(colour, opposite, step / 20) for step in range(20))
    return next((shade for shade in shades if contrast(shade, background) >= least), opposite)


def _is_dark(colour: Any) -> bool:
    return contrast(colour, "white") > contrast(colour, "black")


def _luminance(colour: Any) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in to_rgb(colour)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
