"""Names that `memsim.widgets.real_models` once defined, and still answers to."""

from functools import cache

import pandas as pd

from memsim._released import models_recordings
from memsim._released import models_recordings as recordings
from memsim._released.analysis_survival import refold
from memsim._released.charts_real_models import reading_chart, summarisers_chart
from memsim._released.charts_survival import followed, survival_chart
from memsim._released.models_agreement import reading_table, summary_habits, summary_survival
from memsim._released.models_recordings import ORDERS, WRONG, check_model
from memsim._released.widgets_summary import generation_step
from memsim.analysis.survival import from_original
from memsim.charts.style import Picture
from memsim.chat.examples import EXAMPLES, example
from memsim.models import recorded
from memsim.models._details import FOLLOWED
from memsim.models.model import Model
from memsim.models.recorded import OUTCOMES
from memsim.widgets.markup import Html, paragraph, table
from memsim.widgets.real_models import CASES, LARGE, _answer
from memsim.widgets.request import request_messages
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
    series = cache(lambda chat, order: models_recordings.summaries(chat, order, model))
    step = slider("Generation", 1, 1, 2)

    def draw(summariser: str, generation: int, chat: str, order: str) -> Shown:
        chosen = series(chat, order)[summariser]
        step.max = len(chosen.generations)
        shown = generation_step(example(chat), chosen.generations, min(generation, step.max))
        return Html(shown + paragraph(chosen.note))

    names = list(series(EXAMPLES[0], ORDERS[0]))
    return View(
        draw,
        summariser=choice("Summariser", names, names[-1] if model else READER),
        generation=step,
        chat=choice("Conversation", EXAMPLES),
        order=choice("Recorded models read", ORDERS),
    )


def answers_compared(model: Model | None = None) -> View:
    """Evidence against outcome, and each answer beside the request that it came from."""
    figure, readings = Picture(), recordings.readings(model=model)
    memories = {"any memory": ""} | {one.memory: one.memory for one in readings}
    step = slider("Example", 1, 1, 2)

    def draw(memory: str, case: tuple[bool, str], example: int) -> list[Shown]:
        chosen = [one for one in readings if memory in ("", one.memory)]
        chart = reading_chart(reading_table(chosen), model.name if model else READER, figure)
        alike = [one for one in chosen if (one.present, one.outcome) == case]
        step.max = max(len(alike), 1)
        if not alike:
            return [chart, paragraph("No answer was of this kind.")]
        one = alike[min(example, len(alike)) - 1]
        request = request_messages(one.request, 170)
        return [chart, _answer(one.probe, one.answer, one.outcome, one.memory, request)]

    return View(
        draw,
        memory=choice("Requests built by", memories),
        case=choice("Show", CASES, (True, WRONG)),
        example=step,
    )


def summaries_compared(model: Model | None = None) -> Picture:
    """Your model's summaries beside the large model's and the rules', all judged by their words."""
    check_model(model)
    tables = []
    for name in EXAMPLES:
        chat, large = example(name), recorded.generations(name)
        made = {LARGE: large, "rules": recorded.generations(name, recorded.RULES)}
        if model:
            made[f"yours ({model.name})"] = refold(chat, large, model.summarise, 150)
        tables += [from_original(chat, each).assign(writer=who) for who, each in made.items()]
    title = "Answers whose words are still in a summary of 150 words"
    return survival_chart(followed(pd.concat(tables), FOLLOWED), "writer", None, title)


def evidence_and_answers(model: Model | None = None) -> Picture:
    """How the answers were marked, with the evidence in the request and without."""
    answers = recorded.answers(model)
    rows = {1.0: "in the request", 0.0: "not in the request"}
    counts = answers.value_counts(["recall", "mark"]).unstack(fill_value=0)
    counts = counts.reindex(index=list(rows), columns=OUTCOMES, fill_value=0).rename(rows)
    return reading_chart(counts, model.name if model else LARGE)
