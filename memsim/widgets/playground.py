"""Every control on one screen."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import ipywidgets

import memsim
from memsim.analysis.run import Run
from memsim.charts.cost import parts_chart
from memsim.charts.probes import probe_map, some_probes
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.core.hybrid import MEMORIES, NEED_THE_MODEL
from memsim.widgets.markup import Html, paragraph, text
from memsim.widgets.request import explanation_card, side_by_side
from memsim.widgets.view import Screen, Shown, View, choice, row, slider, switch

CHART_WIDTH = 4.8  # inches

# Each failure mode, on Riya's chat: the memory, the budget, and the probe that shows it.
PRESETS = {
    "Eviction: the allergy is lost": ("window", 800, "What am I allergic to?"),
    "Quadratic cost: re-send it all": ("full", 8000, "What is my name?"),
    "Overflow: the request is refused": ("full", 1500, "What is my name?"),
    "Summary: a number wears away": ("summary", 800, "What is my booking number?"),
    "Facts: never extracted": ("facts", 800, "What is my sister called?"),
    "Search: a paraphrase is missed": ("search", 800, "How heavy is my pet?"),
    "Search: the old address returns": ("search", 800, "Where do I live?"),
    "Hybrid: old kept, recent lost": ("window+facts", 400, "What present are we making for Amma?"),
}


class Playground(View):
    """Any example, any mix of memories, and the request behind every turn."""

    def __init__(self) -> None:
        self.charts = Screen()
        self.charts.layout.flex_flow = "row wrap"
        self.code = Screen()
        self._figures = Picture(), Picture()
        self._charted: tuple[Run, list[memsim.Probe]] | None = None
        self._chat: Conversation | None = None
        has_model = memsim.has_embedding_model()
        self.names = [n for n in list(MEMORIES)[:7] if has_model or n not in NEED_THE_MODEL]
        ticks = {name: switch(name, name == "window") for name in self.names}
        units = {t.unit: t.name for t in (memsim.get_tokenizer(), memsim.get_tokenizer("words"))}
        self._picks = picks = {
            "example": choice("Conversation", memsim.EXAMPLES),
            "budget": slider("Budget", 800, 100, 8000, 100, live=False),
            "reserve": slider("Reserve", 0, 0, 500, 25, live=False),
            "tokenizer": choice("Unit", units),
            "turn": slider("Turn", 1, 1, 2),
            "probe": choice("Probe", [""]),
            "asking": switch("Show the probe's request", True),
        }
        self._play = ipywidgets.Play(min=1, interval=500, show_repeat=False)
        ipywidgets.jslink((self._play, "value"), (picks["turn"], "value"))
        self.presets = choice("Jump to", PRESETS.keys())
        self.presets.observe(self._preset_chosen, "value")
        self._load(memsim.example(picks["example"].value))
        picks["probe"].value = PRESETS[self.presets.value][2]
        super().__init__(self._draw, **picks, **ticks)

        left_out = "semantic and tuned are left out: run `memsim fetch` to get their model."
        side = [self.presets, picks["example"], row(ticks.values())]
        side += [] if has_model else [ipywidgets.HTML(paragraph(left_out))]
        side += [picks[name] for name in ("budget", "reserve", "tokenizer", "turn")]
        side += [self._play, picks["probe"], picks["asking"], self.code]
        controls = ipywidgets.VBox(side, layout={"width": "300px", "flex": "none"})
        results = ipywidgets.VBox(
            [self.screen, self.charts], layout={"flex": "1", "min_width": "0"}
        )
        self.children = [ipywidgets.HBox([controls, results])]

    def jump_to(self, preset: str) -> None:
        """Set every control to show one failure mode."""
        memory, budget, probe = PRESETS[preset]
        ticks = {name: name in memory.split("+") for name in self.names}
        self.set(example="riya", budget=budget, reserve=0, **ticks)
        self.set(probe=probe, turn=self.controls["turn"].max, asking=True)

    def _preset_chosen(self, _change: object) -> None:
        self.jump_to(self.presets.value)

    def still(self) -> Sequence[Shown]:
        return [*self.shown, *self.charts.shown, *self.code.shown]

    def _load(self, chat: Conversation) -> None:
        """Fit the turn and probe controls to a conversation."""
        self._chat = chat
        self._play.max = self._picks["turn"].max = len(chat.turns)
        self._play.value = self._picks["turn"].value = len(chat.turns)
        self._picks["probe"].options = [probe.question for probe in chat.probes]
        self._picks["probe"].index = 0

    def _draw(self, example: str, budget: int, reserve: int, tokenizer: str, **rest: Any) -> Shown:
        chat = memsim.example(example)
        if chat is not self._chat:
            self._load(chat)
        turn, number = self._picks["turn"].value, self._picks["probe"].index
        memory = "+".join(name for name in self.names if rest[name])
        try:
            if not memory:
                raise memsim.MemsimError("Tick at least one memory.")
            run = _simulate(example, memory, budget, reserve, tokenizer)
        except memsim.MemsimError:
            self._charted = None
            self.charts.show([])
            self.code.show([])
            raise
        probe = chat.probes[number]
        self._chart(run, [probe, *[p for p in some_probes(chat, 7) if p != probe][:6]])
        explanation = run.explain(probe, turn=turn)
        asked = (
            f"run.ask(probe.question, turn={turn})" if rest["asking"] else f"run.request({turn})"
        )
        self.source = (
            f'import memsim\nchat = memsim.example("{example}")\nprobe = chat.probes[{number}]\n'
            f'run = memsim.simulate(\n  chat, "{memory}",\n  budget={budget}, reserve={reserve},\n'
            f'  tokenizer="{tokenizer}")\nprint({asked})\nprint(run.explain(probe, turn={turn}))'
        )
        style = "font:11.5px/1.3 monospace;white-space:pre-wrap;overflow-wrap:anywhere"
        self.code.show(f'<b>This view in Python</b><pre style="{style}">{text(self.source)}</pre>')
        request = explanation.request if rest["asking"] else run.request(turn)
        return Html(
            side_by_side(request, 185)
            + explanation_card(explanation, compact=True)
            + _cost(run, turn)
        )

    def _chart(self, run: Run, probes: list[memsim.Probe]) -> None:
        if self._charted != (run, probes):  # moving the turn leaves the pictures as they are
            self._charted = run, probes
            left, right = self._figures
            self.charts.show(
                [
                    probe_map(run, probes, left, 10, CHART_WIDTH),
                    parts_chart(run, right, CHART_WIDTH),
                ]
            )


@lru_cache(maxsize=32)
def _simulate(example: str, memory: str, budget: int, reserve: int, tokenizer: str) -> Run:
    return memsim.simulate(memsim.example(example), memory, budget, reserve, tokenizer)


def _cost(run: Run, turn: int) -> Html:
    sums = run.turns.loc[:turn].sum()
    refused = f" {sums['overflow']} requests were refused, and are not counted."
    return paragraph(
        f"Cost up to turn {turn}: {sums['sent']:,} {run.unit} sent, and "
        f"{sums['upkeep_read'] + sums['upkeep_written']:,} of upkeep."
        + (refused if sums["overflow"] else "")
    )
