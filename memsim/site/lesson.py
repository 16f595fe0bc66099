"""Run a lesson's cells in this process, and turn each result into HTML."""

import ast
import contextlib
import html
import io
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets
import nbformat
from IPython.lib.pretty import pretty
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memsim.charts.style import Picture
from memsim.own_lesson.written import SUFFIX
from memsim.site import played
from memsim.site.charts import webp, with_charts
from memsim.site.frames import frames, packed
from memsim.site.markdown import anchor, to_html
from memsim.support.errors import MemsimError
from memsim.widgets.assets import STYLE
from memsim.widgets.diagnosis import Game
from memsim.widgets.markup import Html
from memsim.widgets.playground import Playground
from memsim.widgets.playground_layout import WORDS
from memsim.widgets.predict import Prediction
from memsim.widgets.screen import Live, Screen
from memsim.widgets.talk import Talk
from memsim.widgets.view import View

HERE = Path(__file__).parent
TEMPLATES = Environment(
    loader=FileSystemLoader([HERE, HERE.parent / "widgets"]),
    autoescape=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters["anchor"] = anchor
# A notebook folds these, since Run All Cells scrolls past them. The site has no need to.
_KEY_POINTS = r'(?s)(<h2 id="key-points">.*?</h2>)\s*<details><summary>.*?</summary>(.*?)</details>'


class Lesson:
    """A notebook. After `run`, `body` is its HTML and `views` holds the frames of its views."""

    def __init__(self, file: Path) -> None:
        try:
            self.cells = nbformat.read(file, as_version=4).cells
        except (ValueError, nbformat.ValidationError):
            raise MemsimError(f"{file} is not a valid notebook.") from None
        self.file = file
        self.page = f"{file.stem}.html"
        texts = "\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")
        heading = re.search(r"^# (.+)(?:\s+\*\*(.+\?)\*\*)?", texts, re.MULTILINE)
        self.title = _plain(heading[1]) if heading else file.stem.capitalize()
        self.question = heading and heading[2]
        self.has_heading = bool(heading)
        self.in_course = any("course" in _tags(cell) for cell in self.cells)
        self.needs_notebook = any("needs-notebook" in _tags(cell) for cell in self.cells)
        self.body = ""
        self._source = ""  # of the cell that is being run
        self.views: list[dict[str, Any]] = []
        self._parts: Any = TEMPLATES.get_template("parts.html").module

    def run(self, pages: dict[str, str]) -> None:
        """`pages` maps each notebook's name to its page, for links."""
        names: dict[str, Any] = {"__name__": "__main__", "display": print}
        blocks = []
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        for stored in self.file.parent.glob(f"*{SUFFIX}"):  # what a model wrote for a lesson
            shutil.copy(stored, scratch.name)
        with scratch as folder, contextlib.chdir(folder):
            for number, cell in enumerate([] if self.needs_notebook else self.cells, 1):
                try:
                    blocks.append(self._cell(cell, names, pages))
                except Exception as error:
                    raise MemsimError(
                        f"Nothing was exported, because cell {number} of {self.file} failed: "
                        f"{type(error).__name__}: {error}"
                    ) from error
        self.body = self._with_build_it_folded("\n".join(blocks))

    def _with_build_it_folded(self, body: str) -> str:
        part = r'(?s)<h2 id="build-it">.*?</h2>(.*?)(?=<h2 id=|\Z)'
        return re.sub(part, lambda found: str(self._parts.build_it(found[1])), body)

    def _cell(self, cell: Any, names: dict[str, Any], pages: dict[str, str]) -> str:
        tags = _tags(cell)
        if cell.cell_type == "markdown" and "notebook-only" in tags:
            heading = re.match("### .+", cell.source)
            shown = to_html(heading[0], pages) if heading else ""
            return shown and str(self._parts.in_the_notebook(shown, self.file.name))
        if cell.cell_type == "markdown":
            words = to_html(cell.source, pages, cell.get("attachments", {}))
            if "idea.png" in cell.get("attachments", {}):
                words = re.sub("<p><img.*?</p>", lambda img: self._parts.idea(img[0]), words)
            words = re.sub(_KEY_POINTS, r"\1\2", words)
            words = f'<div class="m-explanation">{words}</div>' if "answer" in tags else words
            return words + (str(self._parts.cost_table()) if "cost-table" in tags else "")
        if cell.cell_type != "code":
            return ""
        if "notebook-only" in tags:  # a later cell may need what it defines
            with contextlib.redirect_stdout(io.StringIO()):
                exec(cell.source, names)
            return ""
        folded = cell.metadata.get("jupyter", {}).get("source_hidden")
        return str(self._parts.cell("" if folded else cell.source, self._run(cell.source, names)))

    def _run(self, source: str, names: dict[str, Any]) -> str:
        shown: list[str] = []
        printed = io.StringIO()

        def display(*results: object) -> None:
            if printed.getvalue():
                shown.append(self._parts.printed(printed.getvalue()))
                printed.seek(printed.truncate(0))
            shown.extend(self._html(result) for result in results if result is not None)

        names["display"] = display
        self._source = source
        tree = ast.parse(source)
        last: Any = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
        with contextlib.redirect_stdout(printed):
            exec(compile(tree, "<cell>", "exec"), names)
            result = last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), names)
        display(None if source.rstrip().endswith(";") else result)
        return "".join(shown)

    def _keep(self, drawn: list[str]) -> int:
        """Store some frames in the page, and return the number by which its script finds them."""
        self.views.append(packed(drawn))
        return len(self.views) - 1

    def _html(self, result: Any) -> str:
        parts = self._parts
        if isinstance(result, Prediction):
            inside = "".join(map(self._html, result.results))
            return result.question.over(inside, f"{self.page} {self._source}")
        if isinstance(result, Playground):
            views = [parts.view(one, self._keep(one.drawn)) for one in played.presets(result)]
            return self._html(result.talk) + str(parts.playground(WORDS, views))
        if isinstance(result, Talk):
            steps = played.tour(result)
            return str(parts.view(steps, self._keep(steps.drawn)))
        if isinstance(result, Game):
            game, requests = played.game()
            return str(parts.game(game, self._keep(requests)))
        if isinstance(result, View) and (found := frames(result)):
            return str(parts.view(found, self._keep(found.drawn)))
        if isinstance(result, Live | Screen):
            shown = result.still() if isinstance(result, Live) else result.shown
            return with_charts(shown)
        if isinstance(result, Picture | Html):
            return with_charts([result])
        if isinstance(result, ipywidgets.Widget):
            return "".join(map(self._html, getattr(result, "children", ())))
        if markup := getattr(result, "_repr_html_", str)():
            markup = markup.removeprefix(STYLE)
            return re.sub("<td>(&lt;NA&gt;|NaN)</td>", "<td>–</td>", markup)
        if hasattr(result, "savefig"):  # a figure that a lesson draws for itself
            result.savefig(file := io.BytesIO(), format="png")
            alt = html.escape(repr(result))
            return f'<img class="m-chart" alt="{alt}" {webp(file.getvalue())}>'
        return str(parts.printed(pretty(result)))


def _plain(heading: str) -> str:
    return html.unescape(re.sub("</?span>", "", heading)).strip()


def _tags(cell: Any) -> Sequence[str]:
    return list(cell.metadata.get("tags", ()))
