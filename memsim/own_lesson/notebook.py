"""Fill lesson.jinja with the results of a study, and cut it into a notebook's cells."""

import re
from collections.abc import Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import nbformat
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from memsim.analysis.simulation import not_english
from memsim.chat.probe import Probe
from memsim.own_lesson.examples import beside_kept, clearest_failures, sent_with_the_old
from memsim.own_lesson.study import Study
from memsim.own_lesson.written import Written
from memsim.text.answers import says
from memsim.text.words import sentences
from memsim.widgets.markup import unit

CELL = re.compile(r"^%% (markdown|code|folded)(.*)\n", re.MULTILINE)  # and the cell's tags
# What Markdown would take for formatting, HTML or the start of a link.
SPECIAL = re.compile(r"[`*_\[\]<>&#|~@{}]|:(?=//)|(?<=www)\.", re.IGNORECASE)
LONGEST = 200  # characters quoted of any one text


class Source(str):
    """Text that goes into a cell as it is."""


def notebook_of(study: Study, written: Written | None = None, stored_as: str = "") -> Any:
    """`stored_as` is the name of the file that has what was `written`."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        finalize=_in_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"python": lambda value: Source(repr(value)), "source": Source}
    templates.filters |= {"probe": _probe_in_python, "around": _around}
    text = templates.get_template("lesson.jinja").render(
        study=study,
        chat=study.chat,
        unit=unit(study.full),
        failures=clearest_failures(study),
        beside_kept=beside_kept,
        model=written.stored if written else None,
        stored_as=stored_as,
        is_english=not not_english(study.chat),
        sent_with_the_old=sent_with_the_old(study),
        most=max(map(study.answers_sent, study.runs)),
    )
    _, *pieces = CELL.split(text)
    cells = map(_cell, pieces[::3], pieces[1::3], pieces[2::3])
    return nbformat.v4.new_notebook(cells=list(cells))


def _cell(kind: str, tags: str, source: str) -> Any:
    metadata: dict[str, Any] = {"tags": tags.split()} if tags.strip() else {}
    if kind == "folded":
        metadata["jupyter"] = {"source_hidden": True}
        source = f"# The code behind this view. You do not need to read it.\n{source}"
    new: Any = nbformat.v4.new_markdown_cell if kind == "markdown" else nbformat.v4.new_code_cell
    return new(source.strip(), metadata=metadata)


def _in_markdown(value: object) -> str:
    """Whatever the template prints is escaped, on one line, unless it is a `Source`."""
    if isinstance(value, Source):
        return value
    if isinstance(value, Integral):
        return f"{int(value):,}"
    line = " ".join(str(value).split())
    line = line if len(line) <= LONGEST else f"{line[:LONGEST].rstrip()}…"
    line = SPECIAL.sub(lambda found: f"&#{ord(found[0])};", line)
    # MathJax reads the finished page, where it cannot pair up delimiters in different elements.
    return re.sub(r"[$\\]", lambda found: f"<span>&#{ord(found[0])};</span>", line)


def _around(message: str, answers: Sequence[str]) -> str:
    """A short message, or the sentence of a long one that has the answer."""
    saying = (sentence for sentence in sentences(message) if says(sentence, answers))
    return message if len(message) <= LONGEST else next(saying, message)


def _probe_in_python(probe: Probe) -> Source:
    usual = vars(Probe(probe.question))
    given = [f"{name}={value!r}" for name, value in vars(probe).items() if value != usual[name]]
    return Source(f"memsim.Probe({', '.join([repr(probe.question), *given])})")
