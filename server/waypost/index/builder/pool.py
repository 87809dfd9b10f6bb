"""A pool of parser processes: starts them, lends them out, and gets past those that crash or stall."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from waypost.index.builder.analysis import Analysis, lines_only
from waypost.index.builder.parser_process import Files, IndexJob, Job, ParseJob, StampJob, WarmJob
from waypost.index.files.entry import UNREADABLE, Entry, FileRecord
from waypost.index.store.packing import PackedParse
from waypost.model.errors import Unavailable
from waypost.model.stamps import stamp_at
from waypost.model.symbols import Parse
from waypost.model.text import Document

# Processor time for one file. The largest that is parsed takes about half of it.
FILE_SECONDS = 10.0
# By the clock, for a parser that is stopped or waits on a dead mount, and for systems with no processor timer.
CLOCK_SECONDS = 60 if sys.platform == "win32" else 300
# Past this many, the one process that writes to the store is the limit.
MAX_BUILDERS = 8
# Processes that a build never takes, so that a read does not wait behind it.
RESERVED = 2
# How long processes other than the last are kept after their work.
IDLE_SECONDS = 2.0
# A process that has seen this many files has grown to twice its size, so a new one is kept in its place.
WORN_FILES = 300

STALLED = "parsing took too long"
CRASHED = "the parser crashed"

_START = "import sys; sys.path[:] = sys.argv[1:]; from waypost.index.builder.parser_process import serve; serve()"


class _Lost(Exception):
    """The process ended before it answered. The argument says how."""


class _Process:
    def __init__(self, root: Path) -> None:
        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.files = 0
        self._process: subprocess.Popen[bytes] | None = None
        self._listener = threading.Thread(target=self._listen, args=(root,), name="waypost-parser", daemon=True)
        self._listener.start()
        try:
            self.answer()
        except _Lost:
            raise Unavailable("No parser process could be started. Check the installation: waypost doctor.") from None

    @property
    def alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def ask(self, job: Job) -> Any:
        self.send(job)
        self.files += len(job.files) if isinstance(job, IndexJob) else 1
        return self.answer()

    def send(self, job: Job) -> None:
        assert self._process and self._process.stdin
        # If it has died, `answer` says so.
        with suppress(OSError, ValueError):
            self._process.stdin.write(pickle.dumps((job, FILE_SECONDS)))
            self._process.stdin.flush()

    def answer(self) -> Any:
        try:
            answer = self._answers.get(timeout=CLOCK_SECONDS)
        except queue.Empty:
            self.stop()
            raise _Lost(STALLED) from None
        if answer is None:
            self._listener.join()
            timer = getattr(signal, "SIGPROF", None)
            raise _Lost(STALLED if self._process and timer and self._process.returncode == -timer else CRASHED)
        return answer

    def stop(self) -> None:
        if self._process:
            self._process.kill()
            self._listener.join()

    def _listen(self, root: Path) -> None:
        # Linux ends the process with the thread that started it, so that is done here and not by a passing caller.
        with suppress(OSError), _start(root) as self._process:
            assert self._process.stdout
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._answers.put(pickle.load(self._process.stdout))
        if self._process:
            self._process.wait()
        self._answers.put(None)


def _start(root: Path) -> subprocess.Popen[bytes]:
    """Starts a new interpreter. A fork would copy the server's threads, and a spawn run the user's script again."""
    home = str(Path(__file__).parents[3])
    paths = [entry for entry in sys.path if entry == home or (os.path.isabs(entry) and not _is_project(entry, root))]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, *paths, home],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        # Not the repository, which Windows would not let the user rename or remove.
        cwd=home,
        env=environment | {"OPENBLAS_NUM_THREADS": "1"},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _is_project(entry: str, root: Path) -> bool:
    """Whether an import path leads into the user's code rather than to an environment that is kept beside it."""
    folder = Path(os.path.realpath(entry))
    installed = any(folder.is_relative_to(os.path.realpath(prefix)) for prefix in (sys.prefix, sys.base_prefix))
    near = folder.is_relative_to(root) or root.is_relative_to(folder) or entry == sys.path[0]
    return near and not installed and folder.name not in ("site-packages", "dist-packages")


def build_process_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_BUILDERS)


