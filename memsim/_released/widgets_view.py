"""Names that `memsim.widgets.view` once defined, and still answers to."""

from collections.abc import Iterator

import ipywidgets

from memsim.widgets.markup import Html as Html
from memsim.widgets.screen import WIDGET_VIEW as WIDGET_VIEW
from memsim.widgets.screen import Live as Live
from memsim.widgets.screen import Screen as Screen
from memsim.widgets.screen import Shown as Shown
from memsim.widgets.screen import as_html as as_html
from memsim.widgets.view import View


def views_in(result: object) -> Iterator[View]:
    """Every View in a cell's result, those behind a prediction included."""
    if isinstance(result, View):
        yield result
    elif isinstance(result, ipywidgets.Box):
        for child in getattr(result, "results", result.children):
            yield from views_in(child)
