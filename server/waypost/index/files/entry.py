"""What the index knows of one file, and of itself."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from waypost.model.errors import Invalid, TooLarge, WaypostError
from waypost.model.file_class import NO_OVERRULES, Overrules

BINARY = "binary"
TOO_LARGE = "too large"
UNREADABLE = "unreadable"


def skip_reason(error: WaypostError) -> str:
    """Why a file has no text, from the error that reading it gave."""
    return BINARY if isinstance(error, Invalid) else TOO_LARGE if isinstance(error, TooLarge) else UNREADABLE


def by_reason(reasons: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    """Paths grouped by their reasons, those nearest the root first."""
    groups = defaultdict(list)
    for path, reason in reasons:
        groups[reason].append(path)
    return {reason: tuple(sorted(paths, key=_by_depth)) for reason, paths in sorted(groups.items())}


def _by_depth(path: str) -> tuple[int, str]:
    return path.count("/", 0, -1), path


class Entry(NamedTuple):
    size: int
    version: str | None = None
    """Of the text as it leaves the gate; None while the file is pending, and for a skipped one."""
    blob: int | None = None
    """Its content's id in the store, shared by all copies."""
    generated: bool = False
    """Minified, generated or vendored: found by exact search and readable, but not ranked or mapped."""
    skipped: str = ""
    """Why it has no text."""
    masked: bool = False
    """Some of its text is masked, and so cannot be searched."""
    role: int = 0
    """The bits of its `Role`, once it is indexed. To work them out for all files would slow a first search."""
    overrules: Overrules = NO_OVERRULES
    """What it is indexed under. The file is pending again when they change."""

    @property
    def pending(self) -> bool:
        return self.blob is None and not self.skipped


class FileRecord(NamedTuple):
    """An entry, with the state of the file that it was made from."""

    entry: Entry
    stamp: int
    racy: bool
    """The file had only just been written, so the same stamp does not prove the same content."""


@dataclass(frozen=True)
class IndexStatus:
    files: int
    """All that are listed: indexed, pending or skipped."""
    indexed: int
    pending: int
    generated: int
    skipped: Mapping[str, tuple[str, ...]]
    """Listed files that have no text, by reason."""
    left_out: Mapping[str, int]
    """How many files and whole folders are not listed, by reason."""
    unparsed: Mapping[str, str]
    """Files that are indexed as lines only because parsing them was given up, each with the reason."""
    store: str
    """The store's file; empty while the index is held in memory."""
    store_bytes: int
    watching: bool
    notes: tuple[str, ...]
    """Why changes are found by a sweep, or the index is held in memory."""
