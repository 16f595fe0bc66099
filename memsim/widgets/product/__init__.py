"""A small chat product made of widgets, with the request behind each message beside it."""

from memsim.widgets.product.app import App
from memsim.widgets.product.pictures import listing, show

__all__ = ["App", "listing", "show"]
