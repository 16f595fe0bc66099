"""Every control on one screen."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import ipywidgets

from memsim._support.errors import MemsimError, as_list
from memsim.analysis.losses import largest_request, look_into, suited_budget
from memsim.analysis.run import Run
from memsim.analysis.simulation import simulate
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation, Probe
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.chat.tokens import get_tokenizer
from memsim.core.call import calls_of
from memsim.core.hybrid import MEMORIES, NEED_THE_MODEL
from memsim.readers import read_text
from memsim.text.embeddings import has_embedding_model
from memsim.widgets.bill import small_print
from memsim.widgets.losses import losses, named, rivals
from memsim.widgets.markup import Html, paragraph, problem
from memsim.widgets.playground_parts import (
    ANSWERS,
    COST,
    RIVALS,
    charts,
    cost_so_far,
    origins,
    python,
)
from memsim.widgets.playground_parts import PRESETS as PRESETS
from memsim.widgets.request import explanation_card, side_by_side
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.view import Screen, Shown, View, choice, row, slider, switch

NO_PRESET, NO_PROBE = "choose a failure…", "(no question yet)"
NO_MODEL = "semantic and tuned are left out: run `memsim fetch` to get their model."
SMALL_BUDGET = "A pasted chat starts at a budget that is too small for it, to show what is lost."
HEIGHT = 170  # of the request's columns, in pixels


class Playground(View):
    """Any chat, any mix of memories, and the request behind every call.

    `chat` is a Conversation, a list of them as `memsim.load` gives, or an example's name.
    """

    def __init__(self, chat: Conversation | Sequence[Conversation] | str | None = None) -> None:
        self.charts, self.code, self.status = Screen(), Screen(), Screen()
        self.charts.layout.flex_flow, self.charts.layout.align_items = "row wrap", "flex-start"
        self.source = ""
        self._figures: defaultdict[str, Picture] = defaultdict(Picture)
        self._charted: object = None
        self._preset: dict[str, Any] = {}
        self._chats = {name: example(name) for name in ALL_EXAMPLES}
        self._run = lru_cache(maxsize=32)(self._simulate)
        has_model = has_embedding_model()
        self.names = [name for name in MEMORIES if has_model or name not in NEED_THE_MODEL]
        ticks = {name: switch(named(name), name == "window") for name in self.names}
        units = {t.unit.split()[-1]: t.name for t in (get_tokenizer(), get_tokenizer("words"))}
        self._picks = picks = {
            "example": choice("Conversation", ALL_EXAMPLES),
            "budget": slider("Budget", 800, 100, 8000, 100, live=False),
            "reserve": slider("Reserve", 0, 0, 500, 25, live=False),
            "tokenizer": choice("Unit", units),
            "show": choice("Show", [ANSWERS, COST, RIVALS]),
            "probe": choice("Question", [NO_PROBE]),
            "asking": switch("Ask it in place of the turn's own", True),
            "turn": slider("Turn", 1, 1, 2),
            "call": slider("Call of that turn", 1, 1, 2),
        }
        self._play = ipywidgets.Play(min=1, interval=700, show_repeat=False)
        # Linked in the browser, the two would echo a stale turn back over a preset.
        ipywidgets.link((self._play, "value"), (picks["turn"], "value"))
        self.presets = choice("Jump to", [NO_PRESET, *PRESETS])
        self.presets.observe(self._preset_chosen, "value")
        hint = "User: I live in Graz.\nAssistant: Lovely!"
        self.pasted = TypingBox("Paste a chat", self._paste, hint=hint, button="Open", lines=2)
        self.question = TypingBox("Your question", self._ask, button="Ask", keep=True)
        self.answer = TypingBox("Its answer", self._ask, button="Check", keep=True)
        for box, width in (self.pasted, 380), (self.question, 340), (self.answer, 230):
            box.layout.width, box.layout.flex = f"{width * 0.8}px", f"{width} 1 auto"
        # These come before the View's own observers, so the controls are settled when it draws.
        picks["example"].observe(self._load, "value")
        for box in self.question, self.answer:  # an emptied box sends nothing
            box.observe(lambda change: None if change.new.strip() else self._ask(""), "value")
        picks["call"].observe(self._call_chosen, "value")
        self._paused = True
        self._load()
        if chat is not None:
            self._add(chat)
        super().__init__(self._draw, **picks, **ticks)
        self.main = "budget"
        if chat is None:
            self.jump_to(next(iter(PRESETS)))

        side = [self.presets, picks["example"], row(ticks.values())]
        side += [] if has_model else [ipywidgets.HTML(paragraph(NO_MODEL))]
        side += [*list(picks.values())[1:], self._play, self.code]
        controls = ipywidgets.VBox(side, layout={"width": "300px", "flex": "none"})
        results = ipywidgets.VBox(
            [self.screen, self.charts], layout={"flex": "1", "min_width": "0"}
        )
        own = row([self.pasted, self.question, self.answer])
        self.children = [own, self.status, ipywidgets.HBox([controls, results])]

    @property
    def chat(self) -> Conversation:
        """The chat that is on show."""
        return self._chats[self._picks["example"].value]

    def jump_to(self, preset: str) -> None:
        """Set every control to show one failure mode."""
        if preset not in PRESETS:
            raise MemsimError(f"There is no preset {preset!r}. Choose from {list(PRESETS)}.")
        to, self._paused = PRESETS[preset], True
        self._picks["example"].value, self._picks["tokenizer"].index = to.example, 0
        self.presets.value = preset
        turn = to.turn or len(self.chat.turns) + (not to.call)
        self._picks["call"].max = max(to.call, 1)
        self._preset = {name: self._picks[name].value for name in ("example", "tokenizer")}
        self._preset |= {name: name in to.memory.split("+") for name in self.names}
        self._preset |= {"budget": to.budget, "reserve": 0, "show": to.show, "probe": to.probe}
        self._preset |= {"turn": turn, "call": max(to.call, 1), "asking": not to.call}
        self.set(**self._preset)

    def still(self) -> Sequence[Shown]:
        return [*self.shown, *self.charts.shown, *self.code.shown]

    def _preset_chosen(self, _change: object) -> None:
        if not self._paused and self.presets.value in PRESETS:
            self.jump_to(self.presets.value)

    def _call_chosen(self, _change: object) -> None:
        if self._picks["call"].value > 1:  # a new question has made no later call
            paused, self._paused = self._paused, True
            self._picks["asking"].value, self._paused = False, paused

    def _add(self, given: Any) -> None:
        """Offer these chats, and open the first. If any is refused, nothing changes."""
        chats = [example(chat) if isinstance(chat, str) else chat for chat in as_list(given)]
        if not all(isinstance(chat, Conversation) for chat in chats):
            raise MemsimError("Playground needs a Conversation, as in memsim.load(path)[0].")
        if not (chats := [chat for chat in chats if calls_of(chat)]):
            raise MemsimError(
                "That chat made no request: it has no user message, or no billed reply."
            )
        keys = []
        for chat in chats:
            own = f"{' '.join(chat.title.split())[:40]} [{len(self._chats) + 1}]"
            keys.append(next((name for name in ALL_EXAMPLES if example(name) is chat), own))
            self._chats[keys[-1]] = chat
        self._picks["example"].options = list(self._chats)
        self._picks["example"].value = keys[0]

    def _paste(self, pasted: str) -> bool:
        self._paused = True
        try:
            loaded = read_text(pasted)
            self._add(loaded.chats)
        except MemsimError as error:
            self.status.show(problem(str(error)))
            return False
        finally:
            self._paused = False
        self.status.show(small_print([SMALL_BUDGET, *loaded.notices]))
        ticks = {name: name == "window" for name in self.names}
        self.set(show=ANSWERS, asking=True, reserve=0, **ticks)
        return True

    def _ask(self, _typed: str) -> None:
        self._paused = True
        self._list_probes()
        self.set(show=ANSWERS, asking=True)

    def _list_probes(self) -> None:
        """Offer the chat's probes, after the typed question if there is one."""
        self._probes = {probe.question: probe for probe in self.chat.probes}
        if question := self.question.value.strip():
            typed = Probe(question, self.answer.value.strip() or ())
            self._probes = {f"yours: {question}": typed, **self._probes}
        self._picks["probe"].options = list(self._probes) or [NO_PROBE]
        self._picks["probe"].index = 0

    def _load(self, _change: object = None) -> None:
        """Fit the controls to the chat that is picked."""
        paused, self._paused, picks = self._paused, True, self._picks
        name, budget = picks["example"].value, picks["budget"]
        full = self._run(name, "full", None, 0, picks["tokenizer"].value)
        largest = largest_request(self._run(name, "full", None, 0, get_tokenizer().name))
        step = 10 ** (len(str(largest * 2 // 3)) - 2) if largest > 150 else 1
        top = max(step * (2 * largest // step + 1), 80 * step)
        kept = budget.value if name in ALL_EXAMPLES and step == budget.step else None
        budget.min, budget.max, budget.min, budget.step = 0, top, step, step
        budget.value = kept or suited_budget(full)
        self._play.max = picks["turn"].max = len(self.chat.turns) + 1
        last = full.call_record[-1][0].turn  # a log may end on turns that made no call
        picks["turn"].value = last + (last == len(self.chat.turns))
        picks["call"].layout.display = None if full.turns["calls"].max() > 1 else "none"
        self._list_probes()
        self._paused = paused

    def _simulate(self, name: str, memory: str, *terms: Any) -> Run:
        return simulate(self._chats[name], memory, *terms)

    def _draw(self, example: str, budget: int, reserve: int, tokenizer: str, **rest: Any) -> Shown:
        if any(self.controls[name].value != value for name, value in self._preset.items()):
            self._preset, self.presets.value = {}, NO_PRESET  # so that it can be chosen again
        memory = "+".join(name for name in self.names if rest[name])
        opening = f'chat = memsim.example("{example}")'
        if example not in ALL_EXAMPLES:
            opening = "# chat is your own, as from\n# memsim.load(path)[0]"
        terms = f'{budget}, reserve={reserve},\n  tokenizer="{tokenizer}")'
        code = ["import memsim", opening]
        pictures: list[Picture] = []

        def run(memory: str) -> Run:
            return self._run(example, memory, budget, reserve, tokenizer)

        charted, self._charted, self.source = self._charted, None, ""
        try:
            if rest["show"] == RIVALS:
                compared = list(dict.fromkeys(filter(None, [*rivals(self.chat), memory])))
                code.append(f"table = memsim.compare(\n  chat, {compared},\n  budgets={terms}")
                self.source = "\n".join([*code, "print(table.to_string())"])
                return losses(compared, run, 520)
            if not memory:
                raise MemsimError("Tick at least one memory.")
            code.append(f'run = memsim.simulate(\n  chat, "{memory}",\n  budget={terms}')
            probe = self._probes.get(rest["probe"])
            shown, turn = self._request(run(memory), probe, rest["show"] == COST, code)
            self.source = "\n".join(code)
            focus = probe if probe and probe.answers else None
            self._charted = run(memory), rest["show"], focus, turn * (rest["show"] != COST)
            if self._charted != charted:
                pictures = charts(*self._charted, self._figures)
            return Html(shown + small_print([origins(memory)]))
        finally:
            if self._charted != charted:
                self.charts.show(pictures)
            self.code.show(python(self.source) if self.source else [])

    def _request(self, run: Run, probe: Probe | None, cost: bool, code: list[str]) -> Any:
        """One request under its verdict or its cost, and its turn. Its Python joins `code`."""
        picks, last = self._picks, len(self.chat.turns)
        asked = probe if picks["asking"].value else None
        turn = picks["turn"].value if asked else min(picks["turn"].value, last)
        calls = int(run.turns["calls"].get(turn, 1))
        picks["call"].max = max(calls, 1)
        picks["call"].value = call = 1 if asked else picks["call"].value
        picks["turn"].description = "Ask on turn" if asked else "Turn"
        if not (asked or calls):
            return paragraph(f"Turn {turn} made no call: the log has no billed reply to it."), turn
        if probe in self.chat.probes and (asked or not cost):
            code.append(f"probe = chat.probes[{self.chat.probes.index(probe)}]")
        elif probe and (asked or not cost):
            code.append(f"probe = memsim.Probe({probe.question!r}, {list(probe.answers)})")
        ask = f"run.ask(probe.question, turn={turn - 1})"
        code.append(f"print({ask})" if asked else f"print(run.request({turn}, call={call}))")
        request = run.ask(asked.question, turn - 1) if asked else run.request(turn, call)
        if cost:
            code.append(f'print(run.turns.loc[:{turn},\n  ["sent", "total", "naive"]])')
            return cost_so_far(run, turn) + side_by_side(request, HEIGHT - 40), turn
        if not (probe and probe.answers):
            missing = "its answer, in a word or two from the chat," if probe else "your question"
            hint = paragraph(f"Type {missing} above, to see whether the answer would be sent.")
            return hint + side_by_side(request, HEIGHT), turn
        if asked:
            code.append(f"print(run.explain(probe, turn={turn - 1}))")
        found = run.explain(probe, turn=turn - 1) if asked else look_into(run, probe, turn, call)
        said = sorted({*found.probe.evidence, *found.probe.outdated_evidence})
        stop = max(
            [self.chat.length_after(turn - 1), *((e.place or 0) + 1 for e in request.entries)]
        )
        focus = [place for place in said if place < stop + (not asked and call == 1)]
        both = side_by_side(request, HEIGHT, focus, words=[*probe.answers, *probe.outdated])
        return explanation_card(found, compact=True) + both, turn
