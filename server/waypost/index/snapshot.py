"""The worktree at one moment, as the index knows it."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from waypost.config.settings import Config
from waypost.index.files.classes import Classifier
from waypost.index.files.entry import Entry
from waypost.index.store.contents import ContentCache
from waypost.index.store.tables import damaged, read_epoch
from waypost.model.errors import Stale
from waypost.model.file_class import FileClass, classify
from waypost.model.locator import qualified
from waypost.model.scope import Scope
from waypost.model.symbols import Parse

# More than the domains that one conversation moves between.
CACHED_SCOPES = 64

Selector = Callable[[Scope], Sequence[str]]


def selector(repo: str, paths: Sequence[str]) -> Selector:
    @lru_cache(CACHED_SCOPES)
    def select(scope: Scope) -> Sequence[str]:
        return tuple(path for path in paths if scope.allows(qualified(repo, path))) if scope.layers else paths

    return select


@dataclass(frozen=True, eq=False)
class Snapshot:
    generation: int
    """No other snapshot in this process has this number, unless it has the same content."""
    config: Config
    classifier: Classifier = field(repr=False)
    paths: Sequence[str]
    """Sorted. The same object from one generation to the next, until a file comes or goes."""
    select: Selector
    """The paths in a scope, cached for as long as `paths` is."""
    entries: Mapping[str, Entry] = field(repr=False)
    pending: frozenset[str]
    """Files that are listed but not yet indexed."""
    growing: frozenset[str]
    """Files too large to rank that are still being written. No call waits for them; exact search reads them."""
    skipped: Mapping[str, tuple[str, ...]] = field(repr=False)
    """Listed files that have no text, by reason."""
    left_out: Mapping[str, tuple[str, ...]] = field(repr=False)
    """Files, and folders with a final slash, that are on disk but not listed, by reason."""
    holders: Mapping[int, tuple[str, ...]] = field(repr=False)
    history: tuple[tuple[int, frozenset[str]], ...] = field(repr=False)
    """The last few generations, newest first, each with the paths that changed after it."""
    contents: ContentCache = field(repr=False)
    epoch: int | None
    """The store's, which changes when any process removes content."""

    @property
    def store_id(self) -> str:
        """The store's identity: blob ids keep their meaning for as long as it is the same."""
        return self.contents.store.id

    def entry(self, path: str) -> Entry | None:
        return self.entries.get(path)

    def classify(self, path: str) -> FileClass:
        """Returns the class of a file, or of a folder with a final slash, with all that overrules the guess."""
        entry = self.entries.get(path)
        return classify(path, entry.overrules) if entry else self.classifier.classify(path)

    def paths_of(self, blob: int) -> tuple[str, ...]:
        return self.holders.get(blob, ())

    def changed_since(self, generation: int) -> set[str] | None:
        """The paths whose entries may differ from that generation's, or None if it is too far back."""
        changed: set[str] = set()
        for earlier, paths in ((self.generation, frozenset[str]()), *self.history):
            changed |= paths
            if earlier == generation:
                return changed
        return None

    def connection(self) -> sqlite3.Connection:
        """Returns this thread's connection to the store."""
        return self.contents.store.connection()

    def parse(self, path: str) -> Parse:
        """The stored parse; an empty one for a file that is pending, skipped or not listed."""
        entry = self.entries.get(path)
        if entry is None or entry.blob is None:
            return Parse()
        if parse := self.contents.parse(entry.blob):
            return parse
        if read_epoch(self.connection()) == self.epoch:
            raise damaged()
        raise Stale("Another process changed the index during the call. Ask again.")

    def defining(self, leaf_name: str) -> list[str]:
        """Returns the files that define a name. Names are kept as hashes, so there may rarely be one too many."""
        return self._paths(self.contents.defined.with_name(self.connection(), leaf_name))

    def calling(self, name: str) -> list[str]:
        return self._paths(self.contents.called.with_name(self.connection(), name))

    def with_version(self, prefix: str) -> list[str]:
        return sorted(
            path for path, entry in self.entries.items() if entry.version and entry.version.startswith(prefix)
        )

    def containing(self, literals: Iterable[str]) -> list[str]:
        """The files that may hold all these literals, in any case. Pending files may hold anything."""
        blobs = self.contents.trigrams.with_text(self.connection(), list(literals)) if self.holders else None
        if blobs is None:
            return [path for path in self.paths if not self.entries[path].skipped]
        return self._paths(blobs, self.pending | self.growing)

    def _paths(self, blobs: Iterable[int], more: Iterable[str] = ()) -> list[str]:
        holders = self.holders
        return sorted([*(path for blob in blobs for path in holders.get(blob, ())), *more])
