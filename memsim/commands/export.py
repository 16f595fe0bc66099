"""The lessons as static HTML, from their saved outputs. The pages need no network."""

import base64
import html
import io
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

import nbformat
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import math_to_image
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from memsim._support.downloads import write_whole
from memsim._support.errors import MemsimError
from memsim.commands.lessons import lesson_files
from memsim.commands.output import one_line

MARK = '<meta content="memsim" name="generator"/>'  # only a page that has it is ever replaced

# JupyterLab's look, less the scripts that it would load from the internet.
TEMPLATE = """
{% extends "lab/index.html.j2" %}
{% block html_head_js %}{{ resources.mark }}<link rel="icon" href="data:,">{% endblock %}
{% block jupyter_widgets %}{% endblock %}
{% block html_head_js_mathjax %}{% endblock %}
{% block html_head_js_mermaidjs %}{% endblock %}
{% block html_head_css %}<style>
main { max-width: 64rem; margin: auto }
.jp-Notebook .jp-Cell .jp-InputPrompt, .jp-Notebook .jp-Cell .jp-OutputPrompt { display: none }
.jp-InputArea-editor pre { white-space: pre-wrap }
</style>{% endblock %}
"""
INTRODUCTION = (
    "# memsim\n\nWhy a chat assistant remembers, forgets and costs what it does. These pages show "
    "each lesson with still pictures. To move the sliders, run `memsim lab`.\n\n"
)


def export(options: Namespace) -> None:
    folder = Path(options.folder).expanduser()
    lessons = {file: _read(file) for file in lesson_files()}
    pages = {file.name: f"{file.stem}.html" for file in lessons}
    for name in ["index.html", *pages.values()]:
        if (folder / name).exists() and MARK.encode() not in (folder / name).read_bytes():
            raise MemsimError(f"{folder / name} is not from an export. Choose another folder.")

    exporter = HTMLExporter(
        raw_template=TEMPLATE, filters={"markdown2html": lambda text: _markdown(text, pages)}
    )
    exporter.log.disabled = True  # it warns about each picture's alternative text

    def write(name: str, notebook: Any) -> None:
        page, _ = exporter.from_notebook_node(notebook, {"mark": MARK})
        write_whole(folder / name, page.encode("utf-8"))

    links = [f"[{_title(notebook, file)}]({file.name})" for file, notebook in lessons.items()]
    for place, (file, notebook) in enumerate(lessons.items()):
        before = [f"Previous: {link}" for link in links[:place][-1:]]
        after = [f"Next: {link}" for link in links[place + 1 :][:1]]
        menu = " · ".join(["[All lessons](index.html)", *before, *after])
        notebook.metadata["title"] = _title(notebook, file)
        cells = [cell for cell in notebook.cells if "claims" not in cell.metadata.get("tags", ())]
        notebook.cells = [_text_cell(menu, "top"), *cells, _text_cell(menu, "bottom")]
        write(pages[file.name], notebook)
    index = _text_cell(INTRODUCTION + "\n".join(f"- {link}" for link in links), "index")
    write("index.html", nbformat.v4.new_notebook(cells=[index], metadata={"title": "memsim"}))
    print(one_line(f"Wrote {len(lessons)} pages. Open {(folder / 'index.html').resolve()}"))


def _read(file: Path) -> Any:
    try:
        notebook = nbformat.read(file, as_version=4)
    except (ValueError, nbformat.ValidationError):
        raise MemsimError(f"{file} is not a valid notebook.") from None
    # A lesson that was run and saved in JupyterLab holds live widgets beside the still pictures.
    notebook.metadata.pop("widgets", None)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    return notebook


def _title(notebook: Any, file: Path) -> str:
    texts = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", texts, re.MULTILINE)
    return heading[1].strip() if heading else file.stem.capitalize()


def _text_cell(text: str, name: str) -> Any:
    return nbformat.v4.new_markdown_cell(text, id=f"memsim-{name}")


def _markdown(text: str, pages: dict[str, str]) -> str:
    return str(MarkdownWithMath(renderer=_Renderer(pages)).render(text))


class _Renderer(IPythonRenderer):
    """Markdown with its links pointed at the exported pages, and its formulas as pictures."""

    def __init__(self, pages: dict[str, str]) -> None:
        super().__init__(escape=False)
        self.pages = {**pages, "index.html": "index.html", "": ""}

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, hash_sign, section = url.removeprefix("./").partition("#")
        if file in self.pages:
            url = self.pages[file] + hash_sign + section
        elif "://" not in url:  # a file of the project that is not exported
            name = html.escape(file.removeprefix("../"))
            return text if name in text else f"{text} (<code>{name}</code>)"
        return str(super().link(text, url, title))

    def inline_math(self, body: str) -> str:
        picture, font = io.BytesIO(), FontProperties(size=12, math_fontfamily="cm")
        try:
            depth = math_to_image(f"${' '.join(body.split())}$", picture, font, format="svg")
        except ValueError:  # more TeX than matplotlib knows
            return f"<code>{html.escape(body)}</code>"
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
        style = f"margin: 0; vertical-align: {-depth}pt"
        return f'<img alt="{html.escape(body)}" style="{style}" src="{source}">'

    def block_math(self, body: str) -> str:
        return f'<span style="display: block; text-align: center">{self.inline_math(body)}</span>'
