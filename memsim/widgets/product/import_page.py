"""Import from another assistant: copy a prompt, paste the answer, and review it."""

from typing import Any

import ipywidgets

from memsim._support.errors import MemsimError
from memsim.account import ImportItem
from memsim.account.importing import CATEGORIES
from memsim.widgets.product.page import Host, Page, area, field, menu, note
from memsim.widgets.view import row, switch

MOST = 150  # lines under review, three times what one import can store


class ImportPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.pasted = area("Paste its answer here", 3)
        self.lines: list[tuple[Any, Any, Any]] = []
        self.listing = ipywidgets.VBox(layout={"max_height": "170px", "overflow": "hidden auto"})
        self.children = [
            note("Copy this prompt into the other assistant:"),
            area("", 5, self.account.import_prompt),
            self.pasted,
            row([self.button("Review", self.review), self.button("Import ticked", self.store)]),
            self.listing,
        ]

    def review(self) -> str:
        items = self.account.review_import(self.pasted.value)
        self._list(items[:MOST])
        notes = [f"Line {n} is unticked: {i.problem}." for n, i in enumerate(items, 1) if i.problem]
        notes = notes[:3] + [f"Only the first {MOST} lines are shown."] * (len(items) > MOST)
        return " ".join(["Edit or untick lines. Nothing is stored yet.", *notes])

    def store(self) -> str:
        items = [ImportItem(text.value, kind.value, tick.value) for tick, text, kind in self.lines]
        if not any(item.ticked for item in items):
            raise MemsimError("Nothing is ticked. Paste an answer, and press Review.")
        stored = self.account.import_memories(items)
        self.pasted.value = ""
        self._list([])
        return f"Imported {len(stored)}. They are on the memory screen."

    def _list(self, items: list[ImportItem]) -> None:
        old = [*self.listing.children, *(widget for line in self.lines for widget in line)]
        self.lines = [(switch("", i.ticked), field(""), menu("", CATEGORIES)) for i in items]
        for item, (tick, text, kind) in zip(items, self.lines, strict=True):
            text.value, kind.value = item.text, item.category
            tick.layout.flex = kind.layout.flex = "none"
        self.listing.children = [
            ipywidgets.HBox(line, layout={"flex": "none"}) for line in self.lines
        ]
        for widget in old:
            for part in (widget.layout, getattr(widget, "style", widget), widget):
                part.close()

    def refresh(self) -> None:
        """Nothing here comes from the account."""
