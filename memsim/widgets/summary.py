"""The views of the summary lesson: the recorded large model's, and one drawn from rules."""

from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd
import regex

from memsim._released import _forwarding
from memsim._support.errors import MemsimError
from memsim.analysis.simulation import simulate
from memsim.analysis.survival import planted, survival
from memsim.charts.style import Picture, look
from memsim.charts.survival import followed, survival_chart, writers_chart
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.examples import EXAMPLES, example
from memsim.memory.summary import Generation, Summary
from memsim.models import recorded
from memsim.models.model import Model
from memsim.text.recorded import STEPS, steps
from memsim.text.summarisers import Condenser, gist, specifics
from memsim.text.words import keywords, says
from memsim.widgets.markup import (
    FADED,
    Html,
    card,
    columns,
    fold,
    paragraph,
    problem,
    scrolling,
    text,
)
from memsim.widgets.replies import recorded_pair
from memsim.widgets.view import Shown, View, choice, slider

FOLLOWED = 6  # generations: long enough to show the losses, with ten or more details of each kind
KINDS = ["gist", "name", "number"]
BUDGET = 800
LIVE = {
    "built-in, favouring the gist": gist,
    "built-in, favouring specifics": specifics,
}
DETAILS = {
    "My friend Dorothea is visiting soon.": "Dorothea",
    "My neighbour Okonkwo keeps bees.": "Okonkwo",
    "My library card number is 60417.": "60417",
    "I parked in bay 218 at the station.": "218",
    "My dentist is called Lindqvist.": "Lindqvist",
    "I am learning the clarinet.": "clarinet",
}


def recorded_summary(name: str, generation: int, prompt: str = "needs", words: int = 150) -> Html:
    """One generation of an example's summary, under a line that says who wrote it."""
    try:
        made = recorded.generations(name, prompt, words)
    except MemsimError as error:
        return problem(str(error))
    if generation not in range(1, len(made) + 1):
        return problem(f"The generations run from 1 to {len(made)}.")
    who = "written by rules" if prompt == recorded.RULES else "recorded from a large model"
    shown = regex.sub(r"\n+", "\n", made[int(generation) - 1].text)
    return card(f"Generation {generation}, {who}", shown, look("summary").colour)


def one_detail() -> View:
    """Follow the answer to any probe through the recorded generations."""
    found = recorded.details()[["conversation", "probe"]].drop_duplicates().to_numpy()
    probes = {f"{name}: {example(name).probes[n].question}": (name, n) for name, n in found}

    def draw(detail: tuple[str, int], writer: str, generation: int) -> Html:
        name, (prompt, size) = detail[0], recorded.WRITERS[writer]
        chat, made = example(name), recorded.generations(name, prompt, size)
        probe = chat.probes[detail[1]]
        said = f"Said on turn {chat.turn_of(probe.evidence[0])}"
        pair = {
            f"Generation {one.number}, to turn {chat.turn_of(one.folded[-1])}": _prose(one, probe)
            for one in made[max(generation - 2, 0) : generation]
        }
        if step := steps(name).get(f"summary/{prompt}/{size}/{generation}"):
            given = scrolling(map(paragraph, step["messages"][0]["content"].splitlines()))
            note = fold(f"All that the large model was given, as recorded on {step['date']}", given)
        else:
            note = paragraph("Written by the built-in rules, with no model.")
        opening = card(said, chat.messages[probe.evidence[0]].content[:300], look("window").colour)
        return Html(opening + _strip(probe, made, generation) + columns(pair) + note)

    return View(
        draw,
        detail=choice("Detail", probes, probes["riya: What is my booking number?"]),
        writer=choice("Summariser", recorded.WRITERS.keys()),
        generation=slider("Generation", 5, 1, STEPS),
    )


