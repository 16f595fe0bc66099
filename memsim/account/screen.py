"""The memory screen: what the user can do to saved memories directly, outside any chat."""

import json
from collections.abc import Iterable
from dataclasses import asdict, replace

from memsim.account import access, importing, memories, rules
from memsim.account.importing import ImportItem
from memsim.account.index import Finder
from memsim.account.records import SavedMemory
from memsim.account.schema import GLOBAL
from memsim.account.store import Store
from memsim.support.errors import MemsimError

SHARED = "scope IN (SELECT name FROM scopes WHERE kind != 'local')"


class MemoryScreen:
    """The part of `Account` that lists, changes, imports and exports memories."""

    __slots__ = ("finder", "store")
    finder: Finder
    store: Store

    import_prompt = importing.IMPORT_PROMPT
    review_import = staticmethod(importing.review)

    @property
    def memories(self) -> list[SavedMemory]:
        """The global memories and every project's, oldest first. Local lists stand apart."""
        return memories.select(self.store, SHARED)

    def search_memories(
        self, query: str = "", *, scope: str | None = None, tag: str | None = None
    ) -> list[SavedMemory]:
        """Memories that contain `query` or are related to it, best first.

        `scope` is "global", a project, or a local assistant for its own list of preferences.
        """
        query = rules.checked_text("A search", query, True).strip()
        store = self.store
        with store.transaction(writes=False):
            found = self.memories
            if scope is not None:
                found = memories.select(store, "scope = ?", access.known_scope(store, scope))
            if tag is not None:
                wanted = rules.checked_name("tag", tag).lower()
                found = [memory for memory in found if wanted in memory.tags]
            if not query:
                return found
            chunks = dict(store.rows("SELECT memory, id FROM chunks WHERE memory IS NOT NULL"))
            ranked = self.finder.rank(query, [chunks.get(m.id, 0) for m in found], related=True)
        exact = [n for n, memory in enumerate(found) if query.casefold() in memory.text.casefold()]
        return [found[n] for n in dict.fromkeys(exact + ranked)]

    def add_memory(
        self, text: str, *, scope: str = GLOBAL, tags: Iterable[str] = ()
    ) -> SavedMemory:
        """Save a text word for word. It replaces nothing."""
        item = ImportItem(rules.checked_memory(text), None)
        tags = rules.checked_tags(tags)
        with self.store.transaction():
            (memory,) = self._add_all([item], scope, "added")
            return self.edit_memory(memory, tags=[*memory.tags, *tags])

    def edit_memory(
        self,
        memory: SavedMemory,
        text: str | None = None,
        *,
        tags: Iterable[str] | None = None,
        verified: bool | None = None,
    ) -> SavedMemory:
        """Change what is given. A new text is not verified, and leaves no trace of the old one."""
        store = self.store
        with store.transaction():
            old = memories.current(store, memory)
            if text is not None and (text := rules.checked_memory(text)) != old.text:
                memories.reword(store, old.id, self.finder.models.chunk(text), False, old.origin)
                store.erase(
                    "UPDATE memories SET key = ? WHERE id = ?", memories.key_for(text), old.id
                )
                store.erase("DELETE FROM undo_records WHERE memory = ?", old.id)
            if tags is not None and (tags := rules.checked_tags(tags)) != list(old.tags):
                save = store.run if set(old.tags) <= set(tags) else store.erase
                save("UPDATE memories SET tags = ? WHERE id = ?", json.dumps(tags), old.id)
            if verified is not None:
                verified = rules.checked_switch("verified", verified)
                store.run("UPDATE memories SET verified = ? WHERE id = ?", verified, old.id)
            return memories.current(store, old)

    def delete_memory(self, memory: SavedMemory) -> None:
        """Delete one for good. The chat that it came from stays, and can still be recalled."""
        self.delete_memories([memory])

    def delete_memories(self, chosen: Iterable[SavedMemory]) -> None:
        """Delete all of these, or none."""
        if isinstance(chosen, str) or not isinstance(chosen, Iterable):
            raise MemsimError(f"Give a list of memories, not {chosen!r:.60}.")
        with self.store.transaction():
            memories.delete(self.store, [memories.current(self.store, m).id for m in chosen])

    def clear_memories(self) -> None:
        """Delete all of `memories`. Chats and local lists stay."""
        self.store.erase(f"DELETE FROM memories WHERE {SHARED}")

    def import_memories(
        self, items: Iterable[ImportItem], *, scope: str = GLOBAL, wait: bool = True
    ) -> list[SavedMemory]:
        """Store every ticked item of `review_import`, or else none.

        Returns a memory for each, new or not. With `wait=False`, embedding is left to `reindex`.
        """
        ticked = []
        for number, item in enumerate(items if isinstance(items, Iterable) else [items], 1):
            if not isinstance(item, ImportItem):
                raise MemsimError("Give the items that review_import returns, once reviewed.")
            try:
                if item.ticked:
                    if item.category is not None:
                        rules.one_of("The category", item.category, importing.CATEGORIES)
                    ticked.append(replace(item, text=rules.checked_memory(item.text)))
            except MemsimError as error:
                cause = f"because of item {number}. {error}"
                raise MemsimError(f"Nothing was imported, {cause}") from None
        if (count := sum(item.scope is None for item in ticked)) > importing.MOST_ITEMS:
            raise MemsimError(
                f"Nothing was imported: an import stores at most {importing.MOST_ITEMS} items, "
                f"and {count} are ticked."
            )
        return self._add_all(ticked, scope, "imported", wait)

    def export_memories(self) -> str:
        """Every memory as JSON text, local lists included. `review_import` reads it back."""
        export = {"version": 1, "memories": [*map(asdict, memories.select(self.store, "1"))]}
        if local := self.store.rows("SELECT name FROM scopes WHERE kind = 'local'"):
            export["local"] = [name for (name,) in local]
        return json.dumps(export, ensure_ascii=False, indent=2)

    def _add_all(
        self, items: list[ImportItem], scope: str, origin: str, wait: bool = True
    ) -> list[SavedMemory]:
        """A text that is there already is left as it is."""
        store = self.store
        stored = []
        chunks = self.finder.models.chunks([item.text for item in items], wait)
        with store.transaction():
            # A memory that a chat saved may have another key than its text alone would get.
            keys = {row[:2]: row[2] for row in store.rows("SELECT scope, text, key FROM memories")}
            for chunk, item in zip(chunks, items, strict=True):
                where = self._scope_for(item, scope)
                if reason := access.why_no_saving(store, where):
                    raise MemsimError(f"Not saved: {reason}.")
                key = keys.get((where, item.text)) or memories.key_for(item.text)
                twin = memories.twin(store, where, key, item.text)
                row = twin or memories.add(store, chunk, where, key, origin, item.category)
                if twin and origin != "imported":
                    memories.confirm(store, twin, origin)
                (memory,) = memories.select(store, "id = ?", row)
                if not twin and (item.tags or item.verified):
                    memory = self.edit_memory(memory, tags=item.tags, verified=item.verified)
                stored.append(memory)
        return stored

    def _scope_for(self, item: ImportItem, scope: str) -> str:
        """An exported memory goes back to its own project or local list, made if need be."""
        if scope != GLOBAL or item.scope in (None, GLOBAL):
            return access.known_scope(self.store, scope)
        name = rules.checked_name("scope", item.scope)
        if self.store.rows("SELECT 1 FROM scopes WHERE name = ?", name):
            return name
        if item.local:
            access.add_assistant(self.store, name, local=True)
        return name if item.local else access.ensure_project(self.store, name)
