"""The index's SQLite file: where it is, who may write to it, and what takes its place when it fails."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from waypost.access import loading
from waypost.config.state import cache_dir, root_key
from waypost.index.files.ignoring import checkout_around
from waypost.index.parsing import PARSER_VERSION
from waypost.index.store import tables
from waypost.model.stamps import MISSING, stamp_at
from waypost.model.text import SHORT_VERSION, version_of

# Longer than any transaction, so only a stopped process makes a writer wait this long.
BUSY_SECONDS = 30
# A repository that has not been opened for a month can afford a new build.
UNUSED_SECONDS = 30 * 24 * 3600
# Another release may be in use beside this one; after a day unused, it is taken to be gone.
OTHER_FORMAT_SECONDS = 24 * 3600
# The write-ahead log is cut back to this after a large transaction.
LOG_BYTES = 8 << 20

# The place is at fault, not the file: a new file in it would fail in the same way.
_PLACE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")


class IndexStore:
    """One database. It is never repaired or emptied: a new one, under a new name, takes its place.

    So a process that still has the old one open can harm nobody, and finds out when the file is gone.
    """

    def __init__(self, file: Path | None, problem: str = "", seed: Path | None = None) -> None:
        """Opens `file`, or with None a database in memory, which starts as a copy of `seed` if that can be read."""
        self.file = file
        self.problem = problem
        """Why it is in memory."""
        self.id = file.stem if file else f"memory-{os.urandom(8).hex()}"
        self._uri = f"{file.as_uri()}?mode=rw" if file else f"file:/{self.id}?vfs=memdb"
        self._lock = threading.Lock()
        self._connections: dict[threading.Thread | None, sqlite3.Connection] = {}
        if file is None:
            # A database in memory lasts as long as one connection to it does.
            self._connections[None] = self._connect()
            if not (seed and _copy(seed, self._uri)):
                _create_tables(self._connections[None])

    def connection(self) -> sqlite3.Connection:
        """Returns this thread's connection."""
        thread = threading.current_thread()
        if thread not in self._connections:
            with self._lock:
                self._connections[thread] = self._connect()
                for ended in [each for each in self._connections if each and not each.is_alive()]:
                    self._connections.pop(ended).close()
        return self._connections[thread]

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        db = self.connection()
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield db

    @property
    def gone(self) -> bool:
        return self.file is not None and stamp_at(self.file) == MISSING

    @property
    def size(self) -> int:
        pages, page_size = self.connection().execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
        return int(pages * page_size)

    def close(self) -> None:
        with self._lock:
            while self._connections:
                self._connections.popitem()[1].close()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._uri, timeout=BUSY_SECONDS, uri=True, isolation_level=None, check_same_thread=False)
        try:
            db.executescript(f"PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = {LOG_BYTES};")
        except sqlite3.Error:
            db.close()
            raise
        return db


def open_store(root: Path, failed: IndexStore | None = None, error: Exception | None = None) -> IndexStore:
    """The store that all worktrees of this root's repository share, or one in memory if the cache cannot be used."""
    if getattr(error, "sqlite_errorname", "").startswith(_PLACE_FAULTS) and not (failed and failed.gone):
        return _in_memory(error, failed.file if failed else None)
    checkout = checkout_around(root)
    home = root if checkout is None else checkout.common
    folder = cache_dir() / "index" / root_key(home.parent if home.name == ".git" else home)
    try:
        if failed and failed.file:
            _delete(failed.file)
        return IndexStore(_current(folder, failed.file if failed else None))
    except (OSError, sqlite3.Error) as fault:
        return _in_memory(fault, None if failed else _newest(folder))


def _in_memory(fault: Exception | None, seed: Path | None) -> IndexStore:
    reason = fault.strerror if isinstance(fault, OSError) else fault
    problem = f"The cache folder cannot be used ({reason}), so the index is in memory and will not be kept."
    return IndexStore(None, problem, seed)


def _copy(file: Path, target: str) -> bool:
    """Copies a store into memory, so that a sandbox which may read the cache but not write it needs no build."""
    # Reading the write-ahead log takes a file beside it. `immutable` does without both.
    for mode in ("mode=ro", "immutable=1"):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True)) as db:
            db.execute("VACUUM INTO ?", (target,))
            return True
    return False


def _format() -> str:
    parts = (tables.FORMAT, PARSER_VERSION, loading.FORMAT)
    return version_of(repr(parts))[:SHORT_VERSION]


def _newest(folder: Path, failed: Path | None = None) -> Path | None:
    with suppress(OSError):
        return max((file for file in folder.glob(f"{_format()}-*.sqlite") if file != failed), default=None)
    return None


def _current(folder: Path, failed: Path | None) -> Path:
    file = _newest(folder, failed)
    if file is None:
        from filelock import FileLock

        # It holds the names and words of private code.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(folder / "create.lock", timeout=BUSY_SECONDS):
            file = _newest(folder, failed) or _create(folder)
        _clear_out(folder, file)
    # The times say when it was last used; setting them also shows that the place can be written to.
    os.utime(folder)
    os.utime(file)
    return file


def _create(folder: Path) -> Path:
    draft = folder / "draft"
    _delete(draft)
    with closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        _create_tables(db)
        db.execute("PRAGMA journal_mode = WAL")
    return draft.rename(folder / f"{_format()}-{time.time_ns():016x}.sqlite")


def _create_tables(db: sqlite3.Connection) -> None:
    db.executescript(f"BEGIN; {tables.SCHEMA} COMMIT;")


def _clear_out(folder: Path, current: Path) -> None:
    with suppress(OSError):
        for file in folder.glob("*.sqlite"):
            if file.name.startswith(_format()):
                if file.name < current.name:
                    _delete(file)
            elif time.time() - file.stat().st_mtime > OTHER_FORMAT_SECONDS:
                _delete(file)
        for other in folder.parent.iterdir():
            if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)


def _delete(file: Path) -> None:
    # Windows refuses while another process has it open; the next new store tries again.
    with suppress(OSError):
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
