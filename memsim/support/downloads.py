"""Downloads of vocabularies and of the embedding model."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from memsim.support.errors import MemsimError
from memsim.support.progress import progress

TIMEOUT = 10.0  # seconds of silence before a download is given up


def hub_url(repository: str, revision: str, file: str) -> str:
    """Where Hugging Face, or the mirror named by `HF_ENDPOINT`, keeps a model's file."""
    hub = os.environ.get("HF_ENDPOINT") or "https://huggingface.co"
    return f"{hub.rstrip('/')}/{repository}/resolve/{revision}/{file}"


def is_intact(path: Path, sha256: str) -> bool:
    """Whether the file is there, can be read, and is undamaged."""
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest() == sha256
    except OSError:
        return False


def is_offline() -> bool:
    return os.environ.get("MEMSIM_OFFLINE", "") not in ("", "0")


def download(url: str, path: Path, sha256: str) -> None:
    """Fetch `url` into `path`. The file appears whole and checked, or not at all."""
    if is_offline():
        raise MemsimError("it is not in the cache, and MEMSIM_OFFLINE forbids downloads")
    import pooch
    import requests

    pooch.get_logger().setLevel("WARNING")
    try:
        # pooch sets the real total, but would ignore a bar that starts without one.
        with progress(None, url.rpartition("/")[2], total=1, unit="B", unit_scale=True) as bar:
            downloader = pooch.HTTPDownloader(bar, timeout=(TIMEOUT / 2, _patience(url)))
            pooch.retrieve(url, sha256, path.name, path.parent, downloader=downloader)
    except requests.RequestException as error:
        raise MemsimError(f"the download failed ({type(error).__name__})") from None
    except OSError as error:
        raise MemsimError(f"the cache folder cannot be written ({error})") from None
    except ValueError:
        cause = "the download is not the expected file (does the wifi need a sign-in?)"
        raise MemsimError(cause) from None
    with suppress(OSError):  # a stick's files may have no permissions to change
        path.chmod(0o644)  # pooch keeps it private, but a whole class may share this cache


def _patience(url: str) -> float:
    """Someone behind a slow mirror has already told Hugging Face's own tools how long to wait."""
    asked = os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT", "")
    return float(asked) if asked.isdigit() and "/resolve/" in url else TIMEOUT
