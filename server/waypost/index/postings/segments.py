"""Stores the ranked index as immutable, checksummed segments of sorted postings, and merges them."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.extract import COUNT_BITS, MAX_UNITS, UNIT, Extract, Keys
from waypost.index.store.tables import damaged, with_checksum, without_checksum

# One block fills one 4 KB page.
BLOCK_POSTINGS = 504

_DIRECTORY = np.dtype([("first", "<u8"), ("sum", "<u8"), ("size", "<u2")])

# A merge holds one segment in memory: 16 MB.
SEGMENT_POSTINGS = 2_000_000
# Each edit adds a tiny segment and each segment costs a search some time, so `add_postings` merges them at this many.
TINY_POSTINGS = 50_000
TINY_SEGMENTS = 8
# A full segment is rewritten once this share of its units is dead.
DEAD_SHARE = 0.2

UNIT_MASK = np.uint64((MAX_UNITS - 1) << COUNT_BITS)


class Segment(NamedTuple):
    first_block: int
    unit_count: int
    firsts: Keys
    """The first posting of each block."""
    sums: Keys
    sizes: NDArray[np.uint16]

    @property
    def size(self) -> int:
        return int(self.sizes.sum())

    def units(self, db: sqlite3.Connection) -> NDArray[Any]:
        row = db.execute("SELECT units FROM posting_segments WHERE first_block = ?", (self.first_block,)).fetchone()
        units = np.frombuffer(without_checksum(self.first_block, row and row[0]), UNIT)
        if len(units) != self.unit_count:
            raise damaged()
        return units

    def postings(self, db: sqlite3.Connection, blocks: NDArray[np.signedinteger[Any]]) -> Keys:
        """Reads and checks these blocks, counted from the segment's first. Blocks in their order are still sorted."""
        rows = db.execute(
            "SELECT CAST(postings AS BLOB) FROM json_each(?) AS wanted CROSS JOIN posting_blocks AS b ON b.id = value",
            (json.dumps((blocks + self.first_block).tolist()),),
        )
        data, sizes = b"".join([block or b"" for (block,) in rows]), self.sizes[blocks].astype(np.intp)
        if len(data) != 8 * sizes.sum():
            raise damaged()
        postings = np.frombuffer(data, "<u8")
        if (np.add.reduceat(postings, sizes.cumsum() - sizes) != self.sums[blocks]).any():
            raise damaged()
        return postings

    def remove(self, db: sqlite3.Connection) -> None:
        span = self.first_block, self.first_block + len(self.sizes) - 1
        db.execute("DELETE FROM posting_blocks WHERE id BETWEEN ? AND ?", span)
        db.execute("DELETE FROM posting_segments WHERE first_block = ?", span[:1])


def read_segments(db: sqlite3.Connection) -> list[Segment]:
    segments = []
    rows = db.execute("SELECT first_block, unit_count, directory FROM posting_segments ORDER BY first_block")
    for first_block, unit_count, data in rows:
        directory = np.frombuffer(without_checksum(first_block, data), _DIRECTORY)
        columns = (np.ascontiguousarray(directory[name]) for name in ("first", "sum", "size"))
        segments.append(Segment(first_block, unit_count, *columns))
    return segments


