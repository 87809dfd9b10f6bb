"""Runs a user's command with its output passed through, and records what it did."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO

from waypost.access.masking import mask
from waypost.memory.causes import of_output
from waypost.memory.table import alike, memories_of
from waypost.model.errors import WaypostError
from waypost.tasks.changes.state import Worktrees
from waypost.tasks.model import Task
from waypost.tasks.runs.commands import (
    command_line,
    needs_shell,
    without_assignments,
    without_secrets,
    without_variables,
)
from waypost.tasks.runs.failures import failing_again, signature
from waypost.tasks.runs.handover import is_sandboxed, keep_run, leave_run, take_runs
from waypost.tasks.runs.results import plain, read_result
from waypost.tasks.store.database import Store
from waypost.tasks.store.runs import Run, runs_since
from waypost.tasks.store.tasks import tasks_of

# Of a longer log, the start and the end are kept: each this many bytes.
KEPT_BYTES = 1024 * 1024
# As shells report them.
_NOT_FOUND, _NOT_EXECUTABLE, _SIGNALLED = 127, 126, 128
# A daemon that the command left behind holds its pipes open, and is not waited for longer than this.
_DRAIN_SECONDS = 1.0
# A file's time is taken from a coarser clock.
_CLOCK_SLACK = 0.02
_NAMES_LENGTH = 4000
_AFTER_EXIT_0 = {"passed": "passed", "failed": "failed, by its summary", "unknown": "ran no test, which is no pass"}


def run_and_record(root: Path, argv: Sequence[str]) -> tuple[int, str]:
    """Run the command, even if it cannot be recorded. Returns its exit status, and a line on what was recorded."""
    log, tasks, sandboxed = _Log(), [], False
    with suppress(WaypostError), closing(Store(root)) as store:
        sandboxed = is_sandboxed(store)
        tasks = [] if sandboxed else tasks_of(store, None, only_open=True)
    others = _trusted_roots(root) if sandboxed else {name: each for task in tasks for name, each in _roots(task, root)}
    worktrees = Worktrees({**others, "": str(root)})
    before, started = worktrees.capture(), time.time()
    status = _execute(argv, log)
    seconds, output = time.time() - started, mask(plain(log.text()))
    result = read_result(output, status)
    if not result.runner and (report := _junit_report(argv, started)):
        output = mask(report) + output
        result = read_result(output, status)
    folder = Path.cwd().resolve()
    run = Run(
        started,
        seconds,
        _masked(without_secrets(argv)),
        folder.relative_to(root).as_posix() if folder.is_relative_to(root) else str(folder),
        status,
        signature(output) if status else "",
        before,
        worktrees.capture(),
    )
    outcome = run.outcome if status else _AFTER_EXIT_0[result.outcome]
    try:
        if sandboxed:
            leave_run(root, run, output)
            return status, f"run:last {outcome}. The task store is read-only here, so the next Waypost call records it."
        with closing(Store(root)) as store:
            take_runs(store, root)
            run = keep_run(store, run, output)
            again = failing_again(runs_since(store, max(task.started_at for task in tasks))) if tasks else ""
            pointer = _pointer_to_memory(store, run, output) if status else ""
    except WaypostError as error:
        return status, f"not recorded. {error.message}"
    remarks = (f"{run.locator} {outcome}.", again and f"{again} Try another cause.", pointer)
    return status, " ".join(filter(None, remarks))


def open_task_ids(root: Path) -> list[str]:
    """The local user's open tasks, the latest first. A hook asks this before it pays for a workspace."""
    with closing(Store(root)) as store:
        return [task.id for task in tasks_of(store, "", only_open=True)]


def _roots(task: Task, root: Path) -> Iterator[tuple[str, str]]:
    """A task's repositories. If it began in another checkout, they lie beside this one as they did beside that."""
    for name, folder in task.roots.items():
        with suppress(ValueError):  # On another drive.
            if task.roots[""] != str(root):
                folder = os.path.normpath(root / os.path.relpath(folder, task.roots[""]))
        yield name, folder


def _trusted_roots(root: Path) -> dict[str, str]:
    """The other repositories, by the config, where the open tasks cannot be asked."""
    from waypost.sources.repo import Repos

    with suppress(WaypostError), closing(Repos(root)) as repos:
        return {repo.name: str(repo.root) for repo in repos.all()}
    return {}


