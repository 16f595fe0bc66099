"""A mechanism's real source, read from the file that runs."""

import inspect
import textwrap
from typing import Any

from pygments import highlight  # type: ignore[import-untyped]
from pygments.formatters import HtmlFormatter  # type: ignore[import-untyped]
from pygments.lexers import PythonLexer  # type: ignore[import-untyped]

from memsim._support.errors import MemsimError
from memsim.widgets.markup import Html, text

PAPER = "background:#F8F8F8;color:#222222"  # the highlighter's colours need it, in either theme


def source(*things: Any) -> Html:
    """The code of these modules, classes or functions, under the name of the file that has it."""
    files: dict[str, list[str]] = {}
    for thing in things:
        try:
            code = textwrap.dedent(inspect.getsource(thing))
        except (OSError, TypeError):
            raise MemsimError(f"{thing!r:.60} is no module, class or function in a file.") from None
        module = thing.__name__ if inspect.ismodule(thing) else thing.__module__
        files.setdefault(module.replace(".", "/") + ".py", []).append(code)
    formatter = HtmlFormatter(noclasses=True, nowrap=True)
    return Html(
        "".join(
            f'<div style="font-size:85%">{text(name)}</div>'
            f'<pre style="{PAPER};margin:0 0 6px;padding:8px;overflow-x:auto;white-space:pre">'
            + highlight("\n".join(codes), PythonLexer(), formatter)
            + "</pre>"
            for name, codes in files.items()
        )
    )
