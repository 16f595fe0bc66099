"""Checks for the lessons' coding exercises. A check explains, and never raises."""

import functools
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ParamSpec

from memsim.support.notices import Notice
from memsim.widgets.markup import notice, with_code
from memsim.widgets.notebook import RUN_ALL, their_line

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True, repr=False)
class Feedback:
    passed: bool
    message: str
    score: float | None = None  # in the contest, the share of the unseen probes recalled

    def __repr__(self) -> str:
        return f"{'Correct.' if self.passed else 'Not yet.'} {self.message}"

    def _repr_html_(self) -> str:
        title, outcome = (
            ("Correct", "yes") if self.passed else ("This exercise is not solved yet", "no")
        )
        return notice(title, with_code(self.message), outcome)._repr_html_()


class NotYet(Exception):
    """Raised inside a check, with a hint for the learner."""


def expect(condition: object, hint: str) -> None:
    """End the check with `hint` unless the condition holds."""
    if not condition:
        raise NotYet(hint)


def exercise(check: Callable[Arguments, str | Feedback]) -> Callable[Arguments, Feedback]:
    """Make a check of a function that calls `expect`, and returns what success shows."""

    @functools.wraps(check)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Feedback:
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", UserWarning)
                result = check(*args, **kwargs)
        except NotYet as hint:
            return Feedback(False, str(hint))
        except Exception as error:  # the learner's code may fail in any way
            said = f"Your code raised {type(error).__name__}: {error!s:.400}"
            unrun = RUN_ALL if isinstance(error, NameError) else ""
            return Feedback(False, f"{said}\n{their_line(error)}\n{unrun}".strip())
        result = result if isinstance(result, Feedback) else Feedback(True, result)
        notes = [
            f"\nNote: {one.message}" for one in caught if one.category in (UserWarning, Notice)
        ]
        return replace(result, message=result.message + "".join(notes[:1]))

    return checked
