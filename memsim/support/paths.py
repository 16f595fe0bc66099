"""Where memsim's own files are (bundled data, lessons, the cache), and how one is written."""

import os
import uuid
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


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that an interruption never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
