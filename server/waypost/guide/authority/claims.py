"""Finds the docs that claim to replace others or to cover code, and settles which of two holds."""

import posixpath
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from waypost.guide.authority.declared import Declared, doc_referred_to, facts_of
from waypost.guide.file_cache import FileCache, cached_by_stat, is_own, walk
from waypost.model.errors import TooLarge
from waypost.model.globs import Globs
from waypost.model.lazy_patterns import lazy_pattern

# How many docs and folders around a doc are checked on each read of it: about half a millisecond of stat calls.
NEIGHBOURHOOD = 150
# Claims stand in the front matter or under the title.
HEAD_BYTES = 8192
CLAIM_WORDS = ("supersedes", "supercedes", "covers:")

_CLAIM = lazy_pattern("|".join(CLAIM_WORDS).encode(), re.IGNORECASE)


class DocClaim(NamedTuple):
    """A doc that says it replaces others, or describes some code."""

    path: str
    declared: Declared
    replaces: frozenset[str]


@cached_by_stat
def claim_of(cache: FileCache, path: str) -> DocClaim | None:
    if not _may_claim(cache, path) or not is_own(cache, posixpath.dirname(path)) or cache.config(path).ignores(path):
        return None
    declared = facts_of(cache, path).declared
    replaces = frozenset(filter(None, (doc_referred_to(cache, path, each) for each in declared.supersedes)))
    return DocClaim(path, declared, replaces) if replaces or declared.covers else None


@cached_by_stat
def claims_among(cache: FileCache, paths: tuple[str, ...]) -> tuple[DocClaim, ...]:
    return tuple(filter(None, (claim_of(cache, path) for path in paths)))


@cached_by_stat
def claims_below(cache: FileCache, folder: str) -> tuple[DocClaim, ...]:
    """The claims in the folder, and as far below it as `NEIGHBOURHOOD` goes."""
    docs, _ = walk(cache, folder, lambda path: cache.classify(path).kind == "doc", NEIGHBOURHOOD)
    return claims_among(cache, tuple(docs))


def indexed_claims(cache: FileCache) -> tuple[DocClaim, ...]:
    """The claims in the docs that the index knew at the last search or map, read as they are now."""
    snapshot = cache.repo.index.latest()
    if snapshot is None or snapshot.pending:
        return ()

    def docs() -> tuple[str, ...]:
        found = {
            path
            for word in CLAIM_WORDS
            for path in snapshot.containing([word])
            if snapshot.classify(path).kind == "doc"
        }
        return tuple(sorted(found))

    return claims_among(cache, cache.cached((indexed_claims, snapshot.generation), docs))


def _may_claim(cache: FileCache, path: str) -> bool:
    return _CLAIM.search(cache.first_bytes(path, HEAD_BYTES).replace(b"\0", b"")) is not None


class Side(NamedTuple):
    is_rule: bool
    covers: Sequence[str]
    effective: date | None


class Settlement(NamedTuple):
    first_holds: bool
    ground: str


def settle(first: Side, second: Side) -> Settlement | None:
    """Which of two docs holds, and on what ground; None when only a person can decide."""
    if first.is_rule != second.is_rule:
        return Settlement(first.is_rule, "a rule")
    if (narrower := _within(first.covers, second.covers)) != _within(second.covers, first.covers):
        return Settlement(narrower, "narrower")
    if first.effective and second.effective and first.effective != second.effective:
        return Settlement(first.effective > second.effective, "later")
    return None


def overlap(first: Sequence[str], second: Sequence[str]) -> bool:
    return any(_inside(a, b) or _inside(b, a) for a in first for b in second)


def _within(inner: Sequence[str], outer: Sequence[str]) -> bool:
    """Whether `inner` covers nothing beyond `outer`. A doc with no `covers` speaks of everything."""
    return not outer or (bool(inner) and all(any(_inside(a, b) for b in outer) for a in inner))


def _inside(inner: str, outer: str) -> bool:
    """Whether `outer` matches a path made up to look like all that `inner` does."""
    (inner_path, _, inner_name), (outer_path, _, outer_name) = inner.partition("#"), outer.partition("#")
    if inner == outer or (outer_name and not f"{inner_name}.".startswith(f"{outer_name}.")):
        return inner == outer
    example = re.sub(r"\*+|\?", "\x01", inner_path.removeprefix("./").strip("/"))
    try:
        return Globs((outer_path,)).matches(example)
    except TooLarge:
        return False
