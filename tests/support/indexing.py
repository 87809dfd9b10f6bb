"""An index opened on a test project, and the processes that it starts."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from waypost.sources.repo import Repo

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify or /proc")

# Only a test that fails waits this long.
PATIENCE = 60


@pytest.fixture(params=["watched", "swept"])
def either_way(request, monkeypatch):
    """Runs a test once with inotify, where there is one, and once with the portable sweep."""
    monkeypatch.setenv("WAYPOST_WATCH", "0" if request.param == "swept" else "1")


@pytest.fixture
def opened(parsers):
    """`opened(root)` is a new index of that folder, as another process would have."""
    indexes = []

    def open_index(root):
        indexes.append(Repo(root, parsers=parsers).index)
        return indexes[-1]

    yield open_index
    for index in indexes:
        index.close()


def modules(count):
    """Enough distinct files to make a build rather than an edit."""
    return {f"pkg{number % 7}/mod{number}.py": f"def work{number}():\n    return {number}\n" for number in range(count)}


@contextmanager
def python(script, *arguments, **options):
    """A running script whose output can be read by line. It is killed at the end."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def parser_processes(parent=None):
    """The ids of a process's live parser processes."""
    found = set()
    for folder in Path("/proc").glob("[0-9]*"):
        state, its_parent = _state(folder.name)
        if its_parent == (parent or os.getpid()) and state != "Z" and b"parser_process" in _read(folder / "cmdline"):
            found.add(int(folder.name))
    return found


def alive(process):
    return _state(process)[0] != "Z"


def eventually(condition):
    """For what another process does in its own time."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


def _state(process):
    fields = _read(Path(f"/proc/{process}/stat")).rpartition(b")")[2].split()
    return (fields[0].decode(), int(fields[1])) if fields else ("Z", 0)


def _read(file):
    try:
        return file.read_bytes()
    except OSError:
        return b""


@pytest.fixture
def opened_folders(monkeypatch):
    folders, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: folders.append(os.fspath(path)) or scandir(path))
    return folders
