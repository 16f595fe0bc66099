"""Run a lesson's cells in this process, and turn each result into HTML."""

import ast
import base64
import contextlib
import html
import io
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets
import nbformat
from IPython.lib.pretty import pretty
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memsim._support.errors import MemsimError
from memsim.charts.style import Picture
from memsim.commands.site import wording
from memsim.commands.site.frames import frames, packed, smaller
from memsim.commands.site.markdown import to_html
from memsim.widgets.markup import Html, prose
from memsim.widgets.predict import Prediction
from memsim.widgets.screen import Live, Screen, as_html
from memsim.widgets.view import View

HERE = Path(__file__).parent
MESSAGE = re.compile(r'"[A-Z][^"\n]* [^"\n]*[.!]"')
TEMPLATES = Environment(
    loader=FileSystemLoader([HERE, HERE.parents[1] / "widgets"]),
    autoescape=True,
    undefined=StrictUndefined,
)


class Lesson:
    """A notebook. After `run`, `body` is its HTML and `views` holds the frames of its views."""

    def __init__(self, file: Path) -> None:
        try:
            self.cells = nbformat.read(file, as_version=4).cells
        except (ValueError, nbformat.ValidationError):
            raise MemsimError(f"{file} is not a valid notebook.") from None
        self.file, self.page = file, f"{file.stem}.html"
        texts = "\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        heading = re.search(r"^# (.+)(?:\s+\*\*(.+\?)\*\*)?", texts, re.MULTILINE)
        self.title = heading[1].strip() if heading else file.stem.capitalize()
        self.question, self.has_heading = heading and heading[2], bool(heading)
        self.body = ""
        self.views: list[dict[str, Any]] = []
        self._parts: Any = TEMPLATES.get_template("parts.html").module
        self._working: list[str] = []  # the names of the controls that work on the page

    def run(self, pages: dict[str, str]) -> None:
        """`pages` maps each notebook's name to its page, for links."""
        names: dict[str, Any] = {"__name__": "__main__"}
        drawn = {}
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        with scratch as folder, contextlib.chdir(folder):
            for number, cell in enumerate(self.cells, 1):
                tags = cell.metadata.get("tags", ())
                if cell.cell_type != "code" or "claims" in tags:
                    continue
                try:
                    drawn[number] = self._cell(cell.source, names, tags)
                except Exception as error:
                    raise MemsimError(
                        f"Nothing was exported, because cell {number} of {self.file} failed: "
                        f"{type(error).__name__}: {error}"
                    ) from error
        blocks = [
            to_html(wording.for_readers(cell.source, self._working), pages)
            if cell.cell_type == "markdown"
            else drawn.get(number, "")
            for number, cell in enumerate(self.cells, 1)
        ]
        self.body = wording.fold_exercises("\n".join(blocks))

    def _cell(self, source: str, names: dict[str, Any], tags: Sequence[str] = ()) -> str:
        shown: list[str] = []
        printed = io.StringIO()

        def display(*results: object) -> None:
            if printed.getvalue():
                shown.append(self._parts.printed(printed.getvalue()))
                printed.seek(printed.truncate(0))
            shown.extend(self._html(result) for result in results if result is not None)

        names["display"] = display
        tree = ast.parse(source)
        last = tree.body[-1] if tree.body else None
        with contextlib.redirect_stdout(printed):
            if isinstance(last, ast.Expr):
                tree.body.pop()
            exec(compile(tree, "<cell>", "exec"), names)
            result = None
            if isinstance(last, ast.Expr):
                result = eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)
        display(None if source.rstrip().endswith(";") else result)
        # A picture speaks for itself, unless the code holds the messages that it is about.
        folded = isinstance(result, Live | Picture | Html) or not (shown or "mechanism" in tags)
        folded &= ".send(" not in source and len(MESSAGE.findall(source)) < 2
        source = re.sub(r"\A(?:(?:import|from) [^(\n]*(?:\([^)]*\))?(?:\n+|\Z))+", "", source)
        return "" if "question" in tags else str(self._parts.cell(source, folded, "".join(shown)))

    def _html(self, result: Any) -> str:
        parts = self._parts
        if isinstance(result, Prediction):
            question, inside = result.question, "".join(map(self._html, result.results))
            why = wording.for_readers(question.why, self._working, markup=False)
            asked = prose(f"**Predict:** {question.text}")
            return str(parts.prediction(question, asked, prose(why), inside))
        if isinstance(result, View) and (found := frames(result)):
            self.views.append(packed(found.drawn))
            self._working.append(found.name)
            return str(parts.view(found, len(self.views) - 1))
        if isinstance(result, Live):
            still = smaller(as_html(result.still()))
            if type(result) is View and not result.controls:
                return f'<div class="frame">{still}</div>'
            return str(parts.still("" if wording.JUPYTER.search(still) else still))
        if isinstance(result, Screen | Picture):
            return smaller(as_html(result.shown if isinstance(result, Screen) else [result]))
        if isinstance(result, ipywidgets.Widget):
            return "".join(map(self._html, getattr(result, "children", ())))
        if markup := getattr(result, "_repr_html_", str)():
            return smaller(markup)
        if hasattr(result, "savefig"):  # a figure that a lesson draws for itself
            result.savefig(file := io.BytesIO(), format="png")
            source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
            return smaller(f'<img alt="{html.escape(repr(result))}" src="{source}">')
        return str(parts.printed(pretty(result)))
