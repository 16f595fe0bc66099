"""The memory screen."""

import base64
from functools import partial

import ipywidgets

from memsim._support.errors import MemsimError
from memsim.account import SavedMemory
from memsim.account.schema import GLOBAL
from memsim.widgets.markup import paragraph
from memsim.widgets.product.page import Host, Page, field, menu, note, offer
from memsim.widgets.view import row

MOST = 200  # memories listed


class MemoryPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.found: dict[int, SavedMemory] = {}
        self.query = self.watch(field("Search memories", "170px"))
        self.scope, self.tag = self.watch(menu("Scope")), self.watch(menu("Tag"))
        listing = ipywidgets.SelectMultiple(rows=9, layout={"width": "98%"})
        self.listing = self.watch(listing, self._fill_editor)
        self.text, self.tags = field("The memory's text"), field("Tags, with commas", "160px")
        self.count, self.download = note(), ipywidgets.HTML()
        edit = {"Save changes": self.save, "Add as new": self.add, "Verify": self.verify}
        bulk = {"Delete selected": self.delete, "Clear all": self.clear, "Export": self.export}
        self.children = [
            row([self.query, self.scope, self.tag]),
            self.listing,
            self.count,
            row([self.text, self.tags]),
            row(self.button(*named) for named in edit.items()),
            row([*(self.button(*named) for named in bulk.items()), self.download]),
        ]

    def _selected(self) -> list[SavedMemory]:
        if not self.listing.value:
            raise MemsimError("Select a memory in the list first.")
        return [self.found[memory] for memory in self.listing.value]

    def _fill_editor(self, chosen: tuple[int, ...]) -> None:
        if len(chosen) == 1:
            memory = self.found[chosen[0]]
            self.text.value, self.tags.value = memory.text, ", ".join(memory.tags)

    def save(self) -> None:
        memory, *others = self._selected()
        if others:
            raise MemsimError("Select just one memory to edit.")
        self.account.edit_memory(memory, self.text.value, tags=self.tags.value)

    def add(self) -> None:
        scope = self.scope.value or GLOBAL
        self.account.add_memory(self.text.value, scope=scope, tags=self.tags.value)
        self.text.value = self.tags.value = ""

    def verify(self) -> None:
        """Mark the selection as verified, or unmark it if it all is."""
        chosen = self._selected()
        verified = not all(memory.verified for memory in chosen)
        for memory in chosen:
            self.account.edit_memory(memory, verified=verified)

    def delete(self) -> None:
        chosen = self._selected()
        what = f"“{chosen[0].text}”" if len(chosen) == 1 else f"these {len(chosen)} memories"
        self.host.confirm(f"Delete {what}?", partial(self.account.delete_memories, chosen))

    def clear(self) -> None:
        question = f"Delete all {len(self.account.memories):,} global and project memories?"
        self.host.confirm(question, self.account.clear_memories)

    def export(self) -> None:
        data = base64.b64encode(self.account.export_memories().encode()).decode()
        link = f'download="memories.json" href="data:application/json;base64,{data}"'
        self.download.value = f"<a {link}><u>Save memories.json</u></a>"

    def refresh(self) -> None:
        account, chosen = self.account, self.listing.value
        offer(self.scope, [("all", ""), *account.scopes], self.scope.value)
        scope = self.scope.value or None
        in_scope = account.search_memories(scope=scope)
        offer(
            self.tag, [("any", ""), *sorted({t for m in in_scope for t in m.tags})], self.tag.value
        )
        found = account.search_memories(self.query.value, scope=scope, tag=self.tag.value or None)
        before, self.found = self.found, {memory.id: memory for memory in found[:MOST]}
        if self.found != before:
            self.download.value = ""
            self.listing.options = [(_label(memory), n) for n, memory in self.found.items()]
            self.listing.value = kept = tuple(n for n in chosen if n in self.found)
            if chosen and not kept:
                self.text.value = self.tags.value = ""
            self._fill_editor(kept)
        count = f"Showing {len(self.found):,} of {len(in_scope):,}. Ctrl or ⌘ selects several."
        self.count.value = paragraph(count)._repr_html_()


def _label(memory: SavedMemory) -> str:
    details = [memory.scope, memory.category, *(f"#{tag}" for tag in memory.tags)]
    details += ["verified"] * memory.verified
    return f"{memory.id}. {memory.text} ({', '.join(filter(None, details))})"
