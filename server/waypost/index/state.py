"""Holds the worktree and the store in step, and publishes them as snapshots."""

import itertools
import sqlite3
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.index.builder.pool import ParserPool
from waypost.index.files.entry import Entry, FileRecord, by_reason
from waypost.index.files.worktree import Worktree
from waypost.index.snapshot import Snapshot, selector
from waypost.index.store import tables
from waypost.index.store.contents import ContentCache
from waypost.index.store.database import IndexStore, open_store

# Enough for a cache that was last brought up to date a few edits ago.
HISTORY = 16
HISTORY_PATHS = 1000
# A store that fails again and again is on a failing disk.
MAX_REPLACEMENTS = 3

_generations = itertools.count(1)


class IndexState:
    """The worktree and the store, behind one `lock`. `contents` needs no lock, so a read waits for no listing."""

    def __init__(self, gate: Gate, git: Git, pool: ParserPool) -> None:
        self.lock = threading.RLock()
        self._gate, self._git, self._pool = gate, git, pool
        self._opening = threading.Lock()
        self._contents: ContentCache | None = None
        self._stores: list[IndexStore] = []
        self._failures = 0
        self._worktree: Worktree | None = None
        self._epoch: int | None = None
        self._mark = 0
        self.latest: Snapshot | None = None

    @property
    def contents(self) -> ContentCache:
        with self._opening:
            if self._contents is None:
                self._stores.append(open_store(self._gate.root))
                self._contents = ContentCache(self._stores[-1])
            return self._contents

    @property
    def worktree(self) -> Worktree:
        with self.lock:
            self._worktree = self._worktree or Worktree(self._gate, self._git, self._pool)
            return self._worktree

    def refresh(self) -> None:
        with self.lock:
            if self.contents.store.gone:
                self.replace(self.contents.store, None)
            while True:
                try:
                    saved = self._catch_up()
                    break
                except sqlite3.DatabaseError as error:
                    self.replace(self.contents.store, error)
            self.worktree.refresh(saved)
            self.worktree.offer(saved if self.worktree.pending else {})

    def adopt(self) -> None:
        """Take over what other processes have indexed."""
        with self.lock:
            self.worktree.offer(self._read_saved())

    def offer(self, store: IndexStore, records: Mapping[str, FileRecord]) -> None:
        with self.lock:
            if store is self.contents.store:
                self.worktree.offer(records)

    def replace(self, store: IndexStore, error: Exception | None) -> None:
        """Give up a store, unless that has been done already."""
        with self.lock:
            if store is not self.contents.store:
                return
            self._failures += error is not None
            if self._failures > MAX_REPLACEMENTS:
                new = IndexStore(
                    None, f"The store keeps failing ({error}), so the index is in memory and will not be kept."
                )
            else:
                new = open_store(self._gate.root, store, error)
            # Calls that are still running may be using the old one, so it stays open.
            self._stores.append(new)
            self._contents, self._epoch, self._mark = ContentCache(new), None, 0
            self.worktree.keep_only(set())
            self.worktree.unsaved |= self.worktree.entries.keys()

    def save(self) -> None:
        """Write the records that changed without a file being indexed: removals, and files that were only touched."""
        with self.lock:
            records = self._worktree.take_unsaved() if self._worktree else None
            store = self.contents.store if records else None
        if store and records:
            with store.writing() as db:
                tables.write_files(db, str(self._gate.root), records)

    def publish(self) -> Snapshot:
        with self.lock:
            worktree, old, contents = self.worktree, self.latest, self.contents
            listing, changed = worktree.listing, worktree.changed
            left_out = listing.left_out()
            same = old and (old.config.key, old.contents, old.left_out) == (listing.config.key, contents, left_out)
            if old and same and not changed:
                return old
            paths = _paths(old, worktree.entries, changed)
            traced = old and old.store_id == contents.store.id and len(changed) <= HISTORY_PATHS
            self.latest = Snapshot(
                generation=next(_generations),
                config=listing.config,
                classifier=worktree.classifier,
                paths=paths,
                select=old.select if old and paths is old.paths else selector(self._gate.name, paths),
                entries=worktree.entries.copy(),
                pending=frozenset(worktree.pending),
                growing=frozenset(worktree.growing),
                skipped=_skipped(old, worktree.entries, changed),
                left_out=left_out,
                holders=worktree.holders.copy(),
                history=((old.generation, frozenset(changed)), *old.history[: HISTORY - 1]) if old and traced else (),
                contents=contents,
                epoch=self._epoch,
            )
            worktree.changed = set()
            return self.latest

    def close(self) -> None:
        with self.lock:
            with suppress(sqlite3.DatabaseError):
                self.save()
            if self._worktree:
                self._worktree.close()
            for store in self._stores:
                store.close()

    def _catch_up(self) -> Mapping[str, FileRecord]:
        """Notice blobs that another process has removed. A store that is new to this one gives its saved records."""
        store = self.contents.store
        epoch = tables.read_epoch(store.connection())
        saved = self._read_saved() if self._epoch is None else {}
        if self._epoch not in (None, epoch):
            self.worktree.keep_only(tables.all_blobs(store.connection()))
            self._contents = ContentCache(store)
        self._epoch = epoch
        return saved

    def _read_saved(self) -> Mapping[str, FileRecord]:
        saved, self._mark = tables.read_files(self.contents.store.connection(), str(self._gate.root), self._mark)
        return saved


def _paths(old: Snapshot | None, entries: Mapping[str, Entry], changed: set[str]) -> Sequence[str]:
    if old is None:
        return tuple(sorted(entries))
    flipped = [path for path in changed if (path in old.entries) != (path in entries)]
    # Sorting what is nearly in order takes one pass.
    return tuple(sorted(filter(entries.__contains__, (*old.paths, *flipped)))) if flipped else old.paths


def _skipped(old: Snapshot | None, entries: Mapping[str, Entry], changed: set[str]) -> Mapping[str, tuple[str, ...]]:
    if old and not any(each[path].skipped for each in (old.entries, entries) for path in changed if path in each):
        return old.skipped
    return by_reason((path, entry.skipped) for path, entry in entries.items() if entry.skipped)
