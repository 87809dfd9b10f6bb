"""The store's tables, and the reading and writing of all rows but the postings'."""

import json
import os
import sqlite3
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from waypost.index.files.entry import Entry, FileRecord
from waypost.index.store.packing import PackedParse
from waypost.model.file_class import NO_OVERRULES, Overrules
from waypost.model.symbols import Parse

# Raise it with any change to the tables, or to what `classify` says of a path, which they hold.
FORMAT = 12

SCHEMA = """
CREATE TABLE blobs (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, size INTEGER NOT NULL,
                    generated INTEGER NOT NULL, unparsed TEXT NOT NULL);
CREATE TABLE parses (blob INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE trigrams (blob INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE defined (blob INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE called (blob INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE trees (id INTEGER PRIMARY KEY AUTOINCREMENT, root BLOB NOT NULL UNIQUE);
CREATE TABLE files (id INTEGER PRIMARY KEY AUTOINCREMENT, tree INTEGER NOT NULL, path BLOB NOT NULL,
                    stamp INTEGER NOT NULL, racy INTEGER NOT NULL, size INTEGER NOT NULL, version TEXT, blob INTEGER,
                    generated INTEGER NOT NULL, skipped TEXT NOT NULL, masked INTEGER NOT NULL,
                    role INTEGER NOT NULL, overrules TEXT NOT NULL, UNIQUE (tree, path));
CREATE TABLE posting_segments (first_block INTEGER PRIMARY KEY, stamp INTEGER NOT NULL, unit_count INTEGER NOT NULL,
                               directory BLOB NOT NULL, units BLOB NOT NULL);
CREATE TABLE posting_blocks (id INTEGER PRIMARY KEY, postings BLOB NOT NULL);
"""

# Content that no file has any more is kept for the next switch of branch, up to half as much again as is in use.
SPARE_SHARE = 0.5
MIN_SPARE_BYTES = 4 << 20
# What a blob's rows cost however short its text is.
BLOB_OVERHEAD = 500

_PARTS = ("parses", "trigrams", "defined", "called")


class Content(NamedTuple):
    """All that is stored of one text."""

    generated: bool
    unparsed: str
    parses: bytes
    trigrams: bytes
    defined: bytes
    called: bytes
    postings: Any


def find_blob(db: sqlite3.Connection, key: str) -> tuple[int, bool] | None:
    """The id of the content with this key, and whether a tool wrote it."""
    row = db.execute("SELECT id, generated FROM blobs WHERE key = ?", (key,)).fetchone()
    return (row[0], bool(row[1])) if row else None


