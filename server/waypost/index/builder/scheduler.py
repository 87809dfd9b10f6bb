"""The background thread that hands pending files to the parsers in batches, and stores what they send back."""

import math
import queue
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from waypost.index.builder.allocator import release_memory
from waypost.index.builder.analysis import Analysis
from waypost.index.builder.backlog import JOB_FILES, Backlog
from waypost.index.builder.parser_process import Files
from waypost.index.builder.pool import ParserPool, build_process_count
from waypost.index.files.entry import FileRecord
from waypost.index.state import IndexState
from waypost.index.store import tables
from waypost.index.store.database import IndexStore
from waypost.model.call import checkpoint, report_progress
from waypost.model.errors import Unavailable
from waypost.model.file_class import classify

# Up to here a change is an edit, which a call waits for. Past it, it is a build.
SMALL_FILES = 100
SMALL_BYTES = 2 << 20
# How often a waiting call reports progress and looks whether it was cancelled, and a waiting process looks for news.
POLL_SECONDS = 0.2
# A process that holds the build lock this long with nothing to show is stopped or stuck.
STUCK_SECONDS = 20
# The store is tidied after every build, and after edits once in so many new texts.
TIDY_EVERY = 64
# Large transactions are cheaper, but nothing in one can be searched, or survives a kill, until it ends.
BATCH_BYTES = 6 << 20
BATCH_SECONDS = 1.0
# How far the parsers may run ahead of the writer.
WAITING_JOBS = 16

_Results = queue.Queue[list[Analysis] | Exception | None]
"""What a feeding thread sends: a job's files, an error, or None when it ends."""


class Scheduler:
    def __init__(self, root: Path, state: IndexState, pool: ParserPool) -> None:
        self.problem = ""
        """Why the last pass failed."""
        self.backlog = Backlog()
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
        """Waits until nothing is pending, or with `tidied` until the store has been tidied too."""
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
                import logging  # Not at the top, where every command would wait for it.

                logging.getLogger(__name__).exception("Indexing failed")
                self.problem = f"Indexing failed ({type(error).__name__}). Report this with the server's log."
            with self._progress:
                self._served = ticket
                self._progress.notify_all()

    def _pass(self, store: IndexStore) -> None:
        if self._closed.is_set():
            return
        self._adopt()
        with self._progress:
            small = self.is_small(self._state.worktree.pending)
        if small:
            added = self._index(store)
        else:
            with self._build_lock(store):
                added = self._index(store)
        self._state.save()
        # Counted by blob id, so that the edits seen by many short-lived processes add up.
        if added and (not small or tables.last_blob(store.connection()) % TIDY_EVERY < added):
            tidy(store)
        if not small:
            release_memory()

    def _index(self, store: IndexStore) -> int:
        """Indexes the pending files, and returns how many texts were new to the store."""
        with self._progress:
            worktree = self._state.worktree
            pending = {path: worktree.entries[path] for path in worktree.pending}
        self.backlog.fill(pending)
        added = 0
        with closing(analyse_in_batches(self._pool, store, self._root, self.backlog)) as batches:
            for batch in batches:
                self._state.offer(store, write(store, self._root, batch))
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
    def _build_lock(self, store: IndexStore) -> Iterator[None]:
        """Waits for another process's build and adopts its results. The lock only saves work: any process may write."""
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


def analyse_in_batches(
    pool: ParserPool, store: IndexStore, root: Path, jobs: Backlog
) -> Generator[list[Analysis], None, None]:
    results: _Results = queue.Queue(WAITING_JOBS)
    lanes = min(build_process_count(), math.ceil(len(jobs) / JOB_FILES))
    examine = partial(pool.examine, root, store=store.file)
    for _ in range(lanes):
        threading.Thread(target=_feed, args=(examine, jobs, results), name="waypost-feed", daemon=True).start()
    try:
        while lanes:
            batch: list[Analysis] = []
            size, due = 0, time.monotonic() + BATCH_SECONDS
            while lanes and size < BATCH_BYTES and (left := due - time.monotonic()) > 0:
                try:
                    result = results.get(timeout=left)
                except queue.Empty:
                    break
                if isinstance(result, Exception):
                    raise result
                if result is None:
                    lanes -= 1
                else:
                    batch += result
                    size += sum(analysis.record.entry.size for analysis in result if analysis.content)
            if batch:
                yield batch
    finally:
        jobs.clear()
        while lanes:
            lanes -= results.get() is None


def _feed(examine: Callable[[Files], list[Analysis]], jobs: Backlog, results: _Results) -> None:
    try:
        while job := jobs.take():
            results.put(examine(job))
    except Exception as error:
        results.put(error)
    finally:
        results.put(None)


def write(store: IndexStore, root: Path, analyses: Sequence[Analysis]) -> dict[str, FileRecord]:
    """Stores the analyses in one transaction, and returns each file's finished record."""
    # Not at the top: numpy would cost a command that only reads a file a tenth of its time.
    from waypost.index.postings import segments

    records, fresh = {}, []
    with store.writing() as db:
        for path, record, key, content in analyses:
            found = tables.find_blob(db, key) if key else None
            if found is None and content:
                found = tables.add_blob(db, key, record.entry.size, content), content.generated
                if content.postings is not None:
                    fresh.append((found[0], content.postings))
            if found:
                overrules = record.entry.overrules
                by_path = classify(path, overrules)
                generated = (found[1] and overrules.generated is not False) or not by_path.is_own
                entry = record.entry._replace(blob=found[0], generated=generated, role=int(by_path.role))
                records[path] = record._replace(entry=entry)
            elif not key:
                records[path] = record
        if fresh:
            segments.add_postings(db, fresh)
        tables.write_files(db, str(root), records)
    return records


def tidy(store: IndexStore) -> None:
    from waypost.index.postings import segments

    with store.writing() as db:
        tables.collect_garbage(db)
        segments.compact(db, tables.all_blobs(db))
