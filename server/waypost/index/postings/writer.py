"""Writes the ranked index as immutable segments of sorted postings, and merges them."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.extract import COUNT_BITS, MAX_UNITS, UNIT, Extract, Keys
from waypost.index.postings.segments import Segment, read_segments, write_segment

# A merge holds one segment in memory: 16 MB.
SEGMENT_POSTINGS = 2_000_000
# Each edit adds a tiny segment and each segment costs a search some time, so `store` folds them at this many.
TINY_POSTINGS = 50_000
TINY_SEGMENTS = 8
# A full segment is rewritten once this share of its units is dead.
DEAD_SHARE = 0.2

UNIT_MASK = np.uint64((MAX_UNITS - 1) << COUNT_BITS)


class _Piece(NamedTuple):
    units: NDArray[Any]
    postings: Keys


def store(db: sqlite3.Connection, batch: Sequence[tuple[int, Extract]]) -> None:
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