def _strip(probe: Probe, made: Sequence[Generation], current: int) -> str:
    """A box for each generation, saying whether it has the answer's words."""
    kept = survival([probe], made).set_index("generation")["kept"]
    fills = {"kept": f"background:{look('summary').colour}55", "gone": "background:#88888822"}
    boxes = []
    for number in range(1, len(made) + 1):
        state = "not yet" if number not in kept else "kept" if kept[number] else "gone"
        edge = "2px solid" if number == current else "2px solid transparent"
        style = f"flex:1;text-align:center;font-size:12px;border:{edge};{fills.get(state, FADED)}"
        boxes.append(f'<div style="{style}"><b>{number}</b><br>{state}</div>')
    caption = text(f"Does each generation have the words “{'” or “'.join(probe.answers)}”?")
    return f'<small>{caption}</small><div style="display:flex;gap:2px">{"".join(boxes)}</div>'


def _prose(generation: Generation, probe: Probe) -> str:
    """A summary, with the answer's words marked if it has them all."""
    kept = [answer for answer in probe.answers if says(generation.text, [answer])]
    wanted = set(keywords(" ".join(kept)))
    pieces = (
        f"<mark>{text(piece)}</mark>" if wanted & set(keywords(piece)) else text(piece)
        for piece in regex.split(r"(\s+)", regex.sub(r"\n+", "\n", generation.text))
    )
    return f'<div style="white-space:pre-wrap;font-size:13px">{"".join(pieces)}</div>'


def booking_replies() -> View:
    """The two recorded replies. As a View, each request can scroll to the number."""
    return View(lambda: recorded_pair(recorded.replies("booking"), "GX48213"))


def prompts_and_sizes(model: Model | None = None) -> View:
    """How long details last under each recorded prompt and size, the rules, and your `model`."""
    figure, table = Picture(), recorded.details(model)
    return View(lambda length: writers_chart(table, length, figure), length=_length())


def kinds_of_detail() -> View:
    """Whether names, numbers, preferences or the gist last longest."""
    figure, table = Picture(), recorded.details()
    table = table[~table["control"] & table["kind"].isin([*KINDS, "preference"])]

    def draw(writer: str, length: int) -> Picture:
        who = "" if writer.startswith(recorded.RULES) else "the large model, "
        rows = followed(table[table["writer"] == writer], length)
        return survival_chart(rows, "kind", figure, f"Details kept by {who}{writer}")

    return View(draw, writer=choice("Summariser", recorded.WRITERS.keys()), length=_length())


def _length() -> object:
    return slider("Generations followed", FOLLOWED, 1, STEPS, live=False)


def generations_of(chat: Conversation, summariser: str, budget: int = BUDGET) -> list[Generation]:
    """The summaries that one of the `LIVE` summarisers writes."""
    run = simulate(chat, Summary(Condenser(LIVE[summariser])), budget)
    found: list[Generation] = run.state("summary").generations
    return found


def survival_table(runs: Iterable[tuple[Conversation, Sequence[Generation]]]) -> pd.DataFrame:
    """`survival` for several conversations, with a `chat` column."""
    return pd.concat(survival(chat.probes, made).assign(chat=chat.title) for chat, made in runs)


@cache
def repetition_table(summariser: str, every: int | None) -> pd.DataFrame:
    """The survival of `DETAILS`, planted in each example, and repeated `every` so many turns."""
    chats = [planted(example(name), DETAILS, every) for name in EXAMPLES]
    table = survival_table((chat, generations_of(chat, summariser)) for chat in chats)
    return table.assign(said=f"said every {every} turns" if every else "said once")


def repetition() -> View:
    """Details said once, against the same details repeated."""
    figure = Picture()

    def draw(summariser: str, every: int) -> Shown:
        tables = [repetition_table(summariser, gap) for gap in (None, every)]
        return survival_chart(pd.concat(tables), "said", figure, "Details kept by rules")

    return View(
        draw,
        summariser=choice("Summariser", LIVE.keys()),
        every=slider("Repeat every (turns)", 15, 10, 40, 5, live=False),
    )


__getattr__ = _forwarding(__name__)
