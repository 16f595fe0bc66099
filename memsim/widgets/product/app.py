"""The app: four pages on one account, under a guide."""

from collections.abc import Mapping, Sequence
from functools import cache

import ipywidgets

from memsim.account import Account
from memsim.support.errors import MemsimError
from memsim.widgets.markup import fold, held, lead, paragraph, problem, prose, quiet
from memsim.widgets.product import pictures
from memsim.widgets.product.chat_page import MOST, ChatPage
from memsim.widgets.product.import_page import ImportPage
from memsim.widgets.product.memory_page import MemoryPage
from memsim.widgets.product.page import Action
from memsim.widgets.product.settings_page import SettingsPage
from memsim.widgets.screen import Live, Screen, Shown
from memsim.widgets.talk.pane import still_of
from memsim.widgets.view import button, choice, offer_if, page_buttons, pages, row

BATCH = 20  # chunks indexed between two reports of progress
# The steps that are shown unless others are given. They are done in order, on one account.
GUIDE = {
    "1. Monday's note": "Send “Remember that I am a vegetarian.” Press New chat, and send "
    "“Suggest a dinner recipe.” Find Monday's note in the request.",
    "2. Goa": "Send “I'm planning a trip to Goa in December.” In one new chat ask “What should I "
    "pack for the trip?”, and in another “What should I cook for dinner?” Which request has Goa?",
    "3. Delete the chat": "Open chat 1, at the bottom of the list, and press Delete chat. In a new "
    "chat, ask “What do you remember about me?”",
    "4. Delete the fact": "Send “My locker is number 58.” On the Memory page, delete it. "
    "In a new chat, ask “Which locker is mine?” Where in the request is 58?",
    "5. A temporary chat": "Tick Temporary chat. Send “Remember that I am allergic to peanuts.” "
    "Untick it, and ask “What am I allergic to?”",
    "6. The move to Pune": "Send “I live in Bengaluru.” In a new chat, send “I have moved to "
    "Pune.” In another, ask “Where do I live?” Then open the Pune chat, and try Undo.",
    "7. Two projects": "In Settings, add the projects School and Novel. Pick School, and send "
    "“Remember that the deadline is 3 March.” Ask “When is the deadline?” in a new chat in each.",
    "8. Memory as a tool": "In Settings, have it look up memories only when the model asks. "
    "In a new chat with no project, send “Suggest a dinner recipe.”, and then "
    " “Suggest a dinner recipe that suits my diet.”",
}


@cache
def practice_account(lesson: str, *said: str) -> Account:
    """An account for a lesson's app, with a chat for each of `said`. Nothing is written to disk.

    The same one comes back for as long as the kernel runs, so Run All Cells does not empty it.
    """
    account = Account(budget=800)
    for message in said:
        account.new_chat().send(message)
    return account


class App(Live):
    """A chat product on `account`, or on a new one. `guide` gives each step's title and text.

    If the account has no model of its own, replies come from the chosen model, if there is one.
    """

    def __init__(
        self, account: Account | None = None, guide: bool | Mapping[str, str] = True
    ) -> None:
        if not isinstance(account, Account | None):
            raise MemsimError(f"The app takes a memsim.Account, not {account!r:.60}.")
        self.account = account or Account()
        self.problem: str | None = None
        self.pending: Action | None = None
        self._busy = True
        self.chat = ChatPage(self)
        self.memory = MemoryPage(self)
        self.settings = SettingsPage(self)
        self.importing = ImportPage(self)
        self.pages = [self.chat, self.memory, self.settings, self.importing]
        self.tabs = page_buttons(["Chat", "Memory", "Settings", "Import"])
        body = ipywidgets.VBox()
        pages(body, self.tabs, [lambda page=page: page for page in self.pages])
        self.status = Screen()
        self.yes = button("Yes, delete", lambda: self.act(self.pending or (lambda: None)))
        self.no = button("Cancel", self.act)
        self._answers = row([self.yes, self.no]).add_class("m-close")
        self._steps = dict(guide if guide and isinstance(guide, Mapping) else GUIDE)
        self.step = choice("Step", self._steps.keys())
        self.advice = Screen()
        self._next = button("Next step", lambda: setattr(self.step, "index", self.step.index + 1))
        for control in self.tabs, self.step:
            control.observe(lambda _: self.act(), "value")
        steps = ipywidgets.VBox([row([self.step, self._next]), self.advice]).add_class("m-group")
        super().__init__([*[steps] * bool(guide), body, self.status, self._answers])
        self.add_class("m-app")
        self._busy = False
        self.chat.visit(self.chat.chat)
        self.act()

    def act(self, action: Action = lambda: None) -> bool:
        if self._busy:  # the app moved a control itself
            return True
        try:
            self.run(action)
        except MemsimError as refusal:
            self.problem = str(refusal)
            self.status.show(problem(self.problem))
        return self.problem is None

    def run(self, action: Action) -> None:
        self._busy, self.pending, self.problem = True, None, None
        self.status.show("")
        try:
            try:
                if isinstance(said := action(), str):
                    self.status.show(held(said))
            finally:
                self._refresh()
        finally:
            self._busy = False
        if self.pending:
            self.no.focus()  # which scrolls the question into view

    def confirm(self, question: str, action: Action) -> None:
        self.pending = action
        self.status.show(lead(question))

    def reindex(self) -> None:
        total = self.account.awaiting_index
        for done in range(0, total, BATCH):
            self.status.show(held(f"Getting ready to search: {done:,} of {total:,} pieces"))
            self.account.reindex(BATCH)
        self.status.show("")

    def _refresh(self) -> None:
        offer_if(self._answers, self.pending)
        self.advice.show(prose(self._steps[self.step.value]))
        self._next.disabled = self.step.index == len(self._steps) - 1
        for page in self.pages:
            page.refresh()

    def still(self) -> Sequence[Shown]:
        exchanges = self.chat.chat.exchanges[-MOST:] if self.chat.chat else []
        memories = [paragraph(f"• {memory.text}") for memory in self.account.memories[:MOST]]
        saved = fold("Saved memories", "".join(memories), "memories") if memories else ""
        log = "".join(map(pictures.conversation, exchanges)) or quiet("There are no chats yet.")
        return [still_of(log=log, side=pictures.request_card(self.chat.request), foot=saved)]
