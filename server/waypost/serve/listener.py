"""The server's end of the private socket: it answers this user's commands and hooks from its warm workspace."""

import json
import logging
import os
import socket
import threading
from contextlib import closing, suppress
from typing import Any

from waypost.calls.watch import watch
from waypost.index.builder.allocator import releasing_memory
from waypost.model.call import Control, controlled
from waypost.model.caller import Caller
from waypost.model.errors import WaypostError
from waypost.render.failure import failure_fields, failure_text
from waypost.serve import channel
from waypost.serve.commands import answer, names_outside_source
from waypost.watch.events import Event
from waypost.watch.records import Conversation, Records
from waypost.workspace import Workspace

_log = logging.getLogger(__name__)

# Several times the longest query, escaped. A longer request is left to the command itself.
MAX_REQUEST_BYTES = 8 << 20
# For a command that is suspended while it sends or receives.
STALL_SECONDS = 30.0


class Listener:
    def __init__(self) -> None:
        self._path = ""

    def open(self, workspace: Workspace) -> None:
        """Starts to listen. Where no private socket can be made, commands do their own work."""
        place, own = channel.folder(), channel.identity(workspace.root)
        with suppress(OSError):
            os.makedirs(place, mode=0o700, exist_ok=True)
            if channel.is_private(place):
                _remove_dead(place)
                path = os.path.join(place, channel.prefix_of(own) + os.urandom(3).hex())
                server = _listening(path)
                self._path = path
                threading.Thread(target=_accept, args=(server, workspace, own), daemon=True).start()

    def close(self) -> None:
        """Lets no new command in. The socket itself ends with the process."""
        with suppress(OSError):
            os.unlink(self._path)


def _listening(path: str) -> socket.socket:
    """Gives the socket its name only once it listens, since one that refuses a connection is taken for dead."""
    place, name = os.path.split(path)
    draft, server = os.path.join(place, f".{name[1:]}"), channel.new_socket()
    try:
        server.bind(draft)
        server.listen()
        os.rename(draft, path)
    except OSError:
        server.close()
        raise
    return server


def _remove_dead(place: str) -> None:
    for name in os.listdir(place):
        if not name.startswith("."):
            with suppress(OSError):
                channel.connect(os.path.join(place, name)).close()


def _accept(server: socket.socket, workspace: Workspace, identity: str) -> None:
    with suppress(OSError), server:
        while True:
            connection, _ = server.accept()
            threading.Thread(target=_converse, args=(connection, workspace, identity), daemon=True).start()


def _converse(connection: socket.socket, workspace: Workspace, identity: str) -> None:
    """Answers one request. To hang up without an answer leaves the work to the command."""

    def report(done: int, total: int) -> None:
        try:
            channel.send(connection, {"progress": [done, total]})
        except OSError:
            control.cancelled.set()

    control = Control(progress=report)
    with suppress(OSError, ValueError), connection, connection.makefile("rb") as lines:
        connection.settimeout(STALL_SECONDS)
        channel.send(connection, {"identity": identity})
        request = json.loads(lines.readline(MAX_REQUEST_BYTES))
        with controlled(control), releasing_memory():
            # With a ledger of its own: the server's conversation has not seen what a command prints.
            if reply := _reply(workspace.acting_for(Caller()), request):
                channel.send(connection, reply)


def _reply(workspace: Workspace, request: Any) -> channel.Message | None:
    try:
        if request["command"] == "hook":
            return {"text": _watch(workspace, Conversation(*request["conversation"]), Event(*request["event"]))}
        return None if names_outside_source(workspace, request["options"]) else answer(workspace, request)
    except WaypostError as error:
        # What is out of reach for the server, which may be closing, need not be for the command.
        return (
            None if error.code == "unavailable" else {"failure": failure_text(error), "fields": failure_fields(error)}
        )
    except Exception:
        _log.exception("A command failed")
        return None


def _watch(workspace: Workspace, conversation: Conversation, event: Event) -> str:
    from waypost.calls.watch_notices import Opened

    with closing(Records()) as records:
        return watch(records, conversation, event, lambda _: Opened(workspace.store, workspace.reader()))
