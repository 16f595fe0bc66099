"""Views of the code that a learner writes: a summarising function, and a chat app."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from memsim.analysis.run import Run
from memsim.analysis.survival import from_original
from memsim.charts.real_models import spread_lines
from memsim.charts.style import describe, label, look, panels
from memsim.simple import Messages
from memsim.widgets.markup import Html, card, columns, mistake, paragraph, scrolling
from memsim.widgets.messages import Line, column
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, slider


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
    figure, (axes,) = panels(None, height=3.0, bottom=0.6)
    spread_lines(axes, rows.assign(line="", recording=1, step=rows["age"]), {"": look("summary")})
    title = f"{sum(rows['age'] == 0)} details, in summaries written by {writer}"
    describe(axes, label(title), "generations since it was said", "share kept")

    def draw(number: int) -> list[Shown]:
        title = f"Generation {number} of {len(made)}, written on turn {made[number - 1].turn}"
        return [
            figure,
            scrolling([card(title, made[number - 1].text, look("summary").colour)], 200),
        ]

    return View(draw, number=slider("Generation", min(2, len(made)), 1, len(made)))


def watch(app: Callable[..., Any], model: Callable[[Messages], Any], *more: Any) -> View | Html:
    """Run `app(model, *more)`, and step through each request that it made, beside the reply."""
    calls: list[tuple[Messages, Any]] = []

    def recording(messages: Messages) -> Any:
        calls.append((deepcopy(messages), model(messages)))
        return calls[-1][1]

    try:
        app(recording, *more)
    except Exception as error:  # the learner's code, or their server, may fail in any way
        return mistake(error)
    if not calls:
        return paragraph("Your function has not called the model yet.")

    def draw(number: int = 1) -> Html:
        request, response = calls[number - 1]
        lines = [
            Line(n, m["role"], str(m["content"]), look(m["role"]).colour, n == len(request) - 1)
            for n, m in enumerate(request)
        ]
        said = response.choices[0].message.content or "(The reply is empty.)"
        reply = card(f"From {response.model}", said, look("assistant").colour)
        for name in ("prompt_tokens", "completion_tokens") if response.usage else ():
            reply = Html(reply + paragraph(f"usage.{name}: {getattr(response.usage, name)}"))
        sent = column(lines, 320, about=str(number))
        return columns({f"Request {number} of {len(calls)}": sent, "The reply": reply})

    steps = {"number": slider("Request", len(calls), 1, len(calls))} if len(calls) > 1 else {}
    return View(draw, **steps)
