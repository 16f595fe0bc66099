"""A lesson's Markdown as HTML that needs no script."""

import base64
import html
import io
import re
from typing import Any

from matplotlib.font_manager import FontProperties
from matplotlib.mathtext import math_to_image
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath


def to_html(text: str, pages: dict[str, str], attachments: Any = None) -> str:
    return str(MarkdownWithMath(renderer=_Renderer(pages, attachments or {})).render(text))


def anchor(heading: str) -> str:
    return "-".join(re.findall(r"\w+", heading.lower()))


class _Renderer(IPythonRenderer):
    """Markdown with its links pointed at the exported pages, and its formulas as pictures."""

    def __init__(self, pages: dict[str, str], attachments: Any) -> None:
        super().__init__(escape=False, exclude_anchor_links=True, attachments=attachments)
        self.pages = {**pages, "index.html": "index.html", "": ""}

    def heading(self, text: str, level: int, **_: Any) -> str:
        return f'<h{level} id="{anchor(html.unescape(text))}">{text}</h{level}>\n'

    def link(self, text: str, url: str, title: str | None = None) -> str:
        file, hash_sign, section = url.removeprefix("./").partition("#")
        if file in self.pages:
            url = self.pages[file] + hash_sign + section
        elif "://" not in url:  # a file of the project that is not exported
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
        return f'<img alt="{html.escape(body)}" style="{style}" src="{source}">'

    def block_math(self, body: str) -> str:
        return f'<span class="formula">{self.inline_math(body)}</span>'