class ParserPool:
    """The processes keep nothing of a repository, so several indexes may share one pool."""

    idle_seconds: ClassVar[float | None] = None
    """In place of `IDLE_SECONDS`, for a process that is always busy: starting a parser costs as much as fifty calls."""

    def __init__(self, root: Path) -> None:
        """Keeps everything below `root` off the processes' import path."""
        self._root = root
        self._lock = threading.Lock()
        self._slots = threading.Semaphore(build_process_count() + RESERVED)
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()
        self._reaper: threading.Timer | None = None
        self._closed = False

    def warm(self) -> None:
        with suppress(_Lost, Unavailable):
            self._ask(WarmJob())

    def parse(self, document: Document, language: str = "") -> Parse:
        try:
            return PackedParse(self._ask_with_retry(ParseJob(document.path, document.text, language)))
        except _Lost as lost:
            return lines_only(document.path, str(lost), language)

    def examine(self, root: Path, files: Files, store: Path | None) -> list[Analysis]:
        """Returns one analysis for each file. If the process is lost, the files are tried singly to find the cause."""
        if len(files) > 1:
            with suppress(_Lost):
                return list(self._ask(IndexJob(root, files, store)))
        return [self._examine_one(IndexJob(root, [file], store)) for file in files]

    @contextmanager
    def stamping(self, job: StampJob) -> Iterator[Callable[[], list[int]]]:
        """Has an idle process take the stamps while the block runs. If there is none, or it is lost, the function
        that is given takes them itself."""
        with self._lock:
            process = self._idle.pop() if job.paths and self._idle and build_process_count() > 1 else None
            if process:
                self._busy.add(process)
        answered = False

        def stamps() -> list[int]:
            nonlocal answered
            with suppress(_Lost):
                if process:
                    found: list[int] = process.answer()
                    answered = True
                    return found
            return job.answer(FILE_SECONDS)

        try:
            if process:
                process.send(job)
            yield stamps
        finally:
            if process:
                if not answered:
                    process.stop()
                self._give_back(process)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes, self._idle = [*self._idle, *self._busy], []
            if self._reaper:
                self._reaper.cancel()
        for process in processes:
            process.stop()

    def _examine_one(self, job: IndexJob) -> Analysis:
        path, overrules = job.files[0]
        entry = Entry(0, skipped=UNREADABLE, overrules=overrules)
        analyses = [Analysis(path, FileRecord(entry, stamp_at(job.root / path), racy=False))]
        try:
            analyses = self._ask_with_retry(job)
        except _Lost as lost:
            with suppress(_Lost):
                analyses = self._ask(job._replace(given_up=str(lost)))
        return analyses[0]

    def _ask_with_retry(self, job: Job) -> Any:
        """Runs a job, and again after a crash, since something outside may have killed the process."""
        try:
            return self._ask(job)
        except _Lost as lost:
            if str(lost) != CRASHED:
                raise
        return self._ask(job)

    def _ask(self, job: Job) -> Any:
        with self._lease() as process:
            return process.ask(job)

    @contextmanager
    def _lease(self) -> Iterator[_Process]:
        with self._slots:
            process = self._take()
            try:
                yield process
            except BaseException:
                # It may have an answer left that the next borrower would take for its own.
                process.stop()
                raise
            finally:
                self._give_back(process)

    def _take(self) -> _Process:
        with self._lock:
            self._idle = [process for process in self._idle if process.alive]
            process = self._idle.pop() if self._idle else None
        process = process or (None if self._closed else _Process(self._root))
        with self._lock:
            if process and not self._closed:
                self._busy.add(process)
                return process
        if process:
            process.stop()
        raise Unavailable("The index is closed. Open the workspace again.")

    def _give_back(self, process: _Process) -> None:
        with self._lock:
            self._busy.discard(process)
            if self._closed or not process.alive:
                return
            self._idle.append(process)
            if self._reaper is None and (len(self._idle) > 1 or process.files >= WORN_FILES):
                self._reaper = threading.Timer(self.idle_seconds or IDLE_SECONDS, self._reap)
                self._reaper.daemon = True
                self._reaper.start()

    def _reap(self) -> None:
        with self._lock:
            # While work goes on, a process is idle only between two jobs. The one that comes back last asks again.
            self._reaper = None
            if self._busy:
                return
            kept = [process for process in self._idle if process.files < WORN_FILES][-1:]
            spare, self._idle = [process for process in self._idle if process not in kept], kept
        for process in spare:
            process.stop()
        if not kept:
            self.warm()
