"""What one server process serves, and how a request gets to work on it off the event loop."""

import logging
import os
import re
import signal
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import anyio.from_thread
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import ServerRequestContext

from waypost.calls.identify import worker_of
from waypost.index.builder.allocator import release_memory, releasing_memory
from waypost.model.call import Control, controlled
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.scope import Scope
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens
from waypost.serve.grants import Bearers, Grant, caller_for, without_paths
from waypost.tasks.store.tokens import WORKER_PREFIX
from waypost.workers.scopes import lost_scope
from waypost.workspace import Workspace

_T = TypeVar("_T")
_log = logging.getLogger(__name__)

Context = ServerRequestContext[Any, Any]


# The key under which the guard leaves a request's token, once it has accepted it.
BEARER = "waypost.bearer"
# How long closing may take before the process ends regardless.
_CLOSE_SECONDS = 3.0


class Host:
    """One server process. It opens the workspace on demand, so a wrong root does not fail the handshake."""

    def __init__(
        self,
        root: Path | None,
        others: Sequence[Path] = (),
        *,
        light: bool = False,
        scope: str = "",
        worker_token: str | None = None,
    ) -> None:
        """`scope` and `worker_token` bind every request; see `Caller.worker_token`."""
        self.light = light
        self.bearers: Bearers | None = None
        """Set over HTTP, where each request brings its own grant."""
        self._root = root
        self._others = others
        self._own = Grant(worker_token=worker_token)
        self._scope = scope
        self._pinned: dict[str, Scope] = {}
        self._workspace: Workspace | None = None
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start what the first call would otherwise wait for. A fault is left for that call to report."""
        with suppress(WaypostError):
            for repo in self.workspace().repos.all():
                repo.index.start()
            count_tokens("")
            self._scopes()
            release_memory()

    def workspace(self) -> Workspace:
        with self._lock:
            self._workspace = self._workspace or Workspace(self._root, repos=_by_name(self._others))
            return self._workspace

    def close(self) -> None:
        with self._lock:
            if self._workspace:
                self._workspace.close()

    def leave(self) -> NoReturn:
        """End the process. A normal exit would wait for threads that are blocked on input, or busy with a call."""
        closing = threading.Thread(target=self.close, daemon=True)
        closing.start()
        closing.join(_CLOSE_SECONDS)
        os._exit(0)

    def leave_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: self.leave())

    def worker_token(self, context: Context) -> str | None:
        """This request's `Caller.worker_token`."""
        secret = bearer_of(context) if self.bearers else ""
        return secret if secret.startswith(WORKER_PREFIX) else self._own.worker_token

    async def run(self, context: Context, work: Callable[[Workspace], _T], *, takes_task: bool = False) -> _T:
        """Do a request's work in a thread, as its caller. It raises nothing but `WaypostError`.

        Where each call must bring a worker's token, only work that `takes_task` is done, and checks it.
        """

        def report(done: int, total: int) -> None:
            with suppress(RuntimeError):  # The request has ended.
                anyio.from_thread.run(context.session.report_progress, done, total, "Indexing")

        control = Control(progress=report if (context.meta or {}).get("progress_token") is not None else None)

        def in_thread() -> _T:
            with controlled(control), releasing_memory():
                return work(self._workspace_for(context, takes_task))

        try:
            return await anyio.to_thread.run_sync(in_thread, abandon_on_cancel=True)
        except WaypostError as error:
            raise (without_paths(error, self.workspace().root) if self.bearers else error) from None
        except Exception as error:
            _log.exception("A call failed")
            raise Unavailable(
                f"Waypost hit a fault of its own ({type(error).__name__}; details are in the server's log). "
                "Try again, or use another tool for this."
            ) from error
        finally:
            control.cancelled.set()

    def _workspace_for(self, context: Context, takes_task: bool) -> Workspace:
        workspace, client = self.workspace(), context.session.client_params
        grant = self.bearers.grant(bearer_of(context)) if self.bearers else self._own
        grant = replace(grant, scopes=(*self._scopes(), *grant.scopes), worker_token=self.worker_token(context))
        caller = caller_for(grant, workspace, client.client_info.name if client else "")
        worker = None if takes_task else worker_of(workspace.store, caller)
        return workspace.acting_for(worker[0] if worker else caller, grant.ledger)

    def _scopes(self) -> Iterable[tuple[str, Scope]]:
        """The process's scope, as it stood when it was first found."""
        if self._scope and not self._pinned:
            try:
                self._pinned.setdefault(self._scope, self.workspace().domains.named_scope(self._scope))
            except NotFound:
                raise lost_scope() from None
        return self._pinned.items()


def bearer_of(context: Context) -> str:
    return str(context.request.scope.get(BEARER, "")) if context.request else ""


def _by_name(folders: Sequence[Path]) -> dict[str, Path]:
    named: dict[str, Path] = {}
    for folder in folders:
        name = re.sub(r"[^\w.-]+", "-", folder.absolute().name) or "folder"
        named[f"{name}-{len(named) + 1}" if name in named else name] = folder
    return named


async def answered(host: Host, context: Context, work: Callable[[Workspace], _T]) -> _T:
    """Do the work of a request other than a tool call, whose failure is an error of the protocol."""
    try:
        return await host.run(context, work)
    except WaypostError as error:
        code = types.INTERNAL_ERROR if error.code == "unavailable" else types.INVALID_PARAMS
        raise MCPError(code, failure_text(error)) from None


async def listed(host: Host, context: Context, work: Callable[[Workspace], list[_T]]) -> list[_T]:
    """Do a listing's work, or give an empty list: some clients give up on a server that fails at start-up."""
    try:
        return await host.run(context, work)
    except WaypostError:
        return []
