"""Open your own chats, pick one, and see it under each memory."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from memsim.analysis.agent_memories import ROUND_BUDGETS
from memsim.analysis.comparison import distinct
from memsim.chat.conversation import Conversation
from memsim.chat.examples import ALL_EXAMPLES, example
from memsim.pricing import Price
from memsim.readers import Loaded, read, read_text
from memsim.support.errors import MemsimError, as_list
from memsim.support.paths import bundled
from memsim.widgets.bill import named_prices
from memsim.widgets.markup import counted, paragraph, problem, quiet
from memsim.widgets.own_chats.all_chats import overview, priced
from memsim.widgets.own_chats.ask import ask_page
from memsim.widgets.own_chats.cost import cost_page
from memsim.widgets.own_chats.forgotten import forgotten_page
from memsim.widgets.own_chats.parts import shortened
from memsim.widgets.own_chats.replays import Replays
from memsim.widgets.screen import Screen, Shown
from memsim.widgets.typing_box import TypingBox
from memsim.widgets.upload import Upload
from memsim.widgets.view import View, choice, offer_if, page_buttons, row, slider, switch

SAMPLE = bundled("data") / "sample_export.json"
COST, FORGOTTEN, ASK = PAGES = "What it costs", "What is forgotten", "Ask a question"
PASTE = "User: I live in York.\nAssistant: Lovely!\nQuestions:\nWhere do I live? York"
INVITATION = (
    "Open a file that you have exported from ChatGPT, Claude or another assistant, or an agent's "
    "log. memsim sends it nowhere, but anyone who can see this screen can read it."
)
SUITED = {"to suit the chat": 0}
MOST_LISTED = 200
FEW = 10  # chats, which need no box to find one

Source = str | os.PathLike[str] | Conversation | Sequence[Conversation]


class OwnChats(View):
    """Opens on a path, on conversations, or else on a sample export. `chats` is what is open."""

    def __init__(self, path: Source | None = None) -> None:
        chats = [] if isinstance(path, str | os.PathLike | None) else _conversations(path)
        self.chats: list[Conversation] = []
        self.status = Screen()
        self._priced = lru_cache(8)(lambda price: priced(self.chats, price, self._report))
        self._replays = lru_cache(4)(lambda number: Replays(self.chats[number], self._report))
        self._picked: Conversation | None = None
        super().__init__(
            self._draw,
            page=page_buttons(PAGES),
            find=TypingBox("Find a title", button="Find", keep=True),
            chat=choice("Chat", []),
            budget=choice("Budget", SUITED | {f"{n:,}": n for n in ROUND_BUDGETS}),
            price=choice("Prices", SUITED | named_prices()),
            more=switch("More memories"),
            turn=slider("Ask after turn", 1, 1, 1, live=False),
            probe=choice("Test question", []),
            question=TypingBox("Your question", keep=True),
            answer=TypingBox("Its answer", hint="words from the chat", button="Ask", keep=True),
        )
        self.main = "page"
        self.controls["question"].send_with(self.controls["answer"])
        # A test question that is picked takes over from a typed one.
        self.controls["probe"].observe(
            lambda _: self.paused or self.set(question="", answer=""), "value"
        )
        self.upload = Upload(
            lambda name, content: self._open(name, lambda: read(content)),
            lambda why: self._refuse(f"{why} Give its path instead."),
        )
        hint = "of a zip, a file or a folder"
        self.path = TypingBox("or type a path", self.open_path, hint=hint, button="Open")
        self.pasted = TypingBox("or paste", self._paste, hint=PASTE, button="Read", lines=4)
        sources = row([self.upload, self.path, self.pasted])
        *settings, question, answer = self.controls.values()
        self.children = [
            Screen(quiet(INVITATION)),
            sources,
            self.status,
            row(settings),
            row([question, answer]),
            self.screen,
        ]
        if path is None:
            self._open(
                "the example export, which is fictional and was written by a model",
                lambda: read(SAMPLE),
            )
            self.set(question="Where do I live?", answer="Sheffield")
        elif isinstance(path, str | os.PathLike):
            self.open_path(path)
        else:
            self._open("your code", lambda: Loaded(chats, []))

    @property
    def chat(self) -> Conversation:
        """The chat that is picked."""
        return self._current().chat

    @property
    def budget(self) -> int:
        """The budget that is picked, or else one that suits the chat."""
        return self._current().budget

    @property
    def price(self) -> Price:
        """The price that is picked, or else one that suits the chat."""
        return self._current().price.price

    def still(self) -> Sequence[Shown]:
        return [*self.status.shown, *self.shown]

    def open_path(self, path: str | os.PathLike[str]) -> bool:
        """Open a file, a zip, a folder or an example. If that fails, what was open stays open."""
        if (name := str(path)) in ALL_EXAMPLES and not Path(name).exists():
            made_up = f"the example “{name}”, which is fictional and was written by a model"
            return self._open(made_up, lambda: Loaded([example(name)], []))
        return self._open(Path(name.strip("\"' ")).name or name, lambda: read(path))

    def _paste(self, pasted: str) -> bool:
        return self._open("the pasted text", lambda: read_text(pasted))

    def _open(self, name: str, load: Callable[[], Loaded]) -> bool:
        self.status.show(quiet(f"Reading {name}…"))
        try:
            loaded = load()
        except MemsimError as error:
            self._refuse(str(error))
            return False
        self.chats = loaded.chats
        self._priced.cache_clear()
        self._replays.cache_clear()
        opened = f"{counted(len(self.chats), 'chat')} from {name}."
        self.status.show(quiet(" ".join([opened, *loaded.notices])))
        self.set(find="", question="", answer="", chat=None, budget=0, price=0)
        return True

    def _refuse(self, why: str) -> None:
        kept = " The chats that were open are still shown." if self.chats else ""
        self.status.show(problem(why + kept))

    def _report(self, progress: str) -> None:
        self.screen.show(quiet(progress))

    def _current(self) -> Replays:
        """The chat that is picked, on the terms that are picked."""
        number, *terms = (self.controls[name].value for name in ("chat", "budget", "price", "more"))
        if number is None:
            raise MemsimError("No chat is picked. Open a file, or empty “Find a title”.")
        return self._replays(number).on_terms(*terms)

    def _list_chats(self, costliest_first: Sequence[int], find: str) -> None:
        """Offer the costliest chats whose titles match, keeping the pick if it is among them."""
        wanted = find.strip().casefold()
        menu = self.controls["chat"]
        picked = menu.value
        numbers = [n for n in costliest_first if wanted in self.chats[n].title.casefold()]
        listed = numbers[:MOST_LISTED] + [n for n in numbers[MOST_LISTED:] if n == picked]
        titles = (shortened(self.chats[n].title, 60) for n in listed)
        menu.options = tuple(zip(distinct(titles), listed, strict=True))
        menu.value = picked if picked in listed else next(iter(listed), None)
        menu.description = f"Chat (top {MOST_LISTED})" if len(numbers) > MOST_LISTED else "Chat"

    def _fit_controls(self, replays: Replays) -> str:
        """Offer only the pages and controls that apply to the chat. Returns the page."""
        chat = replays.chat
        page, probe, turn = (self.controls[name] for name in ("page", "probe", "turn"))
        if chat is not self._picked:
            self._picked = chat
            was_on = page.value
            page.options = PAGES if replays.whole.call_record else [COST]
            page.value = was_on if was_on in page.options else COST
            probe.options = [(one.question, one) for one in chat.probes]
            probe.index = 0 if chat.probes else None
            turn.max = max(len(chat.turns), 1)
            turn.value = turn.max
        asking = page.value == ASK
        self._offer(budget=True, more=True, price=page.value == COST)
        self._offer(probe=asking and chat.probes, turn=asking, question=asking, answer=asking)
        return str(page.value)

    def _offer(self, **offered: object) -> None:
        for name, is_offered in offered.items():
            offer_if(self.controls[name], is_offered)

    def _draw(self, find: str, price: Any, question: str, answer: str, **_: Any) -> list[Shown]:
        if not self.chats:
            self._offer(**dict.fromkeys(self.controls))
            return [paragraph("Upload a file, give its path, or paste a chat.")]
        self._offer(page=True, chat=len(self.chats) > 1, find=find or len(self.chats) > FEW)
        everything = self._priced(price or None)
        by_known_cost = everything.table.sort_values("known", ascending=False, kind="stable")
        self._list_chats(list(by_known_cost.index), find)
        replays = self._current()
        page = self._fit_controls(replays)
        if page == COST:
            return [*overview(everything), *cost_page(replays)]
        if page == FORGOTTEN:
            return [forgotten_page(replays)]
        probe, turn = self.controls["probe"].value, self.controls["turn"].value
        return [ask_page(replays, question.strip(), answer.strip(), probe, turn)]


def _conversations(given: object) -> list[Conversation]:
    chats = as_list(given)
    if not all(isinstance(chat, Conversation) for chat in chats):
        raise MemsimError("Give a Conversation or a list of them, as memsim.load(path) returns.")
    if not any(chat.turns or chat.log for chat in chats):
        raise MemsimError("There is no chat here with a message from the user.")
    return chats
