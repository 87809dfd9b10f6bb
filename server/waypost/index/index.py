"""The index of one repository, as the layers above it see it."""

import math
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from waypost.access.gate import Gate
from waypost.access.git import Git
from waypost.index.builder.allocator import release_memory
from waypost.index.builder.analysis import DEFERRED, MAX_PARSED_CHARACTERS, content_key, lines_only, parse_within_limits
from waypost.index.builder.pool import ParserPool
from waypost.index.builder.scheduler import Scheduler
from waypost.index.files.classes import language_in
from waypost.index.files.entry import Entry, IndexStatus
from waypost.index.snapshot import Snapshot
from waypost.index.state import IndexState
from waypost.index.store import tables
from waypost.model.call import look_again, looked_at
from waypost.model.errors import Unavailable
from waypost.model.file_class import Overrules
from waypost.model.symbols import Parse
from waypost.model.text import Document

if TYPE_CHECKING:
    from waypost.index.growing import GrowingFile

__all__ = ["Entry", "Index", "IndexStatus", "Snapshot"]

# An edit takes milliseconds. This is for the file that stalls the parser, which then stays pending for the call.
EDIT_SECONDS = 10.0
# A file that is being written while it is read needs another pass; one that always is must not hold a build for ever.
BUILD_PASSES = 3


class Index:
    """Lists, parses and watches a repository's files. It costs nothing until it is first used."""

    def __init__(self, gate: Gate, git: Git, parsers: ParserPool | None = None) -> None:
        """Uses `parsers`, a shared pool that its owner closes, or else a pool of its own."""
        self._pool, self._owns_pool = parsers or ParserPool(gate.root), parsers is None
        self._state = IndexState(gate, git, self._pool)
        self._scheduler = Scheduler(gate.root, self._state, self._pool)
        self._configs = gate.configs
        self._root = gate.root
        self._growing: dict[str, GrowingFile] = {}
        self._closed = False

    def start(self) -> None:
        """Build in the background."""
        threading.Thread(target=self._warm_up, name="waypost-start", daemon=True).start()

    def build(self) -> IndexStatus:
        for _ in range(BUILD_PASSES):
            if ticket := self._refresh():
                self._scheduler.wait(ticket, math.inf, tidied=True)
                look_again()
            if not self._state.publish().pending:
                break
        if self._scheduler.problem:
            raise Unavailable(self._scheduler.problem)
        return self._status()

    def status(self) -> IndexStatus:
        """How the index stands against the disk now. It starts no build."""
        self._refresh(build=False)
        return self._status()

    def snapshot(self, wait: float = 0) -> Snapshot:
        """The worktree as it is now. Small changes are indexed first; a build is waited for up to `wait` seconds."""
        with self._state.lock:
            ticket = self._refresh()
            if not ticket:
                return self._state.publish()
            small = self._scheduler.is_small(self._state.worktree.pending)
        self._scheduler.wait(ticket, max(wait, EDIT_SECONDS) if small else wait)
        return self._state.publish()

    def growing(self, path: str) -> "GrowingFile":
        """What is known of one of a snapshot's `growing` files."""
        from waypost.index.growing import GrowingFile

        with self._state.lock:
            known = {each: file for each, file in self._growing.items() if each in self._state.worktree.growing}
            self._growing = known
            return known.get(path) or known.setdefault(path, GrowingFile(self._root, path))

    def hasten(self, paths: Sequence[str]) -> None:
        """Has a running build take these files next, in this order."""
        self._scheduler.backlog.advance(paths)

    def latest(self) -> Snapshot | None:
        """The last snapshot taken, which may be out of date. It costs nothing."""
        return self._state.latest

    def parse(self, document: Document, *, deferred: bool = True) -> Parse:
        """The parse of exactly this text, whether or not its file is listed.

        Without `deferred`, a data file whose keys the build left for later is given without them.
        """
        language = language_in(self._configs.at(), document.path)
        if len(document.text) > MAX_PARSED_CHARACTERS:
            return parse_within_limits(document.path, document.text, language)
        contents, key = self._state.contents, content_key(document, Overrules(language=language))
        try:
            found = tables.find_blob(contents.store.connection(), key)
            parse = contents.parse(found[0]) if found else None
            if parse is None or (deferred and parse.problem == DEFERRED):
                parse = contents.cached(key)
        except sqlite3.DatabaseError as error:
            self._state.replace(contents.store, error)
            parse = None
        if parse is None:
            try:
                parse = self._pool.parse(document, language)
            except Unavailable:
                return lines_only(document.path, "no parser could be started", language)
            contents.remember(key, parse)
        return parse

    def recover(self, error: sqlite3.DatabaseError) -> None:
        """Replaces the store with a new one, after a query on it has failed."""
        self._state.replace(self._state.contents.store, error)

    def close(self) -> None:
        with self._state.lock:
            self._closed = True
        self._scheduler.stop()
        if self._owns_pool:
            self._pool.close()
        self._scheduler.join()
        self._state.close()

    def _warm_up(self) -> None:
        with suppress(Unavailable):
            if not self._refresh():
                self._pool.warm()
                release_memory()

    def _refresh(self, *, build: bool = True) -> int:
        """Catches up with the disk. Returns the scheduler's ticket if files are pending, else 0."""
        with self._state.lock:
            if self._closed:
                raise Unavailable("The index is closed. Open the workspace again.")
            # A store that has just been replaced makes a new subject.
            looked_at((self, self._state.contents.store), self._state.refresh)
            return self._scheduler.request() if build and self._state.worktree.pending else 0

    def _status(self) -> IndexStatus:
        snapshot = self._state.publish()
        store, sweeping = snapshot.contents.store, self._state.worktree.watcher.problem
        unparsed = tables.unparsed_blobs(store.connection())
        notes = (
            store.problem,
            self._scheduler.problem,
            sweeping and f"Each search checks every file, as {sweeping}.",
            "Large files that are still being written are searched with no index." if snapshot.growing else "",
        )
        pending = len(snapshot.pending) + len(snapshot.growing)
        return IndexStatus(
            files=len(snapshot.paths),
            indexed=len(snapshot.paths) - pending - sum(map(len, snapshot.skipped.values())),
            pending=pending,
            generated=sum(entry.generated for entry in snapshot.entries.values()),
            skipped=snapshot.skipped,
            left_out={reason: len(paths) for reason, paths in snapshot.left_out.items()},
            unparsed={path: reason for blob, reason in unparsed.items() for path in snapshot.paths_of(blob)},
            store=str(store.file or ""),
            store_bytes=store.size,
            watching=not sweeping,
            notes=tuple(filter(None, notes)),
        )
