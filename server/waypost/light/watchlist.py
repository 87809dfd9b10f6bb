"""Notices, for the price of a stat, which of the files that were served from may have changed."""

import os
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import xxhash

from waypost.access.loading import read_bytes
from waypost.model.errors import WaypostError
from waypost.model.locator import Locator
from waypost.model.stamps import MISSING, is_racy, stamp_of

# Each call stats the files that are watched, so only the latest are: those that were read, and those with a hit.
MAX_READ_FILES = 200
MAX_LISTED_FILES = 40


@dataclass
class _Watch:
    stamp: int | None
    """None while the file's times cannot vouch for its content."""
    content: int | None = None
    """The hash of its bytes when its spans were last checked."""
    locators: dict[Locator, Locator] = field(default_factory=dict)
    """The versioned locators served from it, by their bare form."""


class Watchlist:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._read: dict[str, _Watch] = {}
        self._listed: dict[str, _Watch] = {}

    def add(self, file: str, locators: Iterable[Locator], *, listed: bool) -> None:
        """Look out for changes to these spans, which were served from `file` just now."""
        watches, most = (self._listed, MAX_LISTED_FILES) if listed else (self._read, MAX_READ_FILES)
        with self._lock:
            watch = watches.pop(file) if file in watches else _Watch(_stamp(file))
            watches[file] = watch
            watch.locators.update((each.bare(), each) for each in locators)
            if len(watches) > most:
                del watches[next(iter(watches))]

    def suspects(self) -> list[Locator]:
        """The watched spans whose files may have changed since this was last asked."""
        found: list[Locator] = []
        with self._lock:
            for file, watch in (*self._read.items(), *self._listed.items()):
                stamp = _stamp(file)
                if stamp is None or stamp != watch.stamp:
                    content = _content(file)
                    if content is None or content != watch.content:
                        found += watch.locators.values()
                    watch.stamp, watch.content = stamp, content
        return list(dict.fromkeys(found))

    def drop(self, locators: Sequence[Locator]) -> None:
        gone = set(locators)
        with self._lock:
            for watches in (self._read, self._listed) if gone else ():
                for file, watch in list(watches.items()):
                    watch.locators = {bare: each for bare, each in watch.locators.items() if each not in gone}
                    if not watch.locators:
                        del watches[file]


def _stamp(file: str) -> int | None:
    try:
        status = os.stat(file)
    except OSError:
        return MISSING
    return None if is_racy(status) else stamp_of(status)


def _content(file: str) -> int | None:
    try:
        return xxhash.xxh3_64_intdigest(read_bytes(file))
    except WaypostError:
        return None
