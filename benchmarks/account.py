"""Time a message in a large account: python benchmarks/account.py [MEMORIES CHATS]

The account is built through the public interface, in a file, with every text really embedded.
"""

import itertools
import os
import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

import memsim
from memsim.account import ImportItem
from memsim.account.importing import MOST_ITEMS
from memsim.support.progress import progress

TURNS = 3  # in each chat
PEOPLE = "Asha Ben Chen Dina Emil Farah Gus Hana Ivo Jo Kofi Lena Mo Nia Omar Pia".split()
DEEDS = "borrowed repaired recommended ordered painted sold photographed lost".split()
THINGS = "bicycle atlas kettle tent violin laptop quilt telescope ladder teapot".split()
KINDS = {
    "a question": "Who borrowed the tent on day {n}?",
    "saving a fact": "Remember that my locker is number {n}.",
    "forgetting a fact": "Forget that my locker is number {n}.",
}


def build(path: Path, memories: int, chats: int) -> None:
    events = zip(itertools.count(), itertools.cycle(itertools.product(PEOPLE, DEEDS, THINGS)))
    texts = (f"{who} {did} the {thing} on day {n}" for n, (who, did, thing) in events)
    said = [t.question for name in memsim.EXAMPLES for t in memsim.example(name).turns]
    questions = itertools.cycle(said)
    with memsim.Account(path) as account:
        for start in progress(range(0, memories, MOST_ITEMS), "Saving memories"):
            batch = itertools.islice(texts, min(MOST_ITEMS, memories - start))
            account.import_memories(map(ImportItem, batch))
        account.save_facts = account.use_facts = False
        for _ in progress(range(chats), "Chatting"):
            chat = account.new_chat()
            for question in itertools.islice(questions, TURNS):
                chat.send(question)
        account.save_facts = account.use_facts = True


def measure(path: Path, model: str, mode: str, numbers: range) -> None:
    started = time.perf_counter()
    with memsim.Account(path) as account:
        account.use_embedding_model(model)
        account.mode = mode
        account.new_chat().send("What is my first question?")
        print(f"{model}, mode {mode}: opening and a first message {since(started):,.0f} ms")
        times: dict[str, list[float]] = {kind: [] for kind in KINDS}
        for n, (kind, text) in itertools.product(numbers, KINDS.items()):
            chat = account.new_chat()
            started = time.perf_counter()
            chat.send(text.format(n=n) + " Check my notes.")
            times[kind].append(since(started))
        for kind, taken in times.items():
            print(f"  {kind}: median {statistics.median(taken):.0f}, slowest {max(taken):.0f} ms")


def since(started: float) -> float:
    return 1000 * (time.perf_counter() - started)


def report(path: Path) -> None:
    with memsim.Account(path) as account:
        size = f"{account.indexed_chunks:,} chunks, {path.stat().st_size / 1e6:.1f} MB"
        print(f"{account}, {size}; {platform.machine()}, {os.cpu_count()} cores")
        settings = list(itertools.product(account.embedding_models, ["always", "tool"]))
    for n, (model, mode) in enumerate(settings, 1):
        measure(path, model, mode, range(100 * n, 100 * n + 15))  # new texts, so none is cached


def main() -> None:
    memories, chats = map(int, sys.argv[1:] or ["10000", "1000"])
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder, "large.db"), memories, chats)
        report(Path(folder, "large.db"))


if __name__ == "__main__":
    main()
