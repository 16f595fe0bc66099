"""What the playground shows: its presets, its charts, its sentences and its Python."""

from typing import NamedTuple

from memsim.analysis.run import Run
from memsim.charts.cost import cost_chart, mark_refusals, parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import GREY, Picture, describe, legend, look, panels, with_writer
from memsim.chat.probe import Probe
from memsim.widgets.losses import RECORDED, has_rules
from memsim.widgets.markup import Html, card, fold, text, unit

CHART_WIDTH = 4.8  # inches
ANSWERS = "Is the answer sent?"
COST = "The cost"


class Preset(NamedTuple):
    """With no `turn`, it is the end of the chat. With a `call`, it is the chat's own request."""

    memory: str
    budget: int
    probe: str
    example: str = "riya"
    show: str = ANSWERS
    turn: int = 0
    call: int = 0


NAME = "What is my name?"
MAREK = "Export the list of customers as a CSV for Marek."
PRESETS = {
    "Eviction: the allergy is lost": Preset("window", 800, "What am I allergic to?"),
    "Quadratic cost: re-send it all": Preset("full", 8000, NAME, show=COST, call=1),
    "Overflow: the request is refused": Preset("full", 1500, NAME),
    "Summary: a number wears away": Preset("model_summary", 1200, "What is my booking number?"),
    "Facts: never extracted": Preset("facts", 800, "What is my sister called?"),
    "Search: a paraphrase is missed": Preset("search", 800, "How heavy is my pet?"),
    "Search: the old address returns": Preset("search", 800, "Where do I live?"),
    "Hybrid: old kept, recent lost": Preset(
        "window+facts", 400, "What present are we making for Amma?"
    ),
    "Agent: one question, 40 calls": Preset("full", 50_000, MAREK, "agent", COST, 4, 40),
    "Agent: a tool's result is cleared": Preset(
        "clear", 20_000, "Which port does the mail relay use?", "agent"
    ),
    "Agent: rules compact an instruction away": Preset("compact", 8000, MAREK, "agent", turn=7),
    "Agent: a large model compacts": Preset("model_compact", 16_000, MAREK, "agent", turn=7),
}


def charts(
    run: Run, show: str, probe: Probe, turn: int, figures: dict[str, Picture]
) -> list[Picture]:
    """The pictures for a run, with the turn marked."""
    if show == COST:
        drawn = [cost_chart(run, figures[COST])]
    else:
        several = run.turns["calls"].max() > 1
        drawn = [(_calls_chart if several else parts_chart)(run, figures["parts"], CHART_WIDTH)]
        rows = some_probes(run.chat, 6)
        if rows or probe:
            place = {"width": CHART_WIDTH, "focus": probe, "turn": turn}
            drawn.insert(0, probe_map(run, rows, figures["map"], **place))  # type: ignore[arg-type]
    return drawn


def _calls_chart(run: Run, figure: Picture, width: float) -> Picture:
    # A turn's calls added up would tower over the budget, which limits each of them.
    figure, (axes,) = panels(figure, width=width, height=3.0)
    calls = run.calls
    colour = look(run.memory.name).colour
    edges = [n + 0.5 for n in range(len(calls) + 1)]
    axes.stairs(
        calls["sent"], edges, fill=True, color=colour, label=with_writer("sent", run.by_rules)
    )
    axes.axhline(run.limits.budget or 0, color=GREY, linestyle="--", label="budget")
    mark_refusals(axes, calls)
    describe(axes, "The size of each call", "call, counted from the first turn", run.unit)
    axes.set_xlim(0.5, len(calls) + 0.5)
    axes.set_ylim(bottom=0)
    legend(figure)
    return figure


def cost_so_far(run: Run, turn: int) -> Html:
    """The running total against the naive one."""
    turns = run.turns.loc[:turn]
    calls = run.calls[run.calls["turn"] <= turn]
    sent = turns["sent"].sum()
    naive = turns["question"].sum()
    upkeep = turns["upkeep_read"].sum() + turns["upkeep_written"].sum()
    said = f"That is {sent / max(naive, 1):,.1f} times the {naive:,} that the user typed."
    if (own := turns.iloc[-1])["calls"] > 1:
        said += f" This turn made {own['calls']:,} calls, which sent {own['sent']:,}."
    if upkeep:
        writer = with_writer("Upkeep", run.by_rules)
        said += f" {writer} adds {upkeep:,}, which makes {sent + upkeep:,} in all."
    if refused := calls["overflow"].sum():
        said += f" Refused, and so not counted: {refused:,} of the {len(calls):,} calls."
    title = f"Sent up to turn {len(turns):,}: {sent:,} {unit(run)}"
    return card(title, said, look("system").colour)


def origins(memory: str) -> str:
    """Who wrote the summaries and facts that are on show."""
    said = []
    if has_rules(memory):
        said.append("Simple rules stand in for a model here, and a model would keep other things.")
    if {*RECORDED.values()} & {*memory.split("+")}:
        said.append("What the large model wrote is a recording, the same at any budget.")
    return " ".join(said)


def python(source: str) -> Html:
    style = "font:12px/1.3 monospace;white-space:pre-wrap;max-height:300px;overflow:auto"
    return fold("This view in Python", f'<pre style="{style}">{text(source, len(source))}</pre>')
