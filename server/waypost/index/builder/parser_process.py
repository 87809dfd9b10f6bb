"""The process in which files are parsed, so that a grammar that crashes or stalls takes nothing else with it."""

import os
import pickle
import signal
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from waypost.index.builder.allocator import collect_seldom
from waypost.index.builder.analysis import Analysis, examine, parse_within_limits
from waypost.index.store.packing import pack_parse
from waypost.index.store.tables import find_blob
from waypost.model.file_class import Overrules
from waypost.model.stamps import stamps_under

# Several times what the largest file that is parsed needs.
MEMORY_BYTES = 3 << 30
_PR_SET_PDEATHSIG = 1

Files = list[tuple[str, Overrules]]
"""Paths, each with what it is to be indexed under."""


class ParseJob(NamedTuple):
    path: str
    text: str
    language: str

    def answer(self, seconds: float) -> bytes:
        with _deadline(seconds):
            return pack_parse(parse_within_limits(self.path, self.text, self.language))


class IndexJob(NamedTuple):
    root: Path
    files: Files
    store: Path | None
    given_up: str = ""

    def answer(self, seconds: float) -> list[Analysis]:
        analyses = []
        with closing(self._connect()) as db:
            for path, overrules in self.files:
                with _deadline(seconds):
                    analyses.append(examine(self.root, path, overrules, partial(_is_stored, db), self.given_up))
        return analyses

    def _connect(self) -> sqlite3.Connection:
        if self.store:
            with suppress(sqlite3.Error):
                return sqlite3.connect(f"{self.store.as_uri()}?mode=ro", uri=True)
        return sqlite3.connect(":memory:")


class WarmJob(NamedTuple):
    """Loads the libraries that the first edit would otherwise wait for."""

    def answer(self, seconds: float) -> bool:
        import waypost.index.postings.extract
        import waypost.index.store.filters  # noqa: F401

        return True


class StampJob(NamedTuple):
    """A share of a sweep."""

    base: str
    paths: list[str]

    def answer(self, seconds: float) -> list[int]:
        return stamps_under(self.base, self.paths)


Job = ParseJob | IndexJob | WarmJob | StampJob


def serve() -> None:
    """Say that the process is ready, then answer pickled jobs from standard input until it ends."""
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # Nothing that a library prints may land among the answers.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    _confine()
    collect_seldom()
    answer: object = True
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            pickle.dump(answer, answers)
            answers.flush()
            job, seconds = pickle.load(jobs)
            answer = job.answer(seconds)
    os._exit(0)


def _is_stored(db: sqlite3.Connection, key: str) -> bool:
    try:
        return find_blob(db, key) is not None
    except sqlite3.Error:
        # Mending the store is the parent's job.
        return False


def _confine() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes
        import resource

        # Elsewhere the end of the pipe ends the process, once it is done with the job in hand.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Kills the process after so much processor time. The signal has no handler, so it works even inside C."""
    if sys.platform == "win32":
        yield
        return
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
