"""Keeps what the hooks saw, in one local SQLite file. All of it is masked and bounded, and it can be deleted."""

import json
import os
import sqlite3
import threading
import time
import zlib
from typing import Any, Literal, NamedTuple

from waypost.config.folders import data_folder

MAX_CONVERSATIONS = 200
MAX_AGE = 14 * 24 * 3600
# Each of these is for one conversation. Every event stats its files.
MAX_FILES = 200
MAX_TEXT_BYTES = 2 * 1024 * 1024
MAX_ENTRIES = 200
MAX_MARKS = 1000

EntryKind = Literal["request", "edit", "check", "drift", "command"]
Span = tuple[int, int]
"""The first line and the last."""

# Another layout gets another name.
_FILE = "watch-1.db"
_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS conversations (
    key TEXT PRIMARY KEY, session TEXT, client TEXT, root TEXT, task TEXT, compactions INT,
    started REAL, active REAL
);
CREATE TABLE IF NOT EXISTS entries (
    id INTEGER PRIMARY KEY, conversation TEXT REFERENCES conversations ON DELETE CASCADE, kind TEXT, at REAL, body TEXT
);
CREATE INDEX IF NOT EXISTS entries_of ON entries (conversation, kind);
CREATE TABLE IF NOT EXISTS files (
    conversation TEXT REFERENCES conversations ON DELETE CASCADE, root TEXT, path TEXT, stamp INT, checksum INT,
    used REAL, size INT, body TEXT, text BLOB, PRIMARY KEY (conversation, root, path)
);
CREATE TABLE IF NOT EXISTS marks (
    conversation TEXT REFERENCES conversations ON DELETE CASCADE, kind TEXT, name TEXT, at REAL, value TEXT,
    PRIMARY KEY (conversation, kind, name)
);
PRAGMA user_version = 1;
"""


class Conversation(NamedTuple):
    key: str
    session: str
    """What a conversation and its subagents have in common."""
    client: str
    root: str = ""
    """The checkout that it works in now."""
    task: str = ""
    compactions: int = 0
    started: float = 0
    active: float = 0


class Entry(NamedTuple):
    at: float
    body: dict[str, Any]


class Watched(NamedTuple):
    """A file as one conversation knows it."""

    root: str
    path: str
    stamp: int | None
    """None while the file's times cannot vouch for its content."""
    checksum: int
    """Of its bytes."""
    text: str
    spans: list[Span]
    """The lines whose change by another is drift."""
    seen: list[Span]
    """Those that the model was shown, or wrote, as they stand."""
    followed: list[Span]
    """The bodies whose callers are watched already."""
    calls: str = ""
    """The edited symbol that it is watched for calling."""
    served_in: str = ""
    """The task that has been told of `seen`."""


