"""The files that a build has yet to hand to the parsers, in the order in which they are wanted."""

import threading
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from waypost.index.builder.parser_process import Files
from waypost.index.files.entry import Entry
from waypost.model.file_class import Role, classify

# Enough to keep a parser busy between messages; fewer files than this do not repay starting a second one.
JOB_FILES = 32
# About a fifth of a second of parsing, so that a file which a query asks for does not wait long behind a job.
JOB_BYTES = 256 << 10


def build_order(path: str, entry: Entry) -> tuple[int, str]:
    """A file's sort key: source, then tests and docs, then data, and last what was generated or copied in."""
    found = classify(path, entry.overrules)
    if not found.is_own:
        return 3, path
    if Role.DATA in found.role or not (found.language or found.role):
        return 2, path
    return (1 if found.role else 0), path


class Backlog:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._files: OrderedDict[str, Entry] = OrderedDict()
        self._wanted: Sequence[str] = ()

    def fill(self, entries: Mapping[str, Entry]) -> None:
        files = OrderedDict(sorted(entries.items(), key=lambda each: build_order(*each)))
        with self._lock:
            self._files = files
        self.advance(self._wanted)

    def advance(self, paths: Sequence[str]) -> None:
        """Moves these files to the front, also of a build that has yet to begin."""
        with self._lock:
            self._wanted = paths
            for path in reversed(paths):
                if path in self._files:
                    self._files.move_to_end(path, last=False)

    def take(self) -> Files:
        """Removes and returns the next job's files, or none at the end."""
        job: Files = []
        size = 0
        with self._lock:
            while self._files and len(job) < JOB_FILES and size < JOB_BYTES:
                path, entry = self._files.popitem(last=False)
                job.append((path, entry.overrules))
                size += entry.size
        return job

    def clear(self) -> None:
        with self._lock:
            self._files, self._wanted = OrderedDict(), ()

    def __len__(self) -> int:
        return len(self._files)
