"""How a fact from a chat is saved in place of those that it contradicts, and how that is undone."""

import json

from memsim.account import memories
from memsim.account.index import Chunk, Models
from memsim.account.records import SavedMemory
from memsim.account.rules import MOST_TAGS
from memsim.account.store import Store
from memsim.support.errors import MemsimError
from memsim.text.answers import says
from memsim.text.fact import UNSURE, Fact
from memsim.text.fact_store import settled
from memsim.text.own_words import DENIAL
from memsim.text.statements import in_full

STILL_HOLDS = "Not saved: it would replace a memory that still holds"
IN_DOUBT = "Not saved: it may be make-believe. To replace a memory, say it in a message of its own"
BOTH_KEPT = "An earlier memory may say otherwise, and was kept. To replace it, say this on its own"
_RECORD = "INSERT INTO undo_records VALUES (?, ?, ?, ?, ?, ?)"
_UNDO = """SELECT note, memory, new_text, old_text, old_verified, old_origin
    FROM undo_records JOIN steps ON step = steps.id WHERE step = ?"""
# The previous turn, which in a new chat is the account's latest, and the keys that it saved.
_PREVIOUS = """SELECT id, question FROM turns WHERE id = coalesce(
    (SELECT max(id) FROM turns WHERE chat = ?), (SELECT max(id) FROM turns))"""
_RECENT = """SELECT key FROM memories JOIN undo_records ON memory = memories.id
    JOIN steps ON step = steps.id WHERE turn = ?"""


def settle(store: Store, chat: int, scope: str, facts: list[Fact]) -> list[Fact]:
    """A message's facts, each in the form in which it should be saved."""
    stored = dict(_keys_and_texts(store, scope))
    turn, previous = next(iter(store.rows(_PREVIOUS, chat)), (None, ""))
    recent = [key for (key,) in store.rows(_RECENT, turn)]
    ready = [settled(fact, stored, recent, previous) for fact in facts]
    return [fact for fact in ready if not fact.swap]  # there was no such word to mend


def rivals(store: Store, scope: str, fact: Fact) -> list[SavedMemory]:
    """Every memory that a fact would replace. An import can leave several under one key."""
    found = [old for old in _under(store, scope, fact.key) if fact.replaces(old.text)]
    for key in fact.outdates(_keys_and_texts(store, scope)):
        found += _under(store, scope, key)
    return found


def save(store: Store, turn: int, chunk: Chunk, scope: str, fact: Fact, origin: str) -> None:
    """Save a fact in place of all its rivals, with a step that can bring back each of them."""
    same = _under(store, scope, fact.key)
    known = next((old for old in same if _says_again(fact, old.text)), None)
    olds = rivals(store, scope, fact)
    as_tool = store.setting("mode", "always") == "tool"
    kind = "update" if olds else "store"
    note = f"Tool call, {kind} memory" if as_tool else "Memory updated"

    if known:
        memory = known.id
        memories.confirm(store, memory, origin)
        if origin == "asked":
            memories.add_step(store, turn, "notice", "Already in memory")
    elif olds:
        # A replaced memory is reworded and not deleted, so that its step can bring it back.
        old = olds.pop(0)
        memory = old.id
        memories.reword(store, memory, chunk, False, origin)
        store.run("UPDATE memories SET key = ? WHERE id = ?", fact.key, memory)
        step = memories.add_step(store, turn, kind, note)
        store.run(_RECORD, step, memory, chunk.text, old.text, old.verified, old.origin)
    elif same:
        if origin == "asked":
            memories.add_step(store, turn, "decline", STILL_HOLDS)
        elif fact.guess and not fact.ends:
            memories.add_step(store, turn, "decline", IN_DOUBT)
        return
    else:
        memory = memories.add(store, chunk, scope, fact.key, origin)
        step = memories.add_step(store, turn, kind, note)
        store.run(_RECORD, step, memory, chunk.text, None, None, None)
        if fact.key.startswith(UNSURE):
            memories.add_step(store, turn, "notice", BOTH_KEPT)
    for old in olds:
        _merge(store, turn, old, memory)


def _says_again(fact: Fact, stored: str) -> bool:
    """A guess may have the stored words and more: "Luckily, I live in Paris"."""
    asserts = fact.guess and not (fact.ends or DENIAL.search(in_full(fact.text)))
    return fact.repeats(stored) or (asserts and says(fact.text, [stored]))


def _merge(store: Store, turn: int, old: SavedMemory, memory: int) -> None:
    """Remove a further rival, so that the new fact is stored only once. Its tags move over."""
    (new,) = memories.select(store, "id = ?", memory)
    tags = list(dict.fromkeys([*new.tags, *old.tags]))[:MOST_TAGS]
    store.run("UPDATE memories SET tags = ? WHERE id = ?", json.dumps(tags), memory)
    step = memories.add_step(store, turn, "update", memories.MERGED)
    store.run(_RECORD, step, memory, new.text, old.text, old.verified, old.origin)
    memories.delete(store, [old.id])


def undo(store: Store, models: Models, step: int, own_keys: bool = False) -> None:
    """With `own_keys`, the keys are those of a user's extractor, which a text cannot give back."""
    with store.transaction():
        records = store.rows(_UNDO, step)
        if not records:
            raise MemsimError("There is nothing to undo: no memory stands as this step left it.")
        note, memory, new_text, old_text, verified, origin = records[0]
        (now,) = memories.select(store, "id = ?", memory)
        if note != memories.MERGED and now.text != new_text:
            raise MemsimError("That memory has changed since. Undo the later update first.")
        if old_text is None:
            memories.delete(store, [memory])
        else:
            chunk = models.chunk(old_text)
            own_key = store.value("SELECT key FROM memories WHERE id = ?", memory)
            key = own_key if own_keys else memories.key_for(old_text)
            if note == memories.MERGED:
                memory = memories.add(store, chunk, now.scope, key, origin, now.category)
            memories.reword(store, memory, chunk, verified, origin)
            sql = "UPDATE memories SET key = ?, tags = ? WHERE id = ?"
            store.erase(sql, key, json.dumps(now.tags), memory)
            store.erase("DELETE FROM undo_records WHERE step = ?", step)
        store.run("UPDATE steps SET undone = 1 WHERE id = ?", step)


def _under(store: Store, scope: str, key: str) -> list[SavedMemory]:
    return memories.select(store, "key = ? AND scope = ?", key, scope)


def _keys_and_texts(store: Store, scope: str) -> list[tuple[str, str]]:
    return store.rows("SELECT key, text FROM memories WHERE scope = ? ORDER BY id", scope)
