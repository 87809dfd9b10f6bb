"""What a `stat` call can say about whether a file has changed."""

import os
import time
from collections.abc import Iterable
from operator import attrgetter

MISSING = 0
# Stands in for a stamp that cannot be trusted. No hash is ever this.
UNSURE = -1
# FAT keeps times in steps of two seconds, the coarsest in use: a second write within that time may leave them alone.
RACY_NS = 2_000_000_000
_fields = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")


def stamp_of(status: os.stat_result) -> int:
    """Returns a hash that differs after any write. It covers the change time, as tools put the other back."""
    return hash(_fields(status))


def stamp_at(path: str | os.PathLike[str]) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return MISSING


def stamps_under(base: str, paths: Iterable[str]) -> list[int]:
    """Returns the stamp of each file, or folder with a final slash. A file with a hard link elsewhere is `UNSURE`."""
    # Every search pays for this loop where there is no inotify, so it calls nothing that is written in Python.
    stamps: list[int] = []
    add, lstat = stamps.append, os.lstat
    for path in paths:
        try:
            status = lstat(base + path)
            add(hash(_fields(status)) if status.st_nlink < 2 or path[-1:] in "/" else UNSURE)
        except OSError:
            add(MISSING)
    return stamps


def is_racy(status: os.stat_result) -> bool:
    """Whether a write right now might leave the stamp as it is, so that only the content can tell."""
    now = time.time_ns()
    return abs(now - status.st_mtime_ns) < RACY_NS or abs(now - status.st_ctime_ns) < RACY_NS
