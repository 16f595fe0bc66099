"""Predict, then see: a result stays out of sight until the learner has guessed, or skipped."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import ipywidgets

from memsim.charts.style import Picture, look
from memsim.support.errors import MemsimError
from memsim.widgets.markup import Html, paragraph, text
from memsim.widgets.screen import Live, Screen, Shown, as_html
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import button, row

SKIP = "Skip, and show me"
_GOES_ON = "Make a guess. The rest of the lesson appears when you have."


@dataclass(frozen=True, repr=False)
class Question:
    """`answer` is one of the `choices`, or a number if there are none."""

    answer: str | float
    choices: Sequence[str] = ()
    unit: str = ""

    def __post_init__(self) -> None:
        if self.answer not in self.choices if self.choices else isinstance(self.answer, str):
            raise MemsimError(f"The answer {self.answer!r} must be a choice, or else a number.")

    def spelt(self, value: str | float) -> str:
        return value if isinstance(value, str) else f"{value:,.10g} {self.unit}".strip()


class Prediction(Live):
    """Takes a guess, and then shows it with the answer and the `results`."""

    def __init__(self, question: Question, results: Sequence[object]) -> None:
        self.question = question
        self.results = [_widget(result) for result in results]
        self.guessed: str | float | None = None
        self.screen = Screen()
        hint = "a number" + (f", in {question.unit}" if question.unit else "")
        self.box = TypingBox("Your guess", self._typed, hint=hint, button="Guess", width=360)
        options = [button(choice, partial(self.guess, choice)) for choice in question.choices]
        super().__init__([self.screen, row([*(options or [self.box]), button(SKIP, self.guess)])])
        self.add_class("memsim-question").add_class("memsim-waiting")
        self.screen.show(paragraph(_GOES_ON))

    def guess(self, value: str | float | None = None) -> "Prediction":
        """Commit to a guess, or with none skip it. Only the first one counts."""
        if "memsim-waiting" in self._dom_classes:
            self.guessed = value
            self.screen.show(self._answered(value))
            self.children = [self.screen, *self.results]
            self.remove_class("memsim-waiting")
        return self

    def still(self) -> Sequence[Shown]:
        stills = (item.still() if isinstance(item, Live) else item.shown for item in self.results)
        return [self.folded("".join(map(as_html, stills)))]

    def folded(self, results: str) -> Html:
        """The choices, over a fold that holds the answer and this HTML of the results."""
        choices = "".join(f"<li>{text(choice)}</li>" for choice in self.question.choices)
        return Html(
            (f'<ul style="margin:4px 0">{choices}</ul>' if choices else "")
            + '<details class="memsim-answer"><summary style="cursor:pointer">'
            + "Make your guess, then click here for the answer</summary>"
            + f"{self._answered(None)}{results}</details>"
        )

    def _answered(self, guess: str | float | None) -> Html:
        question = self.question
        verdict = f"<b>Answer: {text(question.spelt(question.answer))}</b>"
        if guess is not None:
            right = " ✓" if guess == question.answer else ""
            verdict = f"Your guess: {text(question.spelt(guess))}{right} &emsp; {verdict}"
        colour = look("question").colour
        style = f"border-left:5px solid {colour};background:{colour}22;padding:4px 8px;margin:4px 0"
        return Html(f'<div style="{style};font-size:14px">{verdict}</div>')

    def _typed(self, typed: str) -> bool:
        number = typed_number(typed, self.question)
        if number is None:
            wanted = f"Type a number, in {self.question.unit or 'digits'}, such as 12."
            self.screen.show(paragraph(f"“{typed}” will not do here. {wanted}"))
        else:
            self.guess(number)
        return number is not None


def ask(*results: object, answer: float, choices: Sequence[str] = (), unit: str = "") -> Prediction:
    """Take a guess at the question in the Markdown cell above, and then show `results`.

    With `choices`, `answer` is the place of the right one, counting from 1.
    """
    if choices and answer not in range(1, len(choices) + 1):
        raise MemsimError(f"answer must be the place of a choice, from 1 to {len(choices)}.")
    right = choices[int(answer) - 1] if choices else answer
    return Prediction(Question(right, choices, unit), results)


def typed_number(typed: str, question: Question) -> float | None:
    """Reads 4200, 4,200, 4 200, 2.5 and 2,5. A sign, as in 90%, must be the question's own unit."""
    unit = question.unit.lower()
    signs = {"%": "%", "percent": "%", "per cent": "%", "times": "x×", "dollars": "$"}.get(unit, "")
    digits = re.sub(r"[\s'’]", "", typed.lower().removesuffix(unit)).strip(f"~{signs}")
    # In many countries 4.200 is four thousand two hundred, and a count has no decimals.
    between = "[,.]" if float(question.answer).is_integer() else ","
    if re.fullmatch(rf"[1-9]\d{{0,2}}({between}\d\d)*({between}\d{{3}})+(\.\d\d?)?", digits):
        digits = re.sub(rf"{between}(?=\d{{3}}|\d\d{between})", "", digits)
    try:
        return number if math.isfinite(number := float(digits.replace(",", "."))) else None
    except ValueError:
        return None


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
    screen = Screen()
    screen.show(result)
    return screen
