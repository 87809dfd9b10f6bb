"""The rows of a segment of postings, written with checks and read against them."""

import json
import os
import sqlite3
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.extract import UNIT, Keys
from waypost.index.store.tables import damaged, sealed, unsealed

# One block fills one 4 KB page.
BLOCK_POSTINGS = 504

_DIRECTORY = np.dtype([("first", "<u8"), ("sum", "<u8"), ("size", "<u2")])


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
        units = np.frombuffer(unsealed(self.first_block, row and row[0]), UNIT)
        if len(units) != self.unit_count:
            raise damaged()
        return units

    def postings(self, db: sqlite3.Connection, blocks: NDArray[np.signedinteger[Any]]) -> Keys:
        """Of these blocks, which are counted from the segment's first. Blocks in their order are still sorted."""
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
        directory = np.frombuffer(unsealed(first_block, data), _DIRECTORY)
        columns = (np.ascontiguousarray(directory[name]) for name in ("first", "sum", "size"))
        segments.append(Segment(first_block, unit_count, *columns))
    return segments


def write_segment(db: sqlite3.Connection, units: NDArray[Any], postings: Keys) -> None:
    """`postings` are sorted."""
    starts = np.arange(0, len(postings), BLOCK_POSTINGS)
    directory = np.empty(len(starts), _DIRECTORY)
    directory["first"], directory["sum"] = postings[starts], np.add.reduceat(postings, starts)
    directory["size"] = np.diff(starts, append=len(postings))
    (first,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM posting_blocks").fetchone()
    blocks = (postings[start : start + BLOCK_POSTINGS].tobytes() for start in starts.tolist())
    db.executemany("INSERT INTO posting_blocks VALUES (?, ?)", enumerate(blocks, first))
    # Random, so that a reader's cache is not taken for current after a rollback or a rebuild.
    stamp = int.from_bytes(os.urandom(8), signed=True)
    row = (first, stamp, len(units), sealed(first, directory.tobytes()), sealed(first, units.tobytes()))
    db.execute("INSERT INTO posting_segments VALUES (?, ?, ?, ?, ?)", row)
