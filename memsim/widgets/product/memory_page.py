"""The memory screen."""

import base64
from functools import partial

import ipywidgets

from memsim.account import SavedMemory
from memsim.account.schema import GLOBAL
from memsim.support.errors import MemsimError
from memsim.widgets.markup import quiet
from memsim.widgets.product.page import Host, Page, group, offer
from memsim.widgets.product.pictures import about
from memsim.widgets.screen import Screen
from memsim.widgets.view import choice, offer_if, row

MOST = 200  # memories listed


class MemoryPage(Page):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        self.found: dict[int, SavedMemory] = {}
        self.query = self.box("", "Search", hint="Search memories", keep=True)
        self.scope = self.watch(choice("Used in", []))
        self.tag = self.watch(choice("Tag", []))
        listing = ipywidgets.SelectMultiple(rows=5)
        self.listing = self.watch(listing, self._fill_editor)
        self.new = self.box("", "Add", self.add, hint="A new memory")
        self.text = self.box("Text", "Save text", self._reword, keep=True, eager=True)
        self.tags = self.box(
            "Tags", "Save tags", self._retag, hint="with commas between", keep=True, eager=True
        )
        self.count = Screen()
        self.download = Screen()
        changes = [self.button("Verify", self.verify), self.button("Delete selected", self.delete)]
        whole = [self.button("Clear all", self.clear), self.button("Export", self.export)]
        found = row([self.query, self.scope, self.tag]), self.listing, self.count
        verify = "Verify marks a memory as one that you have checked."
        self.children = [
            group(
                "Saved memories",
                *found,
                row([self.new, *whole]).add_class("m-close"),
                self.download,
            ),
            group(
                "The selected memory",
                self.text,
                self.tags,
                row(changes).add_class("m-close"),
                verify,
            ),
        ]

    def _selected(self, just_one: bool = False) -> list[SavedMemory]:
        if not self.listing.value or (just_one and len(self.listing.value) > 1):
            raise MemsimError(f"Select {'just one' if just_one else 'a'} memory in the list first.")
        return [self.found[memory] for memory in self.listing.value]

    def _fill_editor(self, chosen: tuple[int, ...]) -> None:
        memory = self.found[chosen[0]] if len(chosen) == 1 else None
        self.text.value = memory.text if memory else ""
        self.tags.value = ", ".join(memory.tags) if memory else ""

    def save(self) -> None:
        self._reword(self.text.value, self.tags.value)

    def _reword(self, text: str, tags: str | None = None) -> None:
        self.account.edit_memory(self._selected(just_one=True)[0], text, tags=tags)

    def _retag(self, tags: str) -> None:
        self.account.edit_memory(self._selected(just_one=True)[0], tags=tags)

    def add(self, text: str = "") -> None:
        """Add a memory and select it, so that the other controls act on it."""
        text, tags = (text, "") if text else (self.text.value, self.tags.value)
        added = self.account.add_memory(text, scope=self.scope.value or GLOBAL, tags=tags)
        self.query.value = self.tag.value = ""
        self.refresh()
        self.listing.value = (added.id,) if added.id in self.found else ()
        self._fill_editor(self.listing.value)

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
        question = (
            f"Delete all {len(self.account.memories):,} saved memories, with those of projects?"
        )
        self.host.confirm(question, self.account.clear_memories)

    def export(self) -> None:
        data = base64.b64encode(self.account.export_memories().encode()).decode()
        link = f'download="memories.json" href="data:application/json;base64,{data}"'
        self.download.show(f"<a {link}><u>Save memories.json</u></a>")

    def refresh(self) -> None:
        account = self.account
        chosen = self.listing.value
        scopes = [("all chats" if scope == GLOBAL else scope, scope) for scope in account.scopes]
        offer(self.scope, [("anywhere", ""), *scopes], self.scope.value)
        scope = self.scope.value or None
        in_scope = account.search_memories(scope=scope)
        offer(
            self.tag, [("any", ""), *sorted({t for m in in_scope for t in m.tags})], self.tag.value
        )
        found = account.search_memories(self.query.value, scope=scope, tag=self.tag.value or None)
        found = found[:MOST] if self.query.value else found[::-1][:MOST]  # best or newest first
        before = self.found
        self.found = {memory.id: memory for memory in found}
        if self.found != before:
            self.download.show("")
            self.listing.options = [(_label(memory), n) for n, memory in self.found.items()]
            self.listing.value = kept = tuple(n for n in chosen if n in self.found)
            self._fill_editor(kept)
        count = f"Showing {len(self.found):,} of {len(in_scope):,}. Ctrl or ⌘ selects several."
        self.count.show(quiet(count))
        offer_if(self.scope, len(account.scopes) > 1)
        offer_if(self.tag, len(self.tag.options) > 1)


def _label(memory: SavedMemory) -> str:
    return f"{memory.id}. {memory.text}" + (f" ({notes})" if (notes := about(memory)) else "")
