"""Sets how the process allocates, collects and gives back memory."""

import gc
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Above most files' text, for which a mapping of its own would cost more time than it saves memory.
LARGE_BUFFER = 1 << 20
# Parses are many small objects with next to no cycles, so the usual pace of 700 is wasted on them.
COLLECT_AFTER = 50_000
# Releasing takes up to 3 ms, which a call of this length does not notice.
HEAVY_SECONDS = 0.1
_MMAP_THRESHOLD, _ARENA_MAX = -3, -8


def release_memory() -> None:
    """Returns freed memory to the system. Only glibc needs asking: it keeps tens of megabytes after a build."""
    import ctypes

    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Releases memory after the block if it took long, as it is then likely to have needed much."""
    began = time.thread_time()
    yield
    if time.thread_time() - began > HEAVY_SECONDS:
        release_memory()


def collect_seldom() -> None:
    """Makes garbage collection rarer. Only for a process that is Waypost's own."""
    gc.set_threshold(COLLECT_AFTER)


def keep_heap_small() -> None:
    """Sets glibc to one heap, with large buffers outside it. Call it in Waypost's own process, before any thread."""
    import ctypes

    if sys.platform == "linux" and (set_option := getattr(ctypes.CDLL(None), "mallopt", None)):
        set_option(_ARENA_MAX, 1)
        set_option(_MMAP_THRESHOLD, LARGE_BUFFER)
