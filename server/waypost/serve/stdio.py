"""Serves one client over standard input and output, for as long as that client lives."""

import os
import signal
import sys
import threading
import time
from typing import NoReturn

import anyio
from mcp.server import NotificationOptions
from mcp.server.stdio import stdio_server

from waypost.serve.host import Host
from waypost.serve.server import build_server

# How often to look whether the client has died while something else still holds its pipe open.
_PARENT_CHECK_SECONDS = 2.0


def serve_stdio(host: Host) -> NoReturn:
    host.leave_on_signals()
    if sys.platform != "win32":
        # A client that was started with nohup hands down an ignored hang-up, but this server has no life of its own.
        signal.signal(signal.SIGHUP, lambda *_: host.leave())
    threading.Thread(target=_outlive_nobody, args=(host, os.getppid()), daemon=True).start()
    try:
        anyio.run(_serve, host)
    except* BrokenPipeError:
        pass
    host.leave()


async def _serve(host: Host) -> None:
    server = build_server(host)
    async with stdio_server() as (incoming, outgoing):
        # Only now is fd 1 set aside, so that nothing which this starts can write to the wire.
        threading.Thread(target=host.warm_up, daemon=True).start()
        options = server.create_initialization_options(NotificationOptions(resources_changed=True))
        try:
            await server.run(incoming, outgoing, options)
        except anyio.get_cancelled_exc_class():
            # The output is closed, and the thread that waits for input cannot be cancelled.
            host.leave()


def _outlive_nobody(host: Host, parent: int) -> None:
    """On Windows the parent's id never changes, and the end of input is the only sign."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)
    host.leave()
