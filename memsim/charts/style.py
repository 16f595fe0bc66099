"""One look for every chart: a colour, marker and dash for each mechanism, and a reusable figure."""

import io
import re
import warnings
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from PIL import Image

from memsim.charts.fonts import FAMILIES, NO_FONT, drawable
from memsim.charts.renderer import Renderer

WIDTH, DPI = 9.0, 96  # fits a notebook on a 1280x720 screen
FONT = 11
INK = "#222222"
GREY = "#767676"
WARNING = "#B2182B"
TOKENIZER = re.compile(r"\b(gpt2|\w+k_[a-z]+) (?=tokens)")


class Look(NamedTuple):
    colour: str
    marker: str
    dash: Any


# The colours are from Okabe and Ito's and Paul Tol's palettes for colour-blind readers.
LOOKS = {
    "system": Look("#999999", "h", "-"),
    "extra": Look("#BBBBBB", "H", ":"),
    "full": Look("#8C613C", "p", "-"),
    "window": Look("#0072B2", "s", "--"),
    "restart": Look("#56B4E9", "<", (0, (1, 1))),
    "summary": Look("#E69F00", "D", "-."),
    "facts": Look("#009E73", "^", (0, (5, 1))),
    "search": Look("#CC79A7", "o", (0, (3, 1, 1, 1, 1, 1))),
    "semantic": Look("#D55E00", "P", (0, (2, 2))),
    "tuned": Look("#332288", "*", (0, (6, 2, 1, 2))),
    "clear": Look("#117733", ">", (0, (4, 2))),
    "compact": Look("#AA3377", "X", (0, (6, 1, 1, 1))),
    "model_summary": Look("#994F00", "d", (0, (7, 2))),
    "model_facts": Look("#225555", "v", (0, (3, 1))),
    "tool output": Look("#6699CC", "H", (0, (1, 2))),
    "question": Look("#DDCC77", "8", ":"),
}
# A layer of an account's request looks like the mechanism that it is made of.
LOOKS |= {
    "rules": LOOKS["system"],
    "instructions": LOOKS["summary"],
    "saved memories": LOOKS["facts"],
    "past chats": LOOKS["search"],
    "files": LOOKS["full"],
    "current chat": LOOKS["window"],
}
OTHERS = [
    Look("#882255", "v", "-"),
    Look("#44AA99", ">", "--"),
    Look("#999933", "X", "-."),
    Look("#AA4499", "d", ":"),
]
# On screen, for the names that mean nothing to a newcomer, or the wrong thing.
_SPOKEN = {
    "system": "system prompt",
    "question": "new message",
    "extra": "tool definitions",
    "full": "full history",
    "semantic": "search by meaning",
    "model_summary": "summary (large model)",
    "model_facts": "facts (large model)",
    "clear": "clearing",
    "clear (in_steps)": "clearing in batches",
    "window (drop=0.5)": "window, dropping half",
    "compact": "compaction",
    "model_compact": "compaction (large model)",
    "rules": "system prompt",
    "instructions": "custom instructions",
}
_COUNTED_BY = {"o200k_base": "recent", "cl100k_base": "2023", "gpt2": "2019"}


def spoken(name: str) -> str:
    return _SPOKEN.get(name, name)


def with_writer(name: str, by_rules: object) -> str:
    """A label that the user may have chosen, saying so if rules wrote the summaries or facts."""
    return f"{name} (rules)" if by_rules and "rules" not in name else name


def counted_as(unit: str) -> str:
    """Small print for a unit, such as "o200k_base tokens"."""
    when = _COUNTED_BY.get(unit.removesuffix(" tokens"))
    return f"tokens as OpenAI's {when} models count them" if when else f"counted in {unit}"


def look(name: str) -> Look:
    """How a mechanism is drawn. Any other name gets a look of its own, always the same."""
    return LOOKS.get(name) or OTHERS[zlib.crc32(name.encode()) % len(OTHERS)]


def looks(names: list[str]) -> list[Look]:
    """The looks for several series on one chart, with no two alike while there are spares."""
    chosen: list[Look] = []
    for name in names:
        spare = (other for other in [look(name), *OTHERS] if other not in chosen)
        chosen.append(next(spare, look(name)))
    return chosen


def in_order(names: Iterable[str]) -> list[str]:
    """Parts in one fixed order, so that a stack or a legend holds still as a slider moves."""
    known = list(LOOKS)
    return sorted(names, key=lambda name: known.index(name) if name in LOOKS else len(known))


