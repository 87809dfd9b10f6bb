"""The private socket by which a command or a hook finds a running server, and the command's end of it.

Every reading command and hook imports this, so it imports little.
"""

import json
import os
import socket
import stat
import sys
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import waypost
from waypost.config.folders import cache_folder, is_users_alone

# A server that is suspended, with its client, still takes connections. One that runs greets at once.
GREETING_SECONDS = 1.0

# These say where the store, git's settings and installed packages are, so they may change an answer.
_VARIABLES = (
    "CARGO_HOME",
    "GIT_CONFIG_GLOBAL",
    "GOENV",
    "GOMODCACHE",
    "GOPATH",
    "HOME",
    "PNPM_HOME",
    "POETRY_CACHE_DIR",
    "POETRY_VIRTUALENVS_PATH",
    "UV_PROJECT_ENVIRONMENT",
    "VIRTUAL_ENV",
    "WAYPOST_STORE",
    "WORKON_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
)

Message = dict[str, Any]


def identity(root: str | os.PathLike[str]) -> str:
    """What a server and a command must share to give the same answer: the root, the installation and the settings."""
    installed = os.stat(waypost.__file__).st_mtime_ns
    settings = [os.environ.get(name, "") for name in _VARIABLES]
    return json.dumps([os.fspath(root), waypost.__version__, waypost.__file__, installed, settings])


def folder() -> str:
    return os.path.join(cache_folder(), "run")


def prefix_of(identity: str) -> str:
    """How the names of such servers' sockets begin. It is short, since a socket's path has about 100 bytes at most."""
    return f"{zlib.crc32(identity.encode()):08x}-"


def is_private(path: str) -> bool:
    """Whether this is a folder that only this user can enter. Windows has no such sockets."""
    status = os.lstat(path)
    return stat.S_ISDIR(status.st_mode) and is_users_alone(status)


def send(connection: socket.socket, message: Mapping[str, Any]) -> None:
    connection.sendall(json.dumps(message).encode() + b"\n")


def new_socket() -> socket.socket:
    if sys.platform == "win32":
        raise OSError("Windows has no Unix sockets.")
    return socket.socket(socket.AF_UNIX)


def connect(path: str) -> socket.socket:
    """Connects to a socket, and removes one that a killed server has left."""
    connection = new_socket()
    try:
        connection.settimeout(GREETING_SECONDS)
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, ConnectionRefusedError):
            os.unlink(path)
        raise
    return connection


def ask(
    root: str | os.PathLike[str], request: Mapping[str, Any], progress: Callable[[int, int], None] | None = None
) -> Message | None:
    """A running server's answer, or None if there is no such server, or it declines, or it ends first."""
    place, own = folder(), identity(root)
    try:
        names = [name for name in os.listdir(place) if name.startswith(prefix_of(own))] if is_private(place) else []
    except OSError:
        return None
    for name in names:
        with suppress(OSError, ValueError), connect(os.path.join(place, name)) as connection:
            messages = map(json.loads, connection.makefile("rb"))
            if next(messages, None) != {"identity": own}:
                continue
            connection.settimeout(None)
            send(connection, request)
            for message in messages:
                if "progress" not in message:
                    return dict(message)
                if progress:
                    progress(*message["progress"])
    return None
