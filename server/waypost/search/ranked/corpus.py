"""What one search may rank: the live files in scope of all repositories, with their units and statistics."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.access.gate import Gate
from waypost.index.files.entry import TOO_LARGE
from waypost.index.postings.extract import Keys
from waypost.index.postings.reader import Floats, Ints, Matches, Postings, spans
from waypost.index.snapshot import Snapshot
from waypost.model.errors import WaypostError
from waypost.model.file_class import Overrules
from waypost.model.scope import Scope
from waypost.model.symbols import Parse
from waypost.model.text import Document
from waypost.search.ranked.paths import Paths

# About 30 MB while they are scored. Only a long text in a tree of tens of thousands of files has more.
MAX_POSTINGS = 1_500_000

Admitted = frozenset[tuple[str, str]]
"""The repository and path of generated files that are ranked all the same."""


class Shard(NamedTuple):
    """One repository as it is now."""

    name: str
    gate: Gate
    snapshot: Snapshot
    postings: Postings

    def files_with(self, keys: Keys) -> list[str]:
        """The paths that have any of `keys`, whatever their scope or class."""
        units = self.postings.units
        found = self.postings.find(self.snapshot.connection(), keys, np.ones(len(units), np.bool_)).unit
        return sorted(path for blob in set(units["blob"][found].tolist()) for path in self.snapshot.paths_of(blob))


@dataclass
class _Listing:
    paths: list[str] = field(default_factory=list)
    overrules: list[Overrules] = field(default_factory=list)
    roles: list[int] = field(default_factory=list)
    blobs: list[int] = field(default_factory=list)
    """Renumbered, so that no two repositories share one."""
    first_files: list[int] = field(default_factory=list)
    pending: int = 0
    generated: int = 0
    too_large: int = 0


def _list(shards: Sequence[Shard], scope: Scope, admitted: Admitted, *, generated: bool) -> _Listing:
    """The files to rank, and counts of those that are left out."""
    listing = _Listing()
    for number, shard in enumerate(shards):
        listing.first_files.append(len(listing.paths))
        entries = shard.snapshot.entries
        for path in shard.snapshot.select(scope):
            entry = entries[path]
            if entry.skipped:
                listing.too_large += entry.skipped == TOO_LARGE
            elif entry.generated and not generated and (shard.name, path) not in admitted:
                listing.generated += 1
            elif entry.blob is None:
                listing.pending += 1
            else:
                listing.paths.append(path)
                listing.overrules.append(entry.overrules)
                listing.roles.append(entry.role)
                listing.blobs.append(entry.blob * len(shards) + number)
    return listing


class Corpus:
    """The files to rank, numbered by repository and path. Files with the same content share one *text*."""

    def __init__(
        self, shards: Sequence[Shard], scope: Scope, before: Paths | None, admitted: Admitted = frozenset()
    ) -> None:
        self.shards = shards
        self.admitted = admitted
        self._scoped = bool(scope.layers)
        self.imported: dict[int, list[int]] = {}
        """The files that a file imports, once that has been worked out."""
        listing = _list(shards, scope, admitted, generated=False)
        if listing.generated and not listing.paths and not listing.pending:
            # Whoever names a vendored folder wants it searched.
            listing = _list(shards, scope, admitted, generated=True)
        self.pending, self.generated, self.too_large = listing.pending, listing.generated, listing.too_large
        self._first_files = listing.first_files
        paths, blobs = listing.paths, listing.blobs
        same = before and (before.paths, before.overrules) == (paths, listing.overrules)
        self.paths: Paths = before if before and same else Paths(paths, listing.overrules, listing.roles)
        texts, self.first_file, self.text_of_file = np.unique(
            np.array(blobs, np.int64), return_index=True, return_inverse=True
        )
        self.texts = len(texts)
        tables = [shard.postings.units for shard in shards]
        self.units: NDArray[Any] = tables[0] if len(shards) == 1 else np.concatenate(tables)
        self._first_units = np.cumsum([0, *map(len, tables)])
        owners = np.concatenate([table["blob"] * len(shards) + number for number, table in enumerate(tables)])
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        sizes = np.diff(starts, append=len(owners))
        live = np.isin(owners[starts], texts)
        numbers = np.where(live, texts.searchsorted(owners[starts]), -1)
        self.text_of_unit = numbers.astype(np.int32).repeat(sizes)
        """-1 for a unit that is dead or out of scope."""
        self._live = np.split(self.text_of_unit >= 0, self._first_units[1:-1])
        self.first_unit, self.unit_count = np.zeros((2, self.texts), np.intp)
        self.first_unit[numbers[live]], self.unit_count[numbers[live]] = starts[live], sizes[live]
        self.length = np.zeros(self.texts)
        if len(starts):
            self.length[numbers[live]] = np.add.reduceat(self.units["length"], starts)[live]

    def describes(self, shards: Sequence[Shard]) -> bool:
        return [(shard.snapshot.generation, shard.postings) for shard in shards] == [
            (shard.snapshot.generation, shard.postings) for shard in self.shards
        ]

    def affordable(self, keys: Keys, worth: Floats) -> Ints:
        """The positions of the keys to look up: all, or past the limit those worth most for their postings."""
        if self._scoped:
            # The sizes count files outside the scope, which must not sway a ranking.
            return np.arange(len(keys))
        sizes = np.sum([shard.postings.sizes(keys) for shard in self.shards], axis=0)
        order = np.argsort(sizes / worth, kind="stable")
        return np.sort(order[: max(1, sizes[order].cumsum().searchsorted(MAX_POSTINGS, "right"))])

    def find(self, keys: Keys) -> Matches:
        """The postings of `keys` in the files of this corpus."""
        found = [
            shard.postings.find(shard.snapshot.connection(), keys, live)
            for shard, live in zip(self.shards, self._live, strict=True)
        ]
        for matches, first in zip(found[1:], self._first_units[1:], strict=False):
            matches.unit[:] += int(first)
        return found[0] if len(found) == 1 else Matches(*map(np.concatenate, zip(*found, strict=True)))

    def file_of(self, units: Ints) -> Ints:
        """The first file that holds each unit."""
        return self.first_file[self.text_of_unit[units]]

    def units_of(self, texts: Ints) -> Ints:
        return spans(self.first_unit[texts], self.first_unit[texts] + self.unit_count[texts])

    def by_file(self, values: Sequence[Mapping[str, float]]) -> Floats:
        """Spreads the values that each repository has for some paths over the files. The other files have 0."""
        paths, spread = self.paths.paths, np.zeros(len(self.paths.paths))
        for by_path, (first, end) in zip(values, pairwise([*self._first_files, len(paths)]), strict=False):
            for path, value in by_path.items():
                file = bisect_left(paths, path, first, end)
                if file < end and paths[file] == path:
                    spread[file] = value
        return spread

    def shard_of(self, file: int) -> Shard:
        return self.shards[bisect_right(self._first_files, file) - 1]

    def read(self, file: int, scope: Scope) -> Document | None:
        """The file from disk, unless it has changed in the moment since the snapshot and its units no longer hold."""
        shard, path = self.shard_of(file), self.paths.paths[file]
        entry = shard.snapshot.entry(path)
        version = entry and entry.version
        try:
            document = shard.gate.read(path, scope, known=version, config=shard.snapshot.config)
        except WaypostError:
            return None
        return document if document.version == version else None

    def parse(self, file: int) -> Parse:
        return self.shard_of(file).snapshot.parse(self.paths.paths[file])

    def files_holding(self, units: Ints) -> Ints:
        return np.flatnonzero(np.isin(self.text_of_file, self.text_of_unit[units]))

    def in_order(self, units: Ints, scores: Floats) -> Ints:
        """`units`, best first. Ties go by path and line, never by the order in which files were indexed."""
        return units[np.lexsort((self.units["start"][units], self.file_of(units), -scores))]
