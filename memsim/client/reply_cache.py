"""A model's replies, kept on disk so that nothing is asked twice. docs/models.md gives the format.

Each reply is one small file, named by a hash of what was asked. The question itself is not stored.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from memsim.support.notices import notify
from memsim.support.paths import cache_folder, write_whole
from memsim.support.privacy import is_private

FORMAT = 1


def digest(value: Any) -> str:
    """The SHA-256 of a value written as compact ASCII JSON with sorted keys."""
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode("ascii")).hexdigest()


class MemoryCache:
    """Replies that last until Python exits, and never reach the disk."""

    def __init__(self) -> None:
        self._replies: dict[str, str] = {}

    def get(self, asked: dict[str, Any]) -> str | None:
        return self._replies.get(digest(asked))

    def put(self, asked: dict[str, Any], reply: str) -> None:
        if not is_private():
            self._replies[digest(asked)] = reply


class ReplyCache:
    """Where the folder cannot be written, replies last until Python exits."""

    def __init__(self) -> None:
        self.folder = cache_folder() / "replies"
        self._in_memory: dict[Path, str] = {}
        self._warned = False

    def get(self, asked: dict[str, Any]) -> str | None:
        """The reply, or None if there is none, or its file is damaged or of another format."""
        path = self._path(asked)
        if path in self._in_memory:
            return self._in_memory[path]
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] == FORMAT and isinstance(stored["reply"], str):
                return stored["reply"]
        except (OSError, ValueError, KeyError, TypeError):
            pass
        return None

    def put(self, asked: dict[str, Any], reply: str) -> None:
        """Keep a reply, unless it is private."""
        if is_private():
            return
        path = self._path(asked)
        stored = {"format": FORMAT, "model": asked["model"], "reply": reply}
        try:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)  # replies quote private chats
            write_whole(path, json.dumps(stored).encode("ascii"))
        except OSError as error:
            self._in_memory[path] = reply
            if not self._warned:
                notify(
                    f"replies cannot be saved in {self.folder} ({error.strerror}), so an "
                    "interrupted run will start again. Set MEMSIM_CACHE to a writable folder."
                )
            self._warned = True

    def _path(self, asked: dict[str, Any]) -> Path:
        return self.folder / f"{digest(asked)}.json"
