"""An app for your own chats: open an export, pick a chat, and see it under each memory."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import ipywidgets

import memsim
from memsim._support.errors import MemsimError
from memsim._support.paths import bundled
from memsim.analysis.run import Run
from memsim.charts.style import Picture
from memsim.chat.conversation import Conversation
from memsim.pricing import Price, overview
from memsim.readers import Loaded, read, read_text
from memsim.widgets import own_chats_pages as pages
from memsim.widgets.bill import price_choice, small_print
from memsim.widgets.markup import paragraph, problem
from memsim.widgets.view import Screen, Shown, View, button, choice, row, slider, switch, text_box

if TYPE_CHECKING:
    import pandas as pd

SAMPLE = bundled("data") / "sample_export.json"
MEMORIES = ("full", "window", "summary", "facts", "search", "window+facts")
BY_MEANING = ("semantic", "tuned")
BUDGETS = (100, 250, 500, 1000, 2000, 4000, 8000, 16_000, 32_000, 128_000)
MOST_LISTED = 200
PAGES = {  # and the controls that each uses
    "All chats": ("price", "top"),
    "Cost": ("find", "chat", "budget", "price", "meaning"),
    "Evicted": ("find", "chat", "budget"),
    "Facts": ("find", "chat"),
    "Ask": ("find", "chat", "budget", "memory", "question", "answer"),
}


class OwnChats(View):
    """Opens on `path`, or on the bundled example. `chats` is what is open, and `chat` the pick."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.chats: list[Conversation] = []
        self.status = Screen()
        self._figures: defaultdict[str, Picture] = defaultdict(Picture)
        self._overview = lru_cache(maxsize=8)(self._price_all)
        self._run = lru_cache(maxsize=32)(self._simulate)
        self._slow = BY_MEANING if memsim.has_embedding_model() else ()
        super().__init__(
            self._draw,
            page=ipywidgets.ToggleButtons(options=list(PAGES), style={"button_width": "110px"}),
            find=_narrow(text_box("Find a title", hint="part of it, then Enter")),
            chat=choice("Chat", {"": None}),
            budget=choice("Budget", {f"{budget:,}": budget for budget in BUDGETS}, 500),
            price=price_choice(),
            top=slider("Chats in the chart", 5, 1, 20),
            memory=choice("Memory", [*MEMORIES, *self._slow], "window"),
            meaning=switch("Include search by meaning (slow on long chats)"),
            question=_narrow(text_box("Your question")),
            answer=_narrow(text_box("Expected answer")),
        )
        self.controls["page"].layout.width = "100%"
        self.children = [self._sources(), self.status, self.panel, self.screen]
        if path is not None:
            self.open_path(path)
        else:
            self._open("the bundled example, fictional and model-written", lambda: read(SAMPLE))
            self.set(question="Where do I live?", answer="Sheffield")

    @property
    def chat(self) -> Conversation:
        """The chat that is picked."""
        if self.controls["chat"].value is None:
            raise MemsimError("No chat is picked. Open a file, or empty “Find a title”.")
        return self.chats[int(self.controls["chat"].value)]

    def still(self) -> Sequence[Shown]:
        return [*self.status.shown, *self.shown]

    def open_path(self, path: str | os.PathLike[str]) -> None:
        """Open a file, a zip or a folder. If that fails, the chats that were open stay open."""
        self._open(str(path), lambda: read(path))

    def _sources(self) -> Any:
        # A server that memsim did not start drops a larger upload before it reaches Python.
        self.upload = ipywidgets.FileUpload(description="Upload under 10 MB")
        self.upload.layout.width = "200px"
        self.upload.observe(self._uploaded, "value")
        self.path = _narrow(text_box("or a path", hint="a zip, a file or a folder"))
        self.pasted = ipywidgets.Textarea(
            description="or paste",
            placeholder="User: Hello\nAssistant: Hi!",
            rows=2,
            style={"description_width": "initial"},
            layout={"width": "604px", "max_width": "98%"},
        )
        by_path = button("Open the path", self._read_path)
        self.path.observe(self._read_path, "value")
        by_paste = button("Read the pasted text", self._read_pasted)
        return ipywidgets.VBox(
            [row([self.upload, self.path, by_path]), row([self.pasted, by_paste])]
        )

    def _uploaded(self, _change: object) -> None:
        if self.upload.value:
            file = self.upload.value[0]
            self.upload.value = ()  # so that the widget's state does not hold the file
            self._open(file["name"], lambda: read(file["content"]))

    def _read_path(self, _change: object = None) -> None:
        path = self.path.value.strip()
        if path and self._open(path, lambda: read(path)):
            self.path.value = ""

    def _read_pasted(self) -> None:
        if self._open("the pasted text", lambda: read_text(self.pasted.value)):
            self.pasted.value = ""

    def _open(self, name: str, load: Callable[[], Loaded]) -> bool:
        self.status.show(paragraph(f"Reading {name}…"))
        try:
            loaded = load()
        except MemsimError as error:
            kept = " The chats that were open are still shown." * bool(self.chats)
            self.status.show(problem(f"{error}{kept}"))
            return False
        self.chats = loaded.chats
        self._overview.cache_clear()
        self._run.cache_clear()
        opened = f"{len(self.chats):,} chat{'s' * (len(self.chats) != 1)} from {name}."
        self.status.show([paragraph(opened), *(small_print([line]) for line in loaded.notices)])
        self.set(find="", question="", answer="", chat=None)
        return True

    def _price_all(self, price: Price) -> "pd.DataFrame":
        def counted() -> Iterator[Conversation]:
            for number, chat in enumerate(self.chats):
                if number % 200 == 199:
                    self.screen.show(paragraph(f"Pricing chat {number + 1:,} of {count:,}…"))
                yield chat

        count = len(self.chats)
        return overview(counted(), price)

    def _simulate(self, number: int, memory: str, budget: int | None) -> Run:
        return memsim.simulate(self.chats[number], memory, None if memory == "full" else budget)

    def _list_chats(self, priced: "pd.DataFrame", find: str) -> None:
        """Offer the costliest chats whose titles match, keeping the pick if it is among them."""
        wanted, menu = find.strip().casefold(), self.controls["chat"]
        numbers = [n for n in priced.index if wanted in self.chats[n].title.casefold()]
        picked, listed = menu.value, numbers[:MOST_LISTED]
        if picked in numbers[MOST_LISTED:]:
            listed.append(picked)
        options = tuple((_entry(number, self.chats[number]), number) for number in listed)
        if options != tuple(menu.options):
            menu.options = options
        menu.value = picked if picked in listed else next(iter(listed), None)
        menu.description = "Chat" + f" (the costliest {MOST_LISTED})" * (len(numbers) > MOST_LISTED)

    def _draw(self, page: str, price: Price, budget: int, **values: Any) -> list[Shown]:
        used = {"page", *PAGES[page]} - (set() if self._slow else {"meaning"})
        for name, control in self.controls.items():
            control.layout.display = None if name in used else "none"
        if not self.chats:
            return [paragraph("Upload a file, give its path, or paste a chat.")]
        self._list_chats(self._overview(price), values["find"])
        if page == "All chats":
            return pages.overview_page(
                self._overview(price), price, values["top"], self._figures[page]
            )
        if not self.chat.turns:
            return [paragraph("This chat has no message from the user, so it made no request.")]

        def run(memory: str) -> Run:
            return self._run(self.controls["chat"].value, memory, budget)

        if page == "Cost":
            memories = [*MEMORIES, *(self._slow if values["meaning"] else ())]
            shown = pages.cost_page(memories, run, price, self._figures[page])
            missing = "semantic and tuned are left out: they need the embedding model."
            return shown if self._slow else [*shown, small_print([missing])]
        if page == "Evicted":
            return pages.evicted_page(run("window"))
        if page == "Facts":
            return pages.facts_page(self._run(self.controls["chat"].value, "facts", None))
        return pages.ask_page(run(values["memory"]), values["question"], values["answer"])


def _entry(number: int, chat: Conversation) -> str:
    # The number keeps two chats of the same title apart, and is the chat's place in `chats`.
    return f"{' '.join(chat.title.split())[:60]} [{number}]"


def _narrow(box: Any) -> Any:
    box.layout.width = "400px"
    return box
