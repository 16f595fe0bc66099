"""The store of saved memories, and the steps by which a chat changes it."""

import time
from collections.abc import Iterator, Sequence

from memsim._support.errors import MemsimError
from memsim.account.index import Chunk, Models
from memsim.account.records import SavedMemory, Step
from memsim.account.store import Store
from memsim.text.extractors import extract_facts
from memsim.text.fact import Fact, as_fact

UNDO = """SELECT memory, new_text, old_text, old_verified, old_origin, text
    FROM undo_records JOIN memories ON memory = id WHERE step = ?"""


def select(store: Store, where: str, *values: object) -> list[SavedMemory]:
    """The memories that meet a condition, oldest first."""
    rows = store.rows(
        f"""SELECT id, text, scope, tags, category, verified, origin, created, updated
        FROM memories WHERE {where} ORDER BY id""",
        *values,
    )
    return [
        SavedMemory(n, text, scope, tuple(store.parse(tags, list)), category, bool(verified), *rest)
        for n, text, scope, tags, category, verified, *rest in rows
    ]


def current(store: Store, memory: object) -> SavedMemory:
    """A memory as it stands now. Its time of creation tells it from another account's."""
    if not isinstance(memory, SavedMemory):
        raise MemsimError(f"Give one of account.memories, not {memory!r:.60}.")
    found = select(store, "id = ? AND created = ?", memory.id, memory.created)
    if not found:
        raise MemsimError("That memory is not in this account: it may have been deleted.")
    return found[0]


def key_for(text: str) -> str:
    """The key of a memory that the user wrote, so that a later correction in chat replaces it."""
    for wording in (text, f"I {text}", f"My {text}"):
        if len(facts := extract_facts(wording)) == 1:
            return facts[0].key
    return as_fact(text).key


def add(
    store: Store,
    chunk: Chunk,
    scope: str,
    key: str,
    origin: str,
    category: str | None = None,
) -> int:
    """Store a memory, and return its id."""
    now = time.time()
    memory = store.run(
        """INSERT INTO memories (scope, key, text, category, origin, created, updated)
        VALUES (?, ?, ?, ?, ?, ?, ?)""",
        *(scope, key, chunk.text, category, origin, now, now),
    )
    chunk.add(store, "memory", memory)
    return memory


def twin(store: Store, scope: str, key: str, text: str) -> int | None:
    """The id of a memory that already says this."""
    rows = store.rows("SELECT id, text FROM memories WHERE key = ? AND scope = ?", key, scope)
    wanted = text.casefold().rstrip(".")
    return next((n for n, stored in rows if stored.casefold().rstrip(".") == wanted), None)


def reword(store: Store, memory: int, chunk: Chunk, verified: bool, origin: str) -> None:
    sql = "UPDATE memories SET text = ?, verified = ?, origin = ?, updated = ? WHERE id = ?"
    store.run(sql, chunk.text, verified, origin, time.time(), memory)
    store.run("DELETE FROM chunks WHERE memory = ?", memory)
    chunk.add(store, "memory", memory)


def delete(store: Store, memories: Sequence[int]) -> None:
    with store.transaction():
        for memory in memories:
            store.erase("DELETE FROM memories WHERE id = ?", memory)


def add_step(store: Store, turn: int, kind: str, note: str) -> int:
    return store.run("INSERT INTO steps (turn, kind, note) VALUES (?, ?, ?)", turn, kind, note)


def save(store: Store, turn: int, chunk: Chunk, scope: str, fact: Fact, origin: str) -> None:
    """Save a fact from a chat, in place of any that it replaces, with a step that can undo it."""
    if twin(store, scope, fact.key, chunk.text):
        if origin == "asked":
            add_step(store, turn, "notice", "Already in memory")
        return
    same_key = select(store, "key = ? AND scope = ?", fact.key, scope)[-1:]
    if same_key and not fact.replaces(same_key[0].text):
        if origin == "asked":
            add_step(
                store, turn, "decline", "Not saved: it would replace a memory that still holds"
            )
        return
    outdated = [
        memory
        for key in dict.fromkeys(fact.outdates(_keys_and_texts(store, scope)))
        for memory in select(store, "key = ? AND scope = ?", key, scope)
    ]
    # An outdated memory is reworded and not deleted, so that its step can bring it back.
    replaced: list[SavedMemory | None] = [*same_key, *outdated]
    for old in replaced or [None]:
        _write(store, turn, chunk, scope, fact.key, origin, old)
    if outdated and not same_key:
        store.run("UPDATE memories SET key = ? WHERE id = ?", fact.key, outdated[0].id)


def _keys_and_texts(store: Store, scope: str) -> Iterator[tuple[str, str]]:
    yield from store.rows("SELECT key, text FROM memories WHERE scope = ?", scope)


def _write(
    store: Store,
    turn: int,
    chunk: Chunk,
    scope: str,
    key: str,
    origin: str,
    old: SavedMemory | None,
) -> None:
    was: tuple[object, ...] = (None, None, None)
    if old:
        memory, was = old.id, (old.text, old.verified, old.origin)
        reword(store, memory, chunk, False, origin)
    else:
        memory = add(store, chunk, scope, key, origin)
    kind = "update" if old else "store"
    as_tool = store.setting("mode", "always") == "tool"
    step = add_step(store, turn, kind, f"Tool call, {kind} memory" if as_tool else "Memory updated")
    store.run("INSERT INTO undo_records VALUES (?, ?, ?, ?, ?, ?)", step, memory, chunk.text, *was)


def undo(store: Store, models: Models, step: int) -> None:
    with store.transaction():
        records = store.rows(UNDO, step)
        if not records:
            raise MemsimError("There is nothing to undo: no memory stands as this step left it.")
        memory, new_text, old_text, verified, origin, text = records[0]
        if text != new_text:
            raise MemsimError("That memory has changed since. Undo the later update first.")
        if old_text is None:
            delete(store, [memory])
        else:
            reword(store, memory, models.chunk(old_text), verified, origin)
            store.erase("DELETE FROM undo_records WHERE step = ?", step)
        store.run("UPDATE steps SET undone = 1 WHERE id = ?", step)


def steps_of(store: Store, turn: int) -> list[Step]:
    rows = store.rows(
        """SELECT steps.id, kind, note, undone, new_text, old_text, text FROM steps
        LEFT JOIN undo_records ON step = steps.id LEFT JOIN memories ON memory = memories.id
        WHERE turn = ? ORDER BY steps.id""",
        turn,
    )
    steps = []
    for step, kind, note, undone, new_text, old_text, text in rows:
        if new_text:
            note += f": {new_text}" + (f" (was: {old_text})" if old_text else "")
        elif kind in ("store", "update"):
            note += " (undone)" if undone else " (since edited or deleted)"
        steps.append(Step(step, kind, note, bool(new_text) and new_text == text))
    return steps