def write_segment(db: sqlite3.Connection, units: NDArray[Any], postings: Keys) -> None:
    """Writes one segment. `postings` must be sorted."""
    starts = np.arange(0, len(postings), BLOCK_POSTINGS)
    directory = np.empty(len(starts), _DIRECTORY)
    directory["first"], directory["sum"] = postings[starts], np.add.reduceat(postings, starts)
    directory["size"] = np.diff(starts, append=len(postings))
    (first,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM posting_blocks").fetchone()
    blocks = (postings[start : start + BLOCK_POSTINGS].tobytes() for start in starts.tolist())
    db.executemany("INSERT INTO posting_blocks VALUES (?, ?)", enumerate(blocks, first))
    # Random, so that a reader's cache is not taken for current after a rollback or a rebuild.
    stamp = int.from_bytes(os.urandom(8), signed=True)
    row = (first, stamp, len(units), with_checksum(first, directory.tobytes()), with_checksum(first, units.tobytes()))
    db.execute("INSERT INTO posting_segments VALUES (?, ?, ?, ?, ?)", row)


class _Piece(NamedTuple):
    units: NDArray[Any]
    postings: Keys


def add_postings(db: sqlite3.Connection, batch: Sequence[tuple[int, Extract]]) -> None:
    """Add these blobs' postings, inside the caller's write transaction."""
    _write_all(db, (_piece(blob, value) for blob, value in batch if value.postings))
    tiny = [segment for segment in read_segments(db) if segment.size < TINY_POSTINGS]
    if len(tiny) >= TINY_SEGMENTS:
        _write_all(db, (_take(db, segment) for segment in tiny))


def compact(db: sqlite3.Connection, live: Collection[int]) -> None:
    """Merge small segments and drop the blobs that are not `live`, inside the caller's write transaction."""
    blobs = np.fromiter(live, np.int64, len(live))
    segments = read_segments(db)
    stale = [each for each in segments if np.isin(each.units(db)["blob"], blobs, invert=True).mean() > DEAD_SHARE]
    small = sorted((each for each in segments if each.size < SEGMENT_POSTINGS // 2), key=lambda each: each.size)
    # Rewriting a segment to add far less than it holds would make every edit cost as much as a build.
    while small and small[-1].size > 4 * sum(each.size for each in small[:-1]):
        small.pop()
    chosen = {each.first_block: each for each in (*stale, *small)}.values()
    _write_all(db, (_only(_take(db, segment), blobs) for segment in chosen))


def _piece(blob: int, value: Extract) -> _Piece:
    units = np.frombuffer(value.units, UNIT).copy()
    units["blob"] = blob
    return _Piece(units, np.frombuffer(value.postings, "<u8"))


def _take(db: sqlite3.Connection, segment: Segment) -> _Piece:
    """Remove a segment from the store, and return what it held."""
    piece = _Piece(segment.units(db), segment.postings(db, np.arange(len(segment.sizes))))
    segment.remove(db)
    return piece


def _only(piece: _Piece, blobs: NDArray[np.int64]) -> _Piece:
    kept = np.isin(piece.units["blob"], blobs)
    if kept.all():
        return piece
    old = ((piece.postings & UNIT_MASK) >> np.uint64(COUNT_BITS)).astype(np.int32)
    renumbered = (np.cumsum(kept) - 1).astype(np.uint64) << np.uint64(COUNT_BITS)
    staying = kept[old]
    return _Piece(piece.units[kept], (piece.postings[staying] & ~UNIT_MASK) | renumbered[old[staying]])


def _write_all(db: sqlite3.Connection, pieces: Iterable[_Piece]) -> None:
    for group in _groups(pieces):
        _write(db, group)


def _groups(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    """Runs of pieces that each fit one segment."""
    group: list[_Piece] = []
    size = units = 0
    for piece in pieces:
        if group and (size + len(piece.postings) > SEGMENT_POSTINGS or units + len(piece.units) > MAX_UNITS):
            yield group
            group, size, units = [], 0, 0
        if len(piece.postings):
            group.append(piece)
            size += len(piece.postings)
            units += len(piece.units)
    if group:
        yield group


def _write(db: sqlite3.Connection, pieces: list[_Piece]) -> None:
    postings = np.empty(sum(len(piece.postings) for piece in pieces), "<u8")
    at = units = 0
    for piece in pieces:
        np.add(piece.postings, np.uint64(units << COUNT_BITS), out=postings[at : at + len(piece.postings)])
        at += len(piece.postings)
        units += len(piece.units)
    postings.sort()
    write_segment(db, np.frombuffer(b"".join([piece.units.tobytes() for piece in pieces]), UNIT), postings)
