"""Names that `memsim.widgets.summary` once defined, and still answers to."""

from collections.abc import Sequence
from functools import cache

import pandas as pd
import regex

from memsim._support.errors import MemsimError
from memsim.charts.style import WARNING, Picture, look
from memsim.charts.survival import survival_chart
from memsim.chat.conversation import Conversation
from memsim.chat.examples import EXAMPLES, example
from memsim.memory.summary import Generation
from memsim.models import recordings
from memsim.text.words import STOP_WORDS, words
from memsim.widgets.markup import (
    Html,
    columns,
    paragraph,
    scrolling,
    text,
)
from memsim.widgets.summary import BUDGET, KINDS, LIVE, generations_of, survival_table
from memsim.widgets.view import Shown, View, choice, slider, switch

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
    figure, series = Picture(), {name: recordings.summaries(name) for name in EXAMPLES}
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
