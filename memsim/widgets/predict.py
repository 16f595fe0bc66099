"""Predict, then see: a result stays out of sight until the learner has guessed, or skipped.

The guess itself is taken and kept in the browser, by guess.js.
"""

import hashlib
import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets

from memsim.charts.style import Picture
from memsim.support.errors import MemsimError
from memsim.support.notices import notebook_shell
from memsim.widgets.assets import script
from memsim.widgets.markup import Html, joined, paragraph, text
from memsim.widgets.screen import Live, Page, Screen, as_html

SCRIPT = script("numbers.js", "guess.js")


@dataclass(frozen=True, repr=False)
class Question:
    """`answer` is one of the `choices`, or a number if there are none."""

    answer: str | float
    choices: Sequence[str] = ()
    unit: str = ""

    def __post_init__(self) -> None:
        if self.answer not in self.choices if self.choices else isinstance(self.answer, str):
            raise MemsimError(f"The answer {self.answer!r} must be a choice, or else a number.")

    @property
    def spelt(self) -> str:
        """The answer, as it stands in a sentence."""
        if isinstance(self.answer, str):
            return f"“{self.answer}”"
        return f"{self.answer:,.10g} {self.unit}".strip()

    def form(self, place: str) -> Html:
        """The buttons or the box. The browser keeps a guess for as long as `place` is the same."""
        inputs = "".join(
            f'<button class="m-choice" value="{html.escape(choice)}">{text(choice)}</button> '
            for choice in self.choices
        ) or (
            '<label>Your guess <input type="text" inputmode="decimal" autocomplete="off"> '
            f'{text(self.unit)}</label> <button name="guess" class="m-main">Guess</button>'
        )
        key = _digest(f"{place} {self.choices} {self.answer}", 12)
        data = {"key": key, "answer": self.answer, "spelt": self.spelt, "unit": self.unit}
        attributes = " ".join(f'data-{n}="{html.escape(str(value))}"' for n, value in data.items())
        return Html(
            f'<div class="m-guess" {attributes}><div class="m-chips">{inputs}</div>'
            '<div class="m-row"><p role="status" tabindex="-1"></p></div></div>'
        )

    def over(self, results: str, place: str) -> Html:
        """The form over a fold of `results`. Where no script runs, the reader opens that."""
        summary = "<summary>Make your guess, then click here for the answer</summary>"
        answer = f'<p class="m-plain-answer"><b>The answer is {text(self.spelt)}.</b></p>'
        inside = f'<div class="m-stack">{answer}{results}</div>'
        return Html(f'{self.form(place)}<details class="m-answer">{summary}{inside}</details>')


class Guess(Page):
    _esm = f"{SCRIPT}\n{script('guess_widget.js')}"


class Prediction(Live):
    """Takes a guess, and then shows the answer and the `results`."""

    def __init__(self, question: Question, results: Sequence[object]) -> None:
        self.question = question
        self.results = [_widget(result) for result in results]
        self.place = _cell_being_run()
        super().__init__([Guess(value=str(question.form(self.place))), *self.results])

    def saved(self) -> Html:
        stills = (r.saved() if isinstance(r, Live) else as_html(r.shown) for r in self.results)
        asked = self.question.over(joined(stills), self.place)
        return Html(f'{asked}<script type="module">{SCRIPT}</script>')


def ask(
    *results: object, answer: float | str, choices: Sequence[str] = (), unit: str = ""
) -> Prediction:
    """Take a guess at the question in the Markdown cell above, and then show `results`.

    With `choices`, `answer` is the place of the right one, counting from 1, or else its `seal`.
    """
    if not choices:
        return Prediction(Question(answer, unit=unit), results)
    for place, choice in enumerate(choices, 1):
        if answer in (place, seal(choice)):
            return Prediction(Question(choice, choices, unit), results)
    raise MemsimError(
        f"answer={answer!r} is none of these choices. If you have reworded them, give the place of "
        f"the right one, from 1 to {len(choices)}."
    )


def seal(choice: str) -> str:
    """A few characters that stand for a choice, so that a cell's source does not give it away."""
    return _digest(choice, 6)


def _digest(words: str, length: int) -> str:
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()[:length]


def _cell_being_run() -> str:
    """Its source, which tells two questions apart even if their choices are the same."""
    request = getattr(notebook_shell(), "parent_header", None) or {}
    return str(request.get("content", {}).get("code", ""))


def _widget(result: Any) -> Live | Screen:
    if isinstance(result, Live | Screen):
        return result
    if isinstance(result, ipywidgets.Widget):
        raise MemsimError("A prediction needs a still of its result. Put that widget in a View.")
    if not isinstance(result, Picture | Html):
        if hasattr(result, "_repr_html_"):  # such as a DataFrame, which needs Jupyter's table style
            result = f'<div class="jp-RenderedHTMLCommon">{result._repr_html_()}</div>'
        else:
            result = paragraph(str(result))
    return Screen(result)
