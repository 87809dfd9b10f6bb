"""Tells subscribers when a resource has changed, in both eras of the protocol."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import anyio
import anyio.abc
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.subscriptions import InMemorySubscriptionBus, ListenHandler, ResourcesListChanged, ResourceUpdated

from waypost.model.errors import Denied, WaypostError
from waypost.serve.host import Context, Host, bearer_of
from waypost.workspace import Workspace

# Resources are looked at this often, and only while somebody subscribes: an idle server does nothing.
POLL_SECONDS = 1.0
# Stands for the list of resources among the things that are watched.
_THE_LIST = ""
# Each is worked out again at every look, and a team shares the server.
MAX_WATCHED = 50
MAX_STREAMS_A_TOKEN = 32


class Subscriptions:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._tasks: anyio.abc.TaskGroup | None = None
        self._legacy: dict[str, anyio.CancelScope] = {}
        self._streams: dict[ListenHandler, str] = {}

    def close(self) -> None:
        for stream in self._streams:
            stream.close()

    @asynccontextmanager
    async def running(self, _: Server[Any]) -> AsyncIterator[None]:
        async with anyio.create_task_group() as self._tasks:
            yield
            self._tasks.cancel_scope.cancel()

    async def listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        # A bus for each stream, since each subscriber sees the resources through its own scope.
        bus, wanted = InMemorySubscriptionBus(), params.notifications
        uris = [*(wanted.resource_subscriptions or ()), *([_THE_LIST] if wanted.resources_list_changed else ())]

        async def publish(uri: str) -> None:
            await bus.publish(ResourceUpdated(uri) if uri else ResourcesListChanged())

        async def watch(*, task_status: anyio.abc.TaskStatus[None]) -> None:
            await self._watch(context, uris, publish, task_status=task_status)
            stream.close()

        bearer = bearer_of(context)
        if len(uris) > MAX_WATCHED or list(self._streams.values()).count(bearer) >= MAX_STREAMS_A_TOKEN:
            raise _too_many()
        stream = ListenHandler(bus)
        self._streams[stream] = bearer
        try:
            async with anyio.create_task_group() as tasks:
                if uris:
                    await tasks.start(watch)
                result = await stream(context, params)
                tasks.cancel_scope.cancel()
        finally:
            del self._streams[stream]
        return result

    async def subscribe(self, context: Context, params: types.SubscribeRequestParams) -> types.EmptyResult:
        uri = str(params.uri)

        async def watch(*, task_status: anyio.abc.TaskStatus[None]) -> None:
            with self._legacy[uri], suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                await self._watch(context, [uri], context.session.send_resource_updated, task_status=task_status)

        if self._tasks and uri.startswith("waypost://") and uri not in self._legacy:
            if len(self._legacy) >= MAX_WATCHED:
                raise _too_many()
            self._legacy[uri] = anyio.CancelScope()
            await self._tasks.start(watch)
        return types.EmptyResult()

    async def unsubscribe(self, _: Context, params: types.UnsubscribeRequestParams) -> types.EmptyResult:
        if scope := self._legacy.pop(str(params.uri), None):
            scope.cancel()
        return types.EmptyResult()

    async def _watch(
        self,
        context: Context,
        uris: list[str],
        tell: Callable[[str], Awaitable[None]],
        *,
        task_status: anyio.abc.TaskStatus[None],
    ) -> None:
        """Poll the resources and tell of each change, until the subscriber's token ends."""

        async def states() -> dict[str, object] | None:
            try:
                return await self._host.run(context, lambda workspace: {uri: _state(workspace, uri) for uri in uris})
            except WaypostError as error:
                return None if isinstance(error, Denied) else {}

        before = await states() or {}
        task_status.started()
        while True:
            await anyio.sleep(POLL_SECONDS)
            if (now := await states()) is None:
                return
            for uri in uris:
                if now.get(uri) != before.get(uri):
                    await tell(uri)
            before = now


def _too_many() -> MCPError:
    limits = f"{MAX_WATCHED} resources a stream, and {MAX_STREAMS_A_TOKEN} streams"
    return MCPError(types.INVALID_PARAMS, f"Too many subscriptions: the limits are {limits}. End some.")


def _state(workspace: Workspace, uri: str) -> object:
    if uri == _THE_LIST:
        return [list(each.names(workspace.caller)) for each in workspace.resources.all if each.names]
    return workspace.reader().check(uri).now if uri.startswith("waypost://") else None
