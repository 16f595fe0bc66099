"""The only place where memsim downloads anything: vocabularies and the embedding model."""

import hashlib
import os
import uuid
from pathlib import Path

from memsim.support.errors import MemsimError
from memsim.support.progress import progress

TIMEOUT = 10.0  # seconds of silence before a download is given up


def hub_url(repository: str, file: str) -> str:
    """Where Hugging Face, or the mirror named by `HF_ENDPOINT`, keeps a model's file."""
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    return f"{hub.rstrip('/')}/{repository}/resolve/main/{file}"


def read_if_intact(path: Path, sha256: str) -> bytes | None:
    """The file's content, or None if it is absent, unreadable or damaged."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    return content if hashlib.sha256(content).hexdigest() == sha256 else None


def is_offline() -> bool:
    return os.environ.get("MEMSIM_OFFLINE", "") not in ("", "0")


def download(url: str, path: Path, sha256: str) -> bytes:
    """Fetch `url` into `path`. The file appears whole and checked, or not at all."""
    if is_offline():
        raise MemsimError("it is not in the cache, and MEMSIM_OFFLINE forbids downloads")
    content = _get(url)
    if hashlib.sha256(content).hexdigest() != sha256:
        raise MemsimError("the download is not the expected file (does the wifi need a sign-in?)")
    try:
        write_whole(path, content)
    except OSError as error:
        raise MemsimError(f"the cache folder cannot be written ({error})") from None
    return content


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that an interruption never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _get(url: str) -> bytes:
    import requests

    # Someone behind a slow mirror has already told Hugging Face's own tools how long to wait.
    patience = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "") if "/resolve/" in url else ""
    timeout = (TIMEOUT / 2, float(patience) if patience.isdigit() else TIMEOUT)
    try:
        with requests.get(url, timeout=timeout, stream=True) as response:
            response.raise_for_status()
            name = url.rpartition("/")[2]
            return b"".join(progress(response.iter_content(1000), name, unit=" kB"))
    except OSError as error:  # requests' own errors are OSErrors
        raise MemsimError(f"the download failed ({type(error).__name__})") from None
