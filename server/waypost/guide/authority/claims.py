"""Finds the docs that claim something about others, without a sweep of the tree."""

import posixpath
import re
from dataclasses import dataclass

from waypost.guide.authority.declared import Declared
from waypost.guide.authority.facts import doc_referred_to, facts_of
from waypost.guide.look import Look, by_stat
from waypost.guide.own_code import is_own, walk
from waypost.sources.kinds import kind_of

# How many docs and folders around a doc are checked on each read of it: about half a millisecond of stat calls.
NEIGHBOURHOOD = 150
# Claims stand in the front matter or under the title.
HEAD_BYTES = 8192
CLAIM_WORDS = ("supersedes", "supercedes", "covers:")

_CLAIM = re.compile("|".join(CLAIM_WORDS).encode(), re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """A doc that says it replaces others, or describes some code."""

    path: str
    declared: Declared
    replaces: frozenset[str]


@by_stat
def claim_of(look: Look, path: str) -> Claim | None:
    if not _may_claim(look, path) or not is_own(look, posixpath.dirname(path)) or look.config(path).ignores(path):
        return None
    declared = facts_of(look, path).declared
    replaces = frozenset(filter(None, (doc_referred_to(look, path, each) for each in declared.supersedes)))
    return Claim(path, declared, replaces) if replaces or declared.covers else None


@by_stat
def claims_among(look: Look, paths: tuple[str, ...]) -> tuple[Claim, ...]:
    return tuple(filter(None, (claim_of(look, path) for path in paths)))


@by_stat
def claims_below(look: Look, folder: str) -> tuple[Claim, ...]:
    """Those in the folder, and as far below it as `NEIGHBOURHOOD` goes."""
    docs, _ = walk(look, folder, lambda path: kind_of(path) == "doc", NEIGHBOURHOOD)
    return claims_among(look, tuple(docs))


def indexed_claims(look: Look) -> tuple[Claim, ...]:
    """Those anywhere, as of the last search or map. The index only points: the files are read as they are now."""
    snapshot = look.repo.index.latest()
    if snapshot is None or snapshot.pending:
        return ()

    def docs() -> tuple[str, ...]:
        found = {path for word in CLAIM_WORDS for path in snapshot.containing([word]) if kind_of(path) == "doc"}
        return tuple(sorted(found))

    return claims_among(look, look.kept((indexed_claims, snapshot.generation), docs))


def _may_claim(look: Look, path: str) -> bool:
    return _CLAIM.search(look.opening(path, HEAD_BYTES).replace(b"\0", b"")) is not None
