"""Views of the code that a learner writes: its summaries, and its calls to a model."""

from collections.abc import Callable
from functools import cache
from typing import Any

from memsim.analysis.run import Run
from memsim.analysis.survival import from_original
from memsim.charts.style import budget_note, look
from memsim.charts.survival import survival_chart
from memsim.models.stand_in import stand_in
from memsim.widgets.calls import Call, Chosen, ModelFunction, make_call
from memsim.widgets.markup import (
    Html,
    columns,
    held,
    mistake,
    paragraph,
)
from memsim.widgets.screen import Shown
from memsim.widgets.talk import bubbles
from memsim.widgets.view import View, slider, switch


def summaries_written(run: Run, writer: str = "rules") -> View | Html:
    """How long details last in a run's summaries, above the text of any one of them."""
    made = getattr(run.state(run.memory.name), "generations", [])
    if not made:
        return paragraph("No summary was kept. Use memsim.Stateful, and a budget that gets full.")
    table = from_original(run.chat, made)
    if table.empty:
        return paragraph("No summary has taken in the answer to any of this chat's test questions.")
    steps = min(6, table["age"].max())
    rows = table[(table["oldest"] >= steps) & (table["age"] <= steps)]  # the same ones throughout
    title = f"{sum(rows['age'] == 0)} details, in summaries written by {writer}"
    budget = budget_note({"": run.limits.budget}, run.unit)
    rows = rows.assign(line="details", recording=1, step=rows["age"])
    chart = survival_chart(
        rows, {"details": look("summary")}, title, "generations since it was said", budget
    )

    def draw(number: int) -> list[Shown]:
        by = f"Generation {number} of {len(made)}, written on turn {made[number - 1].turn}"
        return [held(made[number - 1].text, by, "summary"), chart]

    return View(draw, number=slider("Generation", min(2, len(made)), 1, len(made)))


def watch(app: Callable[..., Any], model: ModelFunction, *more: Any) -> View | Html:
    """Run `app(model, *more)`, and step through each request that it made, beside the reply.

    The chosen model is asked only once a box is ticked, so that Run All never waits for it.
    """

    @cache
    def calls_to(model: ModelFunction) -> list[Call]:
        calls: list[Call] = []

        def recording(messages: Any) -> Any:
            calls.append(make_call(model, messages))
            return calls[-1].response

        app(recording, *more)
        return calls

    at_first = stand_in if isinstance(model, Chosen) else model
    try:
        count = len(calls_to(at_first))
    except Exception as error:  # the learner's code, or their server, may fail in any way
        return mistake(error)
    if not count:
        return paragraph("Your function has not called the model yet.")

    def draw(number: int = 1, real: bool = False) -> Html:
        try:
            calls = calls_to(model if real else at_first)
        except Exception as error:
            return mistake(error)
        number = min(number, len(calls))
        call = calls[number - 1]
        return columns(
            {
                f"Request {number} of {len(calls)}": bubbles.request(call.request),
                "The reply": call.reply_bubble(call.text) + call.usage(),
            }
        )

    controls = {"number": slider("Request", count, 1, count)} if count > 1 else {}
    if isinstance(model, Chosen):
        controls["real"] = switch(f"Ask {model.name}, in place of the stand-in")
    return View(draw, **controls)
