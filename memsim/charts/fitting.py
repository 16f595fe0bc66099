"""Fitting a chart's words to the user's axes, which can be of any size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from memsim.charts import legends
from memsim.charts.fonts import use_fonts, width_of, wrapped
from memsim.charts.given import Margins, inches, is_laid_out, share_of
from memsim.charts.theme import WARNING, Theme, theme_of

SMALLEST = 5  # points. Words shrink only where they would not fit, and no further than this.
FOR_NAMES = 0.45  # the most of the width that the names of a chart's rows may take
FOR_FOOT = 0.33  # the most of the height that the legend and the small print may take
LINE = 1.2 / 72  # a line's height in inches, for each point of its font


def fit(panels: list[Axes], budget: str, warning: str, columns: int) -> None:
    """Fit each panel to its share of the figure, with a legend and small print under the first."""
    first, theme = panels[0], theme_of(panels[0])
    unit = ""
    for note in [note for axes in panels for note in axes.texts if note.get_gid() == "unit"]:
        unit = note.get_text()
        note.remove()
    notes = {
        "warning": (warning, WARNING),
        "budget": (budget, theme.ink),
        "unit": (unit, theme.grey),
    }
    keys = legends.entries(panels if columns else [])
    fitted = [_Panel(axes) for axes in panels]
    for _ in range(3):  # wrapping changes the margins, and they change how much there is to wrap
        for panel in fitted:
            panel.fit_words()
        _add_foot(first, keys, columns, notes)
        for panel in fitted:
            use_fonts(panel.axes, theme.fonts)
            panel.margins.measure(panel.axes)
        level = [panel.margins for panel in fitted if are_level(panel.axes, first)]
        for margins in level:  # so that a row of bars runs straight across
            margins.inches[:, 1] = np.max([other.inches[:, 1] for other in level], axis=0)
    for panel in fitted:
        panel.hand_back()


def are_level(one: Axes, other: Axes) -> bool:
    spans = (axes.get_position(original=True).intervaly for axes in (one, other))
    return one.figure is other.figure and np.allclose(*spans)


class _Panel:
    """One of the user's axes, with its words as they were before any wrapping."""

    def __init__(self, axes: Axes) -> None:
        self.axes, self.theme = axes, theme_of(axes)
        self.title = next((t for t in axes.findobj(Text) if t.get_gid() == "title"), axes.title)
        labels = self.title, axes.xaxis.label, axes.yaxis.label
        self.labels = {label: label.get_text() for label in labels}
        self.columns, self.rows = _names(axes.get_xticklabels()), _names(axes.get_yticklabels())
        self.size = float(axes.yaxis.majorTicks[0].label1.get_fontsize())
        self.values = [text for text in axes.texts if text.get_fontsize() == self.theme.text]
        self.most = axes.get_xlim()[1]
        self.margins = Margins(axes)
        if axes.get_subplotspec() is not None:  # or else the user has chosen its exact place
            axes.set_axes_locator(self.margins)
        for axis in axes.xaxis, axes.yaxis:
            tick = axis.majorTicks[0].label1
            colour = self.theme.on_page(tick.get_color())
            axis.set_tick_params(labelcolor=colour, labelsize=tick.get_fontsize())

    def fit_words(self) -> None:
        axes = self.axes
        axes.get_tightbbox()  # which applies the margins
        box, share = inches(axes, axes.bbox), share_of(axes)
        middle = (box.x0 + box.x1) / 2
        centred = 2 * min(middle - share.x0, share.x1 - middle)
        across = {"left": share.x1 - box.x0, "center": centred, "right": box.x1 - share.x0}
        # A layout engine gives a column the margins of its widest names, which may be another's.
        below = min(centred, 0.62 * share.width) if is_laid_out(axes) else centred
        rooms = across[self.title.get_horizontalalignment()], below, box.height + 0.4
        for (label, words), room in zip(self.labels.items(), rooms, strict=True):
            font = label.get_fontsize(), self.theme.fonts, label.get_fontweight()
            label.set_text(wrapped(words, room, *font))  # type: ignore[arg-type]
        if self.rows:
            self._fit_rows(FOR_NAMES * share.width, box.height)
            self._fit_values(box.width)
        elif isinstance(ticks := axes.yaxis.get_major_locator(), MaxNLocator):
            ticks.set_params(nbins=int(np.clip(box.height / (1.5 * LINE * self.size), 1, 5)))
        self._fit_columns(box.width)

    def hand_back(self) -> None:
        """Leave the axes where it was. A layout engine will find the margins for itself."""
        axes, in_layout = self.axes, self.axes.get_in_layout()
        self.margins.is_trial = False
        if is_laid_out(axes):
            self.title.set_wrap(True)  # a neighbour's margins may leave it less room
        axes.set_position(axes.get_position(original=True), which="active")
        axes.set_in_layout(in_layout)

    def _fit_rows(self, width: float, height: float) -> None:
        places = self.axes.get_yticks()
        gaps = abs(np.diff(places)) * height / abs(np.diff(self.axes.get_ylim()))
        for size in _sizes(self.size):
            names = [wrapped(name, width, size, self.theme.fonts) for name in self.rows]
            halves = np.array([name.count("\n") + 1 for name in names]) * size * LINE / 2
            if all(halves[:-1] + halves[1:] <= gaps) and 2 * sum(halves) <= height + 0.2:
                break
        else:
            letters = int(width * 72 / (0.56 * size))
            lines = (name.replace("\n", " ") for name in self.rows)
            names = [line[:letters] + "…" * (len(line) > letters) for line in lines]
        self.axes.set_yticks(places, names, size=size, linespacing=1.0)
        for value in self.values:
            value.set_fontsize(min(self.theme.text, height / len(self.values) / LINE))

    def _fit_values(self, width: float) -> None:
        """Lengthen the x axis, until the number at the end of each bar is inside it."""
        most = self.most
        for value in self.values:
            end = value.xy[0] if isinstance(value, Annotation) else value.get_position()[0]
            taken = inches(self.axes, value.get_window_extent()).width + 0.1
            most = max(most, end / max(1 - taken / width, 0.2))
        self.axes.set_xlim(right=most)

    def _fit_columns(self, width: float) -> None:
        axes, theme = self.axes, self.theme
        if self.columns:
            each = width / len(self.columns)
            for size in _sizes(theme.text):
                names = [wrapped(name, each, size, theme.fonts) for name in self.columns]
                if width_of("\n".join(names), size, theme.fonts) <= each:
                    break
            axes.set_xticks(axes.get_xticks(), names, size=size)
        elif isinstance(ticks := axes.xaxis.get_major_locator(), MaxNLocator):
            numbers = "\n".join(tick.get_text() for tick in axes.get_xticklabels())
            each = width_of(numbers, theme.text, theme.fonts) + 0.1
            ticks.set_params(nbins=int(np.clip(width / each, 1, 5)))