def _junit_report(argv: Sequence[str], started: float) -> str:
    """The JUnit XML that the command wrote to a file that it names, as in `--junitxml=out.xml`."""
    for name in re.findall(r"[^\s=\"']+\.xml\b", " ".join(argv)[:_NAMES_LENGTH]):
        with suppress(OSError, ValueError):
            file = Path(name)
            if file.is_file() and file.stat().st_mtime >= started - _CLOCK_SLACK and file.stat().st_size <= KEPT_BYTES:
                text = file.read_text(encoding="utf-8").replace("\0", "")
                if read_result(text, None).runner == "junit":
                    return f"{text}\n"
    return ""


def _pointer_to_memory(store: Store, run: Run, output: str) -> str:
    """A line that names the memory of a like failure, for the shell, where the agent looks first."""
    found = alike(of_output(command_line(run.argv), output), memories_of(store, owner="", audience=""))
    return next((f"An earlier task met {how}: read {each.locator}." for each, how in found), "")


def _masked(argv: Sequence[str]) -> tuple[str, ...]:
    """The arguments without credentials, of which some are recognisable only by the option before them."""
    joined = mask(" ".join(argv))
    return tuple(word if word in joined else mask(word) if mask(word) != word else "[masked]" for word in argv)


class _Log:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        with self._lock:
            if len(self._head) < KEPT_BYTES:
                self._head += chunk
                return
            self._tail.append(chunk)
            self._tail_size += len(chunk)
            while self._tail_size > KEPT_BYTES:
                size = len(self._tail.popleft())
                self._tail_size -= size
                self._dropped += size

    def text(self) -> str:
        with self._lock:
            head, tail = bytes(self._head), b"".join(self._tail)
        if self._dropped:
            # Half a credential would not be recognised, so the cut falls between lines.
            gap = f"\n[about {self._dropped:,} bytes were not kept]\n".encode()
            head, tail = head.rpartition(b"\n")[0] + gap, tail.partition(b"\n")[2]
        return (head + tail).decode("utf-8", "replace").replace("\0", "")


def _execute(argv: Sequence[str], log: _Log) -> int:
    variables, argv = without_variables(argv)
    shell = len(argv) == 1 and not shutil.which(argv[0]) and (" " in argv[0] or needs_shell(argv[0]))
    # Windows finds `npm.cmd` only this way.
    command = argv[0] if shell else [shutil.which(argv[0]) or argv[0], *argv[1:]] if os.name == "nt" else argv
    if shell and os.name == "nt":
        inner, command = without_assignments(argv[0].strip())
        variables |= inner
    try:
        pipe = subprocess.PIPE
        child = subprocess.Popen(
            command, shell=shell, env={**os.environ, **variables}, stdout=pipe, stderr=pipe, bufsize=0
        )
    except OSError as error:
        message = f"{argv[0]}: {error.strerror}\n"
        sys.stderr.write(message)
        log.add(message.encode(errors="replace"))
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
    busy = threading.Semaphore(2)
    pumps = [
        threading.Thread(target=_pump, args=(source, sink.fileno(), log, busy), daemon=True)
        for source, sink in ((child.stdout, sys.stdout), (child.stderr, sys.stderr))
    ]
    with _forwarding_signals(child):
        for pump in pumps:
            pump.start()
        status = child.wait()
    for pump in pumps:
        pump.join(_DRAIN_SECONDS)
    # A slow reader, such as a pager, is waited for: what is left in a pipe is read in one go once it takes more.
    for _ in range(2):
        with busy, busy:
            pass
        for pump in pumps:
            pump.join(_DRAIN_SECONDS / 10)
    return status if status >= 0 else _SIGNALLED - status


def _pump(source: IO[bytes], sink: int, log: _Log, busy: threading.Semaphore) -> None:
    with source:
        while chunk := source.read(65536):
            log.add(chunk)
            try:
                with busy:
                    while chunk:
                        chunk = chunk[os.write(sink, chunk) :]
            except OSError:
                return  # The reader has gone. Closing the pipe tells the command so, as it would have learned anyway.


@contextmanager
def _forwarding_signals(child: "subprocess.Popen[bytes]") -> Iterator[None]:
    """Pass SIGTERM on to the command, and outlive Ctrl-C, which a terminal sends to the command as well."""
    earlier = {
        signal.SIGINT: signal.signal(signal.SIGINT, lambda *_: None),
        signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: child.terminate()),
    }
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
