"""The store of saved memories, their keys, and the steps that a chat shows."""

import re
import time
from collections.abc import Sequence

from memsim.account.index import Chunk
from memsim.account.records import SavedMemory, Step
from memsim.account.store import Store
from memsim.support.errors import MemsimError
from memsim.text.extractors import extract_facts
from memsim.text.fact import as_fact
from memsim.text.fact_rules import singular
from memsim.text.own_words import ADDS, SINGLE_KEYS

_KEYS = 3  # the version of the rules that keys are made by
MERGED = "Memories merged"  # the note of a step that removed a memory in favour of another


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
    text = re.sub(r"(?i)^(?:the )?user(?:'s)? ", "", text)  # as another assistant would write it
    plain = text[:1].lower() + text[1:]
    as_said = re.sub(r"^(no longer |also |currently |now )?(\w+s)\b", _first_person, plain)
    found = filter(None, map(extract_facts, (text, f"I {as_said}", f"My {plain}", f"I am {plain}")))
    whole = [facts[-1] for facts in found if len(facts) == 1 or facts[-1].text == text]
    keys = [fact.instead.key if fact.instead and ADDS.search(text) else fact.key for fact in whole]
    return min(keys, key=lambda key: key.startswith("note:"), default=as_fact(text).key)


def _first_person(verb: re.Match[str]) -> str:
    return (verb[1] or "") + {"is": "am", "has": "have", "does": "do"}.get(
        verb[2], singular(verb[2])
    )


def renew_keys(store: Store) -> None:
    """Once, give what an earlier release stored the keys by which today's rules would find it."""
    if store.setting("keys", 1) >= _KEYS:
        return
    with store.transaction():
        for memory, old, text in store.rows("SELECT id, key, text FROM memories"):
            key = key_for(text)
            # "Lives in a flat" is still the home, though today's rules would keep it as a note.
            demoted = _is_single(old) and not _is_single(key)
            if not demoted and key != text.casefold():
                store.run("UPDATE memories SET key = ? WHERE id = ?", key, memory)
        store.change_setting("keys", _KEYS)


def _is_single(key: str) -> bool:
    return key.split(":")[-1] in SINGLE_KEYS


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


def confirm(store: Store, memory: int, origin: str) -> None:
    """The user has given this memory again, so it no longer rests on an import alone."""
    sql = """UPDATE memories SET origin = ?, updated = ?
        WHERE id = ? AND (origin = 'imported' OR ? = 'asked')"""
    store.run(sql, origin, time.time(), memory, origin)


def delete(store: Store, memories: Sequence[int]) -> None:
    with store.transaction():
        for memory in memories:
            store.erase("DELETE FROM memories WHERE id = ?", memory)


def add_step(store: Store, turn: int, kind: str, note: str) -> int:
    return store.run("INSERT INTO steps (turn, kind, note) VALUES (?, ?, ?)", turn, kind, note)


def steps_of(store: Store, turn: int) -> list[Step]:
    rows = store.rows(
        """SELECT steps.id, kind, note, undone, new_text, old_text, text FROM steps
        LEFT JOIN undo_records ON step = steps.id LEFT JOIN memories ON memory = memories.id
        WHERE turn = ? ORDER BY steps.id""",
        turn,
    )
    steps = []
    for step, kind, note, undone, new_text, old_text, text in rows:
        can_undo = bool(new_text) and (new_text == text or note == MERGED)
        if new_text:
            note += f": {new_text}" + (f" (was: {old_text})" if old_text else "")
        elif kind in ("store", "update"):
            note += " (undone)" if undone else " (since edited or deleted)"
        steps.append(Step(step, kind, note, can_undo))
    return steps
