"""How results reach the page: live on a Screen, and as a still in a saved notebook."""

import base64
import html
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import ipywidgets
from IPython.display import display
from traitlets import Unicode

from memsim.charts.style import Picture
from memsim.support.notices import notebook_shell
from memsim.widgets.assets import Styled, script
from memsim.widgets.markup import Html, joined

Shown = Picture | str  # a string is HTML
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WAKE = '<p class="m-quiet m-wake">To use the controls, choose Run ▸ Run All Cells at the top.</p>'


class Page(Styled):
    """HTML that can be redrawn."""

    _esm = script("page.js")
    value = Unicode().tag(sync=True)


class Attendant(Styled):
    """Answers the browser after each press, so that the page can say when Python has not."""

    _esm = script("numbers.js", "attendant.js")

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(lambda *_: self.send({}))


class Live(ipywidgets.VBox):
    """A box of widgets with a still form, for a notebook that is read without being run."""

    def still(self) -> Sequence[Shown]:
        raise NotImplementedError

    def saved(self) -> Html:
        """The still, as a saved notebook shows it."""
        return joined([as_html(self.still()), WAKE])

    def _ipython_display_(self) -> None:
        # A saved widget is only an error message once its kernel has gone, and it would win over
        # a still in the same output. So each gets its own, and style.css shows one of them.
        live = ipywidgets.VBox([self, Attendant()]).add_class("memsim-live")
        still = Html(f'<div class="m-still m-stack">{self.saved()}</div>')
        display(
            {WIDGET_VIEW: live._repr_mimebundle_()[WIDGET_VIEW]},
            {"text/plain": "<Interactive view>", "text/html": still._repr_html_()},
            raw=True,
        )


class Screen(ipywidgets.VBox):
    """Shows pictures and HTML, changing each widget's content so that nothing flickers."""

    def __init__(self, result: Shown | Sequence[Shown] = ()) -> None:
        super().__init__()
        self.shown: list[Shown] = []
        self.children: Sequence[Any] = ()
        self.show(result)

    def show(self, result: Shown | Sequence[Shown]) -> None:
        self.shown = [result] if isinstance(result, Picture | str) else list(result)
        spare = list(self.children)
        widgets = []
        for item in _with_html_joined(self.shown):
            kind: Any = ipywidgets.Image if isinstance(item, Picture) else Page
            widget = spare.pop(0) if spare and isinstance(spare[0], kind) else kind()
            if isinstance(item, Picture):
                widget.width = f"{item.bbox.width:.0f}"
                (widget.add_class if item.is_light else widget.remove_class)("m-chart")
                widget.value = item.png()
            else:
                widget.value = str(item)
            widgets.append(widget)
        self.children = widgets
        for widget in spare:
            widget.close()


def as_html(items: Iterable[Shown]) -> Html:
    """Pictures and HTML as one piece of HTML that needs no kernel."""
    return joined(_image(item) if isinstance(item, Picture) else item for item in items)


def show_charts_in_the_theme() -> None:
    """In a notebook, show a chart that stands alone as HTML too, so that it can turn dark."""
    if formatter := getattr(notebook_shell(), "display_formatter", None):
        formatter.formatters["text/html"].for_type(Picture, lambda it: as_html([it])._repr_html_())


def _with_html_joined(items: Iterable[Shown]) -> list[Shown]:
    together: list[Shown] = []
    for are_pictures, alike in groupby(items, lambda item: isinstance(item, Picture)):
        some = list(alike)
        together += some if are_pictures else [as_html(some)]
    return together


def _image(picture: Picture) -> str:
    source = f"data:image/png;base64,{base64.b64encode(picture.png()).decode()}"
    kind = ' class="m-chart"' * picture.is_light
    size = f'width="{picture.bbox.width:.0f}"'
    return f'<img{kind} alt="{html.escape(repr(picture)[1:-1])}" {size} src="{source}">'
