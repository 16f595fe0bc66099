"""The list of chats, and the conversation with its chips."""

from functools import partial
from typing import Any

import ipywidgets

from memsim._support.errors import MemsimError
from memsim.account import Chat
from memsim.core.request import Request
from memsim.widgets.markup import paragraph
from memsim.widgets.product import pictures
from memsim.widgets.product.page import Action, Host, Lines, Page, field, note, offer
from memsim.widgets.view import row, switch

MOST = 20  # exchanges on show
LARGEST_FILE = 200_000  # bytes, since every chunk is embedded while the learner waits


class ChatPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.chat: Chat | None = next(reversed(self.account.chats), None)
        self.request: Request | None = None
        self.entered = False
        self.titles = self.watch(field("Search titles", "140px"))
        self.listing = self.watch(ipywidgets.Select(rows=16, layout={"width": "140px"}), self.visit)
        self.temporary = switch("Temporary")
        self.project, self.assistant = (
            field("in project", "110px"),
            field("with assistant", "120px"),
        )
        self.message = self.watch(field("Type a message"), self._typed)
        self.message.on_msg(self._enter_pressed)
        upload = ipywidgets.FileUpload(description="Attach", layout={"width": "140px"})
        self.upload = self.watch(upload, self.attach)
        self.lines, self.heading = Lines(host), note()
        scrolling = {"height": "325px", "overflow": "hidden auto", "flex_flow": "column-reverse"}
        side = [self.titles, self.listing, self.upload, self.button("Delete chat", self.delete)]
        talk = [
            self.heading,
            ipywidgets.Box([self.lines], layout=scrolling),
            ipywidgets.HBox([self.message, self.button("Send", self.send)]),
        ]
        self.buttons["Send"].layout.flex = "none"
        both = [
            ipywidgets.VBox(talk, layout={"flex": "1", "min_width": "0"}),
            ipywidgets.VBox(side, layout={"flex": "none", "order": "-1"}),
        ]
        new = [self.button("New chat", self.start), self.project, self.assistant, self.temporary]
        # The message box comes first for the keyboard, although it is drawn last.
        self.children = [ipywidgets.HBox(both, layout={"order": "1"}), row(new)]

    def start(self) -> Chat:
        chat = self.account.new_chat(
            temporary=self.temporary.value,
            project=self.project.value.strip() or None,
            assistant=self.assistant.value.strip() or None,
        )
        self.titles.value = ""
        self.visit(chat)
        return chat

    def visit(self, chat: Chat | None) -> None:
        """Leaving a temporary chat ends it."""
        if self.chat and self.chat.temporary and chat != self.chat:
            self.account.delete_chat(self.chat)
        self.chat = chat
        self.request = next((e.request for e in reversed(chat.exchanges)), None) if chat else None

    # A text box reports a new value on Enter and on losing the focus. Only Enter should send.
    def _enter_pressed(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        self.entered = content.get("event") == "submit"

    def _typed(self, _text: str) -> None:
        if self.entered:
            self.send()

    def send(self) -> None:
        self.entered = False
        if self.message.value.strip():
            self.request = (self.chat or self.start()).send(self.message.value).request
            self.message.value = ""

    def attach(self, uploads: Any) -> None:
        self.upload.value = ()
        for upload in uploads:
            if len(upload["content"]) > LARGEST_FILE:
                raise MemsimError(f"The app attaches files of at most {LARGEST_FILE:,} bytes.")
            try:
                text = bytes(upload["content"]).decode("utf-8-sig")
            except UnicodeDecodeError:
                raise MemsimError("Only a text file in UTF-8 can be attached.") from None
            (self.chat or self.start()).attach(upload["name"], text)

    def delete(self) -> None:
        if chat := self.chat:
            self.host.confirm(f"Delete the chat “{chat.title}”?", partial(self._delete, chat))

    def _delete(self, chat: Chat) -> str:
        self.account.delete_chat(chat)
        self.chat = None
        self.visit(next(reversed(self.account.chats), None))
        return "The chat is deleted. Any memories saved from it stay."

    def refresh(self) -> None:
        if self.chat and not self.chat.temporary and self.chat not in self.account.chats:
            self.chat = self.request = None  # deleted by a cell, or by another kernel
        chats = self.account.search_titles(self.titles.value)[::-1]
        labels = [f"{c.id}. " + f"[{c.project}] " * bool(c.project) + c.title for c in chats]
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

    def _describe(self, length: int) -> str:
        if not (chat := self.chat):
            return "No chat is open. Type a message to start one."
        words = f"{'Temporary chat' if chat.temporary else 'Chat'} with {chat.assistant}"
        words += f", in the project {chat.project}." if chat.project else "."
        words += f" Attached: {', '.join(chat.files)}." if chat.files else ""
        return words + f" Its last {MOST} turns are shown." * (length > MOST)
