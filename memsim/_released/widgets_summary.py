"""Names that `memsim.widgets.summary` once defined, and still answers to."""

from collections.abc import Iterable, Sequence
from functools import cache

import pandas as pd
import regex

from memsim._released import models_recorded, models_recordings
from memsim._released.analysis_survival import planted
from memsim._released.charts_survival import followed, survival_chart, writers_chart
from memsim._released.text_condenser import Condenser, gist, specifics
from memsim._support.errors import MemsimError
from memsim.analysis.simulation import simulate
from memsim.analysis.survival import survival
from memsim.charts.style import WARNING, Picture, look
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.examples import EXAMPLES, example
from memsim.core.folding import Generation
from memsim.memory.summary import Summary
from memsim.models import recorded
from memsim.models.model import Model
from memsim.text.recorded import STEPS, steps
from memsim.text.words import STOP_WORDS, keywords, says, words
from memsim.widgets.markup import FADED, Html, card, columns, fold, paragraph, scrolling, text
from memsim.widgets.replies import recorded_pair
from memsim.widgets.view import Shown, View, choice, slider, switch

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
# A line in the text's own colour would hide the word. This red shows in both themes.
STRUCK = f"text-decoration:line-through;text-decoration-color:#E5484D;background:{WARNING}33"


ADDED = f"text-decoration:underline;font-weight:bold;background:{look('summary').colour}55"


def generation_step(chat: Conversation, generations: Sequence[Generation], number: int) -> Html:
    """What one generation read, with the lost words struck out, beside what it wrote."""
    now = generations[number - 1]
    last = generations[number - 2].text if number > 1 else ""
    messages = [chat.messages[place] for place in now.folded]
    new = "\n".join(f"{message.role}: {message.content}" for message in messages)
    span = "-".join(
        dict.fromkeys(str(chat.turn_of(n)) for n in [*now.folded[:1], *now.folded[-1:]])
    )
    read = f"{last} {new} User AI asked"  # the built-in's labels are not inventions
    return columns(
        {
            "Read: the last summary": _marked(
                last or "(none)", now.text if last else "none", STRUCK
            ),
            f"Read: turns {span}" if new else "Read: no new turns": _marked(
                new, f"{now.text} user assistant", STRUCK
            ),
            f"Wrote: generation {number}": _marked(now.text, read, ADDED),
        }
    )


def _marked(shown: str, other: str, style: str) -> Html:
    """`shown`, with `style` on each word that `other` lacks, stop words aside."""
    known = {*words(other), *STOP_WORDS}
    pieces = [
        text(piece)
        if known.issuperset(words(piece))
        else f'<span style="{style}">{text(piece)}</span>'
        for piece in regex.split(r"(\s+)", shown)
    ]
    return scrolling(
        [f'<div style="white-space:pre-wrap;font-size:92%">{"".join(pieces)}</div>'], 330
    )


def generation_viewer(chat: Conversation, budget: int = BUDGET) -> View:
    """Step through the generations of a run's summary."""
    series = {name: generations_of(chat, name, budget) for name in LIVE}
    count = min(map(len, series.values()))
    if not count:
        raise MemsimError(f"With a budget of {budget} this chat is never summarised.")
    return View(
        lambda summariser, generation: generation_step(chat, series[summariser], generation),
        summariser=choice("Summariser", LIVE.keys()),
        generation=slider("Generation", min(4, count), 1, count),
    )


def survival_by_kind() -> View:
    """Which kinds of detail last, over the three example conversations."""
    figure = Picture()

    @cache
    def table(summariser: str, budget: int) -> pd.DataFrame:
        chats = map(example, EXAMPLES)
        return survival_table((chat, generations_of(chat, summariser, budget)) for chat in chats)

    return View(
        lambda summariser, budget: _by_kind(table(summariser, budget), figure, "rules"),
        summariser=choice("Summariser", LIVE.keys()),
        budget=slider("Budget", BUDGET, 400, 1400, 200, live=False),
    )


def _by_kind(table: pd.DataFrame, figure: Picture, who: str) -> Picture:
    rows = table[table["kind"].isin(KINDS)]
    return survival_chart(rows, "kind", figure, f"Details kept by {who}")


def recorded_summarisers() -> View:
    """The same chart and viewer, for `Condenser` and for the two small recorded models."""
    figure, series = Picture(), {name: models_recordings.summaries(name) for name in EXAMPLES}
    first = EXAMPLES[0]

    def draw(summariser: str, generation: int, control: bool) -> list[Shown]:
        part = "control" if control else "generations"
        runs = [(example(name), getattr(series[name][summariser], part)) for name in EXAMPLES]
        step = generation_step(*runs[0], min(generation, len(runs[0][1])))
        who = summariser.replace("built-in", "rules")
        chart = _by_kind(survival_table(runs), figure, who)
        return [chart, step, paragraph(series[first][summariser].note)]

    names = list(series[first])
    return View(
        draw,
        summariser=choice("Summariser", names, "flan-t5-base"),
        generation=slider("Generation", 3, 1, len(series[first][names[0]].generations)),
        control=switch("Control: summarise again with no new text"),
    )


def one_detail() -> View:
    """Follow the answer to any probe through the recorded generations."""
    found = models_recorded.details()[["conversation", "probe"]].drop_duplicates().to_numpy()
    probes = {f"{name}: {example(name).probes[n].question}": (name, n) for name, n in found}

    def draw(detail: tuple[str, int], writer: str, generation: int) -> Html:
        name, (prompt, size) = detail[0], models_recorded.WRITERS[writer]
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
        writer=choice("Summariser", models_recorded.WRITERS.keys()),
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


def prompts_and_sizes(model: Model | None = None) -> View:
    """How long details last under each recorded prompt and size, the rules, and your `model`."""
    figure, table = Picture(), models_recorded.details(model)
    return View(lambda length: writers_chart(table, length, figure), length=_length())


def kinds_of_detail() -> View:
    """Whether names, numbers, preferences or the gist last longest."""
    figure, table = Picture(), models_recorded.details()
    table = table[~table["control"] & table["kind"].isin([*KINDS, "preference"])]

    def draw(writer: str, length: int) -> Picture:
        who = "" if writer.startswith(recorded.RULES) else "the large model, "
        rows = followed(table[table["writer"] == writer], length)
        return survival_chart(rows, "kind", figure, f"Details kept by {who}{writer}")

    return View(draw, writer=choice("Summariser", models_recorded.WRITERS.keys()), length=_length())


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


def booking_replies() -> View:
    """The two recorded replies. As a View, each request can scroll to the number."""
    return View(lambda: recorded_pair(recorded.replies("booking"), "GX48213"))
