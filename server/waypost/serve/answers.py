"""How a request other than a tool call fails: as an error of the protocol, or for a list, by being empty."""

from collections.abc import Callable
from typing import TypeVar

from mcp import MCPError, types

from waypost.model.errors import WaypostError
from waypost.render.failure import failure_text
from waypost.serve.host import Context, Host
from waypost.workspace import Workspace

_T = TypeVar("_T")


async def answered(host: Host, context: Context, work: Callable[[Workspace], _T]) -> _T:
    try:
        return await host.run(context, work)
    except WaypostError as error:
        code = types.INTERNAL_ERROR if error.code == "unavailable" else types.INVALID_PARAMS
        raise MCPError(code, failure_text(error)) from None


async def listed(host: Host, context: Context, work: Callable[[Workspace], list[_T]]) -> list[_T]:
    """Clients list at start-up, and some give up on a server that fails there. Tool replies report the fault."""
    try:
        return await host.run(context, work)
    except WaypostError:
        return []
