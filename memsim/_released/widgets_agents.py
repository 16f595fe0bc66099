"""Names that `memsim.widgets.agents` once defined, and still answers to."""

from memsim.widgets.agents import INSTRUCTIONS, Runs, _named, instructions_kept
from memsim.widgets.markup import Html, table


def instructions(runs: Runs) -> Html:
    """Whether each run sends each instruction when it is needed."""
    rows = []
    for name, run in runs.items():
        kept = instructions_kept(run)
        marks = ("sent" if each in kept else Html("<b>missing</b>") for each in INSTRUCTIONS)
        rows.append([_named(name, run), *marks])
    return table(["", *(f"{name}, on turn {n}" for name, (_, n) in INSTRUCTIONS.items())], rows)
