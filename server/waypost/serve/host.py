"""What one server process serves, and how a request gets to work on it off the event loop."""

import logging
import os
import re
import signal
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import anyio.from_thread
import anyio.to_thread
from cachetools import LRUCache
from mcp import MCPError, types
from mcp.server import ServerRequestContext

from waypost.calls.identify import worker_of
from waypost.calls.results import Result
from waypost.index.builder.allocator import release_memory, releasing_memory
from waypost.model.call import Control, controlled, one_look
from waypost.model.errors import NotFound, Unavailable, WaypostError
from waypost.model.scope import Scope
from waypost.render.failure import failure_text
from waypost.render.tokens import count_tokens
from waypost.serve.conversations import Conversations, Speaker
from waypost.serve.grants import Bearers, Grant, caller_for, without_paths
from waypost.serve.listener import Listener
from waypost.tasks.store.tasks import find_task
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
# Each worktree that an agent has moved into holds an index of its own.
_OPEN_WORKTREES = 6
_LEFT_BEHIND = "This task belongs to the checkout that you have left, as does this answer. For this one, start another."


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
        self._worktrees: LRUCache[str, Workspace] = LRUCache(_OPEN_WORKTREES)
        self._conversations = Conversations()
        self._listener = Listener()
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Start what the first call would otherwise wait for. A fault is left for that call to report."""
        with suppress(WaypostError):
            for repo in self.workspace().repos.all():
                repo.index.start()
            if self.is_own and not self._others:
                self._listener.open(self.workspace())
            count_tokens("")
            self._scopes()
            release_memory()

    def workspace(self) -> Workspace:
        with self._lock:
            self._workspace = self._workspace or Workspace(self._root, repos=_by_name(self._others))
            return self._workspace

    def close(self) -> None:
        self._listener.close()
        with self._lock:
            for workspace in filter(None, (self._workspace, *self._worktrees.values())):
                workspace.close()
            self._conversations.close()

    @property
    def is_own(self) -> bool:
        """Whether it serves the local user with no boundary. No other server hears hooks, or knows of worktrees."""
        return self.bearers is None and self._own.worker_token is None and not self._scope

    async def hook(self, context: Context, payload: Mapping[str, Any]) -> str:
        """The JSON that answers a client's hook."""

        def answer() -> str:
            with releasing_memory():
                return self._conversations.answer(
                    payload,
                    context.meta or {},
                    _client_of(context),
                    lambda: str(self.workspace().root),
                    lambda speaker: self._workspace_for(context, False, speaker),
                )

        return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True) if self.is_own else "{}"

    def may_have_moved(self, context: Context) -> bool:
        """Whether the caller could be in another worktree without the server's knowing."""
        return self.is_own and not self._conversations.speaker(context.meta or {}).conversation

    def note(self, context: Context, workspace: Workspace, result: Result) -> None:
        """Tell the watch what a call has served."""
        self._conversations.note(self._conversations.speaker(context.meta or {}), result, str(workspace.root))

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

    async def run(
        self, context: Context, work: Callable[[Workspace], _T], *, takes_task: bool = False, task: str = ""
    ) -> _T:
        """Do a request's work in a thread, as its caller. It raises nothing but `WaypostError`.

        Where each call must bring a worker's token, only work that `takes_task` is done, and checks it.
        """

        def report(done: int, total: int) -> None:
            with suppress(RuntimeError):  # The request has ended.
                anyio.from_thread.run(context.session.report_progress, done, total, "Indexing")

        control = Control(progress=report if (context.meta or {}).get("progress_token") is not None else None)

        def in_thread() -> _T:
            with controlled(control), releasing_memory(), one_look():
                return work(
                    self._workspace_for(context, takes_task, self._conversations.speaker(context.meta or {}), task)
                )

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

    def _workspace_for(self, context: Context, takes_task: bool, speaker: Speaker, task: str = "") -> Workspace:
        workspace, remark = self._checkout_of(speaker, task)
        grant = self.bearers.grant(bearer_of(context)) if self.bearers else self._own
        grant = replace(grant, scopes=(*self._scopes(), *grant.scopes), worker_token=self.worker_token(context))
        caller = caller_for(grant, workspace, _client_of(context) if speaker.loads_rules else "")
        caller = replace(caller, footer=caller.footer or remark)
        worker = None if takes_task else worker_of(workspace.store, caller)
        known = speaker.conversation
        key = f"{speaker.key} {workspace.root}" if speaker.key else ""
        ledger = grant.ledger.of_conversation(key, known.compactions if known else 0)
        return workspace.acting_for(worker[0] if worker else caller, ledger)

    def _checkout_of(self, speaker: Speaker, task: str) -> tuple[Workspace, str]:
        """The checkout that the speaker works in; or, with a remark, the first one if only that has the task."""
        home = self.workspace()
        root = speaker.conversation.root if speaker.conversation else str(home.root)
        if root == str(home.root):
            return home, ""
        with self._lock:
            if root not in self._worktrees:
                if len(self._worktrees) == _OPEN_WORKTREES:
                    self._worktrees.popitem()[1].close()
                self._worktrees[root] = Workspace(root, repos=_by_name(self._others))
            moved = self._worktrees[root]
        is_left = task.startswith(WORKER_PREFIX) or (task and find_task(home.store, task))
        return (home, _LEFT_BEHIND) if is_left and not find_task(moved.store, task) else (moved, "")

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


def _client_of(context: Context) -> str:
    client = context.session.client_params
    return client.client_info.name if client else ""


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
