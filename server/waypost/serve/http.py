"""Serves a team over Streamable HTTP, without sessions, until it is told to stop.

This process listens and checks tokens. Calls are answered by others, so that every core is used.
"""

import asyncio
import ipaddress
import logging
import os
import signal
import socket
from collections.abc import Sequence
from typing import NoReturn
from urllib.parse import urlsplit

import uvicorn

from waypost.model.errors import Invalid, Unavailable
from waypost.serve.admission import Admission
from waypost.serve.frames import Served
from waypost.serve.guard import ENDPOINT, Guard
from waypost.serve.monitor import Monitor
from waypost.serve.relay import Relay
from waypost.tasks.store.backend import StoreAway
from waypost.tasks.store.database import Store
from waypost.tasks.store.tokens import all_tokens

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765
MAX_PROCESSES = 256
# How long calls under way may take to finish once the server is told to stop.
_GRACE_SECONDS = 10
# A model thinks between calls. With the default of 5 s, a call would often race the closing of its connection.
_KEEP_ALIVE_SECONDS = 120


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, relay: Relay) -> None:
        super().__init__(config)
        self._relay = relay

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """End the subscriptions first, since they never finish by themselves."""
        self._relay.end_subscriptions()
        await super().shutdown(sockets)
        await self._relay.close()


def serve_http(
    served: Served, address: str, allowed_hosts: Sequence[str], rate: float, processes: int | None
) -> NoReturn:
    name, port = parse_address(address)
    if not 0 < rate < float("inf"):
        raise Invalid("--rate-limit is the requests a second for each token. Pass a number above 0.")
    if processes is not None and not 1 <= processes <= MAX_PROCESSES:
        raise Invalid(f"--processes is 1 to {MAX_PROCESSES}. Pass a number in that range, or omit it for one a core.")
    admission = Admission(Store(served.root))
    warning = _store_warning(admission)
    listener = _listen(name, port)
    bound, port = listener.getsockname()[:2]
    # uvicorn raises the signal again once it has shut down. A normal exit would wait for threads that wait for a store.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
    url = f"http://{f'[{name}]' if ':' in name else name}:{port}{ENDPOINT}"
    if warning:
        logging.warning("%s", warning)
    if not ipaddress.ip_address(bound).is_loopback:
        logging.warning("Tokens and code travel unencrypted. Put a proxy with TLS in front of this address.")
    relay = Relay(served, processes or _cores())
    monitor = Monitor(served.root, admission, relay)
    guard = Guard(relay, admission, monitor, [name, socket.gethostname(), *allowed_hosts], rate)
    asyncio.run(_serve(guard, relay, monitor, listener, url))
    os._exit(0)


def _store_warning(admission: Admission) -> str:
    """A store that cannot be used stops the start. One that is away does not: a replica may be up before it."""
    try:
        admission.copy_tokens()
        has_tokens = any(not each.expired for each in all_tokens(admission.store))
    except StoreAway as error:
        return error.message
    return "" if has_tokens else "No one can connect yet. Make a token with: waypost token create NAME"


def _cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def parse_address(address: str) -> tuple[str, int]:
    """Split `HOST:PORT`, of which either may be left out."""
    try:
        parts = urlsplit(f"//:{address}" if address.isdigit() else f"//{address.removeprefix('http://')}")
        if parts.path in ("", "/", ENDPOINT) and "@" not in address:
            return parts.hostname or DEFAULT_HOST, DEFAULT_PORT if parts.port is None else parts.port
    except ValueError:
        pass
    raise Invalid(f"--http takes HOST:PORT, such as {DEFAULT_HOST}:{DEFAULT_PORT} or [::1]:{DEFAULT_PORT}.")


def _listen(name: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((name, port), family=socket.AF_INET6 if ":" in name else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise Unavailable(f"Cannot listen there ({error}). Pass another HOST:PORT to --http.") from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def _serve(guard: Guard, relay: Relay, monitor: Monitor, listener: socket.socket, url: str) -> None:
    config = uvicorn.Config(
        guard,
        interface="asgi3",
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    if not await relay.start():
        raise Unavailable("No process could be started to answer calls. Check the installation: waypost doctor")
    # Not sooner: a client that waits too long for its first answer falls back on an older protocol.
    print(f"Serving on {url}", flush=True)
    watching = asyncio.create_task(monitor.watch())
    await _Server(config, relay).serve([listener])
    watching.cancel()
