"""Export the whole site, and print its size and time: python benchmarks/export.py [FOLDER]"""

import sys
import tempfile
import time
from pathlib import Path

from memsim.cli import main

LIMIT = 40  # MB

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        started = time.perf_counter()
        if main(["export", str(folder)]):
            sys.exit(1)
        sizes = {page.name: page.stat().st_size / 1e6 for page in sorted(folder.glob("*.html"))}
    for name, size in sizes.items():
        print(f"{name:24}{size:5.1f} MB")
    total, seconds = sum(sizes.values()), time.perf_counter() - started
    print(f"{total:.1f} MB in {seconds:.0f} s ({time.process_time():.0f} s of CPU)")
    sys.exit(f"That is over {LIMIT} MB." if total > LIMIT else 0)
