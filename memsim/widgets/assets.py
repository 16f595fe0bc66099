"""The style sheet and the scripts, as text to put in a page."""

import re
from pathlib import Path

import anywidget

HERE = Path(__file__).parent


def _compact(css: str) -> str:
    return re.sub(r"\s+", " ", re.sub(r"/\*.*?\*/", "", css, flags=re.DOTALL)).strip()


def script(*files: str) -> str:
    """Several files as one module, since a widget cannot import another file."""
    return "\n".join((HERE / file).read_text(encoding="utf-8") for file in files)


CSS = _compact((HERE / "style.css").read_text(encoding="utf-8"))
STYLE = f"<style data-memsim>{CSS}</style>"


class Styled(anywidget.AnyWidget):
    """A widget that brings the style sheet with it."""

    _css = CSS
