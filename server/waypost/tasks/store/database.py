"""The durable store of one root's tasks: a SQLite file that many processes share."""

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

    def close(self) -> None:
        self._shared.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._shared.locked() as db:
                yield db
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
