"""Names that `memsim.widgets.agents` once defined, and still answers to."""

from memsim.analysis.run import Run
from memsim.widgets.agents import INSTRUCTIONS, Runs, _named
from memsim.widgets.markup import Html, table


def instructions(runs: Runs) -> Html:
    """Whether each run sends each instruction when it is needed."""
    rows = []
    for name, run in runs.items():
        kept = instructions_kept(run)
        marks = ("sent" if each in kept else Html("<b>missing</b>") for each in INSTRUCTIONS)
        rows.append([_named(name, run), *marks])
    return table(["", *(f"{name}, on turn {n}" for name, (_, n) in INSTRUCTIONS.items())], rows)


def instructions_kept(run: Run) -> list[str]:
    """The INSTRUCTIONS that are in the request on the turn that needs them."""
    return [
        name
        for name, (probe, turn) in INSTRUCTIONS.items()
        if run.explain(run.chat.probes[probe], turn=turn - 1).recall
    ]
