"""Small summaries of each file's text and names, which say where to look without a file being opened."""

import sqlite3
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from waypost.index.store.tables import read_column

# Each trigram of a query then rules out about two thirds of the files that lack it.
MAX_FILL = 0.4
MIN_BITS, MAX_BITS = 1 << 6, 1 << 20
# More trigrams than this rule out nothing more.
MAX_PROBES = 64
# Hashing this much at a time stays within the processor's cache.
CHUNK = 1 << 16
_MULTIPLIER = np.uint32(0x9E3779B1)


def text_signature(text: str) -> bytes:
    """A bit set with one bit on for each trigram of the text, as small as stays selective."""
    bits = np.zeros(min(MAX_BITS, max(MIN_BITS, 2 << len(text).bit_length())), np.bool_)
    _set_bits(bits, text)
    while len(bits) > MIN_BITS:
        halved = bits[: len(bits) // 2] | bits[len(bits) // 2 :]
        if np.count_nonzero(halved) > MAX_FILL * len(halved):
            break
        bits = halved
    return np.packbits(bits, bitorder="little").tobytes()


class TrigramSet:
    """The trigrams of a text that comes in pieces."""

    def __init__(self) -> None:
        self._bits = np.zeros(MAX_BITS, np.bool_)

    def add(self, text: str) -> None:
        _set_bits(self._bits, text)

    def holds(self, literals: Iterable[str]) -> bool:
        return all(self._bits[_trigrams(_folded(literal))].all() for literal in literals)


def _set_bits(bits: NDArray[np.bool_], text: str) -> None:
    before = b""
    for start in range(0, len(text), CHUNK):
        data = before + _folded(text[start : start + CHUNK])
        bits[(_trigrams(data) & (len(bits) - 1)).astype(np.intp)] = True
        before = data[-2:]


def name_signature(names: Iterable[str]) -> bytes:
    return np.array(sorted(set(map(_name_hash, set(names)))), "<u4").tobytes()


def _name_hash(name: str) -> int:
    """Hashes a name to 32 bits. A collision only has one more file looked at."""
    return xxhash.xxh32_intdigest(name.encode("utf-8", "replace"))


def _folded(text: str) -> bytes:
    """Folds case, so that all texts that a search ignoring case takes as equal are equal, Turkish i's included."""
    folded = text.lower() if text.isascii() else text.casefold().replace("ı", "i").replace("\u0307", "")
    return folded.encode("utf-8", "replace")


def _trigrams(data: bytes) -> NDArray[np.uint32]:
    # A window of four bytes at every offset, of which the mask keeps three.
    windows: NDArray[np.uint32] = np.ndarray((max(0, len(data) - 2),), "<u4", data + b"\0", strides=(1,))
    return ((windows & np.uint32(0xFFFFFF)) * _MULTIPLIER) >> np.uint32(12)


class Signatures:
    """One column of the store's signatures, end to end in memory. It is read when first asked, and then topped up."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._lock = threading.Lock()
        self._data = bytearray()
        self._blobs: NDArray[np.int64] = np.zeros(0, np.int64)
        self._starts: NDArray[np.int64] = np.zeros(1, np.int64)

    def with_text(self, db: sqlite3.Connection, literals: Sequence[str]) -> list[int] | None:
        """The blobs that may hold all the literals, or None if these are too short to rule any out."""
        probes = list({int(probe): None for literal in literals for probe in _trigrams(_folded(literal))})
        if not probes:
            return None
        with self._lock:
            self._load_new(db)
            blobs, starts, masks = self._blobs, self._starts[:-1], np.diff(self._starts) * 8 - 1
            for probe in probes[:: len(probes) // MAX_PROBES + 1]:
                bit = masks & probe
                held = np.flatnonzero((self._view("u1")[starts + (bit >> 3)] >> (bit & 7)) & 1)
                blobs, starts, masks = blobs[held], starts[held], masks[held]
            return list(blobs.tolist())

    def with_name(self, db: sqlite3.Connection, name: str) -> list[int]:
        with self._lock:
            self._load_new(db)
            places = np.flatnonzero(self._view("<u4") == np.uint32(_name_hash(name))) * 4
            return list(self._blobs[np.searchsorted(self._starts, places, "right") - 1].tolist())

    def _view(self, kind: str) -> NDArray[Any]:
        """Returns the data as an array. Do not keep it: a buffer cannot grow while a view of it lives."""
        return np.frombuffer(self._data, kind)

    def _load_new(self, db: sqlite3.Connection) -> None:
        blobs, ends = [], []
        del self._data[self._starts[-1] :]
        for blob, signature in read_column(db, self._column, after=int(self._blobs[-1]) if len(self._blobs) else 0):
            self._data += signature
            blobs.append(blob)
            ends.append(len(self._data))
        if blobs:
            self._blobs, self._starts = np.append(self._blobs, blobs), np.append(self._starts, ends)
