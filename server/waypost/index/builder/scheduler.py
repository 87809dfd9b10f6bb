"""The background thread that indexes pending files, taking turns with other processes."""

import logging
import sqlite3
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from waypost.index.builder import batches as building
from waypost.index.builder.allocator import release_memory
from waypost.index.builder.pool import ParserPool
from waypost.index.generated import generated_path
from waypost.index.parsing import language_of
from waypost.index.state import State
from waypost.index.store import tables
from waypost.index.store.database import Store
from waypost.model.call import checkpoint, report_progress
from waypost.model.errors import Unavailable

# Up to here a change is an edit, which a call waits for. Past it, it is a build.
SMALL_FILES = 100
SMALL_BYTES = 2 << 20
# How often a waiting call reports progress and looks whether it was cancelled, and a waiting process looks for news.
POLL_SECONDS = 0.2
# A process that holds the turn this long with nothing to show is stopped or stuck.
STUCK_SECONDS = 20
# The store is tidied after every build, and after edits once in so many new texts.
TIDY_EVERY = 64

_log = logging.getLogger(__name__)


class Builder:
    def __init__(self, root: Path, state: State, pool: ParserPool) -> None:
        self.problem = ""
        """Why the last pass failed."""
        self._root, self._state, self._pool = root, state, pool
        self._progress = threading.Condition(state.lock)
        self._requested = self._served = 0
        self._thread: threading.Thread | None = None
        self._closed = threading.Event()

    def request(self) -> int:
        """Have all that is pending now tried once. Returns the ticket to wait for."""
        with self._progress:
            self._requested += 1
            if self._thread is None and not self._closed.is_set():
                self._thread = threading.Thread(target=self._run, name="waypost-index", daemon=True)
                self._thread.start()
            self._progress.notify_all()
            return self._requested

    def wait(self, ticket: int, seconds: float, *, tidied: bool = False) -> None:
        """Until nothing is pending, or with `tidied` until the pass is quite over."""
        deadline = time.monotonic() + seconds
        worktree = self._state.worktree
        while True:
            with self._progress:
                left = deadline - time.monotonic()
                if left <= 0 or self._served >= ticket or self._closed.is_set() or not (worktree.pending or tidied):
                    return
                self._progress.wait(min(left, POLL_SECONDS))
                total, pending = len(worktree.entries), len(worktree.pending)
            checkpoint()
            if pending:
                report_progress(total - pending, total)

    def is_small(self, paths: Collection[str]) -> bool:
        with self._progress:
            entries = self._state.worktree.entries
            return len(paths) <= SMALL_FILES and sum(entries[path].size for path in paths) <= SMALL_BYTES

    def stop(self) -> None:
        """Tell the thread to end after the batch in hand, and wake all who wait for it."""
        self._closed.set()
        with self._progress:
            self._progress.notify_all()

    def join(self) -> None:
        if self._thread:
            self._thread.join()

    def _run(self) -> None:
        while not self._closed.is_set():
            with self._progress:
                self._progress.wait_for(lambda: self._requested > self._served or self._closed.is_set())
                ticket, store = self._requested, self._state.contents.store
            try:
                self._pass(store)
                self.problem = ""
            except sqlite3.DatabaseError as error:
                self._state.replace(store, error)
                if store.file:
                    continue
                self.problem = f"The index could not be written ({error})."
            except Unavailable as error:
                self.problem = error.message
            except Exception as error:
                _log.exception("Indexing failed")
                self.problem = f"Indexing failed ({type(error).__name__}). Report this with the server's log."
            with self._progress:
                self._served = ticket
                self._progress.notify_all()

    def _pass(self, store: Store) -> None:
        if self._closed.is_set():
            return
        self._adopt()
        with self._progress:
            small = self.is_small(self._state.worktree.pending)
        if small:
            added = self._index(store)
        else:
            with self._turn(store):
                added = self._index(store)
        self._state.save()
        # Counted by blob id, so that the edits seen by many short-lived processes add up.
        if added and (not small or tables.last_blob(store.connection()) % TIDY_EVERY < added):
            building.tidy(store)
        if not small:
            release_memory()

    def _index(self, store: Store) -> int:
        """Returns how many texts were new to the store."""
        with self._progress:
            paths = sorted(self._state.worktree.pending, key=_urgency)
        added = 0
        with closing(building.read_in_batches(self._pool, store, self._root, paths)) as batches:
            for batch in batches:
                self._state.offer(store, building.write(store, self._root, batch))
                added += sum(each.content is not None for each in batch)
                with self._progress:
                    self._progress.notify_all()
                if self._closed.is_set() or store is not self._state.contents.store:
                    break
        return added

    def _adopt(self) -> int:
        with self._progress:
            self._state.adopt()
            self._progress.notify_all()
            return len(self._state.worktree.pending)

    @contextmanager
    def _turn(self, store: Store) -> Iterator[None]:
        """One process builds and the others take over its results. The lock only saves work: any may write."""
        from filelock import FileLock, Timeout

        if store.file is None:
            yield
            return
        lock = FileLock(store.file.with_name("build.lock"))
        pending, since = self._adopt(), time.monotonic()
        with suppress(OSError):
            while pending and time.monotonic() - since < STUCK_SECONDS:
                with suppress(Timeout):
                    lock.acquire(blocking=False)
                before, pending = pending, self._adopt()
                since = since if pending == before else time.monotonic()
                if lock.is_locked or self._closed.wait(POLL_SECONDS):
                    break
        try:
            yield
        finally:
            lock.release()


def _urgency(path: str) -> tuple[bool, str]:
    """Source first, so that an early search has most of what it is likely to want."""
    return not language_of(path) or generated_path(path) or "test" in path, path
