"""Time and peak memory for listing a large ChatGPT export or CSV, and for loading all of it.

    python benchmarks/large_export.py [--csv] [MEGABYTES ...]

Each file is made up, and read in a fresh process. Needs Linux or macOS.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from pathlib import Path
from typing import Any

from memsim.readers import iter_chats, read
from memsim.support.paths import bundled

MB = 1_000_000


def made_up_chat(rng: random.Random, texts: list[str]) -> dict[str, Any]:
    """A chat of 1 to 30 turns, with the bookkeeping that a real node carries."""
    ids = [str(uuid.UUID(int=rng.getrandbits(128))) for _ in range(2 * rng.randint(1, 30))]
    mapping = {}
    for n, key in enumerate(ids):
        text = " ".join(rng.choices(texts, k=rng.randint(1, 12) if n % 2 else 1))
        message = {
            "id": key,
            "author": {"role": "assistant" if n % 2 else "user", "name": None, "metadata": {}},
            "create_time": 1.75e9 + 30.5 * n,
            "content": {"content_type": "text", "parts": [text]},
            "status": "finished_successfully",
            "weight": 1.0,
            "metadata": {"model_slug": "made-up", "citations": []},
            "recipient": "all",
        }
        parent, children = ids[n - 1] if n else None, ids[n + 1 : n + 2]
        mapping[key] = {"id": key, "message": message, "parent": parent, "children": children}
    return {"title": rng.choice(texts)[:40], "mapping": mapping, "current_node": ids[-1]}


def write_csv(path: Path, megabytes: int, texts: list[str]) -> int:
    """Write a row for each message. Return the number of chats."""
    rng, count = random.Random(0), 0
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["conversation", "time", "role", "content"])
        while file.tell() < megabytes * MB:
            count += 1
            for node in made_up_chat(rng, texts)["mapping"].values():
                said = node["message"]
                when = said["create_time"] + 3600 * count
                writer.writerow([count, when, said["author"]["role"], *said["content"]["parts"]])
    return count


def write_export(path: Path, megabytes: int, texts: list[str]) -> int:
    """Write a zip whose conversations.json has that size. Return the number of chats."""
    rng, size, count = random.Random(0), 0, 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as member,
    ):
        while size < megabytes * MB:
            record = json.dumps(made_up_chat(rng, texts)).encode()
            size += member.write((b", " if count else b"[") + record)
            count += 1
        member.write(b"]")
    return count


def measure(how: str, path: str) -> None:
    """Print the chats found, the seconds by the clock and of processor time, and the peak MB."""
    start, cpu = time.perf_counter(), time.process_time()
    chats = iter_chats(path, []) if how == "list" else read(path).chats
    rows = [(chat.title, len(chat.turns)) for chat in chats]
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / MB
    print(len(rows), f"{seconds:.1f} {cpu:.1f} {peak:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark reading a large export.")
    parser.add_argument("megabytes", nargs="*", type=int, default=[30, 300])
    parser.add_argument("--csv", action="store_true", help="read a CSV instead of a zip")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        measure(*options.measure)
        return
    sample = read(bundled("data") / "sample_export.json").chats
    texts = [message.content for chat in sample for message in chat.messages]
    row = "{:>6} {:>6} {:>8} {:>8} {:>12} {:>8}".format
    print(row("MB", "how", "chats", "seconds", "CPU seconds", "peak MB"))
    for megabytes in options.megabytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "export"
            written = (write_csv if options.csv else write_export)(path, megabytes, texts)
            for how in ("list", "load"):
                command = [sys.executable, __file__, "--measure", how, str(path)]
                found, *figures = subprocess.check_output(command, encoding="utf-8").split()
                if int(found) != written:
                    sys.exit(f"Wrote {written} chats and read {found}.")
                print(row(megabytes, how, found, *figures), flush=True)


if __name__ == "__main__":
    main()
