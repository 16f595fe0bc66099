"""The views of the summary lesson, which show what a large model was recorded writing."""

from collections.abc import Mapping

import pandas as pd
import regex

from memsim.charts.style import GREY, Look, Picture
from memsim.charts.survival import survival_chart
from memsim.models import details, recorded
from memsim.support.errors import MemsimError
from memsim.text import recorded as stored
from memsim.widgets.markup import (
    Html,
    colour_of,
    columns,
    fold,
    held,
    joined,
    lead,
    problem,
    table,
    text,
)
from memsim.widgets.screen import Shown
from memsim.widgets.view import View, choice, slider

_SETTINGS = {
    "Keep what is needed, in 150 words": details.CHAINS,
    "Keep what is needed, in 60 words": ["summary/needs/60"],
    "Tell the story, in 150 words": ["summary/story/150"],
    "Tell the story, in 60 words": ["summary/story/60"],
}
_KINDS = {
    "standing": "Standing facts",
    "name": "Names in episodes",
    "gist": "Gists of episodes",
    "number": "Numbers in episodes",
}
_STYLES = [
    Look("#009E73", "^", "-"),
    Look("#0072B2", "s", "--"),
    Look("#D55E00", "o", "-."),
    Look(GREY, "D", ":"),
]


def recorded_summary(name: str, generation: int, prompt: str = "needs", words: int = 150) -> Html:
    """One generation of an example's summary, under a line that says who wrote it."""
    try:
        made = recorded.generations(name, prompt, words)
    except MemsimError as error:
        return problem(str(error))
    if generation not in range(1, len(made) + 1):
        return problem(f"The generations run from 1 to {len(made)}.")
    shown = regex.sub(r"\n+", "\n", made[int(generation) - 1].text)
    title = f"Generation {generation}, recorded from a large model"
    return held(shown, title, "summary")


def follow_a_detail(name: str, *words: str) -> View:
    """A detail in each generation, with the words for which a marker counted it as kept.

    Each of `words` picks the first of the example's listed details that has it.
    """
    known = details.details(name)
    series = details.CHAINS[0]
    picked = [next((one for one in known if word in one.text), None) for word in words]
    if not (listed := {one.text: one.id for one in picked if one}):
        raise MemsimError(f"No listed detail of {name} has any of these words.")

    def draw(detail: str, generation: int) -> Html:
        rows = details.marks(series)
        rows = rows[(rows["chat"] == name) & (rows["detail"] == detail)]
        quotes = rows["quote"].fillna("").tolist()
        pair = {}
        for number in range(max(generation - 1, 1), generation + 1):
            step = stored.steps(name)[f"{series}/{number}"]
            pair[f"Generation {number}"] = _highlighted(step["reply"], quotes[number - 1])
        given = held(text(step["messages"][0]["content"], 20_000))
        note = fold(
            f"All that the model was given to write generation {generation}", given, "given"
        )
        return joined([_state(rows, generation), _strip(rows, generation), columns(pair), note])

    generation = slider("Generation", 5, 1, stored.STEPS)
    return View(draw, detail=choice("Detail", listed), generation=generation)


def _state(rows: pd.DataFrame, generation: int) -> Html:
    now = rows.iloc[generation - 1]
    if now["kept"]:
        return lead(f"Generation {generation} has this detail.", "yes")
    if now["age"] <= 0:
        return lead(f"By generation {generation}, this detail has not come up yet.")
    return lead(f"Generation {generation} does not have this detail.", "no")


def _strip(rows: pd.DataFrame, current: int) -> str:
    """A box for each generation, saying whether it has the detail."""
    boxes = ""
    for row in rows.to_dict("records"):
        state = "kept" if row["kept"] else "gone" if row["age"] > 0 else "not yet"
        kind = ' class="m-kept"' * bool(row["kept"])
        kind += ' aria-current="true"' * (row["generation"] == current)
        boxes += f"<span{kind}><b>{row['generation']}</b><br>{state}</span>"
    return f'<div class="m-strip" {colour_of("summary")}>{boxes}</div>'


def _highlighted(summary: str, quote: str) -> Html:
    parts = summary.partition(quote) if quote else (summary, "", "")
    before, found, after = (text(regex.sub(r"\n+", "\n", part)) for part in parts)
    return held(Html(f"{before}<mark>{found}</mark>{after}") if found else before)


def what_lasts() -> View:
    """How long standing facts last, beside the gist, the name and the number of an episode."""
    figure = Picture()

    def draw(setting: str) -> list[Shown]:
        rows = details.by_kind(_SETTINGS[setting])
        words = int(setting.split()[-2])
        titles = "Details still in the summary", "generations since it was said"
        return _compared(rows, _KINDS, *titles, "After five generations", words, figure)

    return View(draw, setting=choice("Instruction", _SETTINGS.keys()))


def reminded() -> View:
    """Details that the user brings up again, beside a matched set that are left alone."""
    lines = {
        "asked": "Details it was asked to keep",
        "mentioned": "Details mentioned again",
        "alone": "Details left alone",
    }
    across = "generation (brought up again just before 7 and 9)"
    titles = "Details of past episodes", across
    return View(lambda: _compared(details.repeated(), lines, *titles, "In generation 10", 150))


def _compared(
    rows: pd.DataFrame,
    lines: Mapping[str, str],
    title: str,
    across: str,
    when: str,
    words: int,
    figure: Picture | None = None,
) -> list[Shown]:
    """A chart of one of the comparisons, over the counts behind its last points."""
    rows = rows.assign(line=rows["line"].map(lines))
    styles = dict(zip(lines.values(), _STYLES, strict=False))
    limit = f"Budget: {words} words for each summary"
    chart = survival_chart(
        rows, styles, f"{title} (a large model, recorded)", across, limit, figure
    )
    last = rows[rows["step"] == rows["step"].max()]
    shares = last.groupby("line")["kept"].mean().sort_values(ascending=False)
    said = (
        f"{when}, {shares.iloc[0]:.0%} of the {shares.index[0].lower()} are still there. "
        f"The next best line is at {shares.iloc[1]:.0%}."
    )
    counts = []
    for name in lines.values():
        own = last[last["line"] == name]
        each = [f"{kept.sum()} of {len(kept)}" for _, kept in own.groupby("recording")["kept"]]
        counts.append([name, *each, f"{own['kept'].mean():.0%}"])
    header = ["", *(f"Recording {number}" for number in last["recording"].unique()), "In all"]
    return [lead(said), chart, fold("The counts behind the last points", table(header, counts))]
