"""Reads the ranked index: the units of all segments, and the postings of many keys at once."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings_extract import COUNT_BITS, MAX_COUNT, MAX_UNITS, UNIT, Keys
from waypost.index.terms import KEY_MASK

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]

_BELOW_KEY = ~np.uint64(KEY_MASK)


class Matches(NamedTuple):
    """Parallel arrays. The rows of one key in one blob stand together."""

    key: Ints
    """A position among the keys that were asked for."""
    unit: Ints
    times: Ints

    def where(self, kept: NDArray[np.bool_]) -> "Matches":
        rows = np.flatnonzero(kept)
        return Matches(self.key[rows], self.unit[rows], self.times[rows])


class _Segment(NamedTuple):
    first_block: int
    first_unit: int
    directory: Keys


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
        self._segments: list[_Segment] = []
        (count,) = db.execute("SELECT coalesce(sum(unit_count), 0) FROM posting_segments").fetchone()
        self.units = np.empty(count, UNIT)
        """Those of one blob stand together."""
        at = 0
        for first_block, directory, units in db.execute("SELECT first_block, directory, units FROM posting_segments"):
            self._segments.append(_Segment(first_block, at, np.frombuffer(directory, "<u8")))
            size = len(units) // UNIT.itemsize
            self.units[at : at + size].view(np.uint8)[:] = np.frombuffer(units, np.uint8)
            at += size

    def find(self, db: sqlite3.Connection, keys: Keys, live: NDArray[np.bool_] | None = None) -> Matches:
        """The postings of `keys` in the units that `live` marks, or else in all, dead blobs' too."""
        # Narrow types, because a long query on a large tree has millions of postings.
        asked, units, times = [np.empty(0, np.int32)], [np.empty(0, np.int32)], [np.empty(0, np.int8)]
        last_keys = keys | _BELOW_KEY
        for segment in self._segments:
            first = np.maximum(segment.directory.searchsorted(keys) - 1, 0)
            blocks = np.unique(spans(first, segment.directory.searchsorted(last_keys, "right")))
            rows = db.execute(
                "SELECT postings FROM posting_blocks WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id",
                (json.dumps((blocks + segment.first_block).tolist()),),
            )
            # Blocks in their order are still sorted, whichever are left out between them.
            postings = np.frombuffer(b"".join([block for (block,) in rows]), "<u8")
            starts, ends = postings.searchsorted(keys), postings.searchsorted(last_keys, "right")
            found = postings[spans(starts, ends)].astype(np.int32)
            unit = ((found >> COUNT_BITS) & (MAX_UNITS - 1)) + segment.first_unit
            kept = slice(None) if live is None else live.take(unit)
            asked.append(np.arange(len(keys), dtype=np.int32).repeat(ends - starts)[kept])
            units.append(unit[kept])
            times.append((found & MAX_COUNT).astype(np.int8)[kept])
        return Matches(_joined(asked), _joined(units), _joined(times))


def _joined(pieces: list[Any]) -> Ints:
    """Empties the list, so that only one column is held twice at a time."""
    whole: Ints = np.concatenate(pieces)
    pieces.clear()
    return whole


def spans(starts: Ints, ends: Ints) -> Ints:
    """All of `range(start, end)` for each pair, in one array."""
    sizes = ends - starts
    positions: Ints = (ends - sizes.cumsum()).repeat(sizes)
    positions += np.arange(len(positions))
    return positions
