"""Proves an install: starts the server as a client would, and has it answer a call."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any

import waypost
from waypost.cli.install.setup import Target
from waypost.model.errors import Unavailable

# The first call indexes the repository.
PATIENCE = 180
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "waypost-install", "version": waypost.__version__},
}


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
    command, pipe = [program, *launcher[1:], "serve"], subprocess.PIPE
    with tempfile.TemporaryFile() as log:
        try:
            with subprocess.Popen(
                command, cwd=folder, env={**os.environ, **variables}, stdin=pipe, stdout=pipe, stderr=log
            ) as server:
                assert server.stdin
                assert server.stdout
                tools = _converse(server, server.stdin, server.stdout)
        except (OSError, EOFError, ValueError, LookupError, TypeError):
            log.seek(0)
            said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Unavailable(f"{program} ended, or gave no answer in {PATIENCE} s. {said}".strip()) from None
    return f"the server started, offered {tools} tools and returned the map of {place}."


def _converse(server: "subprocess.Popen[bytes]", requests: IO[bytes], replies: IO[bytes]) -> int:
    """Makes the handshake and one call, and returns the number of tools."""

    def send(**message: object) -> None:
        requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        requests.flush()

    def ask(method: str, params: Mapping[str, object]) -> Any:
        send(id=method, method=method, params=params)
        for reply in map(json.loads, replies):
            if "id" in reply:
                return reply["result"]
        raise EOFError

    timer = threading.Timer(PATIENCE, server.kill)
    timer.start()
    try:
        ask("initialize", _HELLO)
        send(method="notifications/initialized")
        tools = ask("tools/list", {})["tools"]
        result = ask("tools/call", {"name": "read_locator", "arguments": {"locators": ["."]}})
        requests.close()
        server.wait()
    finally:
        timer.cancel()
        server.kill()
    if result.get("isError"):
        raise Unavailable(result["content"][0]["text"])
    return len(tools)
