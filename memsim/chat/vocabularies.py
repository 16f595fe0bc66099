"""Give tiktoken its vocabularies from a lasting folder.

Left alone, tiktoken downloads into a temporary folder, with no time-out and no offline switch.
It has no hook for doing otherwise, so its file reader is swapped while a vocabulary loads.
"""

import hashlib
import os
import threading
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memsim.support.downloads import download, hub_url, read_if_intact
from memsim.support.errors import MemsimError
from memsim.support.packages import require
from memsim.support.paths import cache_folder

if TYPE_CHECKING:
    import tiktoken

# Hugging Face has GPT-2's two files, byte for byte, for networks that block OpenAI's host.
ON_THE_HUB = {"vocab.bpe": "merges.txt", "encoder.json": "vocab.json"}

_swapping = threading.Lock()


def load_encoding(name: str, fetch: bool = True) -> "tiktoken.Encoding":
    """The tiktoken encoding called `name`, downloaded if it is not cached and `fetch` allows."""
    require("tiktoken")
    import tiktoken.load

    with _swapping:
        original = tiktoken.load.read_file_cached
        tiktoken.load.read_file_cached = partial(_read, fetch=fetch)
        try:
            return tiktoken.get_encoding(name)
        finally:
            tiktoken.load.read_file_cached = original


def _read(url: str, expected_hash: str | None = None, *, fetch: bool) -> bytes:
    file = hashlib.sha1(url.encode()).hexdigest()  # tiktoken's own name for it
    ours = cache_folder() / "tiktoken"
    for folder in (Path(os.environ.get("TIKTOKEN_CACHE_DIR") or ours), ours):
        if content := read_if_intact(folder / file, expected_hash or ""):
            return content
    if not fetch:
        raise MemsimError("it is not in the cache")
    if twin := ON_THE_HUB.get(url.rpartition("/")[2]):
        url = hub_url("openai-community/gpt2", twin)
    return download(url, ours / file, expected_hash or "")