def add_blob(db: sqlite3.Connection, key: str, size: int, content: Content) -> int:
    row = (key, size, content.generated, content.unparsed)
    blob = db.execute("INSERT INTO blobs VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
    assert blob is not None
    for part in _PARTS:
        db.execute(f"INSERT INTO {part} VALUES (?, ?)", (blob, with_checksum(blob, getattr(content, part))))
    return blob


def read_parse(db: sqlite3.Connection, blob: int) -> Parse | None:
    row = db.execute("SELECT data FROM parses WHERE blob = ?", (blob,)).fetchone()
    return PackedParse(without_checksum(blob, row[0])) if row else None


def read_column(db: sqlite3.Connection, part: str, after: int) -> Iterator[tuple[int, bytes]]:
    # By way of `blobs`, so that a row which has been lost shows as damage.
    query = f"SELECT id, data FROM blobs LEFT JOIN {part} ON blob = id WHERE id > ? ORDER BY id"
    for blob, data in db.execute(query, (after,)):
        yield blob, without_checksum(blob, data)


def all_blobs(db: sqlite3.Connection) -> set[int]:
    return {blob for (blob,) in db.execute("SELECT id FROM blobs")}


def last_blob(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM blobs").fetchone()[0])


def unparsed_blobs(db: sqlite3.Connection) -> dict[int, str]:
    return dict(db.execute("SELECT id, unparsed FROM blobs WHERE unparsed != ''"))


def read_epoch(db: sqlite3.Connection) -> int:
    """Returns a counter that rises whenever any process removes blobs."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def read_files(db: sqlite3.Connection, root: str, after: int = 0) -> tuple[dict[str, FileRecord], int]:
    """A worktree's records that were written after the mark, and the mark to pass next time."""
    rows = db.execute(
        """SELECT id, CAST(path AS BLOB), stamp, racy, size, version, blob, generated, skipped, masked, role, overrules
           FROM files NOT INDEXED WHERE id > ? AND tree = (SELECT id FROM trees WHERE root = ?)
           AND (blob IS NULL OR EXISTS (SELECT 1 FROM blobs WHERE blobs.id = blob AND substr(key, 1, 16) = version))
           ORDER BY id""",
        (after, _bytes(root)),
    )
    # `new` skips the named tuples' constructors, which are written in Python.
    records, new = {}, tuple.__new__
    for after, path, stamp, racy, size, version, blob, generated, skipped, masked, role, overrules in rows:  # noqa: B007
        reason = skipped and sys.intern(str(skipped))
        entry = new(Entry, (size, version, blob, generated == 1, reason, masked == 1, role, _unpacked(overrules)))
        # One copy of each path serves the listing, git's list and the entries.
        records[sys.intern(_text(path))] = new(FileRecord, (entry, stamp, racy == 1))
    return records, after


def write_files(db: sqlite3.Connection, root: str, records: Mapping[str, FileRecord | None]) -> None:
    """Stores a worktree's records. None removes a path's record."""
    db.execute("INSERT OR IGNORE INTO trees (root) VALUES (?)", (_bytes(root),))
    (tree,) = db.execute("SELECT id FROM trees WHERE root = ?", (_bytes(root),)).fetchone()
    gone = [(tree, _bytes(path)) for path, record in records.items() if record is None]
    db.executemany("DELETE FROM files WHERE tree = ? AND path = ?", gone)
    rows = [
        (tree, _bytes(path), each.stamp, each.racy, *each.entry[:-1], _packed(each.entry.overrules))
        for path, each in records.items()
        if each
    ]
    db.executemany("INSERT OR REPLACE INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _packed(overrules: Overrules) -> str:
    return "" if overrules == NO_OVERRULES else json.dumps(overrules)


@lru_cache
def _unpacked(stored: str) -> Overrules:
    try:
        return Overrules(*json.loads(stored)) if stored else NO_OVERRULES
    except (ValueError, TypeError) as error:
        raise damaged() from error


def collect_garbage(db: sqlite3.Connection) -> None:
    """Forget worktrees that are gone, and the oldest of the content that no file has."""
    for tree, root in db.execute("SELECT id, root FROM trees").fetchall():
        if not os.path.isdir(_text(root)):
            db.execute("DELETE FROM files WHERE tree = ?", (tree,))
            db.execute("DELETE FROM trees WHERE id = ?", (tree,))
    used = {blob for (blob,) in db.execute("SELECT blob FROM files")}
    sizes = dict(db.execute("SELECT id, size + ? FROM blobs ORDER BY id", (BLOB_OVERHEAD,)))
    spare = sum(size for blob, size in sizes.items() if blob not in used)
    allowed = max(MIN_SPARE_BYTES, SPARE_SHARE * (sum(sizes.values()) - spare))
    if spare > allowed:
        # Down to half, so that the next edit does not start it again.
        _remove(db, _first({blob: size for blob, size in sizes.items() if blob not in used}, spare - allowed / 2))


def _first(sizes: Mapping[int, int], total: float) -> Iterator[int]:
    for blob, size in sizes.items():
        if total <= 0:
            return
        total -= size
        yield blob


def _remove(db: sqlite3.Connection, blobs: Iterable[int]) -> None:
    rows = [(blob,) for blob in blobs]
    db.executemany("DELETE FROM blobs WHERE id = ?", rows)
    for part in _PARTS:
        db.executemany(f"DELETE FROM {part} WHERE blob = ?", rows)
    db.execute(f"PRAGMA user_version = {read_epoch(db) + 1}")


def with_checksum(number: int, data: bytes) -> bytes:
    """Prefixes a CRC. SQLite checks the structure of its pages but not their content, and a wrong bit loses hits."""
    return zlib.crc32(data, number).to_bytes(4, "little") + data


def without_checksum(number: int, row: object) -> bytes:
    """Checks and strips the CRC, which is seeded with the row's `number` so that no row passes for another."""
    if not isinstance(row, bytes) or row[:4] != zlib.crc32(data := row[4:], number).to_bytes(4, "little"):
        raise damaged()
    return data


def damaged() -> sqlite3.DatabaseError:
    return sqlite3.DatabaseError("a stored row is damaged")


def _text(path: bytes) -> str:
    try:
        return path.decode("utf-8", "surrogatepass")
    except (UnicodeDecodeError, AttributeError) as error:
        raise damaged() from error


def _bytes(path: str) -> bytes:
    """Encodes a path for storage. A name need not be valid Unicode, which SQLite's text must be."""
    return path.encode("utf-8", "surrogatepass")