class Records:
    """Threads and processes may share the file."""

    def __init__(self) -> None:
        self.file = os.path.join(data_folder(), _FILE)
        self._lock = threading.RLock()
        self._db: sqlite3.Connection | None = None

    def close(self) -> None:
        with self._lock:
            if self._db:
                self._db.close()
            self._db = None

    def conversation(self, key: str) -> Conversation | None:
        return next((Conversation(*row) for row in self._run("SELECT * FROM conversations WHERE key = ?", key)), None)

    def conversations(self) -> list[Conversation]:
        """The latest first."""
        return [Conversation(*row) for row in self._run("SELECT * FROM conversations ORDER BY active DESC")]

    def enter(self, conversation: Conversation) -> Conversation:
        """Note that the conversation is active, and where. A new one makes room for itself."""
        now = time.time()
        self._run(
            "INSERT INTO conversations VALUES (?, ?, ?, ?, '', 0, ?, ?) ON CONFLICT (key) DO UPDATE"
            " SET root = excluded.root, active = excluded.active",
            *conversation[:4],
            now,
            now,
        )
        if not conversation.started:
            kept = "SELECT key FROM conversations WHERE active > ? ORDER BY active DESC LIMIT ?"
            self._run(f"DELETE FROM conversations WHERE key NOT IN ({kept})", now - MAX_AGE, MAX_CONVERSATIONS)
        return conversation._replace(started=conversation.started or now, active=now)

    def remove(self, key: str) -> None:
        self._run("DELETE FROM conversations WHERE key = ?", key)

    def set_task(self, key: str, task: str) -> None:
        self._run("UPDATE conversations SET task = ? WHERE key = ?", task, key)

    def count_compaction(self, key: str) -> None:
        self._run("UPDATE conversations SET compactions = compactions + 1 WHERE key = ?", key)

    def add(self, key: str, kind: EntryKind, **body: object) -> None:
        """Of each kind, the first entry and the latest are kept."""
        self._run("INSERT INTO entries VALUES (NULL, ?, ?, ?, ?)", key, kind, time.time(), json.dumps(body))
        ids = "SELECT id FROM entries WHERE conversation = ?1 AND kind = ?2 ORDER BY id"
        old = f"id IN ({ids} DESC LIMIT -1 OFFSET ?3) AND id > ({ids} LIMIT 1)"
        self._run(f"DELETE FROM entries WHERE {old}", key, kind, MAX_ENTRIES - 1)

    def entries(self, conversation: Conversation, kind: EntryKind, *, with_subagents: bool = False) -> list[Entry]:
        """The oldest first."""
        whose = "IN (SELECT key FROM conversations WHERE ?1 IN (key, session))" if with_subagents else "= ?1"
        sql = f"SELECT at, body FROM entries WHERE conversation {whose} AND kind = ?2 ORDER BY at, id"
        return [Entry(at, json.loads(body)) for at, body in self._run(sql, conversation.key, kind)]

    def edited_by_others(self, key: str, since: float) -> set[tuple[str, str]]:
        """The root and path of what other conversations have edited since then."""
        others = "SELECT key FROM conversations WHERE key != ?1 AND active >= ?2"
        sql = f"SELECT body FROM entries WHERE conversation IN ({others}) AND kind = 'edit' AND at >= ?2"
        return {(body["root"], body["path"]) for body in (json.loads(row[0]) for row in self._run(sql, key, since))}

    def stamps(self, key: str) -> list[tuple[str, str, int | None, int]]:
        """Each watched file's root, path, stamp and checksum, the latest used first."""
        return self._run("SELECT root, path, stamp, checksum FROM files WHERE conversation = ? ORDER BY used DESC", key)

    def watched(self, key: str, root: str, path: str) -> Watched | None:
        sql = "SELECT stamp, checksum, text, body FROM files WHERE conversation = ? AND root = ? AND path = ?"
        for stamp, checksum, text, body in self._run(sql, key, root, path):
            *lists, calls, served_in = json.loads(body)
            spans, seen, followed = ([(start, end) for start, end in each] for each in lists)
            text = zlib.decompress(text).decode()
            return Watched(root, path, stamp, checksum, text, spans, seen, followed, calls, served_in)
        return None

    def unserved(self, conversation: Conversation, task: str) -> list[str]:
        """The paths of the files with lines that were seen, and that the task has not been told of."""
        untold = "json_array_length(body, '$[1]') AND json_extract(body, '$[4]') != ?"
        sql = f"SELECT path FROM files WHERE conversation = ? AND root = ? AND {untold} ORDER BY used"
        return [path for (path,) in self._run(sql, conversation.key, conversation.root, task)]

    def keep(self, key: str, file: Watched) -> None:
        """Store a file, and drop those that were used longest ago if there are too many."""
        text = zlib.compress(file.text.encode("utf-8", "replace"), 1)
        row = (key, *file[:4], time.time(), len(text), json.dumps(file[5:]), text)
        self._run("INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row)
        window = "count(*) OVER latest AS files, sum(size) OVER latest AS bytes"
        ranked = f"SELECT rowid, {window} FROM files WHERE conversation = ? WINDOW latest AS (ORDER BY used DESC)"
        excess = f"SELECT rowid FROM ({ranked}) WHERE files > ? OR bytes > ?"
        self._run(f"DELETE FROM files WHERE rowid IN ({excess})", key, MAX_FILES, MAX_TEXT_BYTES)

    def restamp(self, key: str, root: str, path: str, stamp: int | None) -> None:
        self._run("UPDATE files SET stamp = ? WHERE conversation = ? AND root = ? AND path = ?", stamp, key, root, path)

    def take(self, key: str, file: Watched) -> bool:
        """Drop this version of a file. Of several hooks that find it changed, only one is told that it did."""
        with self._lock:
            where = "conversation = ? AND root = ? AND path = ? AND checksum = ?"
            self._run(f"DELETE FROM files WHERE {where}", key, file.root, file.path, file.checksum)
            return bool(self._run("SELECT changes()")[0][0])

    def mark(self, key: str, kind: str, name: str, value: object = None) -> bool:
        """Remember a name of some kind, and return whether it is new."""
        with self._lock:
            row = (key, kind, name, time.time(), json.dumps(value))
            self._run("INSERT OR IGNORE INTO marks VALUES (?, ?, ?, ?, ?)", *row)
            is_new = bool(self._run("SELECT changes()")[0][0])
        if is_new:
            old = "SELECT rowid FROM marks WHERE conversation = ? AND kind = ? ORDER BY at DESC LIMIT -1 OFFSET ?"
            self._run(f"DELETE FROM marks WHERE rowid IN ({old})", key, kind, MAX_MARKS)
        return is_new

    def marks(self, key: str, kind: str) -> dict[str, tuple[float, Any]]:
        """Each name's time and value, the oldest first."""
        rows = self._run("SELECT name, at, value FROM marks WHERE conversation = ? AND kind = ? ORDER BY at", key, kind)
        return {name: (at, json.loads(value)) for name, at, value in rows}

    def unmark(self, key: str, kind: str, name: str | None = None) -> bool:
        """Forget a name, or all of a kind, and return whether there was any."""
        with self._lock:
            self._run(
                "DELETE FROM marks WHERE conversation = ? AND kind = ? AND name = coalesce(?, name)", key, kind, name
            )
            return bool(self._run("SELECT changes()")[0][0])

    def _run(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                self._db = self._db or self._connect()
                return self._db.execute(sql, values).fetchall()
            except sqlite3.DatabaseError as error:
                self.close()
                if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    os.remove(self.file)
                raise

    def _connect(self) -> sqlite3.Connection:
        os.makedirs(os.path.dirname(self.file), mode=0o700, exist_ok=True)
        if not os.path.exists(self.file):
            os.close(os.open(self.file, os.O_CREAT | os.O_WRONLY, 0o600))
        db = sqlite3.connect(self.file, timeout=2, isolation_level=None, check_same_thread=False)
        try:
            # Waiting for the disk would cost more than the hook. A file that a power cut damages is begun anew.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA foreign_keys = ON")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                db.executescript(_SCHEMA)
        except sqlite3.Error:
            db.close()
            raise
        return db
