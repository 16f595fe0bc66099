"""memsim's own figure. Its margins are fixed, so that it can be redrawn as a slider moves."""

import io
import warnings
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

from memsim.charts import legends
from memsim.charts.fonts import FAMILIES, use_fonts, width_of, wrapped
from memsim.charts.renderer import Renderer
from memsim.charts.theme import WARNING, Theme, contrast, setting, theme_of

DPI = 96
TOP = 0.4  # inches above the panels, for the titles and the name of the unit


class Picture(Figure):
    """A figure that shows itself in a notebook."""

    def __init__(self) -> None:
        super().__init__(dpi=DPI)
        self.set_layout_engine("none")
        FigureCanvasAgg(self)
        self.renderer: Any = None
        self.style: dict[Any, Any] = {}  # the rcParams with which the panels were made
        self.theme: Theme
        self.scale = 1.0
        self.fonts: tuple[str, ...] = (FAMILIES[0],)

    @property
    def is_light(self) -> bool:
        """Whether it is opaque and pale, so that a dark page has to turn it dark."""
        paper = self.get_facecolor()
        return to_rgba(paper)[3] == 1 and contrast(paper, "black") > contrast(paper, "white")

    def start_again(self, count: int) -> bool:
        """Leave `count` empty panels in the current style, and say whether they are new."""
        # Asking for the backend would import pyplot.
        style = {name: rcParams[name] for name in rcParams if name != "backend"}
        self.legends.clear()
        if len(self.axes) == count and style == self.style:
            for axes in self.axes:
                _wipe(axes)
            return False
        self.clear()
        self.style = style
        self.renderer = None  # what it remembers of each text may be in another font
        self.set(facecolor=rcParams["figure.facecolor"], dpi=setting("figure.dpi", DPI))
        for _ in range(count):
            _prepare(self.add_axes((0, 0, 1, 1)))
        self.theme = theme_of(self.axes[0])
        self.fonts, self.scale = self.theme.fonts, self.theme.scale
        return True

    def arrange(
        self, width: float, height: float, left: float, right: float, bottom: float, gap: float
    ) -> None:
        """Put the panels side by side. The sizes are in inches, for the default style."""
        self.set_size_inches(width * self.scale, height * self.scale)
        each = (width - left - right - gap * (len(self.axes) - 1)) / len(self.axes)
        for n, axes in enumerate(self.axes):
            across = (left + n * (each + gap)) / width
            axes.set_position((across, bottom / height, each / width, 1 - (bottom + TOP) / height))

    def name_the_unit(self, words: str) -> None:
        if not self._unit():
            self._write(words, 0.995, self.theme.grey, ha="right", gid="unit")

    def add_notes(self, budget: str, warning: str) -> None:
        """Write small print above the titles. The figure grows to hold it."""
        size, fonts = self.theme.note, self.fonts
        room = 0.98 * self.get_figwidth() - width_of(self._unit(), size, fonts) - 0.2
        notes = [
            (wrapped(words, room, size, fonts), colour, name)
            for words, colour, name in [
                (budget, self.theme.ink, "budget"),
                (warning, WARNING, "warning"),
            ]
            if words
        ]
        line = 1.25 * size / 72
        # TOP has room for most of one line.
        self._grow(top=line * max(0, sum(words.count("\n") + 1 for words, *_ in notes) - 0.5))
        down = 0.0
        for words, colour, name in notes:
            self._write(words, 0.008, colour, gid=name).set_y(0.995 - down / self.get_figheight())
            down += line * (words.count("\n") + 1)

    def add_legend(self, columns: int) -> None:
        """Put a legend under the panels. The figure grows if the margin is too small for it."""
        handles, names = legends.entries(self.axes)
        if not names or not columns:
            return
        options = legends.arranged(names, columns, self.get_figwidth(), self.theme)
        _, height = legends.extent(names, options["ncols"], self.theme)
        labels = (0.5 if self.axes[0].get_xlabel() else 0.42) * self.scale
        margin = self.axes[0].get_position().y0 * self.get_figheight()
        self._grow(bottom=max(0, height + labels - margin))
        self.legend(handles, names, loc="lower center", **options)

    def draw(self, renderer: Any) -> None:
        if len({*self.fonts, *FAMILIES}) > 1:
            use_fonts(self, self.fonts)
        super().draw(renderer)

    def png(self) -> bytes:
        size = self.canvas.get_width_height()
        if self.renderer is None or self.renderer.get_canvas_width_height() != size:
            self.renderer = Renderer(*size, self.dpi)
        self.renderer.clear()
        with warnings.catch_warnings():
            # Text that did not go through `label` may be drawn as boxes, which is warning enough.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            self.draw(self.renderer)
        image = Image.frombuffer("RGBA", size, self.renderer.buffer_rgba())
        if to_rgba(self.get_facecolor())[3] == 1:  # unless the user's style makes it transparent
            image = image.convert("RGB")
        image.save(file := io.BytesIO(), "png", compress_level=2)
        return file.getvalue()

    _repr_png_ = png

    def __repr__(self) -> str:
        return f"<Chart: {self.axes[0].get_title('left') if self.axes else 'empty'}>"

    def _unit(self) -> str:
        notes = self.axes[0].texts
        return next((note.get_text() for note in notes if note.get_gid() == "unit"), "")

    def _write(self, words: str, x: float, colour: str, **more: Any) -> Text:
        style: dict[str, Any] = {"size": self.theme.note, "color": self.theme.on_page(colour)}
        return self.axes[0].text(
            x, 0.995, words, va="top", transform=self.transFigure, **style, **more
        )

    def _grow(self, top: float = 0, bottom: float = 0) -> None:
        """Add inches to the margins, and leave the panels the size that they are."""
        old = self.get_figheight()
        new = old + top + bottom
        self.set_figheight(new)
        for axes in self.axes:
            x, y, width, height = axes.get_position().bounds
            axes.set_position((x, (y * old + bottom) / new, width, height * old / new))


def _prepare(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)
    if not rcParams["axes.grid"]:
        axes.grid(axis="y", alpha=setting("grid.alpha", 0.33))
    theme = theme_of(axes)
    # Ticks are made as they are needed, which may be after the user's `with` block has ended.
    for axis in axes.xaxis, axes.yaxis:
        tick = axis.majorTicks[0].label1
        axis.set_tick_params(
            labelsize=tick.get_fontsize(), labelcolor=theme.on_page(tick.get_color())
        )


def _wipe(axes: Axes) -> None:
    marks = [*axes.lines, *axes.collections, *axes.patches, *axes.images]
    for artist in [*marks, *axes.texts, *axes.artists]:
        artist.remove()
    axes.containers.clear()
    axes.relim()
    axes.autoscale()