def label(text: str, longest: int = 60) -> str:
    """A user's text as a chart label: on one line, shortened, and with `$` as a dollar sign."""
    text = " ".join(text.split())
    if len(text) > longest:
        text = text[: longest - 1].rstrip() + "…"
    # A legend skips a label that starts with "_", so put a space of no width before it.
    return ("\u200b" if text.startswith("_") else "") + drawable(text).replace("$", r"\$")


class Picture(Figure):
    """A figure that shows itself in a notebook. It is white, so it reads in the dark theme too."""

    def __init__(self) -> None:
        super().__init__(dpi=DPI, facecolor="white")
        FigureCanvasAgg(self)
        self.renderer: Any = None

    def draw(self, renderer: Any) -> None:
        if len(FAMILIES) > 1:
            for words in self.findobj(Text):
                words.set_fontfamily(FAMILIES)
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
        image = Image.frombuffer("RGBA", size, self.renderer.buffer_rgba()).convert("RGB")
        image.save(file := io.BytesIO(), "png", compress_level=2)
        return file.getvalue()

    _repr_png_ = png

    def __repr__(self) -> str:
        return f"<Chart: {self.axes[0].get_title('left') if self.axes else 'empty'}>"


def panels(
    figure: Picture | None,
    count: int = 1,
    *,
    width: float = WIDTH,
    height: float = 3.4,
    left: float = 1.0,
    right: float = 0.2,
    bottom: float = 0.9,
    gap: float = 1.1,
) -> tuple[Picture, list[Axes]]:
    """A figure with `count` empty panels side by side. All sizes are in inches.

    Given the figure that it returned before, it wipes the data and keeps the axes. That, with
    fixed margins, is what makes a slider quick.
    """
    figure = figure or Picture()
    figure.set_size_inches(width, height)
    figure.legends.clear()
    if len(figure.axes) != count:
        figure.clear()
        for _ in range(count):
            _prepare(figure.add_axes((0, 0, 1, 1)))
    each = (width - left - right - gap * (count - 1)) / count
    for n, axes in enumerate(figure.axes):
        across = (left + n * (each + gap)) / width
        axes.set_position((across, bottom / height, each / width, 1 - (bottom + 0.4) / height))
        for artist in [*axes.lines, *axes.collections, *axes.patches, *axes.texts, *axes.images]:
            artist.remove()
        axes.containers.clear()
        axes.relim()
        axes.autoscale()
    return figure, figure.axes


def describe(axes: Axes, title: str, x: str, y: str) -> None:
    """Say what a panel shows, and the unit on each axis. A tokenizer's name is small print."""
    if named := TOKENIZER.search(f"{title} {x} {y}"):
        title, x, y = (TOKENIZER.sub("", words) for words in (title, x, y))
        name_the_unit(axes, f"{named[1]} tokens")
    axes.set_title(title, loc="left", y=1.0, fontsize=FONT + 1, fontweight="bold", color=INK)
    axes.set_xlabel(x, fontsize=FONT)
    axes.set_ylabel(y, fontsize=FONT)


def name_the_unit(axes: Axes, unit: str) -> None:
    figure = axes.figure
    if not any(note.get_gid() == "unit" for each in figure.axes for note in each.texts):
        corner: dict[str, Any] = {"ha": "right", "va": "top", "transform": figure.transFigure}
        axes.text(0.995, 0.995, counted_as(unit), size=FONT - 3, color=GREY, gid="unit", **corner)


def legend(figure: Picture, columns: int = 5) -> None:
    """One legend under the panels for all that has a label, clear of the data."""
    entries: dict[tuple[str, str], Any] = {}
    for axes in figure.axes:
        for handle, name in zip(*axes.get_legend_handles_labels(), strict=True):
            # Two names that cannot be drawn may read the same, and only their colours differ.
            colour = getattr(handle, "get_color", str)() if NO_FONT in name else ""
            entries[name, str(colour)] = handle
    if entries:
        figure.legend(
            list(entries.values()),
            [name for name, _ in entries],
            loc="lower center",
            ncols=columns,
            frameon=False,
            fontsize=FONT - 1,
            borderaxespad=0.1,
            columnspacing=1.2,
            handletextpad=0.5,
        )


def _prepare(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_facecolor("white")
    axes.tick_params(labelsize=FONT - 1)
    axes.set_axisbelow(True)
    axes.grid(axis="y", color="#E5E5E5")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
        axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
