"""Where memsim's own files are: bundled data, lessons, and the cache of downloads."""

import os
from pathlib import Path

import platformdirs


def bundled(folder: str) -> Path:
    """`data`, `docs` or `notebooks`: in the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / folder if (package / folder).is_dir() else package.parent / folder


def cache_folder() -> Path:
    """The lasting folder for vocabularies and models. It may be absent or read-only."""
    chosen = os.environ.get("MEMSIM_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("memsim", False)
