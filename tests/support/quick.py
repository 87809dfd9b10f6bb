"""Ways to keep the default run short: the same real parts with fewer process starts, and fewer generated cases."""

import contextlib
import contextvars
import io
import os
import subprocess
import tempfile
from unittest import mock

from hypothesis import settings

from waypost.cli.main import main


def sized(default, long):
    """Returns `default`, or `long` with `--hypothesis-profile=long`."""
    return default if settings().derandomize else long


def examples(full):
    """A number of examples for the profile in force: `full` in CI, a quarter by default, twenty times in a long run."""
    return full * settings().max_examples // 100


def cli(project, *arguments, given=""):
    """Runs a command as `project.cli` does, but in this process. `given` is its standard input."""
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
