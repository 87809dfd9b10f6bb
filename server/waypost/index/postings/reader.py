"""Reads the ranked index: the units of all segments, and the postings of many keys at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.extract import COUNT_BITS, MAX_COUNT, MAX_UNITS, UNIT, Keys
from waypost.index.postings.segments import BLOCK_POSTINGS, TINY_POSTINGS, read_segments
from waypost.index.postings.terms import KEY_MASK

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]

_BELOW_KEY = ~np.uint64(KEY_MASK)


class Matches(NamedTuple):
    """Postings as parallel arrays. The rows of one key in one blob stand together."""

    key: Ints
    """A position among the keys that were asked for."""
    unit: Ints
    times: Ints

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        rows = np.flatnonzero(kept)
        return Matches(self.key[rows], self.unit[rows], self.times[rows])


@contextmanager
def reading(db: sqlite3.Connection) -> Iterator[tuple[int, ...]]:
    """Holds one state of the store, which another process may be compacting, and gives its segments' stamps."""
    db.execute("SAVEPOINT postings")
    try:
        yield tuple(stamp for (stamp,) in db.execute("SELECT stamp FROM posting_segments ORDER BY stamp"))
    finally:
        db.execute("RELEASE postings")


class Postings:
    """One state of the store. Make it and use it inside `reading`, for as long as the stamps stay the same."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._segments = read_segments(db)
        # The counts in the rows are checked only as each segment's units are read, so they size nothing.
        (size,) = db.execute("SELECT coalesce(sum(length(units)), 0) FROM posting_segments").fetchone()
        units = np.empty(size, np.uint8)
        self._first_units = [0]
        for segment in self._segments:
            data, at = segment.units(db).view(np.uint8), self._first_units[-1] * UNIT.itemsize
            units[at : at + len(data)] = data
            self._first_units.append(self._first_units[-1] + segment.unit_count)
        self.units = units[: self._first_units[-1] * UNIT.itemsize].view(UNIT)
        """Those of one blob stand together."""
        placed = list(zip(self._segments, self._first_units, strict=False))
        self._large = [(segment, first) for segment, first in placed if segment.size >= TINY_POSTINGS]
        # Each edit adds a tiny segment, and to look into one costs as much as into a large one. So they are joined.
        tiny = [(segment, first) for segment, first in placed if segment.size < TINY_POSTINGS]
        parts = [segment.postings(db, np.arange(len(segment.sizes))) for segment, _ in tiny]
        joined = np.concatenate([np.empty(0, np.uint64), *parts])
        firsts = np.array([first for _, first in tiny], np.int32).repeat([len(each) for each in parts])
        # By key alone, which is all that a search for a key's first and last posting needs.
        order = np.argsort(joined & np.uint64(KEY_MASK), kind="stable")
        self._tiny, self._tiny_firsts = joined[order], firsts[order]

    def sizes(self, keys: Keys) -> Ints:
        """About how many postings each key has, dead blobs' too, without a block being read."""
        blocks = np.zeros(len(keys), np.intp)
        for segment in self._segments:
            blocks += segment.firsts.searchsorted(keys | _BELOW_KEY, "right") - segment.firsts.searchsorted(keys)
        return blocks * BLOCK_POSTINGS

    def find(self, db: sqlite3.Connection, keys: Keys, live: NDArray[np.bool_]) -> Matches:
        """The postings of `keys` in the units that `live` marks."""
        # Narrow types, because a long query on a large tree has millions of postings.
        asked, units, times = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0, np.int8)]
        last_keys = keys | _BELOW_KEY

        def take(postings: Keys, first_unit: int | Ints) -> None:
            starts, ends = postings.searchsorted(keys), postings.searchsorted(last_keys, "right")
            rows = spans(starts, ends)
            found = postings[rows].astype(np.int32)
            unit = (found >> COUNT_BITS) & (MAX_UNITS - 1)
            unit += first_unit if isinstance(first_unit, int) else first_unit[rows]
            kept = live.take(unit)
            asked.append(np.arange(len(keys), dtype=np.int32).repeat(ends - starts)[kept])
            units.append(unit[kept])
            times.append((found & MAX_COUNT).astype(np.int8)[kept])

        for segment, first_unit in self._large:
            first = np.maximum(segment.firsts.searchsorted(keys) - 1, 0)
            wanted = np.zeros(len(segment.firsts), np.bool_)
            wanted[spans(first, segment.firsts.searchsorted(last_keys, "right"))] = True
            take(segment.postings(db, np.flatnonzero(wanted)), first_unit)
        if len(self._tiny):
            take(self._tiny, self._tiny_firsts)
        return Matches(_joined(asked), _joined(units), _joined(times))


def _joined(pieces: list[Any]) -> Ints:
    """Concatenates the pieces and empties the list, so that only one column is held twice at a time."""
    whole: Ints = np.concatenate(pieces)
    pieces.clear()
    return whole


def spans(starts: Ints, ends: Ints) -> Ints:
    """All of `range(start, end)` for each pair, in one array."""
    sizes = ends - starts
    positions: Ints = (ends - sizes.cumsum()).repeat(sizes)
    positions += np.arange(len(positions))
    return positions
