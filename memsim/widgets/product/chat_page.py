"""The list of chats, and the open one, in the chat component."""

from functools import partial

from memsim.account import Chat, Exchange
from memsim.account.layers import lines
from memsim.account.schema import DEFAULT_ASSISTANT, GLOBAL
from memsim.core.request import Request
from memsim.support.errors import MemsimError
from memsim.widgets.markup import quiet
from memsim.widgets.product import pictures
from memsim.widgets.product.page import Host, Page, file_text, offer
from memsim.widgets.product.sending import Sender
from memsim.widgets.talk import bubbles
from memsim.widgets.talk.pane import ChatPane
from memsim.widgets.talk.waiting import arriving, gave_up
from memsim.widgets.view import beside, choice, offer_if, pick_list, row, switch

MOST = 20  # exchanges that are always on show
STORES = "saved memories", "past chats"
MOST_CHATS = 200  # in the list, where a search finds the others
LARGEST_FILE = 200_000  # characters, since every chunk is embedded while the learner waits


class ChatPage(Page):
    """The controls along the top describe the open chat, so changing one opens a new chat."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.chat: Chat | None = next(reversed(self.account.chats), None)
        self.request: Request | None = None
        self.titles = self.box("", "", hint="Search titles", keep=True)
        self.listing = self.watch(pick_list(), self.visit)
        self.project, self.assistant, self.temporary = kinds = [
            self.watch(control, lambda _: self.visit(None))
            for control in (
                choice("Project", []),
                choice("Assistant", []),
                switch("Temporary chat"),
            )
        ]
        self.sender = Sender(self._show_arriving)
        self.pane = ChatPane(
            lambda typed: host.run(partial(self.send, typed)),
            {
                "request": lambda place: host.run(partial(self._look_at, int(place))),
                "undo": lambda step: host.run(partial(self._undo, int(step))),
                "retry": lambda _: host.run(self.sender.try_again),
            },
        )
        self.upload = self.upload_button("Attach a file", LARGEST_FILE, self.attach)
        new = self.button("New chat", lambda: self.visit(None)).add_class("m-main")
        tools = row([*kinds, self.upload, self.button("Delete chat", self.delete)])
        self.children = [beside([new, self.listing, self.titles], [tools, self.pane])]

    def start(self) -> Chat:
        chat = self.account.new_chat(
            temporary=self.temporary.value,
            project=self.project.value or None,
            assistant=self.assistant.value,
        )
        self.titles.value = ""
        self.visit(chat)
        return chat

    def visit(self, chat: Chat | None) -> None:
        """Open a chat, or with None, one that its first message starts. A temporary chat ends."""
        if self.chat and self.chat.temporary and chat != self.chat:
            self.account.delete_chat(self.chat)
        self.chat = chat
        self.request = next((e.request for e in reversed(chat.exchanges)), None) if chat else None

    def send(self, text: str) -> None:
        self.request = self.sender.send(self.chat or self.start(), text).request

    def _show_arriving(self, question: str, reply: str) -> None:
        self.pane.show(log=self._log(self._exchanges()) + arriving(question, reply))

    def _look_at(self, place: int) -> None:
        for exchange in self._exchanges()[place : place + 1]:
            self.request = exchange.request

    def _undo(self, step_id: int) -> None:
        steps = {step.id: step for exchange in self._exchanges() for step in exchange.steps}
        if step_id not in steps:
            raise MemsimError("That step is not in the open chat.")
        self.account.undo(steps[step_id])

    def _exchanges(self) -> list[Exchange]:
        return self.chat.exchanges if self.chat else []

    def attach(self, name: str, content: bytes) -> None:
        text = file_text(name, content, LARGEST_FILE)
        (self.chat or self.start()).attach(name, text, wait=False)
        self.host.reindex()

    def delete(self) -> None:
        if chat := self.chat:
            self.host.confirm(f"Delete the chat “{chat.title}”?", partial(self._delete, chat))

    def _delete(self, chat: Chat) -> str:
        self.account.delete_chat(chat)
        self.chat = None
        self.visit(None if chat.temporary else next(reversed(self.account.chats), None))
        return "The chat is deleted. Any memories saved from it stay."

    def refresh(self) -> None:
        if self.chat and not self.chat.temporary and self.chat not in self.account.chats:
            self.chat = self.request = None  # deleted by a cell, or by another kernel
        self._set_controls()
        chats = self.account.search_titles(self.titles.value)[::-1][:MOST_CHATS]
        labels = [f"{c.id}. " + (f"[{c.project}] " if c.project else "") + c.title for c in chats]
        offer(self.listing, zip(labels, chats, strict=True), self.chat)
        if self.chat not in chats:
            self.listing.value = None
        exchanges = self._exchanges()
        log = self._log(exchanges) or quiet("Your first message starts this chat.")
        side = pictures.request_card(self.request, self._out_of_date())
        head = quiet(self._describe())
        self.pane.show(head=head, log=log, note=self._note(exchanges), problem="", side=side)

    def _out_of_date(self) -> bool:
        """Whether the request on show has a memory or a past chat that it would not have now."""
        if not (self.chat and self.request):
            return False
        then = {line for layer in STORES for line in lines(self.request, layer)}
        now = self.chat.ask(self.request.question.content) if then else self.request
        return not then <= {line for layer in STORES for line in lines(now, layer)}

    def _log(self, exchanges: list[Exchange]) -> str:
        hidden = max(len(exchanges) - MOST, 0) // 10 * 10  # the log scrolls only when it grows
        shown: list[str] = [bubbles.gap(f"{hidden:,} earlier turns")] if hidden else []
        for place, exchange in enumerate(exchanges[hidden:], hidden):
            if exchange.request:
                picked = exchange.request is self.request
                shown.append(bubbles.pickable(exchange.question, "request", place, picked))
            else:
                shown.append(bubbles.bubble(exchange.question))
            shown.append(pictures.outcome(exchange, undoable=True))
        return "".join(shown)

    def _note(self, exchanges: list[Exchange]) -> str:
        if self.sender.failure:
            return gave_up(self.sender.failure, "The chat goes on without it.")
        said = []
        if exchanges and not exchanges[-1].from_model:
            said.append("No model replied. The request shows what one would be told.")
        if sum(exchange.request is not None for exchange in exchanges) > 1:
            said.append("Click a message to see its request.")
        return quiet(" ".join(said)) if said else ""

    def _set_controls(self) -> None:
        project = self.project.value
        assistant = self.assistant.value or DEFAULT_ASSISTANT
        if chat := self.chat:
            project = chat.project
            assistant = chat.assistant
            self.temporary.value = chat.temporary
        homes = {known.name: known.home for known in self.account.assistants}
        offer(self.assistant, homes, assistant)
        projects = self.account.projects if homes[self.assistant.value] == GLOBAL else {}
        offer(self.project, [("none", ""), *projects], project)
        offer_if(self.assistant, len(homes) > 1)
        offer_if(self.project, projects)

    def _describe(self) -> str:
        said = []
        if self.temporary.value:
            said.append("A temporary chat is told no memories, saves none, and is not kept.")
        elif not self.account.index_history:
            said.append("The search of past chats is off, so what you say now will never be found.")
        if self.chat and self.chat.files:
            said.append(f"Attached: {', '.join(self.chat.files)}.")
        return " ".join(said)
