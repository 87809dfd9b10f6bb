"""One SQLite connection to a file in the state folders, which a process's threads take turns at."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class SharedConnection:
    """It is opened at its first use, and again after `close`."""

    def __init__(self, connect: Callable[[], sqlite3.Connection]) -> None:
        self._connect = connect
        self._db: sqlite3.Connection | None = None
        self._lock = threading.RLock()

    @property
    def is_open(self) -> bool:
        return self._db is not None

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._db = self._db or self._connect()
            yield self._db

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None
