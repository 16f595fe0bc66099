"""The playground: a chat to type in, failures to see in the examples, and your own chats."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from memsim.analysis.losses import largest_request, look_into, suited_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.probes import probe_map
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.chat.probe import Probe
from memsim.chat.tokens import get_tokenizer
from memsim.memory.names import MEMORIES, NEED_THE_MODEL
from memsim.support.errors import MemsimError, as_list
from memsim.text.embeddings import has_embedding_model
from memsim.widgets import playground_layout as controls
from memsim.widgets.losses import RECORDED, least_budget, with_recorded
from memsim.widgets.markup import paragraph, quiet
from memsim.widgets.own_chats import OwnChats
from memsim.widgets.playground_parts import (
    ANSWERS,
    COST,
    PRESETS,
    cost_so_far,
    origins,
    python,
)
from memsim.widgets.request import explained, whole_request
from memsim.widgets.screen import Screen, Shown
from memsim.widgets.talk import Talk
from memsim.widgets.view import (
    Fold,
    View,
    choice,
    offer_if,
    page_buttons,
    pages,
    row,
    slider,
    switch,
)

TALK = "Talk to it"
FAILURES = "See twelve failures"
OWN = "Your own chats"
NO_MODEL = "Search by meaning is left out: run `memsim fetch` to get its model."


class Playground(View):
    """It opens on `talk`. Its second page has the examples, under any mix of memories.

    Given a `chat`, it opens on that: an example on the second page, and any other on the third.
    The chat is a Conversation, a list of them as `memsim.load` gives, or an example's name.
    """

    def __init__(self, chat: Conversation | Sequence[Conversation] | str | None = None) -> None:
        self.charts = Screen()
        self.code = Screen()
        self.source = ""
        self.page = page_buttons([TALK, FAILURES, OWN])
        self._figures: defaultdict[str, Picture] = defaultdict(Picture)
        self._preset: dict[str, Any] = {}
        self._run = lru_cache(maxsize=32)(self._simulate)
        missing = () if has_embedding_model() else NEED_THE_MODEL
        self.names = [name for name in MEMORIES if name not in missing]
        ticks = {name: switch(name, name == "window") for name in self.names}
        units = {t.unit.split()[-1]: t.name for t in (get_tokenizer(), get_tokenizer("words"))}
        self._picks = picks = {
            "example": choice("Conversation", ALL_EXAMPLES),
            "budget": slider("Budget", 800, 100, 8000, 100, live=False),
            "reserve": slider("Kept for the reply", 0, 0, 500, 25, live=False),
            "tokenizer": choice("Count in", units),
            "show": choice("Show", [ANSWERS, COST]),
            "probe": choice("Question", []),
            "asking": switch("Ask the question on that turn", True),
            "turn": slider("Turn", 1, 1, 2),
            "call": slider("Call of that turn", 1, 1, 2),
        }
        moves = row([picks["turn"], controls.Player(self._step), picks["call"]])
        self.steps = Fold("Step through the chat", [moves, self.charts])
        self.steps.button.observe(self.redraw, "value")
        self.agent_memories = controls.memories("agents", ticks)
        self.presets = controls.failures()
        self.presets.observe(self._preset_chosen, "value")
        # These come before the View's own observers, so the controls are settled when it draws.
        picks["example"].observe(self._load, "value")
        picks["call"].observe(self._call_chosen, "value")
        self.paused = True
        self._load()
        super().__init__(self._draw, **picks, **ticks)
        self.main = "budget"
        self.jump_to(next(iter(PRESETS)))
        self.talk = Talk()
        failures = controls.lay_out(self, no_model=NO_MODEL)
        self.add_class("m-playground")
        self.page.value = TALK
        if chat is not None:
            self._open_on([example(one) if isinstance(one, str) else one for one in as_list(chat)])
        pages(self, self.page, [lambda: self.talk, lambda: failures, lambda: self.own])

    @cached_property
    def own(self) -> OwnChats:
        """The third page, which is built when it is first opened."""
        return OwnChats()

    @property
    def chat(self) -> Conversation:
        """The chat that is on show."""
        return self.own.chat if self.page.value == OWN else self._example

    @property
    def _example(self) -> Conversation:
        return example(self._picks["example"].value)

    def jump_to(self, preset: str) -> None:
        """Set every control to show one failure mode."""
        if preset not in PRESETS:
            raise MemsimError(f"There is no preset {preset!r}. Choose from {list(PRESETS)}.")
        to = PRESETS[preset]
        self.paused = True
        self._picks["example"].value = to.example
        self._picks["tokenizer"].index = 0
        self.presets.value = preset
        turn = to.turn or len(self._example.turns) + (not to.call)
        self._picks["call"].max = max(to.call, 1)
        self._preset = {name: self._picks[name].value for name in ("example", "tokenizer")}
        self._preset |= {name: name in set(to.memory.split("+")) - {"full"} for name in self.names}
        self._preset |= {"reserve": 0, "show": to.show, "probe": to.probe}
        self._preset |= {"asking": not to.call}
        free_to_move = {"budget": to.budget, "turn": turn, "call": max(to.call, 1)}
        self.set(**self._preset, **free_to_move)

    def set(self, **values: Any) -> View:
        """Move several of the second page's controls, and show that page."""
        self.page.value = FAILURES
        return super().set(**values)

    def still(self) -> Sequence[Shown]:
        if self.page.value == TALK:
            return self.talk.still()
        if self.page.value == OWN:
            return self.own.still()
        return self.shown

    def _open_on(self, chats: list[Conversation]) -> None:
        if name := next((name for name in ALL_EXAMPLES if chats == [example(name)]), None):
            self.set(example=name)
        else:
            self.own = OwnChats(chats)
            self.page.value = OWN

    def _preset_chosen(self, _change: object) -> None:
        if not self.paused and self.presets.value in PRESETS:
            self.jump_to(self.presets.value)

    def _step(self, first: bool) -> bool:
        """Move on by one call of an agent's turn, or else by one turn. Is there more to come?"""
        turn, call, asking = (self._picks[name] for name in ("turn", "call", "asking"))
        moved = turn
        end = turn.max - (not asking.value)
        if not asking.value and call.max > 1:
            moved = call
            end = call.max
        moved.value = 1 if first and moved.value >= end else moved.value + 1
        return bool(moved.value < end)

    def _call_chosen(self, _change: object) -> None:
        if self._picks["call"].value > 1:  # a new question has made no later call
            paused = self.paused
            self.paused = True
            self._picks["asking"].value = False
            self.paused = paused

    def _load(self, _change: object = None) -> None:
        """Fit the controls to the chat that is picked."""
        paused = self.paused
        self.paused = True
        picks = self._picks
        name = picks["example"].value
        budget = picks["budget"]
        full = self._run(name, "full", None, 0, picks["tokenizer"].value)
        largest = largest_request(self._run(name, "full", None, 0, get_tokenizer().name))
        step = 10 ** (len(str(largest * 2 // 3)) - 2)
        top = max(step * (2 * largest // step + 1), 80 * step)
        kept = budget.value if step == budget.step else None
        budget.min = 0
        budget.max = top
        budget.min = step
        budget.step = step
        budget.value = kept or suited_budget(full)
        picks["turn"].max = len(self._example.turns) + 1
        picks["turn"].value = picks["turn"].max
        self._probes = {probe.question: probe for probe in self._example.probes}
        picks["probe"].options = list(self._probes)
        picks["probe"].index = 0
        self.paused = paused

    def _simulate(
        self, name: str, memory: str, budget: int | None, reserve: int, tokenizer: str
    ) -> Run:
        return simulate(example(name), memory, budget, reserve, _as_asked(tokenizer))

    def _memory(self) -> str:
        """What is ticked. Where a large model was not recorded on this chat, rules take over."""
        recorded = with_recorded(RECORDED, self._example)
        for rules, model in RECORDED.items():
            tick = self.controls[model]
            offer_if(tick, model in recorded)
            if tick.value and model not in recorded:
                tick.value, self.controls[rules].value = False, True
        ticked = [name for name in self.names if self.controls[name].value]
        for_agents = self._example.has_tools or {"clear", "compact"} & {*ticked}
        offer_if(self.agent_memories, for_agents)
        return "+".join(ticked) or "full"

    def _draw(
        self, example: str, reserve: int, tokenizer: str, show: str, **rest: Any
    ) -> list[Shown]:
        if any(self.controls[name].value != value for name, value in self._preset.items()):
            self._preset = {}
        self.presets.value = self.presets.value if self._preset else None
        memory = self._memory()
        budget = self._picks["budget"]
        preset = PRESETS.get(self.presets.value)
        story = controls.WORDS["presets"][self.presets.value]["story"] if preset else ""
        offer_if(budget, not (preset and preset.fixed))
        said = ""
        if preset and budget.value != preset.budget:
            said = f"That is with a budget of {preset.budget:,}. Here it is {budget.value:,}."

        def run(memory: str, room: int = 0) -> Run:
            return self._run(example, memory, room or budget.value, reserve, tokenizer)

        if (least := least_budget(run, memory, budget.value, budget.step)) > budget.value:
            said = f"These settings need a budget of at least {least:,}, so it has been raised."
            budget.max = max(budget.max, least)
            budget.value = least
        counting = f', tokenizer="{tokenizer}"' if _as_asked(tokenizer) else ""
        terms = f"{least}, reserve={reserve}{counting})"
        code = ["import memsim", f'chat = memsim.example("{example}")']
        code.append(f'run = memsim.simulate(chat, "{memory}", budget={terms}')
        probe = self._probes[rest["probe"]]
        shown, turn = self._request(run(memory), probe, show == COST, code)
        mapped = self.steps.button.value and show != COST
        self.charts.show(
            probe_map(run(memory), [probe], self._figures["map"], turn=turn) if mapped else []
        )
        self.source = "\n".join(code)
        self.code.show(python(self.source))
        return [paragraph(story), quiet(said), *shown, quiet(origins(memory))]

    def _request(
        self, run: Run, probe: Probe, cost: bool, code: list[str]
    ) -> tuple[list[Shown], int]:
        """One request under its verdict or its cost, and its turn. Its Python joins `code`."""
        picks = self._picks
        last = len(self._example.turns)
        asked = picks["asking"].value
        turn = picks["turn"].value if asked else min(picks["turn"].value, last)
        calls = int(run.turns["calls"].get(turn, 1))
        picks["call"].max = max(calls, 1)
        offer_if(picks["call"], calls > 1)
        picks["call"].value = call = 1 if asked else picks["call"].value
        picks["turn"].description = "Ask on turn" if asked else "Turn"
        offer_if(picks["probe"], asked or not cost)
        if asked or not cost:
            code.append(f"probe = chat.probes[{self._example.probes.index(probe)}]")
        ask = f"run.ask(probe.question, turn={turn - 1})"
        code.append(f"print({ask})" if asked else f"print(run.request({turn}, call={call}))")
        request = run.ask(probe.question, turn - 1) if asked else run.request(turn, call)
        if cost:
            code.append(f'print(run.turns.loc[:{turn}, ["sent", "total", "naive"]])')
            return [*cost_so_far(run, turn, call, self._figures), whole_request(request)], turn
        if asked:
            code.append(f"print(run.explain(probe, turn={turn - 1}))")
        found = run.explain(probe, turn=turn - 1) if asked else look_into(run, probe, turn, call)
        return [explained(found)], turn


def _as_asked(tokenizer: str) -> str | None:
    """With no vocabulary, words are the only choice on offer, so the user has not named them."""
    return None if get_tokenizer().fell_back else tokenizer
