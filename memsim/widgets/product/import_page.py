"""Import from another assistant: copy a prompt, paste the answer, and review it."""

from dataclasses import replace
from typing import Any

import ipywidgets

from memsim.account import ImportItem, SavedMemory
from memsim.account.importing import CATEGORIES
from memsim.support.errors import MemsimError
from memsim.support.notices import gathered_notices
from memsim.widgets.markup import Html, held, text
from memsim.widgets.product.page import Host, Page, file_text, group
from memsim.widgets.screen import Screen
from memsim.widgets.view import choice, row, switch

MOST = 150  # lines under review, three times what one import can store
LARGEST_FILE = 5_000_000  # characters


class ImportPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.pasted = self.box("", "Review", self.review, hint="Paste its answer here", lines=3)
        self.upload = self.upload_button("Open memories.json", LARGEST_FILE, self._open)
        self.items: list[ImportItem] = []
        self.imports: list[list[SavedMemory]] = []  # what each one added, latest last
        self.lines: list[tuple[Any, Any, Any]] = []
        self.listing = ipywidgets.VBox()
        buttons = [self.button("Import ticked", self.store), self.button("Undo import", self.undo)]
        prompt = Html(f'<span class="m-copy">{text(self.account.import_prompt, 5000)}</span>')
        self.children = [
            group("1. Copy this into the other assistant", Screen(held(prompt))),
            group("2. Bring back its answer", self.pasted, row([self.upload])),
            group("3. Choose what to keep", self.listing, row(buttons).add_class("m-close")),
        ]

    def _open(self, name: str, content: bytes) -> str:
        return self.review(file_text(name, content, LARGEST_FILE))

    def review(self, answer: str = "") -> str:
        with gathered_notices() as notes:
            self._list(items := self.account.review_import(answer or self.pasted.value))
        notes += [
            f"Line {n} is unticked: {i.problem}." for n, i in enumerate(items, 1) if i.problem
        ]
        if unseen := items[MOST:]:
            ticked = sum(item.ticked for item in unseen)
            notes.insert(
                0, f"{len(unseen):,} more are not shown, and {ticked:,} of those are ticked."
            )
        return " ".join([f"{len(items):,} to review. Nothing is stored yet.", *notes[:3]])

    def store(self) -> str:
        items = [
            replace(item, text=words.value, category=kind.value or None, ticked=tick.value)
            for item, (tick, words, kind) in zip(self.items, self.lines, strict=False)
        ] + self.items[MOST:]
        if not any(item.ticked for item in items):
            raise MemsimError("Nothing is ticked. Paste an answer, and press Review.")
        before = self._saved()
        stored = self.account.import_memories(items, wait=False)
        if added := list({m.id: m for m in stored if m.id not in before}.values()):
            self.imports.append(added)
        self._list([])
        self.host.reindex()
        said = f"Added {len(added):,}. Already in memory: {len(stored) - len(added):,}."
        return said + (
            f" Left unticked: {len(items) - len(stored):,}." if len(stored) < len(items) else ""
        )

    def undo(self) -> str:
        """Take back the latest import that added anything, except what the user has since used."""
        if not self.imports:
            raise MemsimError("There is no import to undo.")
        saved = self._saved()
        left = [memory for memory in self.imports[-1] if memory.id in saved]
        self.account.delete_memories(same := [m for m in left if saved[m.id] == m])
        self.imports.pop()
        changed = len(left) - len(same)
        kept = f" Kept {changed:,} that you have since repeated or changed." if changed else ""
        return f"Removed {len(same):,} that the import had added.{kept}"

    def _saved(self) -> dict[int, SavedMemory]:
        account = self.account
        return {m.id: m for scope in account.scopes for m in account.search_memories(scope=scope)}

    def _list(self, items: list[ImportItem]) -> None:
        old = [*self.listing.children, *(widget for line in self.lines for widget in line)]
        self.items = items
        kinds = ["", *CATEGORIES]
        self.lines = [
            (switch("", i.ticked), ipywidgets.Text(continuous_update=False), choice("", kinds))
            for i in items[:MOST]
        ]
        for item, (_, words, kind) in zip(items, self.lines, strict=False):
            words.value = item.text
            kind.value = item.category if item.category in kinds else ""
            words.layout.flex = "1"
        self.listing.children = [row(x).add_class("m-close") for x in self.lines]
        for widget in old:
            for part in (widget.layout, getattr(widget, "style", widget), widget):
                part.close()

    def refresh(self) -> None:
        self.buttons["Undo import"].disabled = not self.imports
