"""One test question put to several memories, with a card for what each would send."""

from collections.abc import Sequence

from memsim.analysis.answer_fate import fate_of_answer
from memsim.analysis.run import Run
from memsim.chat.probe import Probe
from memsim.widgets.markup import Html
from memsim.widgets.talk.cards import memory_card, side_by_side


def answer_cards(runs: Sequence[Run], probe: Probe) -> Html:
    """Whether each run would send the answer at the end of its chat, and if not, why."""
    return side_by_side([answer_card(run, probe) for run in runs])


def answer_card(run: Run, probe: Probe) -> Html:
    found = run.explain(probe)
    fate = fate_of_answer(found, by_a_model=not run.by_rules)
    writer = "rules" if run.by_rules else "a model"
    return memory_card(run.memory.name, writer, found.request, fate)
