"""An app for your own chats: open an export, pick a chat, and see it under each memory."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import ipywidgets
import pandas as pd

from memsim.analysis.comparison import refusing_none
from memsim.analysis.run import Run
from memsim.analysis.simulation import not_english, simulate
from memsim.charts.style import Picture, spoken
from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.memory.agents.rounds import calls_of
from memsim.pricing import Price, why_no_dollars
from memsim.pricing.own_terms import with_hidden_prompt
from memsim.pricing.suited import Suited, suited_price
from memsim.readers import Loaded, read, read_text
from memsim.support.errors import MemsimError
from memsim.support.paths import bundled
from memsim.text.embeddings import has_embedding_model
from memsim.widgets import own_chats_pages as pages
from memsim.widgets.bill import named_prices, small_print
from memsim.widgets.losses import (
    CUT_RARELY,
    least_budget,
    losses,
    named,
    opening_budget,
    rivals,
    small_on_purpose,
    with_recorded,
)
from memsim.widgets.markup import paragraph, problem
from memsim.widgets.own_chats_overview import as_logged, as_simulated, overview_page
from memsim.widgets.screen import Screen, Shown
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.upload import Upload
from memsim.widgets.view import View, choice, row, slider, switch

SAMPLE = bundled("data") / "sample_export.json"
MEMORIES = ("full", "window", "summary", "facts", "search", "window+facts")
BY_MEANING = ("semantic", "tuned")
BUDGETS = (100, 250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 128_000)
SUITED = 0  # in the lists of budgets and of prices: one that suits the chat
MOST_LISTED = 200
PAGES = {  # and the controls that each uses
    "All chats": ("price", "top"),
    "Cost": ("find", "chat", "budget", "price", "meaning"),
    "Losses": ("find", "chat", "budget"),
    "Evicted": ("find", "chat", "budget"),
    "Facts": ("find", "chat"),
    "Ask": ("find", "chat", "budget", "memory", "question", "answer"),
    "Values": ("find", "chat", "budget", "memory"),
    "The log": ("find", "chat", "price"),
}


class OwnChats(View):
    """Opens on `path`, or on a sample export. `chats` is what is open, and `chat` the pick."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.chats: list[Conversation] = []
        self.status = Screen()
        self._note = Screen()
        self._figures: defaultdict[str, Picture] = defaultdict(Picture)
        self._overview = lru_cache(maxsize=8)(self._price_all)
        self._run = lru_cache(maxsize=32)(self._simulate)
        self._suited = lru_cache(maxsize=32)(self._budget_for)
        self._slow = BY_MEANING if has_embedding_model() else ()
        super().__init__(
            self._draw,
            page=ipywidgets.ToggleButtons(options=list(PAGES), style={"button_width": "95px"}),
            find=_box("Find a title", "Find", "part of it"),
            chat=choice("Chat", {"": None}),
            budget=choice("Budget", {"to suit the chat": SUITED} | {f"{b:,}": b for b in BUDGETS}),
            price=choice("Prices", {"to suit the chat": SUITED} | named_prices()),
            top=slider("Chats in the chart", 5, 1, 20),
            memory=choice("Memory", ["window"]),
            meaning=switch("Include search by meaning (slow on long chats)"),
            question=_box("Your question", ""),
            answer=_box("Expected answer", "Ask", "a word or two from the chat"),
        )
        self.controls["question"].send_with(self.controls["answer"])
        self.controls["page"].layout.width = "100%"
        self.main = "page"
        self.upload = Upload(
            self._uploaded, lambda why: self._refuse(f"{why} Give its path instead.")
        )
        hint = "a zip, a file, a folder, or the word agent"
        self.path = TypingBox("or a path", self.open_path, hint=hint, button="Open", width=630)
        hint = "User: Hello\nAssistant: Hi!"
        self.pasted = TypingBox("or paste", self._pasted, hint=hint, button="Read", lines=2)
        sources = row([self.upload, self.path, self.pasted])
        self.children = [sources, self.status, self.panel, self._note, self.screen]
        if path is not None:
            self.open_path(path)
        else:
            self._open("the bundled example, fictional and model-written", lambda: read(SAMPLE))
            self.set(question="Where do I live?", answer="Sheffield")

    @property
    def chat(self) -> Conversation:
        """The chat that is picked."""
        return self.chats[self._number()]

    @property
    def budget(self) -> int:
        """The budget that is picked, or else one that suits the chat."""
        picked: int = self.controls["budget"].value
        return picked or self._suited(self._number())

    @property
    def price(self) -> Price:
        """The price that is picked, or else one that suits the chat."""
        return self._picked_price().price

    def still(self) -> Sequence[Shown]:
        return [*self.status.shown, *self._note.shown, *self.shown]

    def open_path(self, path: str | os.PathLike[str]) -> bool:
        """Open a file, a zip, a folder or an example. If that fails, what was open stays open."""
        if (name := str(path)) in ALL_EXAMPLES and not Path(name).exists():
            made_up = f"the example {name}, fictional and model-written"
            return self._open(made_up, lambda: Loaded([example(name)], []))
        return self._open(name, lambda: read(path))

    def _number(self) -> int:
        if self.controls["chat"].value is None:
            raise MemsimError("No chat is picked. Open a file, or empty “Find a title”.")
        return int(self.controls["chat"].value)

    def _picked_price(self) -> Suited:
        picked = self.controls["price"].value
        return Suited(picked) if picked else suited_price(self.chat)

    def _uploaded(self, name: str, content: bytes) -> None:
        self._open(name, lambda: read(content))

    def _pasted(self, pasted: str) -> bool:
        return self._open("the pasted text", lambda: read_text(pasted))

    def _refuse(self, why: str) -> None:
        kept = " The chats that were open are still shown." if self.chats else ""
        self.status.show(problem(why + kept))

    def _open(self, name: str, load: Callable[[], Loaded]) -> bool:
        self.status.show(paragraph(f"Reading {name}…"))
        try:
            loaded = load()
        except MemsimError as error:
            self._refuse(str(error))
            return False
        self.chats = loaded.chats
        for kept in self._overview, self._run, self._suited:
            kept.cache_clear()
        opened = f"{len(self.chats):,} chat{'' if len(self.chats) == 1 else 's'} from {name}."
        self.status.show([paragraph(opened), *(small_print([line]) for line in loaded.notices)])
        page = "The log" if len(self.chats) == 1 else "All chats"
        logged = {"page": page, "price": SUITED} if self._has_usage() else {}
        self.set(find="", question="", answer="", chat=None, **logged)
        return True

    def _has_usage(self) -> bool:
        return any(chat.log and chat.log.billed for chat in self.chats)

    def _budget_for(self, number: int) -> int:
        """An agent's memories are compared at a budget that gets none of their calls refused."""
        chat = self.chats[number]
        budget = opening_budget(self._run(number, "full", None))
        memories = (
            [m for m in rivals(chat) if "model_" not in m] if chat.has_tools or chat.log else []
        )
        return refusing_none([partial(self._run, number, memory) for memory in memories], budget)

    def _price_all(self, price: Price | None) -> pd.DataFrame:
        if price is None and self._has_usage():
            return as_logged(self.chats)
        return as_simulated(self.chats, price, lambda said: self.screen.show(paragraph(said)))

    def _simulate(self, number: int, memory: str, budget: int | None) -> Run:
        return simulate(self.chats[number], memory, None if memory == "full" else budget)

    def _list_chats(self, priced: pd.DataFrame, find: str) -> None:
        """Offer the costliest chats whose titles match, keeping the pick if it is among them."""
        wanted = find.strip().casefold()
        menu = self.controls["chat"]
        numbers = [n for n in priced.index if wanted in self.chats[n].title.casefold()]
        picked = menu.value
        listed = numbers[:MOST_LISTED]
        if picked in numbers[MOST_LISTED:]:
            listed.append(picked)
        options = tuple((_entry(number, self.chats[number]), number) for number in listed)
        if options != tuple(menu.options):
            menu.options = options
        menu.value = picked if picked in listed else next(iter(listed), None)
        menu.description = "Chat" + (
            f" (the costliest {MOST_LISTED})" if len(numbers) > MOST_LISTED else ""
        )

    def _list_memories(self) -> str:
        """Offer the memories that can run on the chat, and return the pick."""
        menu = self.controls["memory"]
        chat = self.chats[self.controls["chat"].value or 0]
        offered = with_recorded([*MEMORIES, *self._slow, "clear", "compact", *CUT_RARELY], chat)
        picked = menu.value if menu.value in offered else menu.value.removeprefix("model_")
        options = tuple((spoken(named(memory)), memory) for memory in offered)
        if options != tuple(menu.options):
            menu.options = options
            menu.value = picked
        return str(picked)

    def _draw(self, page: str, **values: Any) -> list[Shown]:
        price = values["price"] or None
        used = {"page", *PAGES[page]} - (set() if self._slow else {"meaning"})
        for name, control in self.controls.items():
            control.layout.display = None if name in used else "none"
        self._note.show([])
        if not self.chats:
            return [paragraph("Upload a file, give its path, or paste a chat.")]
        self._list_chats(self._overview(price), values["find"])
        memory = self._list_memories()
        if page == "All chats":
            return overview_page(self._overview(price), values["top"], self._figures[page])
        chat = self.chat
        if not calls_of(chat) and not (page == "The log" and chat.log):
            why = "billed reply" if chat.turns else "message from the user"
            return [paragraph(f"This chat has no {why}, so it made no request.")]

        def run(memory: str, room: int = 0) -> Run:
            return self._run(self._number(), memory, room or budget)

        budget = self.budget
        needy = memory if "memory" in used and memory != "full" else "window"
        if "budget" in used and (least := least_budget(run, needy, budget, 50)) > budget:
            budget = least
            self._note.show(paragraph(f"This needs more room, so its budget is {least:,}."))
        elif "budget" in used and values["budget"] == SUITED:
            self._note.show(paragraph(small_on_purpose(run("full"))))

        def cost() -> list[Shown]:
            if no_dollars := why_no_dollars():
                return [paragraph(no_dollars)]
            hybrid = [] if chat.has_tools or chat.log else ["window+facts"]
            memories = ["full", *rivals(chat), *hybrid, *(self._slow if values["meaning"] else ())]
            terms, assumed = self._picked_price()
            terms = with_hidden_prompt(terms, run("full")) if chat.log else terms
            shown = pages.cost_page(memories, run, Suited(terms, assumed), self._figures[page])
            missing = "semantic and tuned are left out: they need the embedding model."
            return shown if self._slow else [*shown, small_print([missing])]

        draw: dict[str, Callable[[], list[Shown]]] = {
            "Cost": cost,
            "Losses": lambda: [losses(rivals(chat), run)],
            "Evicted": lambda: pages.evicted_page(run("window")),
            "Facts": lambda: pages.facts_page(self._run(self._number(), "facts", None)),
            "Ask": lambda: pages.ask_page(run(memory), values["question"], values["answer"]),
            "Values": lambda: pages.values_page(rivals(chat), run, memory),
            "The log": lambda: pages.log_page(chat, price),
        }
        foreign = [] if page in ("Evicted", "The log") else not_english(chat)
        return [*map(paragraph, foreign), *draw[page]()]


def _entry(number: int, chat: Conversation) -> str:
    # The number keeps two chats of the same title apart, and is the chat's place in `chats`.
    return f"{' '.join(chat.title.split())[:60]} [{number}]"


def _box(name: str, button: str, hint: str = "") -> TypingBox:
    return TypingBox(name, hint=hint, button=button, keep=True, width=400)
