"""The views of the summary lesson."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import pandas as pd
import regex

import memsim
from memsim.analysis.survival import planted, survival
from memsim.charts.style import WARNING, Picture, look
from memsim.charts.survival import survival_chart
from memsim.chat.conversation import Conversation
from memsim.memory.summary import Generation
from memsim.models import recordings
from memsim.text.words import STOP_WORDS, words
from memsim.widgets.markup import Html, columns, paragraph, scrolling, text
from memsim.widgets.view import Shown, View, choice, slider, switch

KINDS = ["gist", "name", "number"]
BUDGET = 800
LIVE = {
    "built-in, favouring the gist": memsim.gist,
    "built-in, favouring specifics": memsim.specifics,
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


def generations_of(chat: Conversation, summariser: str, budget: int = BUDGET) -> list[Generation]:
    """The summaries that one of the `LIVE` summarisers writes."""
    run = memsim.simulate(chat, memsim.Summary(memsim.Condenser(LIVE[summariser])), budget)
    found: list[Generation] = run.state("summary").generations
    return found


def survival_table(runs: Iterable[tuple[Conversation, Sequence[Generation]]]) -> pd.DataFrame:
    """`survival` for several conversations, with a `chat` column."""
    return pd.concat(survival(chat.probes, made).assign(chat=chat.title) for chat, made in runs)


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
        raise memsim.MemsimError(f"With a budget of {budget} this chat is never summarised.")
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
        chats = map(memsim.example, memsim.EXAMPLES)
        return survival_table((chat, generations_of(chat, summariser, budget)) for chat in chats)

    return View(
        lambda summariser, budget: _by_kind(table(summariser, budget), figure),
        summariser=choice("Summariser", LIVE.keys()),
        budget=slider("Budget", BUDGET, 400, 1400, 200, live=False),
    )


def _by_kind(table: pd.DataFrame, figure: Picture) -> Picture:
    return survival_chart(table[table["kind"].isin(KINDS)], "kind", figure)


@cache
def repetition_table(summariser: str, every: int | None) -> pd.DataFrame:
    """The survival of `DETAILS`, planted in each example, and repeated `every` so many turns."""
    chats = [planted(memsim.example(name), DETAILS, every) for name in memsim.EXAMPLES]
    table = survival_table((chat, generations_of(chat, summariser)) for chat in chats)
    return table.assign(said=f"said every {every} turns" if every else "said once")


def repetition() -> View:
    """Details said once, against the same details repeated."""
    figure = Picture()

    def draw(summariser: str, every: int) -> Shown:
        tables = [repetition_table(summariser, gap) for gap in (None, every)]
        return survival_chart(pd.concat(tables), "said", figure)

    return View(
        draw,
        summariser=choice("Summariser", LIVE.keys()),
        every=slider("Repeat every (turns)", 15, 10, 40, 5, live=False),
    )


def recorded_summarisers() -> View:
    """The same chart and viewer, for the built-in summarisers and for recorded real models."""
    figure = Picture()
    series: Mapping[str, Mapping[str, recordings.Series]] = {
        name: recordings.summaries(name) for name in memsim.EXAMPLES
    }
    first = memsim.EXAMPLES[0]

    def draw(summariser: str, generation: int, control: bool) -> list[Shown]:
        made = {
            name: found[summariser].control if control else found[summariser].generations
            for name, found in series.items()
        }
        table = survival_table((memsim.example(name), made[name]) for name in made)
        step = generation_step(
            memsim.example(first), made[first], min(generation, len(made[first]))
        )
        return [_by_kind(table, figure), step, paragraph(series[first][summariser].note)]

    names = list(series[first])
    return View(
        draw,
        summariser=choice("Summariser", names, "flan-t5-base"),
        generation=slider("Generation", 3, 1, len(series[first][names[0]].generations)),
        control=switch("Control: summarise again with no new text"),
    )