def _add_foot(
    axes: Axes, keys: tuple[list[Any], list[str]], columns: int, notes: dict[str, tuple[str, str]]
) -> None:
    """Put the legend and then the notes under the x axis, in place of any from before."""
    for note in [note for note in axes.texts if note.get_gid() in notes]:
        note.remove()
    axes.get_tightbbox()
    box, share, full_size = inches(axes, axes.bbox), share_of(axes), theme_of(axes)
    handles, names = keys
    width = box.x1 - share.x0
    for size in _sizes(full_size.key):
        theme = full_size._replace(key=size, text=full_size.text * size / full_size.key)
        said = {name: wrapped(w, width, theme.note, theme.fonts) for name, (w, _) in notes.items()}
        heights = {name: _height(words, theme) for name, words in said.items() if words}
        options = legends.arranged(names, columns, width, theme)
        wide, tall = legends.extent(names, options["ncols"], theme) if names else (0, 0)
        if wide <= width and tall + sum(heights.values()) <= FOR_FOOT * share.height:
            break
    labels = axes.xaxis.get_tightbbox()
    down = 0.04 + (box.y0 - inches(axes, labels).y0 if labels else 0)
    if names:
        legend = axes.legend(handles, names, loc="upper right", **options)
        legend.set_bbox_to_anchor((1, 0), _below(axes, down))
        use_fonts(legend, theme.fonts)
        down += inches(axes, legend.get_window_extent()).height
    for name, height in heights.items():
        style: dict[str, Any] = {"size": theme.note, "color": theme.on_page(notes[name][1])}
        place: dict[str, Any] = {"transform": _below(axes, down), "ha": "right", "va": "top"}
        axes.text(1, 0, said[name], gid=name, **style, **place)
        down += height


def _below(axes: Axes, down: float) -> Any:
    return axes.transAxes + ScaledTranslation(0, -down, axes.figure.dpi_scale_trans)


def _height(note: str, theme: Theme) -> float:
    return (note.count("\n") + 1) * theme.note * LINE + 0.02


def _sizes(largest: float) -> Iterator[float]:
    yield largest
    while (largest := largest - 0.5) >= SMALLEST:
        yield largest


def _names(ticks: list[Text]) -> list[str]:
    """An axis's labels, if they are words and not numbers."""
    names = [tick.get_text() for tick in ticks]
    return names if any(map(str.isalpha, "".join(names))) else []
