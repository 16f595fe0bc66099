"""What the playground shows: its presets, its charts, its sentences and its Python."""

from typing import NamedTuple

from memsim.analysis.run import Run
from memsim.charts.agents import calls_chart
from memsim.charts.cost import cost_chart
from memsim.charts.style import Picture
from memsim.pricing.billing import call_sizes
from memsim.widgets.losses import A_RECORDING, RECORDED, has_rules
from memsim.widgets.markup import Html, fold, lead, paragraph, text, unit
from memsim.widgets.screen import Shown

ANSWERS = "Is the answer sent?"
COST = "The cost"


class Preset(NamedTuple):
    """With no `turn`, it is the end of the chat. With a `call`, it is the chat's own request.

    One is `fixed` if a quarter of its budget, or eight times as much, gives the same result.
    """

    memory: str
    budget: int
    probe: str
    example: str = "riya"
    show: str = ANSWERS
    turn: int = 0
    call: int = 0
    fixed: bool = False


NAME = "What is my name?"
MAREK = "Export the list of customers as a CSV for Marek."
PRESETS = {
    "Eviction: the allergy is lost": Preset("window", 800, "What am I allergic to?"),
    "Summary: a number wears away": Preset(
        "model_summary", 1200, "What is my booking number?", fixed=True
    ),
    "Facts: never extracted": Preset("facts", 800, "What is my sister called?", fixed=True),
    "Search: a paraphrase is missed": Preset("search", 800, "How heavy is my pet?", fixed=True),
    "Quadratic cost: re-send it all": Preset("full", 8000, NAME, show=COST, call=1),
    "Overflow: the request is refused": Preset("full", 1500, NAME),
    "Search: the old address returns": Preset("search", 800, "Where do I live?", fixed=True),
    "Hybrid: old kept, recent lost": Preset(
        "window+facts", 400, "What present are we making for Amma?"
    ),
    "Agent: one question, 40 calls": Preset("full", 50_000, MAREK, "agent", COST, 4, 40),
    "Agent: a tool's result is cleared": Preset(
        "clear", 20_000, "Which port does the mail relay use?", "agent"
    ),
    "Agent: rules compact an instruction away": Preset("compact", 8000, MAREK, "agent", turn=7),
    "Agent: a large model compacts": Preset(
        "model_compact", 16_000, MAREK, "agent", turn=7, fixed=True
    ),
}


def cost_so_far(run: Run, turn: int, call: int, figures: dict[str, Picture]) -> list[Shown]:
    """The running total against what was typed, over a chart of the turns or of the calls."""
    turns = run.turns.loc[:turn]
    calls = run.calls[run.calls["turn"] <= turn]
    sent = turns["sent"].sum()
    typed = turns["question"].sum()
    upkeep = turns["upkeep_read"].sum() + turns["upkeep_written"].sum()
    title = (
        f"By turn {len(turns):,}, the model has been sent {sent:,} {unit(run)}. That is "
        f"{sent / max(typed, 1):,.1f} times what the user typed."
    )
    said = []
    if (own := turns.iloc[-1])["calls"] > 1:
        said.append(f"This turn made {own['calls']:,} calls, which sent {own['sent']:,}.")
    if upkeep:
        said.append(f"Writing summaries and facts adds {upkeep:,}, to make {sent + upkeep:,}.")
    if refused := calls["overflow"].sum():
        said.append(f"{refused:,} of the {len(calls):,} requests were too large, and do not count.")
    if run.turns["calls"].max() > 1:
        marked = int((calls["turn"] < len(turns)).sum()) + call
        chart = calls_chart(
            call_sizes(run), "The size of each call", "shared", marked, figures["calls"]
        )
    else:
        chart = cost_chart(run, figures["turns"])
    return [lead(title), paragraph(" ".join(said)), chart]


def origins(memory: str) -> str:
    """Who wrote the summaries and facts that are on show."""
    said = []
    if has_rules(memory):
        said.append("Simple rules stand in for a model here, and a model would keep other things.")
    if {*RECORDED.values()} & {*memory.split("+")}:
        said.append(A_RECORDING)
    return " ".join(said)


def python(source: str) -> Html:
    return fold("This view in Python", f"<pre>{text(source, len(source))}</pre>")
