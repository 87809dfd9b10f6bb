"""The durable store of one root's tasks: a SQLite file that many processes share."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from waypost.config.state import SharedConnection, data_dir, root_key
from waypost.model.errors import Unavailable
from waypost.tasks.store.migrations import FORMAT, migrate

# Transactions take milliseconds, so a wait this long means that something else holds the file.
_BUSY_SECONDS = 15.0


class Store:
    """Nothing is created on disk before the first write. Unlike a cache, a damaged file is never discarded."""

    def __init__(self, root: Path) -> None:
        self.file = data_dir() / "tasks" / root_key(root) / "tasks.db"
        self._shared = SharedConnection(self._open)
        self._opened: tuple[int, int] | None = None
        """The identity of the file that the connection has open."""

    def rows(self, sql: str, *values: object) -> list[Any]:
        """The `sqlite3.Row`s of a query. Inside `writing`, it sees that transaction."""
        if not self._shared.is_open and not self.file.exists():
            return []
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends. It may be nested. Keep it short: all others wait for it."""
        with self._connection() as db:
            if db.in_transaction:
                yield db
                return
            db.execute("BEGIN IMMEDIATE")
            with db:
                yield db
            if self._identity() != self._opened:
                raise Unavailable(f"The task store was removed during the call, so nothing was kept: {self.file}")

    def problem(self) -> str:
        """Returns what keeps the store from being used, with the next step; or nothing. It reads the whole file."""
        try:
            if self.file.exists():
                with self._connection() as db:
                    if (fault := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                        raise sqlite3.DatabaseError(fault.splitlines()[-1])
        except Unavailable as error:
            return error.message
        return ""

    def _identity(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self.file)
        except FileNotFoundError:
            return None
        return status.st_dev, status.st_ino

    def close(self) -> None:
        self._shared.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._shared.locked() as db:
                # SQLite goes on writing to a file that was deleted or replaced, where nobody will ever look.
                if not db.in_transaction and self._identity() != self._opened:
                    self._shared.close()
                with self._shared.locked() as current:
                    yield current
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.OperationalError, OSError) as error:
            raise Unavailable(
                f"The task store cannot be used ({error}). Try again; then check the disk's free space and the "
                f"permissions of {self.file}, or set WAYPOST_HOME."
            ) from None
        except sqlite3.DatabaseError as error:
            raise Unavailable(
                f"The task store is damaged ({error}). Restore {self.file} from a backup, or move it aside to "
                "start afresh."
            ) from None

    def _open(self) -> sqlite3.Connection:
        self.file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        db = sqlite3.connect(self.file, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            db.row_factory = sqlite3.Row
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise Unavailable("A newer Waypost wrote this task store. Upgrade Waypost to use it.")
            _enter_wal(db)
            db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
            migrate(db)
            self._opened = self._identity()
        except BaseException:
            db.close()
            raise
        return db


def _enter_wal(db: sqlite3.Connection) -> None:
    """SQLite does not wait for this one lock, and two processes may be creating the file at once."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
