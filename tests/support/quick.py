"""Ways to keep the default run short: the same real parts with fewer process starts, and fewer generated cases."""

import contextlib
import contextvars
import io
import os
import subprocess
import tempfile
from unittest import mock

import pytest
from hypothesis import settings

from waypost.cli.main import main
from waypost.index.builder import pool


def sized(default, long):
    """The second with `--hypothesis-profile=long`."""
    return default if settings().derandomize else long


@pytest.fixture(scope="module", autouse=True)
def lent_parsers():
    """A workspace that closes hands its idle parser processes to the next. They hold nothing of a repository."""
    spare, start, close = [], pool._Worker, pool.Pool.close

    def lend(root):
        with contextlib.suppress(IndexError):
            return spare.pop()
        return start(root)

    def hand_on(self):
        with self._lock:
            spare.extend(worker for worker in self._idle if worker.alive)
            self._idle = []
        close(self)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pool, "_Worker", lend)
        patch.setattr(pool.Pool, "close", hand_on)
        yield
    for worker in spare:
        worker.stop()


def cli(project, *arguments, given=""):
    """As `project.cli`, but in this process. `given` is its standard input."""
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8") as out,
        tempfile.TemporaryFile("w+", encoding="utf-8") as err,
        contextlib.chdir(project.root),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(given.encode()))),
    ):
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = contextvars.Context().run(main, list(map(os.fspath, arguments)))
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(arguments, status, out.read(), err.read())
