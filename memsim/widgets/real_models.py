"""The views that set real models beside the simulation. Each takes a `Model` to add your own."""

from functools import cache

from memsim.charts.real_models import FILLS, reading_chart, recall_chart, summarisers_chart
from memsim.charts.style import Picture, look
from memsim.chat.conversation import Probe
from memsim.chat.examples import EXAMPLES, example
from memsim.models import recorded, recordings
from memsim.models.agreement import outcome_table, reading_table, summary_habits, summary_survival
from memsim.models.model import Model
from memsim.models.recordings import ORDERS, OUTCOMES, RIGHT, WRONG
from memsim.widgets.markup import Html, card, columns, marked, paragraph, table
from memsim.widgets.messages import Line, column
from memsim.widgets.request import request_messages
from memsim.widgets.summary import generation_step
from memsim.widgets.view import Shown, View, choice, slider

LARGE, READER = "the large model", "flan-t5-base"
CASES = {
    f"evidence {'present' if present else 'absent'}: {outcome}": (present, outcome)
    for present in (True, False)
    for outcome in OUTCOMES
}


def evidence_and_answers(model: Model | None = None) -> Picture:
    """How the answers were marked, with the evidence in the request and without."""
    answers = recorded.answers(model)
    counts = outcome_table(zip(answers["recall"] == 1, answers["mark"], strict=True))
    return reading_chart(counts, model.name if model else LARGE)


def recall_and_answers(model: Model | None = None) -> View:
    """Recall beside the share answered right, for each memory."""
    figure, answers = Picture(), recorded.answers(model)

    def draw(kind: str) -> Picture:
        chosen = answers if kind == "any" else answers[answers["kind"] == kind]
        return recall_chart(chosen, model.name if model else LARGE, figure)

    view = View(draw, kind=choice("Kind of probe", ["any", *sorted(set(answers["kind"]))]))
    view.main = "kind"
    return view


def answer_reader(model: Model | None = None) -> View:
    """Every answer, beside the stored request that it came from."""
    answers, step = recorded.answers(model).to_dict("records"), slider("Example", 1, 1, 2)

    def draw(case: tuple[bool, str], number: int) -> Shown:
        alike = [row for row in answers if (row["recall"] == 1, row["mark"]) == case]
        step.max = max(len(alike), 1)
        if not alike:
            return paragraph("No answer was of this kind.")
        row = alike[min(number, len(alike)) - 1]
        probe = example(row["conversation"]).probes[row["probe"]]
        lines = []
        for n, message in enumerate(recorded.history(row["conversation"], row["memory"])):
            role, content = message["role"], message["content"]
            colour = look(row["memory"] if n else role).colour
            matters = row["memory"] != "window" and role == "system" and n > 0
            matters |= "<mark" in marked(content, probe.answers)
            lines.append(Line(n, role, content, colour, matters))
        request = column(lines, 240, probe.answers, f"{case} {number}")
        return _answer(probe, row["answer"], row["mark"], row["memory"], request)

    return View(draw, case=choice("Show", CASES, (False, RIGHT)), number=step)


def _answer(probe: Probe, answer: str, mark: str, memory: str, request: str) -> Html:
    cards = (
        card("Question", probe.question, "#888888")
        + card("Words looked for", " or ".join(probe.answers), "#888888")
        + card(f"Answered ({mark})", answer, FILLS[mark][0])
    )
    return columns({"The answer": cards, f"The request, from {memory}": request})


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
