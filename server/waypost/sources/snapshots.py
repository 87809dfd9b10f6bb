"""Keeps the text that was served, so that a later check can show what changed and follow a range."""

import sqlite3
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from waypost.config.state import SharedConnection
from waypost.model.locator import Locator
from waypost.model.text import SHORT_VERSION, encodable, version_of

# Compressed bytes: many thousands of source files. The least recently served go first.
MAX_STORE_BYTES = 64 * 1024 * 1024
# A larger text would slow the read that keeps it, and push much else out.
MAX_TEXT_LENGTH = 2 * 1024 * 1024
_MAX_SPANS = 100_000
_WRITES_BETWEEN_PRUNES = 500

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS texts (id TEXT PRIMARY KEY, used REAL NOT NULL, size INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS spans (key TEXT PRIMARY KEY, text TEXT, whole TEXT, seen REAL NOT NULL) WITHOUT ROWID;
"""
_PRUNE = f"""
DELETE FROM texts WHERE id IN (
    SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY used DESC) AS total FROM texts) WHERE total > {MAX_STORE_BYTES}
);
DELETE FROM spans WHERE key IN (SELECT key FROM spans ORDER BY seen DESC LIMIT -1 OFFSET {_MAX_SPANS});
"""


class Snapshot(NamedTuple):
    text: str | None = None
    whole: str | None = None
    """The source that a line range was cut from."""
    seen_at: float = 0.0


class Snapshots:
    """A cache: where its file cannot be used, it carries on in memory, and checks merely say less after a restart."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._connection = SharedConnection(self._open)
        self._writes = 0

    def keep(self, locator: Locator, audience: str, text: str, whole: str | None) -> None:
        self.keep_all(audience, [(locator, text, whole)])

    def keep_all(self, audience: str, spans: Sequence[tuple[Locator, str, str | None]]) -> None:
        """Keeps each locator's text, and the source that it was cut from, in one transaction."""
        with self._transaction() as db:
            store = cache(partial(_store, db))
            rows = [(_key(locator, audience), store(text), store(whole), time.time()) for locator, text, whole in spans]
            db.executemany("INSERT OR REPLACE INTO spans VALUES (?, ?, ?, ?)", rows)
            self._writes += 1
            if self._writes % _WRITES_BETWEEN_PRUNES == 2:
                db.executescript(_PRUNE)

    def find(self, locator: Locator, audience: str) -> Snapshot:
        with self._transaction() as db:
            row = db.execute("SELECT text, whole, seen FROM spans WHERE key = ?", (_key(locator, audience),)).fetchone()
            if row:
                return Snapshot(_load(db, row[0]), _load(db, row[1]), row[2])
        return Snapshot()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection.locked() as db:
            try:
                with db:
                    yield db
            except sqlite3.OperationalError:
                pass  # Busy, or the disk is full: this one snapshot is lost.
            except (sqlite3.DatabaseError, zlib.error):
                self.close()
                self._discard()

    def _open(self) -> sqlite3.Connection:
        for _ in range(2):
            try:
                self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                return _connect(self._file)
            except (OSError, sqlite3.OperationalError):
                continue
            except sqlite3.DatabaseError:
                self._discard()
        return _connect(":memory:")

    def _discard(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._file}{suffix}").unlink()


def _connect(file: Path | str) -> sqlite3.Connection:
    db = sqlite3.connect(file, timeout=2, check_same_thread=False)
    try:
        db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db


def _key(locator: Locator, audience: str) -> str:
    return encodable(f"{locator.bare()}@{locator.version[:SHORT_VERSION]} {audience!a}")


def _store(db: sqlite3.Connection, text: str | None) -> str | None:
    if text is None or len(text) > MAX_TEXT_LENGTH:
        return None
    key = version_of(text)
    if not db.execute("UPDATE texts SET used = ? WHERE id = ?", (time.time(), key)).rowcount:
        body = zlib.compress(text.encode("utf-8", "replace"), 1)
        db.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", (key, time.time(), len(body), body))
    return key


def _load(db: sqlite3.Connection, key: str | None) -> str | None:
    row = db.execute("SELECT body FROM texts WHERE id = ?", (key,)).fetchone()
    return zlib.decompress(row[0]).decode() if row else None
