"""Starts the server as a client would, and asks it for its tools and its map.

It writes its four messages by hand, since importing the SDK's client takes as long as the whole trip.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import waypost
from waypost.model.errors import Unavailable
from waypost.model.text import clip

# A start takes a second or two. This leaves room for listing a very large tree on a busy machine.
PATIENCE = 180
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "waypost", "version": waypost.__version__},
}


class Trip(NamedTuple):
    tools: tuple[str, ...]
    map: str


def round_trip(root: Path) -> Trip:
    """Tries this installation's server on a repository."""
    try:
        # Without -P, a `waypost` folder in the repository would be run in place of the installed one.
        return try_server([sys.executable, "-P", "-m", "waypost", "--root", str(root), "serve"])
    except Unavailable as error:
        reason = clip(error.message, 400)
        raise Unavailable(
            f"The round trip to the server failed ({reason}). Run `waypost serve` to see its errors."
        ) from None


def try_server(command: Sequence[str], folder: Path | None = None, variables: Mapping[str, str] | None = None) -> Trip:
    """Runs the command in the folder as a server, or raises `Unavailable` with the cause."""
    env, pipe = {**os.environ, **(variables or {})}, subprocess.PIPE
    with tempfile.TemporaryFile() as log:
        try:
            with subprocess.Popen(command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=log) as server:
                assert server.stdin and server.stdout
                return _converse(server, server.stdin, server.stdout)
        except (OSError, EOFError, ValueError, LookupError, TypeError):
            log.seek(0)
            said = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise Unavailable(f"{command[0]} ended, or gave no answer in {PATIENCE} s. {said}".strip()) from None


def _converse(server: "subprocess.Popen[bytes]", requests: IO[bytes], replies: IO[bytes]) -> Trip:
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
    text = result["content"][0]["text"]
    if result.get("isError"):
        raise Unavailable(text)
    return Trip(tuple(tool["name"] for tool in tools), text)
