"""The views that set real models beside the simulation. Each takes a `Model` to add your own."""

from functools import cache

import memsim
from memsim.charts.real_models import FILLS, reading_chart, summarisers_chart
from memsim.charts.style import Picture
from memsim.models import recordings
from memsim.models.agreement import reading_table, summary_habits, summary_survival
from memsim.models.model import Model
from memsim.models.recordings import ORDERS, OUTCOMES, Reading
from memsim.widgets.markup import Html, card, columns, paragraph, table
from memsim.widgets.request import request_messages
from memsim.widgets.summary import generation_step
from memsim.widgets.view import Shown, View, choice, slider

READER = "flan-t5-base"


def summarisers_compared(model: Model | None = None) -> View:
    """How long details last under each summariser, above a table of its habits."""
    figure = Picture()

    def draw(order: str) -> list[Shown]:
        habits = summary_habits(order, model)
        rows = [[name, *(f"{share:.0%}" for share in row)] for name, row in habits.iterrows()]
        chart = summarisers_chart(summary_survival(order, model), figure)
        return [chart, table(["summariser", *habits.columns], rows)]

    return View(draw, order=choice("Recorded models read", ORDERS))


def summary_reader(model: Model | None = None) -> View:
    """Any generation of any summariser, beside what it was given."""
    series = cache(lambda chat, order: recordings.summaries(chat, order, model))
    step = slider("Generation", 1, 1, 2)

    def draw(summariser: str, generation: int, chat: str, order: str) -> Shown:
        chosen = series(chat, order)[summariser]
        step.max = len(chosen.generations)
        shown = generation_step(memsim.example(chat), chosen.generations, min(generation, step.max))
        return Html(shown + paragraph(chosen.note))

    names = list(series(memsim.EXAMPLES[0], ORDERS[0]))
    return View(
        draw,
        summariser=choice("Summariser", names, names[-1] if model else READER),
        generation=step,
        chat=choice("Conversation", memsim.EXAMPLES),
        order=choice("Recorded models read", ORDERS),
    )


def answers_compared(model: Model | None = None) -> View:
    """Evidence against outcome, and each answer beside the request that it came from."""
    figure, readings = Picture(), recordings.readings(model=model)
    memories = {"any memory": ""} | {one.memory: one.memory for one in readings}
    cases = {
        f"evidence {'present' if present else 'absent'}: {outcome}": (present, outcome)
        for present in (True, False)
        for outcome in OUTCOMES
    }
    step = slider("Example", 1, 1, 2)

    def draw(memory: str, case: tuple[bool, str], example: int) -> list[Shown]:
        chosen = [one for one in readings if memory in ("", one.memory)]
        chart = reading_chart(reading_table(chosen), model.name if model else READER, figure)
        alike = [one for one in chosen if (one.present, one.outcome) == case]
        step.max = max(len(alike), 1)
        if not alike:
            return [chart, paragraph("No answer was of this kind.")]
        return [chart, _reading(alike[min(example, len(alike)) - 1])]

    return View(
        draw,
        memory=choice("Requests built by", memories),
        case=choice("Show", cases, (True, recordings.WRONG)),
        example=step,
    )


def _reading(reading: Reading) -> Html:
    answer = (
        card("Question", reading.probe.question, "#888888")
        + card("Accepted", " or ".join(reading.probe.answers), "#888888")
        + card(f"Answered ({reading.outcome})", reading.answer, FILLS[reading.outcome][0])
    )
    request = request_messages(reading.request, 170)
    return columns({"The answer": answer, f"The request, from {reading.memory}": request})
