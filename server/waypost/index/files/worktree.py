"""Keeps an entry for each listed file true to the disk."""

import os
import stat
import time
from collections.abc import Iterable, Mapping, Sequence

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.index.builder.analysis import MAX_PARSED_CHARACTERS, load
from waypost.index.builder.parser_process import StampJob
from waypost.index.builder.pool import ParserPool
from waypost.index.files.classes import Classifier
from waypost.index.files.entry import UNREADABLE, Entry, FileRecord
from waypost.index.files.inotify import ONE_CALL, Watcher
from waypost.index.files.kept_listing import can_be_kept, keep_listing, kept_listing
from waypost.index.files.listing import FileListing
from waypost.model.stamps import stamp_of, stamps_under

# A file that was touched but kept its size is compared here. After a mass touch, the parsers do the rest.
MAX_COMPARED = 200
# A log that has been quiet for this long is worth indexing again.
SETTLED_SECONDS = 60
# A sweep of this many files and folders takes about 10 ms, and is worth sharing with a parser process.
SHARED_SWEEP = 2000


class Worktree:
    """The entries of all listed files. It is not thread-safe: the index holds one lock around all use of it."""

    def __init__(self, gate: Gate, git: Git, pool: ParserPool) -> None:
        self.watcher = Watcher(gate.root)
        self.listing = FileListing(gate, git, self.watcher)
        self.classifier = Classifier(gate, self.listing.config, self.listing.files)
        self.entries: dict[str, Entry] = {}
        self.holders: dict[int, tuple[str, ...]] = {}
        """The paths that have each blob."""
        self.pending: set[str] = set()
        self.growing: dict[str, float] = {}
        """Large files that are not indexed while they keep changing, each with the time of its last write."""
        self.changed: set[str] = set()
        """Paths whose entry has changed; whoever publishes them empties this."""
        self.unsaved: set[str] = set()
        """Paths whose record in the store is out of date; whoever writes them empties this."""
        self._gate, self._root, self._pool = gate, gate.root, pool
        self._base = os.path.join(gate.root, "")
        self._stamps: dict[str, int] = {}
        self._racy: set[str] = set()
        self._unwatched: set[str] = set()
        """May change with no event: a file with a hard link elsewhere, or one that could not be read."""
        self._identity: tuple[int, int] | None = None
        self._comparisons = 0
        self._classifier_outdated = False
        self._keeps_listing = self.watcher.problem == ONE_CALL and can_be_kept(gate.root)
        """Whether the listing passes from one process to the next. A server, which lasts, always makes its own."""

    def refresh(self, saved: Mapping[str, FileRecord]) -> None:
        """Bring all entries up to this moment. `saved` holds earlier records, to be used where they still hold."""
        identity, before = self._root_identity(), self._identity
        # Should this call be interrupted, the next one starts from nothing.
        self._identity = None
        watching = not self.watcher.problem
        events = self.watcher.drain()
        self._comparisons = 0
        if identity != before or (watching and events is None):
            kept = kept_listing(self._root) if self._keeps_listing and not self.listing.folder_count else None
            if kept and self.listing.resume(kept):
                self.listing.update(None)
            else:
                self.listing.update((), replaced=[""])
            self._remove(self.entries.keys() - self.listing.files)
            self.unsaved |= saved.keys() - self.listing.files
            self._reclassify()
            self._restore(sorted((saved.keys() & self.listing.files).difference(self.entries)), saved)
            self._sweep(folders=False)
        elif events is None:
            self._sweep(folders=True)
        else:
            flipped = self.listing.update(events.folders, events.replaced, events.touched)
            self._remove(flipped - self.listing.files)
            for path in (flipped | events.touched | self._unwatched) & self.listing.files:
                self._check(path, written=path in events.touched)
        for path in [path for path, written in self.growing.items() if _has_settled(written)]:
            self._set(path, Entry(self.entries[path].size))
        if self._classifier_outdated or self.classifier.config.key != self.listing.config.key:
            self._reclassify()
        self._identity = identity

    def offer(self, records: Mapping[str, FileRecord]) -> None:
        """Take these records for pending files, unless a file has changed since its record was made."""
        for path, record in records.items():
            if path in self.pending:
                self._put(path, record)
                self._comparisons = 0
                self._check(path)

    def keep_only(self, blobs: set[int]) -> None:
        """Make pending the files whose content is no longer in the store."""
        for blob in self.holders.keys() - blobs:
            for path in self.holders[blob]:
                self._set(path, Entry(self.entries[path].size))

    def close(self) -> None:
        """Ends the watch. The listing is kept only if the last refresh came to its end."""
        if self._keeps_listing and self._identity and (listing := self.listing.to_keep()):
            keep_listing(self._root, listing)
        self.watcher.close()

    def take_unsaved(self) -> dict[str, FileRecord | None]:
        paths, self.unsaved = self.unsaved.difference(self.pending, self.growing), set()
        return {
            path: FileRecord(self.entries[path], self._stamps[path], path in self._racy)
            if path in self.entries
            else None
            for path in paths
        }

    def _restore(self, paths: Sequence[str], saved: Mapping[str, FileRecord]) -> None:
        """A quicker `_put` for many paths that have no entry yet."""
        self.changed.update(paths)
        for path in paths:
            entry, stamp, racy = record = saved[path]
            if racy or entry.blob is None or entry.overrules != self.classifier.overrules(path):
                self._put(path, record)
            else:
                self.entries[path], self._stamps[path] = entry, stamp
                self.holders[entry.blob] = (*self.holders.get(entry.blob, ()), path)

    def _reclassify(self) -> None:
        """Reads anew what overrules the guesses, and makes pending the files for which that has changed."""
        self.classifier = Classifier(self._gate, self.listing.config, self.listing.files)
        for path, entry in list(self.entries.items()):
            if entry.overrules != self.classifier.overrules(path):
                self._set(path, entry)
        self._classifier_outdated = False

    def _root_identity(self) -> tuple[int, int]:
        """Returns the root's device and inode. A watch follows its folder, so it misses a root that was replaced."""
        try:
            status = os.stat(self._root)
        except OSError:
            return 0, 0
        return status.st_dev, status.st_ino

    def _sweep(self, *, folders: bool) -> None:
        """Checks each file whose stamp differs. With `folders`, it first lists again the folders whose stamps do."""
        paths, known = list(self._stamps), list(self._stamps.values())
        work = len(paths) + (self.listing.folder_count if folders else 0)
        mine = max(0, len(paths) - work // 2) if work >= SHARED_SWEEP else len(paths)
        with self._pool.stamping(StampJob(self._base, paths[mine:])) as the_rest:
            flipped = self.listing.update(None) if folders else self.listing.files
            now = stamps_under(self._base, paths[:mine]) + the_rest()
        self._remove(flipped - self.listing.files)
        suspects = self._racy | self.listing.files.difference(self._stamps)
        if now != known:
            suspects.update(path for path, new, old in zip(paths, now, known, strict=True) if new != old)
        # In order, which later sweeps then keep: the kernel finds neighbours faster.
        for path in sorted(suspects & self.listing.files):
            self._check(path)

    def _check(self, path: str, written: bool = False) -> None:
        try:
            status = os.lstat(self._base + path)
        except OSError:
            status = None
        if status is None or not stat.S_ISREG(status.st_mode):
            self._remove([path])
            return
        if status.st_nlink > 1:
            self._unwatched.add(path)
        entry, stamp = self.entries.get(path), stamp_of(status)
        same_stamp = stamp == self._stamps.get(path)
        if same_stamp and not written and path not in self._racy:
            return
        if entry and not entry.pending and entry.size == status.st_size:
            self._comparisons += not same_stamp
            if (same_stamp or self._comparisons <= MAX_COMPARED) and self._is_unchanged(path, entry):
                return
        self._classifier_outdated |= Classifier.is_outdated_by(path, came_or_went=entry is None)
        grows = entry is not None and (entry.size != status.st_size or path in self.growing)
        self._put(path, FileRecord(Entry(status.st_size), stamp, racy=False))
        if grows and status.st_size > MAX_PARSED_CHARACTERS and not _has_settled(status.st_mtime):
            self.entries[path] = self.entries[path]._replace(generated=True)
            self.pending.remove(path)
            self.growing[path] = status.st_mtime

    def _is_unchanged(self, path: str, entry: Entry) -> bool:
        now, _ = load(self._root, path, entry.overrules, entry.version)
        if (now.entry.version, now.entry.skipped, now.entry.masked) != (entry.version, entry.skipped, entry.masked):
            return False
        if (now.stamp, now.racy) != (self._stamps[path], path in self._racy):
            self._put(path, now._replace(entry=entry))
            self.unsaved.add(path)
        return True

    def _put(self, path: str, record: FileRecord) -> None:
        self._stamps[path] = record.stamp
        if record.racy:
            self._racy.add(path)
        else:
            self._racy.discard(path)
        if record.entry.skipped == UNREADABLE:
            self._unwatched.add(path)
        self._set(path, record.entry)

    def _remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            if path in self.entries:
                self._classifier_outdated |= Classifier.is_outdated_by(path, came_or_went=True)
                self._set(path, Entry(0))
                del self.entries[path], self._stamps[path]
                for group in (self.pending, self._racy, self._unwatched):
                    group.discard(path)
                self.changed.add(path)
                self.unsaved.add(path)

    def _set(self, path: str, entry: Entry) -> None:
        old = self.entries.get(path)
        self.growing.pop(path, None)
        if entry.overrules != (overrules := self.classifier.overrules(path)):
            entry = Entry(entry.size, overrules=overrules)
        self.entries[path] = entry
        if entry.pending:
            self.pending.add(path)
            self.changed.add(path)
        elif entry != old:
            self.pending.discard(path)
            self.changed.add(path)
        if old and old.blob is not None:
            others = tuple(each for each in self.holders.pop(old.blob) if each != path)
            if others:
                self.holders[old.blob] = others
        if entry.blob is not None:
            self.holders[entry.blob] = (*self.holders.get(entry.blob, ()), path)


def _has_settled(written: float) -> bool:
    return abs(time.time() - written) > SETTLED_SECONDS
