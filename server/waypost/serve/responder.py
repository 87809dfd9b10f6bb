"""A process that answers a team server's requests, which the listening process has let in. It ends with its input."""

import asyncio
import gc
import json
import logging
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, NoReturn

from cachetools import TTLCache
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message

from waypost.index.builder.allocator import collect_seldom, keep_heap_small
from waypost.index.builder.pool import ParserPool
from waypost.model.errors import WaypostError
from waypost.serve.admission import Pass
from waypost.serve.frames import HEADER_BYTES, Answer, Disconnect, Ready, Request, Served, Started, packed
from waypost.serve.grants import Bearers, Grant
from waypost.serve.host import BEARER, Host
from waypost.serve.server import build_server
from waypost.serve.subscriptions import Subscriptions
from waypost.serve.tools import offered
from waypost.serve.turns import Turns
from waypost.tasks.store.backend import StoreAway
from waypost.tasks.store.tokens import UserToken
from waypost.workspace import Workspace

_log = logging.getLogger(__name__)

# A call begins within the first of these. A subscription lasts longer, and so finds out when its token is revoked.
_VOUCHED_SECONDS, _VOUCHED_WHILE_AWAY_SECONDS = 0.5, 60
_RETRY_SECONDS = 5
_PARSER_IDLE_SECONDS = 60
_TOOLS = frozenset(tool.name for tool in offered(light=False))


class _VouchedBearers(Bearers):
    """Takes the listening process's word for a user's token that it has just let in."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.root)
        self.store = workspace.store
        self._vouched: TTLCache[str, tuple[float, UserToken]] = TTLCache(10_000, _VOUCHED_WHILE_AWAY_SECONDS)
        self._vouching = threading.Lock()

    def vouch(self, bearer: Pass) -> None:
        if bearer.token:
            with self._vouching:
                self._vouched[bearer.secret] = time.monotonic(), bearer.token

    def grant(self, secret: str) -> Grant:
        with self._vouching:
            vouched = self._vouched.get(secret)
        if not vouched:
            return super().grant(secret)
        when, token = vouched
        if time.monotonic() - when > _VOUCHED_SECONDS:
            with suppress(StoreAway):
                return super().grant(secret)
        return self._of_user(secret, token)


class _Responder:
    def __init__(self, host: Host, output: IO[bytes]) -> None:
        host.bearers = self._bearers = _VouchedBearers(host.workspace())
        self._host, self._output = host, output
        self._subscriptions = Subscriptions(host)
        self._manager = StreamableHTTPSessionManager(
            build_server(host, self._subscriptions), json_response=True, stateless=True, json_cancel_on_disconnect=True
        )
        self._turns = Turns()
        self._requests: dict[int, tuple[asyncio.Task[None], asyncio.Event]] = {}
        """Those under way, each with the event of its client's leaving."""

    async def serve(self, frames: Iterator[Any]) -> None:
        loop = asyncio.get_running_loop()

        def listen() -> None:
            for frame in frames:
                loop.call_soon_threadsafe(self._take, frame)

        async with self._manager.run():
            self._send(Started())
            threading.Thread(target=self._warm_up, args=(loop,), daemon=True).start()
            await asyncio.to_thread(listen)
            self._host.leave()

    def _warm_up(self, loop: asyncio.AbstractEventLoop) -> None:
        self._host.warm_up()
        while True:
            try:
                self._host.workspace().index()
                break
            except WaypostError as error:
                _log.warning("The server is not ready. %s", error.message)
                time.sleep(_RETRY_SECONDS)
        import waypost.search.ranked.search  # noqa: F401 - or the first search would wait for it

        # What was imported stays, and the collector need not look through it again.
        gc.freeze()
        loop.call_soon_threadsafe(self._send, Ready())

    def _take(self, frame: object) -> None:
        if isinstance(frame, Request):
            gone = asyncio.Event()
            self._requests[frame.id] = asyncio.create_task(self._answer(frame, gone)), gone
        elif isinstance(frame, Disconnect):
            if frame.id in self._requests:
                self._requests[frame.id][1].set()
        else:
            self._subscriptions.close()

    async def _answer(self, request: Request, gone: asyncio.Event) -> None:
        unread: list[Message] = [{"type": "http.request", "body": request.body}]
        unsent: list[Message] = []

        async def receive() -> Message:
            if unread:
                return unread.pop()
            await gone.wait()
            return {"type": "http.disconnect"}

        async def send(message: Message) -> None:
            unsent.append(message)
            if message.get("more_body"):
                self._send(Answer(request.id, tuple(unsent), last=False))
                unsent.clear()

        try:
            async with self._turns.turn():
                if not gone.is_set():
                    self._bearers.vouch(request.bearer)
                    await self._manager.handle_request(request.scope | {BEARER: request.bearer.secret}, receive, send)
        except Exception:
            _log.exception("A request failed")
        finally:
            del self._requests[request.id]
            self._send(Answer(request.id, tuple(unsent), tool=_tool_in(request.body), failed=_has_failed(unsent)))

    def _send(self, frame: object) -> None:
        # If the listening process has gone, the end of the input follows.
        with suppress(OSError):
            self._output.write(packed(frame))
            self._output.flush()


def _tool_in(body: bytes) -> str:
    try:
        request = json.loads(body)
        return name if request["method"] == "tools/call" and (name := request["params"]["name"]) in _TOOLS else ""
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _has_failed(messages: list[Message]) -> bool:
    """Whether a tool's answer is an error. Within a JSON string the quotes would be escaped."""
    body = b"".join(each.get("body", b"") for each in messages)
    return b'"isError":true' in body or b'"result":' not in body


def _frames(stream: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, pickle.UnpicklingError):
        while header := stream.read(HEADER_BYTES):
            yield pickle.loads(stream.read(int.from_bytes(header)))


def main() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_heap_small()
    collect_seldom()
    ParserPool.idle_seconds = _PARSER_IDLE_SECONDS
    logging.basicConfig(format="waypost: %(message)s")
    # A service manager signals every process. This one goes on until the calls under way have been answered.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    # Nothing that is printed may get among the frames.
    output = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    frames = _frames(sys.stdin.buffer)
    served: Served = next(frames, None) or sys.exit()
    host = Host(served.root, served.others, light=served.light, scope=served.scope, worker_token=served.worker_token)
    asyncio.run(_Responder(host, output).serve(frames))
    host.leave()


if __name__ == "__main__":
    main()
