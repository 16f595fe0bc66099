"""Put a vocabulary in a lasting cache folder, and have tiktoken load it from there.

Left alone, tiktoken downloads into a temporary folder, with no time-out and no offline switch.
"""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memsim.support.downloads import download, hub_url, is_intact
from memsim.support.errors import MemsimError
from memsim.support.packages import require
from memsim.support.paths import cache_folder

if TYPE_CHECKING:
    import tiktoken

OPENAI = "https://openaipublic.blob.core.windows.net"
# Hugging Face has GPT-2's two files, byte for byte, for networks that block OpenAI's host.
GPT2 = "openai-community/gpt2"
GPT2_REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"


class File(NamedTuple):
    """A file that tiktoken asks OpenAI's host for, and its name in GPT2 if it is there too."""

    path: str
    sha256: str
    on_the_hub: str = ""

    @property
    def url(self) -> str:
        return f"{OPENAI}/{self.path}"

    @property
    def cached_as(self) -> str:
        """The name by which tiktoken looks for it in a cache folder."""
        return hashlib.sha1(self.url.encode()).hexdigest()


_O200K = File(
    "encodings/o200k_base.tiktoken",
    "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
)
_CL100K = File(
    "encodings/cl100k_base.tiktoken",
    "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
)
_P50K = File(
    "encodings/p50k_base.tiktoken",
    "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
)
_R50K = File(
    "encodings/r50k_base.tiktoken",
    "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
)
_GPT2_MERGES = File(
    "gpt-2/encodings/main/vocab.bpe",
    "1ce1664773c50f3e0cc8842619a93edc4624525b728b188a9e0be33b7726adc5",
    on_the_hub="merges.txt",
)
_GPT2_TOKENS = File(
    "gpt-2/encodings/main/encoder.json",
    "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783",
    on_the_hub="vocab.json",
)
ENCODINGS = {
    "o200k_base": [_O200K],
    "o200k_harmony": [_O200K],
    "cl100k_base": [_CL100K],
    "p50k_base": [_P50K],
    "p50k_edit": [_P50K],
    "r50k_base": [_R50K],
    "gpt2": [_GPT2_MERGES, _GPT2_TOKENS],
}

_loading = threading.Lock()


def load_encoding(name: str, fetch: bool = True) -> "tiktoken.Encoding":
    """One of the ENCODINGS, downloaded if it is not cached and `fetch` allows."""
    require("tiktoken")
    import tiktoken

    with _loading, _as_tiktokens_cache(_folder_with(ENCODINGS[name], fetch)):
        return tiktoken.get_encoding(name)


def _folder_with(files: list[File], fetch: bool) -> Path:
    """The user's own cache folder for tiktoken if it has these files, and otherwise ours."""
    theirs = os.environ.get("TIKTOKEN_CACHE_DIR")
    if theirs and not _missing(files, Path(theirs)):
        return Path(theirs)
    ours = cache_folder() / "tiktoken"
    for file in _missing(files, ours):
        if not fetch:
            raise MemsimError("it is not in the cache")
        url = hub_url(GPT2, GPT2_REVISION, file.on_the_hub) if file.on_the_hub else file.url
        download(url, ours / file.cached_as, file.sha256)
    return ours


def _missing(files: list[File], folder: Path) -> list[File]:
    return [file for file in files if not is_intact(folder / file.cached_as, file.sha256)]


@contextmanager
def _as_tiktokens_cache(folder: Path) -> Iterator[None]:
    """tiktoken takes its cache folder only from the environment, so set that for a moment."""
    before = os.environ.get("TIKTOKEN_CACHE_DIR")
    os.environ["TIKTOKEN_CACHE_DIR"] = str(folder)
    try:
        yield
    finally:
        if before is None:
            del os.environ["TIKTOKEN_CACHE_DIR"]
        else:
            os.environ["TIKTOKEN_CACHE_DIR"] = before
