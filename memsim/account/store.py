"""The SQLite database behind an account: opening it safely, and changing it in transactions."""

import json
import os
import sqlite3
import threading
import time
import warnings
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from memsim.account import schema
from memsim.support.errors import MemsimError
from memsim.support.notices import Notice

PATIENCE = 20.0  # seconds to wait for another process's transaction
UNSWEPT = "unswept"  # a setting that is there from a deletion until the file has been rewritten
COLUMNS = """SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
    WHERE t.type = 'table'"""

# Widget callbacks may run on other threads. One lock serves every store, because reading a file's
# header would cancel a POSIX lock that another store in this process held on it.
_lock = threading.RLock()


class Store:
    """A database in memory, or in the file at `path`."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = None if path is None else _checked_path(path)
        self.name = str(self.path or "The account")
        self._erased = False
        with self._plain_errors():
            self._db = sqlite3.connect(
                self.path or ":memory:",
                timeout=PATIENCE,
                isolation_level=None,
                check_same_thread=False,
            )
        self.close = weakref.finalize(self, self._db.close)
        try:
            self._prepare()
        except MemsimError:
            self.close()
            raise

    def _prepare(self) -> None:
        # The default rollback journal is removed at each commit. A write-ahead log would keep
        # deleted text, and fails on network drives.
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "temp_store = MEMORY"):
            self.rows(f"PRAGMA {pragma}")
        if not self.value("PRAGMA user_version"):
            with self.transaction():
                if not self.value("PRAGMA user_version"):  # another process may have been first
                    for statement in schema.STATEMENTS:
                        self.run(statement)
        if self.path and (
            self.value("PRAGMA integrity_check(1)") != "ok"
            or not _expected_columns() <= set(self.rows(COLUMNS))
            or self.rows("PRAGMA foreign_key_check")
        ):
            raise self.damaged("it fails its integrity check")
        if problem := self._sweep():
            warnings.warn(problem, Notice, stacklevel=4)

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self._plain_errors():
            return self._db.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, *values)
        return rows[0][0] if rows else None

    def run(self, sql: str, *values: object) -> int:
        """Run a statement, and return the id of the row that it inserted."""
        with self._plain_errors():
            return self._db.execute(sql, values).lastrowid or 0

    def erase(self, sql: str, *values: object) -> None:
        """Run a statement that removes text, which must not stay readable in the file."""
        with self.transaction():
            self._erased |= self._db.execute(sql, values).rowcount > 0

    @contextmanager
    def transaction(self, writes: bool = True) -> Iterator[None]:
        """All of it happens, or none. One inside another joins the outer one."""
        with self._plain_errors():
            if self._db.in_transaction:
                yield
                return
            self._erased = False
            try:
                self._db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield
                if self._erased and self.path:
                    self.change_setting(UNSWEPT, time.time())
                self._db.commit()
            finally:
                self._db.rollback()
            if self._erased and (problem := self._sweep()):
                raise MemsimError(f"The change was made. {problem}")

    def _sweep(self) -> str:
        """Rewrite the file if a deletion calls for it. If that fails, return what to tell the user.

        secure_delete zeroes rows, but not the copies left where SQLite moved them between pages.
        """
        with _lock:
            try:
                mark = "FROM settings WHERE name = ?"
                for (when,) in self._db.execute(f"SELECT value {mark}", [UNSWEPT]).fetchall():
                    self._db.execute("VACUUM")
                    self._db.execute(f"DELETE {mark} AND value = ?", [UNSWEPT, when])
            except sqlite3.OperationalError as error:
                return (
                    f"Deleted text may still be readable in {self.name}, which could not be "
                    f"rewritten ({error}). Free some disk space, and open the account again."
                )
        return ""

    def setting(self, name: str, default: Any) -> Any:
        stored = self.value("SELECT value FROM settings WHERE name = ?", name)
        return default if stored is None else self.parse(stored, type(default))

    def change_setting(self, name: str, value: object) -> None:
        save = self.erase if name == "instructions" else self.run
        save("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def parse(self, stored: str, kind: type) -> Any:
        """A column that holds JSON."""
        with suppress(ValueError, TypeError):
            if isinstance(value := json.loads(stored), kind):
                return value
        raise self.damaged("a stored value cannot be read")

    def damaged(self, cause: object) -> MemsimError:
        return MemsimError(f"{self.name} is damaged ({cause}). It has been left as it is.")

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        with _lock:
            try:
                yield
            except sqlite3.ProgrammingError:
                if self.close.alive:
                    raise
                raise MemsimError("This account or temporary chat has been closed.") from None
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                cause = " ".join(str(error).split())[:80]
                if isinstance(error, sqlite3.OperationalError) and "decode" not in cause:
                    problem = f"{self.name} cannot be used ({cause}). Nothing was changed."
                    raise MemsimError(problem) from None
                raise self.damaged(cause) from None


def _checked_path(given: str | os.PathLike[str]) -> Path:
    """Refuse another program's file by its header, before SQLite can touch it."""
    if not isinstance(given, str | os.PathLike) or not str(given).strip():
        raise MemsimError(f'An account\'s path is a file name such as "riya.db", not {given!r}.')
    path = Path(given)
    try:
        path = path.expanduser().absolute()
        with _lock:
            with suppress(FileExistsError):
                path.touch(0o600, exist_ok=False)
            if not path.is_file():
                raise MemsimError(f"{path} is not a file, so it cannot hold an account.")
            with path.open("rb") as file:
                header = file.read(100)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MemsimError(f"{path} cannot be opened: {cause}.") from None
    version = int.from_bytes(header[60:64])
    owner = int.from_bytes(header[68:72])
    ours = header.startswith(b"SQLite format 3\0") and owner == schema.APPLICATION_ID and version
    if header and not ours:
        raise MemsimError(f"{path} is not a memsim account, or is damaged. It was left as it is.")
    if version > schema.VERSION:
        raise MemsimError(
            f"{path} is a version {version} account, and this memsim reads up to version "
            f"{schema.VERSION}. Use a newer memsim. The file was left as it is."
        )
    return path


@cache
def _expected_columns() -> set[tuple[str, str]]:
    with closing(sqlite3.connect(":memory:")) as db:
        for statement in schema.STATEMENTS:
            db.execute(statement)
        return set(db.execute(COLUMNS))
