"""A local model's files: where they are kept, and how they come from Hugging Face."""

import logging
from pathlib import Path
from typing import Any

import regex

from memsim.support.downloads import is_offline
from memsim.support.errors import MemsimError
from memsim.support.paths import cache_folder

HUB_NAME = regex.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
# Weights, settings and the vocabulary. Code and pickles, which could run, are left behind.
WANTED = ["*.safetensors", "*.json", "*.txt", "*.model", "*.jinja"]
COMPLETE = "download-complete"  # an empty file, written last


class ModelFiles:
    """The files of a model that is named as on Hugging Face, or by its folder."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.is_own_folder = isinstance(name, str) and _holds_a_model(name)
        if self.is_own_folder:
            self.folder = Path(name).resolve()
        elif isinstance(name, str) and HUB_NAME.fullmatch(name):
            self.folder = cache_folder() / "chat-models" / name.replace("/", "--")
        else:
            raise MemsimError(
                f"A local model is a name on Hugging Face, such as OWNER/MODEL, or a folder with "
                f"a config.json, not {name!r:.60}."
            )

    def are_here(self) -> bool:
        return self.is_own_folder or (self.folder / COMPLETE).is_file()

    def download_size(self) -> int:
        """The bytes that are still to be downloaded. This asks Hugging Face."""
        files = self._fetch(dry_run=True, show_progress=False)
        if not any(file.filename.endswith(".safetensors") for file in files):
            raise self._failure("it has no weights in the safetensors format")
        return sum(file.file_size or 0 for file in files if file.will_download)

    def download(self, show_progress: bool = False) -> None:
        self._fetch(dry_run=False, show_progress=show_progress)
        # If it cannot reach the hub, the library returns whatever is in the folder already.
        if self.download_size():
            raise self._failure("the download broke off")
        try:
            (self.folder / COMPLETE).touch()
        except OSError as error:
            raise self._failure(_cause(error)) from None

    def _fetch(self, dry_run: bool, show_progress: bool) -> Any:
        if is_offline():
            raise self._failure("it is not in the cache, and MEMSIM_OFFLINE forbids downloads")
        try:
            from huggingface_hub import snapshot_download
            from huggingface_hub.utils.tqdm import disable_progress_bars, enable_progress_bars

            logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
            (enable_progress_bars if show_progress else disable_progress_bars)()
            return snapshot_download(
                self.name,
                local_dir=self.folder,
                allow_patterns=WANTED,
                ignore_patterns=["*/*"],  # subfolders hold the same model in other formats
                dry_run=dry_run,
            )
        except Exception as error:  # the library, its HTTP client and the disk each have their own
            raise self._failure(_cause(error)) from None

    def _failure(self, cause: str) -> MemsimError:
        return MemsimError(f"{self.name} could not be downloaded: {cause}.")


def _holds_a_model(folder: str) -> bool:
    try:
        return bool(folder) and Path(folder, "config.json").is_file()
    except OSError:
        return False


def _cause(error: BaseException) -> str:
    """Why a download failed. The library's own words run to many lines, and may quote a proxy."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return f"Hugging Face has no such model, or refuses access to it (HTTP {status})"
    if status:
        return f"Hugging Face answered with HTTP {status}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror} ({error.filename or type(error).__name__})"
    if error.__cause__ and not type(error).__module__.startswith("httpx"):
        return _cause(error.__cause__)
    return f"Hugging Face cannot be reached ({type(error).__name__})"
