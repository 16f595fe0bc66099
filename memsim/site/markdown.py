"""A lesson's Markdown as HTML that needs no script."""

import base64
import html
import io
import re
from typing import Any

import mistune
from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import math_to_image
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


def to_html(text: str, pages: dict[str, str], attachments: Any = None) -> str:
    return str(MarkdownWithMath(renderer=_Renderer(pages, attachments or {})).render(text))


def doc_to_html(text: str, pages: dict[str, str]) -> str:
    """A page of the manual, in which a dollar sign is never the start of a formula."""
    return str(mistune.create_markdown(renderer=_Renderer(pages, {}), plugins=["table"])(text))


def anchor(heading: str) -> str:
    """As GitHub makes it, so that the manual's links work in both places."""
    return re.sub(r"[^\w\- ]", "", re.sub("<.*?>", "", heading).lower()).strip().replace(" ", "-")


class _Renderer(IPythonRenderer):
    """Markdown with its links pointed at the exported pages, and its formulas as pictures."""

    def __init__(self, pages: dict[str, str], attachments: Any) -> None:
        super().__init__(escape=False, exclude_anchor_links=True, attachments=attachments)
        self.pages = {**pages, "index.html": "index.html", "": ""}

    def heading(self, text: str, level: int, **_: Any) -> str:
        return f'<h{level} id="{anchor(html.unescape(text))}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, hash_sign, section = url.removeprefix("./").partition("#")
        if "://" not in url and (name := file.rpartition("/")[2]) in self.pages:
            url = self.pages[name] + hash_sign + section.lower()
        elif "://" not in url:  # a file of the project that is only in the zip
            name = html.escape(file.removeprefix("../"))
            return text if name in text else f"{text} (<code>{name}</code>)"
        return str(super().link(text, url, title))

    def inline_math(self, body: str) -> str:
        picture = io.BytesIO()
        font = FontProperties(size=12, math_fontfamily="cm")
        try:
            depth = math_to_image(f"${' '.join(body.split())}$", picture, font, format="svg")
        except ValueError:  # more TeX than matplotlib knows
            return f"<code>{html.escape(body)}</code>"
        source = f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"
        style = f"margin: 0; vertical-align: {-depth}pt"
        return f'<img class="m-chart" alt="{html.escape(body)}" style="{style}" src="{source}">'

    def block_math(self, body: str) -> str:
        return f'<span class="m-formula">{self.inline_math(body)}</span>'
