"""Turns one file's text into its postings: which term occurs how often in which unit."""

import re
import struct
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.terms import KEY_BITS, KEY_MASK, key_of, spaced, word_terms
from waypost.index.postings.units import Kind, Unit, units_of
from waypost.model.symbols import Parse

Keys = NDArray[np.uint64]

# A posting is one integer: key, unit, count. Sorted postings are therefore an inverted index as they stand.
COUNT_BITS = 6
UNIT_BITS = 64 - KEY_BITS - COUNT_BITS
MAX_COUNT = (1 << COUNT_BITS) - 1
MAX_UNITS = 1 << UNIT_BITS

UNIT = np.dtype(
    [
        ("blob", "<i8"),
        ("symbol", "<i4"),
        ("start", "<i4"),
        ("end", "<i4"),
        ("length", "<i4"),
        ("kind", "u1"),
        ("name_length", "u1"),
        ("branches", "u1"),
    ]
)

# A term's key in another field is its key in the text with these bits flipped.
NAME = np.uint64(key_of("", "name"))
OWNER = np.uint64(key_of("", "owner"))
DEFINED = "defined"

# Marks in the low bits of a word's keys: the one that stands for the word in phrases, and one that is no term.
_LEADS = 1
_SILENT = 2
_BRANCH = re.compile(rb"\n *+(?:if|elif|elsif|else if|unless|for|foreach|while|case|when|except|catch|rescue)\b")
_MIX = np.uint64(0x9E3779B97F4A7C15)
# Bounds a parser process's memory at about 25 MB.
_CACHED_WORDS = 150_000
_pack = struct.Struct("=Q").pack


class Extract(NamedTuple):
    units: bytes
    postings: bytes


class _WordKeys(dict[bytes, bytes]):
    """Each word's keys, packed, so that a text's keys are one `join` away."""

    def __missing__(self, word: bytes) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        text = word.decode()
        if terms := word_terms(text):
            packed = _pack(key_of(terms[0]) | _LEADS) + b"".join(map(_packed_key, terms[1:]))
        else:
            packed = _pack(key_of(text.lower()) | _SILENT | _LEADS)
        self[word] = packed
        return packed


@lru_cache(maxsize=1 << 14)
def _packed_key(part: str) -> bytes:
    return _pack(key_of(part))


_word_keys = _WordKeys()


def extract(text: str, parse: Parse) -> Extract:
    """The units and postings of a file. They depend on its content and language, never on its path."""
    units = units_of(text.split("\n"), parse)[:MAX_UNITS]
    if not units:
        return Extract(b"", b"")
    lines = spaced(text).split(b"\n")
    bodies = [b"\n".join([b"\n".join(lines[first:last]) for first, last in unit.runs]) for unit in units]
    marked, places = _keys_in(bodies)
    body, body_places = _terms(marked, places)
    found = [body | body_places]
    table = np.array([(0, unit.symbol, unit.start, unit.end, 0, unit.kind, 0, 0) for unit in units], UNIT)
    table["length"] = _count(body_places, len(units))
    if any(unit.title for unit in units):
        names, name_places = _terms(*_keys_in([spaced(unit.title) for unit in units]))
        found.append((names ^ NAME) | name_places)
        table["name_length"] = np.minimum(_count(name_places, len(units)), 255)
    if any(unit.defines for unit in units):
        owners, owner_places = _terms(*_keys_in([spaced(unit.owner) for unit in units]))
        pairs, seconds = _pairs(marked)
        found += [(owners ^ OWNER) | owner_places, pairs | places[seconds], _definitions(units)]
        table["branches"] = [
            min(255, len(_BRANCH.findall(body))) if unit.kind == Kind.FUNCTION else 0
            for unit, body in zip(units, bodies, strict=True)
        ]
    postings, counts = np.unique(np.concatenate(found), return_counts=True)
    postings |= np.minimum(counts, MAX_COUNT).astype(np.uint64)
    return Extract(table.tobytes(), postings.astype("<u8", copy=False).tobytes())


def phrase_keys(text: str) -> Keys:
    """A key for each pair of neighbouring words, as they are indexed in code."""
    return _pairs(_keys_in([spaced(text)])[0])[0]


def definition_key(name: str, *, exact: bool = True) -> int:
    """The key under which `name`, or `Owner.name`, is found where it is defined."""
    return key_of(name, DEFINED) if exact else key_of(folded(name), "folded")


def folded(name: str) -> str:
    """One spelling for `query_set`, `querySet` and `QuerySet`."""
    return name.replace("_", "").lower()


def _keys_in(texts: list[bytes]) -> tuple[Keys, Keys]:
    """The marked keys of the words in `texts`, and for each the number of its text, shifted into place."""
    lookup = _word_keys.__getitem__
    packed = [b"".join(map(lookup, text.split())) for text in texts]
    numbers = np.arange(0, len(texts) << COUNT_BITS, 1 << COUNT_BITS, dtype=np.uint64)
    return np.frombuffer(b"".join(packed), np.uint64), numbers.repeat([len(each) >> 3 for each in packed])


def _pairs(marked: Keys) -> tuple[Keys, NDArray[np.intp]]:
    """The keys of neighbouring words, unless both are stop words, and where each second word stands."""
    positions = np.flatnonzero(marked & _LEADS)
    words = marked[positions]
    is_term = (words[:-1] & words[1:] & _SILENT) == 0
    words >>= np.uint64(64 - KEY_BITS)
    mixed = (words[:-1] * _MIX + words[1:]) * _MIX
    return mixed[is_term] & np.uint64(KEY_MASK), positions[1:][is_term]


def _terms(marked: Keys, places: Keys) -> tuple[Keys, Keys]:
    is_term = (marked & _SILENT) == 0
    return marked[is_term] & np.uint64(KEY_MASK), places[is_term]


def _count(places: Keys, units: int) -> NDArray[np.intp]:
    return np.bincount((places >> np.uint64(COUNT_BITS)).astype(np.intp), minlength=units)


def _definitions(units: list[Unit]) -> Keys:
    postings: list[int] = []
    for number, unit in enumerate(units):
        for name in unit.defines:
            *owners, leaf = name.rsplit(".", 2)
            place = number << COUNT_BITS
            postings += (definition_key(leaf) | place, definition_key(leaf, exact=False) | place)
            if owners:
                postings.append(definition_key(f"{owners[-1]}.{leaf}") | place)
    return np.array(postings, np.uint64)
