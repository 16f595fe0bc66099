"""A small chat product made of widgets, with the request behind each message beside it."""

from memsim.widgets.product.app import App, practice_account
from memsim.widgets.product.pictures import listing, show

__all__ = ["App", "listing", "practice_account", "show"]
