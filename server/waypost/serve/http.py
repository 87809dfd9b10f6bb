"""Serves a team over Streamable HTTP, without sessions, until it is told to stop."""

import ipaddress
import logging
import socket
import threading
from collections.abc import Sequence
from typing import NoReturn
from urllib.parse import urlsplit

import anyio
import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from waypost.model.errors import Invalid, Unavailable
from waypost.serve.grants import Bearers
from waypost.serve.guard import ENDPOINT, Guard
from waypost.serve.host import Host
from waypost.serve.server import build_server
from waypost.serve.subscriptions import Subscriptions
from waypost.tasks.store.tokens import all_tokens

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765
# The largest honest request is a batch of notes or a pasted issue: a few hundred kilobytes.
MAX_BODY_BYTES = 1024 * 1024
# How long calls under way may take to finish once the server is told to stop.
_GRACE_SECONDS = 10
# A model thinks between calls. With the default of 5 s, a call would often race the closing of its connection.
_KEEP_ALIVE_SECONDS = 120


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, subscriptions: Subscriptions) -> None:
        super().__init__(config)
        self._subscriptions = subscriptions

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """End the subscriptions first, since they never finish by themselves."""
        self._subscriptions.close()
        await super().shutdown(sockets)


def serve_http(host: Host, address: str, allowed_hosts: Sequence[str], rate: float) -> NoReturn:
    name, port = parse_address(address)
    if not 0 < rate < float("inf"):
        raise Invalid("--rate-limit is the requests a second for each token. Pass a number above 0.")
    host.bearers = bearers = Bearers(host.workspace().root)
    has_tokens = any(not each.expired for each in all_tokens(bearers.store))
    listener = _listen(name, port)
    bound, port = listener.getsockname()[:2]
    print(f"Serving on http://{f'[{name}]' if ':' in name else name}:{port}{ENDPOINT}", flush=True)
    if not has_tokens:
        logging.warning("No one can connect yet. Make a token with: waypost token create NAME")
    if not ipaddress.ip_address(bound).is_loopback:
        logging.warning("Tokens and code travel unencrypted. Put a proxy with TLS in front of this address.")
    # uvicorn raises the signal again once it has shut down, which would end the process before the stores are closed.
    host.leave_on_signals()
    threading.Thread(target=host.warm_up, daemon=True).start()
    anyio.run(_serve, host, bearers, listener, [name, socket.gethostname(), *allowed_hosts], rate)
    host.leave()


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


async def _serve(host: Host, bearers: Bearers, listener: socket.socket, hosts: Sequence[str], rate: float) -> None:
    subscriptions = Subscriptions(host)
    manager = StreamableHTTPSessionManager(
        build_server(host, subscriptions),
        json_response=True,
        stateless=True,
        max_request_body_size=MAX_BODY_BYTES,
        json_cancel_on_disconnect=True,
    )
    config = uvicorn.Config(
        Guard(manager.handle_request, bearers, hosts, rate),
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
    async with manager.run():
        await _Server(config, subscriptions).serve([listener])
