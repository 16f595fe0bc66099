"""Names that `memsim.exercises.agents` once defined, and still answers to."""

from memsim.analysis.simulation import simulate
from memsim.chat.examples import example
from memsim.exercises import exercise, expect
from memsim.memory.facts import Facts
from memsim.memory.window import Window
from memsim.text.fact import Extractor
from memsim.widgets.agents import INSTRUCTIONS
from memsim.widgets.agents import instructions_kept as kept_by


@exercise
def check_notes(notes: Extractor) -> str:
    agent = example("agent")
    run = simulate(agent, Window(messages=0) + Facts(notes), tokenizer="words")
    kept = kept_by(run)
    for name, (probe, _) in INSTRUCTIONS.items():
        said = agent.messages[agent.probes[probe].evidence[0]].content
        expect(name in kept, f"{name} is not in your notes. Odile wrote: “{said}”")
    size = sum(len(note.text.split()) for note in run.state("facts").stored.values())
    typed = sum(len(turn.question.split()) for turn in agent.turns)
    expect(size <= typed / 3, f"Your notes have {size} of her {typed} words. Keep at most a third.")
    return f"Both instructions are in every later request, for {size} of her {typed} words."
