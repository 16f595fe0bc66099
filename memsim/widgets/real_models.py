"""The views that set real models beside the simulation. Each takes a `Model` to add your own."""

from memsim.charts.real_models import FILLS, recall_chart
from memsim.charts.style import Picture, look, spoken
from memsim.chat.examples import example
from memsim.chat.probe import Probe
from memsim.client.model import Model
from memsim.models import recorded
from memsim.models.recorded import OUTCOMES, RIGHT
from memsim.widgets.markup import Html, card, columns, marked, paragraph
from memsim.widgets.messages import Line, column
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider

LARGE = "the large model"
CASES = {
    f"evidence {'present' if present else 'absent'}: {outcome}": (present, outcome)
    for present in (True, False)
    for outcome in OUTCOMES
}


def recall_and_answers(model: Model | None = None) -> View:
    """Recall beside the share answered right, for each memory."""
    figure = Picture()
    answers = recorded.answers(model)

    def draw(kind: str) -> Picture:
        chosen = answers if kind == "any" else answers[answers["kind"] == kind]
        return recall_chart(chosen, model.name if model else LARGE, figure)

    return View(draw, kind=choice("Kind of question", ["any", *sorted(set(answers["kind"]))]))


def answer_reader(model: Model | None = None) -> View:
    """Every answer, beside the stored request that it came from."""
    answers = recorded.answers(model).to_dict("records")
    step = slider("Example", 1, 1, 2)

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
    return columns({"The answer": cards, f"What was sent: {spoken(memory)}": request})
