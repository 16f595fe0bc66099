"""The store of saved memories, and the steps by which a chat changes it."""

import re
import time
from collections.abc import Iterator, Sequence

from memsim.account.index import Chunk, Models
from memsim.account.records import SavedMemory, Step
from memsim.account.store import Store
from memsim.support.errors import MemsimError
from memsim.text.extractors import extract_facts
from memsim.text.fact import Fact, as_fact
from memsim.text.fact_rules import singular
from memsim.text.fact_store import superseded
from memsim.text.own_words import SINGLE_KEYS

_KEYS = 2  # the version of the rules that keys are made by
STILL_HOLDS = "Not saved: it would replace a memory that still holds"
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
    """The key that a memory's text would get in a chat, so that a later correction replaces it."""
    plain = text[:1].lower() + text[1:]
    as_said = re.sub(r"^(no longer )?(\w+s)\b", _first_person, plain)
    found = filter(None, map(extract_facts, (text, f"I {as_said}", f"My {plain}", f"I am {plain}")))
    keys = [facts[-1].key for facts in found if len(facts) == 1 or facts[-1].text == text]
    return min(keys, key=lambda key: key.startswith("note:"), default=as_fact(text).key)


def _first_person(verb: re.Match[str]) -> str:
    return (verb[1] or "") + {"is": "am", "has": "have", "does": "do"}.get(
        verb[2], singular(verb[2])
    )


def renew_keys(store: Store) -> None:
    """Once, give what an earlier release stored the keys by which today's rules would find it."""
    if store.setting("keys", 1) < _KEYS:
        for memory, old, text in store.rows("SELECT id, key, text FROM memories"):
            if old.split(":")[-1] not in SINGLE_KEYS and (key := key_for(text)) != text.casefold():
                store.run("UPDATE memories SET key = ? WHERE id = ?", key, memory)
        store.change_setting("keys", _KEYS)


def add(
    store: Store, chunk: Chunk, scope: str, key: str, origin: str, category: str | None = None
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
    under_key = "key = ? AND scope = ?"
    same = select(store, under_key, fact.key, scope)[-1:]
    keys = superseded(fact, same[0].text if same else None, _keys_and_texts(store, scope))
    known = twin(store, scope, fact.key, chunk.text)
    if keys is None or (known and len(keys) < 2):
        if origin == "asked":
            step = ("notice", "Already in memory") if known else ("decline", STILL_HOLDS)
            add_step(store, turn, *step)
        return
    # A replaced memory is reworded and not deleted, so that its step can bring it back.
    olds = same + [
        m for key in keys if key != fact.key for m in select(store, under_key, key, scope)
    ]
    kind = "update" if olds else "store"
    as_tool = store.setting("mode", "always") == "tool"
    note = f"Tool call, {kind} memory" if as_tool else "Memory updated"
    record = "INSERT INTO undo_records VALUES (?, ?, ?, ?, ?, ?)"
    for old in olds:
        reword(store, old.id, chunk, False, origin)
        was = old.text, old.verified, old.origin
        store.run(record, add_step(store, turn, kind, note), old.id, chunk.text, *was)
        store.run("UPDATE memories SET key = ? WHERE id = ?", fact.key, old.id)
    if not olds:
        new = add(store, chunk, scope, fact.key, origin)
        store.run(record, add_step(store, turn, kind, note), new, chunk.text, None, None, None)


def _keys_and_texts(store: Store, scope: str) -> Iterator[tuple[str, str]]:
    yield from store.rows("SELECT key, text FROM memories WHERE scope = ?", scope)


def undo(store: Store, models: Models, step: int, own_keys: bool = False) -> None:
    """With `own_keys`, the keys are those of a user's extractor, which a text cannot give back."""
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
            if not own_keys:
                store.erase("UPDATE memories SET key = ? WHERE id = ?", key_for(old_text), memory)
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
