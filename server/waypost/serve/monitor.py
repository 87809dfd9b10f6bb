"""Watches a team server's store and checkout, and reports its readiness and its Prometheus metrics."""

import logging
import threading
from pathlib import Path

import anyio
import anyio.to_thread
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.exposition import CONTENT_TYPE_LATEST
from starlette.responses import JSONResponse, Response

from waypost.model.errors import WaypostError
from waypost.serve.admission import PATIENCE_SECONDS, Admission
from waypost.serve.frames import Answer
from waypost.serve.relay import Relay
from waypost.tasks.checkouts import is_behind_others

_log = logging.getLogger(__name__)

# How old the copy of the tokens can be when the database goes away.
POLL_SECONDS = 2.0
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Monitor:
    """Its reports need no token, so they hold nothing of the repository, a user or the store's address."""

    def __init__(self, root: Path, admission: Admission, relay: Relay) -> None:
        self._root, self._admission, self._relay = root, admission, relay
        self._store_up, self._behind = True, False
        self._look = threading.Lock()
        self._registry = registry = CollectorRegistry()
        self._requests = Counter("waypost_http_requests", "MCP requests, by status.", ["status"], registry=registry)
        self._calls = Counter("waypost_calls", "Tool calls.", ["tool", "outcome"], registry=registry)
        self._seconds = Histogram(
            "waypost_call_seconds", "A tool call's time, with its wait.", ["tool"], buckets=_BUCKETS, registry=registry
        )
        self._restarts = Counter("waypost_process_restarts", "Processes replaced after a crash.", registry=registry)
        self._counted_restarts = 0
        for name, meaning, value in (
            ("ready", "1 if /ready answers 200.", lambda: self._store_up and relay.ready),
            ("store_up", "1 if the store answers.", lambda: self._store_up),
            ("checkout_behind", "1 if another replica has served a later commit.", lambda: self._behind),
            ("requests_in_progress", "Requests under way or waiting, with subscriptions.", lambda: relay.in_progress),
            ("processes", "Processes that answer calls.", lambda: relay.running),
        ):
            Gauge(f"waypost_{name}", meaning, registry=registry).set_function(value)

    def count_request(self, status: int) -> None:
        self._requests.labels(status).inc()

    def count_call(self, answer: Answer, seconds: float) -> None:
        if answer.tool:
            self._calls.labels(answer.tool, "error" if answer.failed else "ok").inc()
            self._seconds.labels(answer.tool).observe(seconds)

    async def watch(self) -> None:
        """Keeps the copy of the tokens current, and the responders running."""
        while True:
            self._relay.replace_ended()
            if self._admission.store.shared:
                await self._refresh()
            await anyio.sleep(POLL_SECONDS)

    async def readiness(self) -> Response:
        await self._refresh()
        ready = self._store_up and self._relay.ready
        report = {
            "status": "ready" if ready else "not ready",
            "store": "ok" if self._store_up else "away",
            "index": "ok" if self._relay.ready else "building",
            "checkout": "behind" if self._behind else "ok",
        }
        return JSONResponse(report, 200 if ready else 503)

    async def metrics(self) -> Response:
        await self._refresh()
        self._restarts.inc(self._relay.restarts - self._counted_restarts)
        self._counted_restarts = self._relay.restarts
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    async def _refresh(self) -> None:
        problem = "The task store does not answer."
        with anyio.move_on_after(PATIENCE_SECONDS):
            problem = await anyio.to_thread.run_sync(self._problem, abandon_on_cancel=True)
        if self._store_up == bool(problem):
            _log.warning("%s", problem or "The task store is back.")
        self._store_up = not problem

    def _problem(self) -> str:
        # One at a time, so that probes cannot take the connections that tokens are checked on.
        if not self._look.acquire(timeout=PATIENCE_SECONDS):
            return "The task store does not answer."
        try:
            self._admission.copy_tokens()
            self._behind = is_behind_others(self._admission.store, self._root)
        except WaypostError as error:
            return error.message
        finally:
            self._look.release()
        return ""
