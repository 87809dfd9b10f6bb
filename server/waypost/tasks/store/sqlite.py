"""The store as a SQLite file, which the processes of one machine share."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from waypost.config.state import SharedConnection
from waypost.model.errors import Unavailable
from waypost.tasks.store.backend import BUSY_SECONDS, Transaction, too_new
from waypost.tasks.store.migrations import FORMAT, LEDGER, migrate, pending


class SqliteTransaction:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def execute(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        return self._db.execute(sql, values).fetchall()

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)

    def insert(self, sql: str, values: Sequence[object]) -> int:
        return self._db.execute(sql, values).lastrowid or 0

    def last_id(self, table: str) -> int:
        return sum(row[0] for row in self.execute("SELECT seq FROM sqlite_sequence WHERE name = ?", (table,)))

    def set_last_id(self, table: str, last: int) -> None:
        self.execute("DELETE FROM sqlite_sequence WHERE name = ?", (table,))
        self.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", (table, last))


class Sqlite:
    """Nothing is created on disk before the first write. Unlike a cache, a damaged file is never discarded."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._shared = SharedConnection(self._open)
        self._opened: tuple[int, int] | None = None
        """The identity of the file that the connection has open."""

    def rows(self, sql: str, values: Sequence[object]) -> list[Any]:
        if not self._shared.is_open and not self.file.exists():
            return []
        with self._connection() as db:
            return db.execute(sql, values).fetchall()

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        with self._connection() as db:
            if db.in_transaction:
                yield SqliteTransaction(db)
                return
            db.execute("BEGIN IMMEDIATE")
            with db:
                yield SqliteTransaction(db)
            if self._identity() != self._opened:
                raise Unavailable(f"The task store was removed during the call, so nothing was kept: {self.file}")

    def check(self) -> None:
        if self.file.exists():
            with self._connection() as db:
                if (fault := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                    raise sqlite3.DatabaseError(fault.splitlines()[-1])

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
        db = sqlite3.connect(self.file, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise too_new()
            _enter_wal(db)
            db.executescript("PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
            _migrate(db)
            self._opened = self._identity()
        except BaseException:
            db.close()
            raise
        return db


def _migrate(db: sqlite3.Connection) -> None:
    db.execute(LEDGER)
    if pending(SqliteTransaction(db)):
        db.execute("BEGIN IMMEDIATE")
        with db:
            migrate(SqliteTransaction(db))
            db.execute(f"PRAGMA user_version = {FORMAT}")


def _enter_wal(db: sqlite3.Connection) -> None:
    """SQLite does not wait for this one lock, and two processes may be creating the file at once."""
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
