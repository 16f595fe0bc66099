"""The views that set real models beside the simulation. Each takes a `Model` to add your own."""

from memsim.charts.style import spoken
from memsim.chat.examples import example
from memsim.client.model import Model
from memsim.models import recorded
from memsim.models.recorded import DECLINED, RIGHT, WRONG
from memsim.widgets.bars import Bar, bars
from memsim.widgets.markup import (
    Html,
    card,
    fold,
    joined,
    lead,
    marked,
    paragraph,
    quiet,
)
from memsim.widgets.talk import bubbles
from memsim.widgets.view import View, choice, slider

BUDGET = 1200  # tokens, in the recorded requests that were answered
REPLIES = {RIGHT: "answered rightly", DECLINED: "gave no answer", WRONG: "answered wrongly"}
CASES = {
    f"The answer was {'sent' if sent else 'not sent'}, and the model {did}": (sent, mark)
    for sent in (True, False)
    for mark, did in REPLIES.items()
}


def recall_and_answers(model: Model | None = None) -> View:
    """How often each memory sent the answer, beside how often the model was right."""
    answers = recorded.answers(model)
    answers = answers.assign(sent=answers["recall"] == 1, right=answers["mark"] == RIGHT)
    reader = model.name if model else "the large model"

    def draw(kind: str) -> Html:
        chosen = answers if kind == "any" else answers[answers["kind"] == kind]
        sent, right = chosen["sent"].sum(), chosen["right"].sum()
        said = f"The answer was sent for {sent} of {len(chosen)}, and {reader} got {right} right."
        shown = [lead(said)]
        for memory, rows in chosen.groupby("memory", sort=False):
            counts = {"Answer sent": (memory, "sent"), "Answered rightly": ("system", "right")}
            lanes = [
                Bar(name, str(colour), rows[column].sum(), f"{rows[column].sum()} of {len(rows)}")
                for name, (colour, column) in counts.items()
            ]
            shown.append(card(spoken(str(memory)).capitalize(), bars(lanes, len(rows))))
        return joined([*shown, quiet(f"Each request had a budget of {BUDGET:,} tokens.")])

    return View(draw, kind=choice("Kind of question", ["any", *sorted(set(answers["kind"]))]))


def answer_reader(model: Model | None = None) -> View:
    """Every answer, over the stored request that it came from."""
    answers = recorded.answers(model).to_dict("records")
    step = slider("Example", 1, 1, 2)

    def draw(case: tuple[bool, str], number: int) -> Html:
        alike = [row for row in answers if (row["recall"] == 1, row["mark"]) == case]
        step.max = max(len(alike), 1)
        if not alike:
            return paragraph("That never happened.")
        row = alike[min(number, len(alike)) - 1]
        probe = example(row["conversation"]).probes[row["probe"]]
        wanted = " or ".join(f"“{answer}”" for answer in probe.answers)
        found = "It was in the request" if case[0] else "It was not in the request"
        reply = bubbles.bubble(marked(row["answer"], probe.answers), False, "The model's reply")
        request = bubbles.request(
            recorded.history(row["conversation"], row["memory"]), probe.answers
        )
        whole = fold(f"Read what was sent: {spoken(row['memory'])}", request, "request")
        return joined(
            [
                lead(f"We looked for {wanted}. {found}, and the model {REPLIES[row['mark']]}."),
                card("", joined([bubbles.bubble(probe.question), reply, whole])),
            ]
        )

    return View(draw, case=choice("Show", CASES, (False, RIGHT)), number=step)
