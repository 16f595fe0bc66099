"""The list of chats, and the conversation with its chips."""

from functools import partial

import ipywidgets

from memsim.account import Chat
from memsim.account.schema import DEFAULT_ASSISTANT, GLOBAL
from memsim.core.request import Request
from memsim.widgets.markup import paragraph
from memsim.widgets.product import pictures
from memsim.widgets.product.page import Action, Host, Lines, Page, file_text, menu, note, offer
from memsim.widgets.view import row, switch

MOST = 20  # exchanges on show
LARGEST_FILE = 200_000  # characters, since every chunk is embedded while the learner waits


class ChatPage(Page):
    """The controls along the top describe the open chat, so changing one opens a new chat."""

    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.chat: Chat | None = next(reversed(self.account.chats), None)
        self.request: Request | None = None
        self.titles = self.box("Search titles", "Find", keep=True, width=165)
        self.listing = self.watch(ipywidgets.Select(rows=15, layout={"width": "165px"}), self.visit)
        self.project, self.assistant, self.temporary = kinds = [
            self.watch(control, lambda _: self.visit(None))
            for control in (menu("Project"), menu("With"), switch("Temporary"))
        ]
        self.message = self.box("Type a message", "Send", self.send)
        self.upload = self.upload_button("Attach", LARGEST_FILE, self.attach)
        self.lines = Lines(host)
        self.heading = note()
        scrolling = {"height": "305px", "overflow": "hidden auto", "flex_flow": "column-reverse"}
        side = [self.titles, self.listing, self.upload, self.button("Delete chat", self.delete)]
        talk = [self.heading, ipywidgets.Box([self.lines], layout=scrolling), self.message]
        both = [
            ipywidgets.VBox(talk, layout={"flex": "1", "min_width": "0"}),
            ipywidgets.VBox(side, layout={"flex": "none", "order": "-1"}),
        ]
        new = row([self.button("New chat", lambda: self.visit(None)), *kinds])
        # The message box comes first for the keyboard, although it is drawn last.
        self.children = [ipywidgets.HBox(both, layout={"order": "1"}), new]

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

    def send(self, text: str = "") -> None:
        if (text := text or self.message.value).strip():
            self.request = (self.chat or self.start()).send(text).request
            self.message.value = ""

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
        chats = self.account.search_titles(self.titles.value)[::-1]
        labels = [f"{c.id}. " + (f"[{c.project}] " if c.project else "") + c.title for c in chats]
        offer(self.listing, zip(labels, chats, strict=True), self.chat)
        if self.chat not in chats:
            self.listing.value = None
        lines: list[tuple[str, str, Action | None]] = []
        exchanges = self.chat.exchanges if self.chat else []
        for exchange in exchanges[-MOST:]:
            other = exchange.request is not None and exchange.request is not self.request
            look = partial(setattr, self, "request", exchange.request) if other else None
            lines.append((pictures.question_card(exchange), "Request", look))
            lines.append((pictures.reply_card(exchange), "", None))
            for step in exchange.steps:  # last, so that a long reply cannot push Undo out of view
                undo = partial(self.account.undo, step) if step.can_undo else None
                lines.append((pictures.chip(step), "Undo", undo))
        self.lines.show(lines)
        self.heading.value = paragraph(self._describe(len(exchanges)))._repr_html_()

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

    def _describe(self, length: int) -> str:
        words = (
            f"{'Temporary chat' if self.temporary.value else 'Chat'} with {self.assistant.value}"
        )
        words += f", in the project {self.project.value}." if self.project.value else "."
        if not self.chat:
            return f"{words} Your first message starts it."
        words += f" Attached: {', '.join(self.chat.files)}." if self.chat.files else ""
        return words + (f" Its last {MOST} turns are shown." if length > MOST else "")
