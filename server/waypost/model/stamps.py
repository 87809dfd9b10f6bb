"""What a `stat` call can say about whether a file has changed."""

import os
import time

MISSING = 0
# FAT keeps times in steps of two seconds, the coarsest in use: a second write within that time may leave them alone.
RACY_NS = 2_000_000_000


def stamp_of(status: os.stat_result) -> int:
    """Returns a hash that differs after any write. It covers the change time, as tools put the other back."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def stamp_at(path: str | os.PathLike[str]) -> int:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return MISSING


def is_racy(status: os.stat_result) -> bool:
    """Whether a write right now might leave the stamp as it is, so that only the content can tell."""
    now = time.time_ns()
    return abs(now - status.st_mtime_ns) < RACY_NS or abs(now - status.st_ctime_ns) < RACY_NS
