"""Proves an install: starts the server as a client would, and has it answer a call."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from waypost.cli.install.setup import Target
from waypost.model.errors import Unavailable
from waypost.serve.roundtrip import try_server


def round_trip(target: Target) -> str:
    """Says what was proved, or raises `Unavailable` with the cause."""
    if not target.user:
        return _prove(target.launcher, target.root, {}, "this repository")
    # The working folder may be any, and is not to be indexed.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sample = Path(scratch, "sample")
        sample.mkdir()
        (sample / "hello.py").write_text("def hello():\n    pass\n", encoding="utf-8")
        state = {"WAYPOST_HOME": str(Path(scratch, "state")), "WAYPOST_ROOT": str(sample)}
        return _prove(target.launcher, sample, state, "a sample folder")


def _prove(launcher: Sequence[str], folder: Path, variables: Mapping[str, str], place: str) -> str:
    program = shutil.which(launcher[0])
    if program is None:
        raise Unavailable(f"`{launcher[0]}` is not on your PATH.")
    tools = len(try_server([program, *launcher[1:], "serve"], folder, variables).tools)
    return f"the server started, offered {tools} tools and returned the map of {place}."
