"""Stands before the MCP endpoint: checks Host, Origin, the bearer token and its rate, and answers the probes."""

import ipaddress
import math
import time
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Message, Receive, Scope, Send

from waypost.model.errors import Denied, WaypostError
from waypost.serve.admission import Admission, Pass
from waypost.serve.monitor import Monitor
from waypost.serve.relay import Lost, Relay
from waypost.tasks.store.backend import StoreAway

ENDPOINT = "/mcp"
HEALTH, READY, METRICS = "/health", "/ready", "/metrics"
# The largest honest request is a batch of notes or a pasted issue: a few hundred kilobytes.
MAX_BODY_BYTES = 1024 * 1024
LOOPBACK = ("localhost", "127.0.0.1", "::1")
# An agent and its subagents call in bursts, so a token may save up this many seconds of its rate.
BURST_SECONDS = 15
_SOON = {"Retry-After": "2"}


class Rates:
    """A token bucket for each key. It is used from the event loop alone."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._size = max(1.0, per_second * BURST_SECONDS)
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait(self, key: str, now: float) -> float:
        """Takes one request from the bucket and returns 0, or returns the seconds until there is one."""
        level, then = self._buckets.get(key, (self._size, now))
        level = min(self._size, level + (now - then) * self._rate)
        self._buckets[key] = (level - 1 if level >= 1 else level, now)
        return max(0.0, (1 - level) / self._rate)


class Guard:
    def __init__(
        self, relay: Relay, admission: Admission, monitor: Monitor, hosts: Collection[str], rate: float
    ) -> None:
        self._relay = relay
        self._admission = admission
        self._monitor = monitor
        self._hosts = {*LOOPBACK, *(name_in(f"//{each}") or each for each in hosts)}
        self._rates = Rates(rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start" and scope["path"].rstrip("/") == ENDPOINT:
                self._monitor.count_request(message["status"])
            await send(message)

        with suppress(ClientDisconnect):
            own = self._foreign(scope, request.headers) or await self._routed(scope)
            if own := own or await self._forward(request, counting):
                await own(scope, receive, counting)

    async def _routed(self, scope: Scope) -> Response | None:
        path = scope["path"].rstrip("/")
        if scope["method"] in ("GET", "HEAD"):
            if path == HEALTH:
                return JSONResponse({"status": "ok"})
            if path == READY:
                return await self._monitor.readiness()
            if path == METRICS:
                return await self._monitor.metrics()
        return None if path == ENDPOINT else _refusal(404, f"There is nothing here. MCP is served at {ENDPOINT}.")

    async def _forward(self, request: Request, send: Send) -> Response | None:
        """Has the request answered, or returns its refusal."""
        began, bearer = time.monotonic(), await self._bearer(request.headers)
        if isinstance(bearer, Response):
            return bearer
        body = bytearray()
        async for part in request.stream():
            body += part
            if len(body) > MAX_BODY_BYTES:
                return _refusal(413, f"A request is at most {MAX_BODY_BYTES:,} bytes. Send less at once.")
        try:
            answer = await self._relay.forward(request.scope, bytes(body), bearer, request.receive, send)
        except Lost:
            return _refusal(503, "The request was not answered; a write may have been kept. Try again.", _SOON)
        self._monitor.count_call(answer, time.monotonic() - began)
        return None

    def _foreign(self, scope: Scope, headers: Headers) -> Response | None:
        """Refuse a foreign Host or Origin: a web page can reach any address that its reader can."""
        hosts = [name_in(f"//{each}") for each in headers.getlist("host")]
        # A page cannot pass itself off as a bare address, and load balancers and containers use those.
        if len(hosts) != 1 or not (hosts[0] in self._hosts or _is_address(hosts[0])):
            return _refusal(421, "This server does not answer to that Host. Start it with --allow-host NAME.")
        own = {*self._hosts, (scope.get("server") or LOOPBACK)[0]}
        if any(not each.startswith("http") or name_in(each) not in own for each in headers.getlist("origin")):
            return _refusal(403, "Requests from that Origin are refused. Start the server with --allow-host NAME.")
        return None

    async def _bearer(self, headers: Headers) -> Pass | Response:
        kind, _, secret = headers.get("authorization", "").partition(" ")
        if kind.lower() != "bearer" or not (secret := secret.strip()):
            advice = "Send Authorization: Bearer TOKEN. The server's admin makes one with: waypost token create NAME"
            return _refusal(401, advice, {"WWW-Authenticate": 'Bearer realm="waypost"'})
        try:
            bearer = await self._admission.admit(secret)
        except Denied as error:
            return _refusal(401, error.message, {"WWW-Authenticate": 'Bearer realm="waypost", error="invalid_token"'})
        except StoreAway:
            return _refusal(503, "The server's database is away, so it cannot check this token. Try again soon.", _SOON)
        except WaypostError:
            return _refusal(503, "The server cannot read its tokens. Ask its admin to run: waypost token list")
        # A user's workers count against that user, or dispatching would be a way around the limit.
        if wait := math.ceil(self._rates.wait(bearer.user, time.monotonic())):
            return _refusal(429, f"Too many requests for this token. Wait {wait} s.", {"Retry-After": str(wait)})
        return bearer


def name_in(url: str) -> str:
    """The host's name without port, brackets or letter case; empty if it has none, or hides behind a user name."""
    try:
        return "" if "@" in url else (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name).version)
    except ValueError:
        return False


def _refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)
