"""Linux's own record of what changed in a folder, read directly so that a lost event never goes unnoticed."""

import ctypes
import errno
import os
import re
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

SWITCH = "WAYPOST_WATCH"
ONE_CALL = "the process ends after one call"

# Only on these does every write pass through this kernel. Network, FUSE and 9p mounts change without an event.
LOCAL_FILE_SYSTEMS = frozenset({"bcachefs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})

_MODIFY, _ATTRIB, _CLOSE_WRITE, _MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x2, 0x4, 0x8, 0x40, 0x80, 0x100, 0x200
_UNMOUNT, _OVERFLOW, _IGNORED = 0x2000, 0x4000, 0x8000
_ONLY_FOLDER, _DONT_FOLLOW, _IS_FOLDER = 0x1000000, 0x2000000, 0x40000000
_NAMING = _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_WANTED = _MODIFY | _ATTRIB | _CLOSE_WRITE | _NAMING | _ONLY_FOLDER | _DONT_FOLLOW
_EVENT = struct.Struct("iIII")
_READ_SIZE = 1 << 16
_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NONBLOCK", "O_CLOEXEC"))

_unwatched = ContextVar("waypost_unwatched", default=False)


@dataclass
class Events:
    touched: set[str] = field(default_factory=set)
    """Paths that were written, made, moved or removed."""
    folders: set[str] = field(default_factory=set)
    """Folders whose list of names may have changed."""
    replaced: set[str] = field(default_factory=set)
    """Folders that came or went, so that nothing known of them holds."""


class Watcher:
    """Watches folders with no thread: the kernel fills the queue at each write, and `drain` empties it at each call."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._folders: dict[int, str] = {}
        self._watches: dict[str, int] = {}
        self._unwanted: set[int] = set()
        self._descriptor = -1
        self.problem = _why_unwatchable(root)
        """Why changes are not being watched; empty while they are."""
        if not self.problem:
            self._libc = ctypes.CDLL(None, use_errno=True)
            self._descriptor = self._libc.inotify_init1(_OPEN_FLAGS)
            if self._descriptor < 0:
                self.problem = "fs.inotify.max_user_instances is reached"

    def add(self, folder: str) -> None:
        """Watches a folder. Call it before the folder is listed, so that no change falls between the two."""
        if self.problem:
            return
        watch = self._libc.inotify_add_watch(self._descriptor, os.fsencode(f"{self._root}/{folder}"), _WANTED)
        if watch >= 0:
            self._folders[watch], self._watches[folder] = folder, watch
        elif ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
            self.close("fs.inotify.max_user_watches is reached")

    def remove(self, folder: str) -> None:
        watch = self._watches.pop(folder, -1)
        # A renamed folder keeps its watch, which by now may stand for the new name.
        if self._folders.get(watch) == folder:
            del self._folders[watch]
            # Not yet: each removal is an event, and a new listing of a large tree would overflow the queue with them.
            self._unwanted.add(watch)

    def drain(self) -> Events | None:
        """All that happened since the last call, or None if only a sweep can tell."""
        if self.problem:
            return None
        events, complete = Events(), True
        while True:
            try:
                data = os.read(self._descriptor, _READ_SIZE)
            except BlockingIOError:
                break
            complete &= self._decode(data, events)
        for watch in self._unwanted.difference(self._folders):
            self._libc.inotify_rm_watch(self._descriptor, watch)
        self._unwanted = set()
        return events if complete else None

    def close(self, problem: str = "the index is closed") -> None:
        if not self.problem:
            self.problem = problem
            os.close(self._descriptor)
            self._folders.clear()
            self._watches.clear()

    def _decode(self, data: bytes, events: Events) -> bool:
        at, complete = 0, True
        while at < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, at)
            at += _EVENT.size + length
            folder = self._folders.get(watch)
            if mask & (_OVERFLOW | _UNMOUNT):
                complete = False
            elif folder is not None and mask & _IGNORED:
                events.replaced.add(folder)
            elif folder is not None and length:
                path = folder + os.fsdecode(data[at - length : at].rstrip(b"\0"))
                if not mask & _IS_FOLDER:
                    events.touched.add(path)
                elif mask & _NAMING:
                    events.replaced.add(path + "/")
                else:
                    # Its permissions may have changed.
                    events.folders.add(path + "/")
                if mask & _NAMING:
                    events.folders.add(folder)
        return complete


@contextmanager
def unwatched() -> Iterator[None]:
    """A `Watcher` that is made within the block watches nothing."""
    token = _unwatched.set(True)
    try:
        yield
    finally:
        _unwatched.reset(token)


def _why_unwatchable(root: Path) -> str:
    if _unwatched.get():
        return ONE_CALL
    return f"{SWITCH}=0 is set" if os.environ.get(SWITCH) == "0" else why_not_local(root)


def why_not_local(root: Path) -> str:
    """Why not every write below the root is sure to pass through a Linux kernel on this machine, or nothing."""
    if sys.platform != "linux":
        return "this system has no inotify"
    try:
        mounts = os.fsdecode(Path("/proc/self/mounts").read_bytes())
    except OSError:
        return "the file system's type is unknown"
    remote = file_systems(str(root), mounts) - LOCAL_FILE_SYSTEMS
    return f"a {min(remote)} mount may change without an event" if remote else ""


def file_systems(root: str, mounts: str) -> set[str]:
    """The types of the mount that holds `root` and of those below it, from the text of /proc/self/mounts."""
    types = {}
    for _, escaped, kind, *_ in (line.split(" ") for line in mounts.split("\n") if line):
        types[re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), escaped).rstrip("/") + "/"] = kind
    folder = root.rstrip("/") + "/"
    holder = max((point for point in types if folder.startswith(point)), key=len, default="")
    return {types.get(holder, "unknown")} | {kind for point, kind in types.items() if point.startswith(folder)}
