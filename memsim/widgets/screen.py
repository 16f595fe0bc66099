"""How results reach the page: live on a Screen, and as a still in a saved notebook."""

import base64
import html
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
from IPython.display import display
from traitlets import Unicode

from memsim.charts.style import Picture
from memsim.widgets.markup import Html

Shown = Picture | str  # a string is HTML
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
HERE = Path(__file__).parent
STILL_STYLE = f"<style>{(HERE / 'still.css').read_text(encoding='utf-8')}</style>"
_WAKE = "<p><i>This is a saved still. To bring it to life, choose Run ▸ Run All Cells.</i></p>"


class Page(anywidget.AnyWidget):
    """HTML that scrolls to the message that matters, and keeps the reader's place."""

    _esm = HERE / "page.js"
    _css = HERE / "page.css"
    value = Unicode().tag(sync=True)


class Live(ipywidgets.VBox):
    """A box of widgets with a still form, for a notebook that is read without being run."""

    def still(self) -> Sequence[Shown]:
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        # A saved widget is only an error message once its kernel has gone, and it would win over
        # a still in the same output. So each gets its own, and still.css shows one of them.
        self.add_class("memsim-live")
        bundle = self._repr_mimebundle_()
        display({WIDGET_VIEW: bundle.pop(WIDGET_VIEW)}, bundle, raw=True)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        still = f'<div class="memsim-still">{_WAKE}{as_html(self.still())}</div>{STILL_STYLE}'
        plain = {"text/plain": "<Interactive view>", "text/html": Html(still)._repr_html_()}
        return {**super()._repr_mimebundle_(**options), **plain}


class Screen(ipywidgets.VBox):
    """Shows pictures and HTML, changing each widget's content so that nothing flickers."""

    def __init__(self) -> None:
        super().__init__(layout={"min_width": "0"})
        self.shown: list[Shown] = []
        self.children: Sequence[Any] = ()

    def show(self, result: Shown | Sequence[Shown]) -> None:
        self.shown = [result] if isinstance(result, Picture | str) else list(result)
        spare = list(self.children)
        widgets = []
        for item in self.shown:
            kind: Any = ipywidgets.Image if isinstance(item, Picture) else Page
            widget = spare.pop(0) if spare and isinstance(spare[0], kind) else kind()
            if isinstance(item, Picture):
                widget.layout.width = f"{item.bbox.width:.0f}px"  # or Voila stretches it
                widget.layout.max_width = "100%"
                widget.layout.margin = "0"
                widget.value = item.png()
            else:
                widget.value = Html(item)._repr_html_()
            widgets.append(widget)
        self.children = widgets
        for widget in spare:
            widget.close()


def as_html(items: Iterable[Shown]) -> Html:
    """Pictures and HTML as one piece of HTML that needs no kernel."""
    return Html("".join(_image(item) if isinstance(item, Picture) else item for item in items))


def _image(picture: Picture) -> str:
    source = f"data:image/png;base64,{base64.b64encode(picture.png()).decode()}"
    return f'<img alt="{html.escape(repr(picture)[1:-1])}" style="max-width:100%" src="{source}">'
