"""Each chart twice: as it was drawn, and laid out again for a phone."""

import base64
import copy
import html
import io
import textwrap
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

from memsim.charts.legends import NAMED
from memsim.charts.picture import DPI
from memsim.charts.style import FONT, Picture
from memsim.charts.theme import theme_of
from memsim.widgets.screen import Shown

WIDTH = 3.75  # inches, which is 360 pixels
SHARPER = 1.5  # pixels drawn for each one shown, since a phone's are small
LINE = 0.17  # inches of height for a line of text


def with_charts(items: Iterable[Shown]) -> str:
    """Pictures and HTML as HTML, in which the browser picks the layout that suits its width."""
    return "".join(_both(item) if isinstance(item, Picture) else item for item in items)


def webp(png: bytes, name: str = "src", scale: float = 1) -> str:
    """An image's attributes. WebP takes a third of the space, and the size is known beforehand."""
    image = Image.open(io.BytesIO(png))
    image.save(file := io.BytesIO(), "webp", lossless=True, method=1, quality=20)
    source = f"data:image/webp;base64,{base64.b64encode(file.getvalue()).decode()}"
    width, height = (round(pixels / scale) for pixels in image.size)
    return f'width="{width}" height="{height}" {name}="{source}"'


def narrow(wide: Picture) -> Picture:
    """A copy with its panels one above another, and its words wrapped but no smaller."""
    figure = copy.deepcopy(wide, {id(wide.renderer): None})
    FigureCanvasAgg(figure)
    panels = figure.axes
    drawn = [axes.bbox.height / figure.dpi / wide.scale for axes in panels]
    grid = figure.add_gridspec(len(figure.axes))
    for place, axes in enumerate(panels):
        if not len(axes.get_yticks()):  # it shared the names of the first panel's rows
            axes.set_yticks(panels[0].get_yticks(), _words(panels[0].get_yticklabels()))
            axes.grid(False)
        axes.set_subplotspec(grid[place])
        axes.set_in_layout(True)
        axes.tick_params(labelleft=True)
    scale = wide.scale  # a larger font is laid out on a larger figure, which has as many pixels
    height = sum(_wrap(axes, scale, inches) for axes, inches in zip(panels, drawn, strict=True))
    notes = [t for axes in panels for t in axes.texts if t.get_transform() is figure.transFigure]
    if old := next(iter(figure.legends), None):
        names = _words(old.get_texts())
        across = 2 if max(len(line) for name in names for line in name.split("\n")) < 22 else 1
        figure.legends.clear()
        style: dict[str, Any] = {"frameon": False, "columnspacing": 1}
        style |= {"fontsize": (FONT - 1.5) * scale, "labelcolor": old.get_texts()[0].get_color()}
        handles = filter(None, old.legend_handles)
        figure.legend(list(handles), names, loc="outside lower center", ncols=across, **style)
        height += 0.2 * -(-sum(name.count("\n") + 1 for name in names) // across)
    for note in notes:
        note.set(text=_filled(note.get_text(), 54), x=0.01, ha="left", in_layout=False)
    *tops, lines = accumulate((note.get_text().count("\n") + 1 for note in notes), initial=0)
    height += LINE * lines
    for top, note in zip(tops, notes, strict=True):
        note.set_y(1 - LINE * (top + 0.2) / height)
    figure.set(size_inches=(WIDTH * scale, height * scale), dpi=DPI * SHARPER / scale)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - LINE * lines / height))
    return figure


def _wrap(axes: Axes, scale: float, drawn: float) -> float:
    """Wrap a panel's words, and return the height that it then needs. It was `drawn` this high."""
    rows = _words(axes.get_yticklabels())
    columns = _words(axes.get_xticklabels())
    height, letters = (3.4 if axes.artists else drawn), 30  # labels among the data need room
    if any(map(str.isalpha, "".join(rows))):
        rows = [_filled(row, 19) for row in rows]
        letters = 21
        axes.set_yticks(axes.get_yticks(), rows, fontsize=(FONT - 2) * scale, linespacing=1.0)
        tall = [row.count("\n") + 1 for row in rows]
        height = max(drawn, len(rows) * (0.1 + LINE * (max(tall) + sum(tall) / len(tall)) * 0.42))
    if columns and all(name[:1].isalpha() for name in columns):
        axes.set_xticks(axes.get_xticks(), [_filled(name, 30) for name in columns], rotation=90)
        height += 1
    elif len(max(columns, key=len, default="")) > 3:
        axes.locator_params(axis="x", nbins=3)
    if beside := [text for text in axes.texts if text.get_gid() == NAMED]:
        letters -= 6
        for text in beside:
            lines = [_filled(line, 15) for line in text.get_text().splitlines()]
            text.set(text="\n".join(lines), size=(FONT - 2.5) * scale, linespacing=0.95)
    size, colour = (FONT - 1) * scale, theme_of(axes).ink
    title = _filled(axes.get_title("left"), letters)
    axes.set_title(title, loc="left", y=1.0, fontsize=size, fontweight="bold", color=colour)
    axes.set_xlabel(_filled(axes.get_xlabel(), letters + 4), fontsize=size)
    axes.set_ylabel(_filled(axes.get_ylabel(), 26), fontsize=size)
    return height + 0.75 + LINE * (title + axes.get_xlabel()).count("\n")


def _words(texts: Iterable[Text]) -> list[str]:
    return [text.get_text() for text in texts]


def _filled(words: str, letters: int) -> str:
    return textwrap.fill(" ".join(words.split()), letters)


def _both(picture: Picture) -> str:
    small = webp(narrow(picture).png(), "srcset", SHARPER)
    kind = ' class="m-chart"' * picture.is_light
    large = f'<img{kind} alt="{html.escape(repr(picture)[1:-1])}" {webp(picture.png())}>'
    source = f'<source media="(max-width: 640px)" {small}>'
    return f"<picture>{source}{large}</picture>"
